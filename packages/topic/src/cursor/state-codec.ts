import { type BatchMask, GemingaError, LENGTH_DELIMITED, ProtoReader, tag, VARINT } from '@geminga/protocol';
import protobuf from 'protobufjs/minimal.js';
import { OffsetSet } from '../offset-set.ts';
import type { Acks } from './cursor.ts';

/*
 * A record of the state ledger is this protobuf message. A checkpoint is the record that leads from nothing
 * to the whole state. Deletions apply first.
 *
 *   message StateRecord  { repeated string deleted = 1; repeated CursorAcks cursors = 2; }
 *   message CursorAcks   { string name = 1; repeated uint64 ranges = 2; repeated PartialBatch partial = 3; }
 *   message PartialBatch { uint64 offset = 1; bytes unacked = 2; }
 *
 * `ranges` is packed, and alternates the number of offsets to skip with the number that are acknowledged.
 * It is coded by hand so that a million gaps stream through without becoming two million objects.
 */
const DELETED = tag(1, LENGTH_DELIMITED);
const CURSOR = tag(2, LENGTH_DELIMITED);
const NAME = tag(1, LENGTH_DELIMITED);
const RANGES = tag(2, LENGTH_DELIMITED);
const PARTIAL = tag(3, LENGTH_DELIMITED);
const OFFSET = tag(1, VARINT);
const UNACKED = tag(2, LENGTH_DELIMITED);

export interface StateRecord {
  readonly deleted: readonly string[];
  /** Naming a cursor creates it. */
  readonly cursors: ReadonlyMap<string, Acks>;
}

export function encodeStateRecord({ deleted, cursors }: StateRecord): Uint8Array {
  const writer = protobuf.Writer.create();
  for (const name of deleted) writer.uint32(DELETED).string(name);
  for (const [name, { whole, partial }] of cursors) {
    writer.uint32(CURSOR).fork().uint32(NAME).string(name).uint32(RANGES).fork();
    let previousEnd = 0;
    for (const [from, to] of whole.ranges()) {
      writer.uint64(from - previousEnd).uint64(to - from);
      previousEnd = to;
    }
    writer.ldelim();
    for (const [offset, unacked] of partial) {
      writer.uint32(PARTIAL).fork().uint32(OFFSET).uint64(offset).uint32(UNACKED).bytes(unacked).ldelim();
    }
    writer.ldelim();
  }
  return writer.finish();
}

export function decodeStateRecord(bytes: Uint8Array): StateRecord {
  const deleted: string[] = [];
  const cursors = new Map<string, Acks>();
  for (const reader = new ProtoReader(bytes, 0, bytes.length); !reader.done;) {
    const field = reader.uint();
    if (field === DELETED) deleted.push(Buffer.from(reader.view()).toString());
    else if (field === CURSOR) cursors.set(...decodeCursor(reader.embedded()));
    else throw unexpected(field);
  }
  return { deleted, cursors };
}

function decodeCursor(reader: ProtoReader): [string, Acks] {
  const name = Buffer.from(expect(reader, NAME).view()).toString();
  const whole = new OffsetSet();
  const ranges = expect(reader, RANGES).embedded();
  for (let end = 0; !ranges.done;) {
    const from = end + ranges.uint();
    end = from + ranges.uint();
    whole.add(from, end);
  }
  const partial = new Map<number, BatchMask>();
  while (!reader.done) {
    const batch = expect(reader, PARTIAL).embedded();
    partial.set(expect(batch, OFFSET).uint(), expect(batch, UNACKED).view());
  }
  return [name, { whole, partial }];
}

function expect(reader: ProtoReader, expected: number): ProtoReader {
  const field = reader.uint();
  if (field !== expected) throw unexpected(field);
  return reader;
}

function unexpected(field: number): GemingaError {
  return new GemingaError('DataDamaged', `a state record has the unexpected field ${field >> 3}`);
}
