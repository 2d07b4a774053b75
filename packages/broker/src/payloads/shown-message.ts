import { isUtf8 } from 'node:buffer';
import type { Decoder } from '@geminga/client/schema';
import { base64 } from '@geminga/client/schema/internal';
import { decodeSchemaVersion, GemingaError, type SchemaInfo } from '@geminga/protocol';
import type { BrowsedMessage, MessagePosition } from '@geminga/protocol/admin';
import type { StoredMessage } from '@geminga/protocol/messages';
import { timeOf } from '../admin/unpacking.ts';
import type { PageJob } from './api.ts';
import { jsonDecoder, SHOWN_LENGTH_MAX } from './decoding.ts';

/** A larger value is shown by its first bytes. */
const DECODED_BYTES_MAX = 256 * 1024;
const KEY_LENGTH_MAX = 1024;
const PROPERTIES_LENGTH_MAX = 8 * 1024;
const PROBLEM_LENGTH_MAX = 500;

type Value = Pick<BrowsedMessage, 'format' | 'value' | 'problem'>;

/** Shows the messages of one page. */
export class MessageShower {
  private readonly decoders = new Map<SchemaInfo, Decoder<string> | GemingaError>();

  constructor(private readonly schemas: PageJob['schemas']) {}

  /** With `unreadable`, which says why, it has no value. */
  show(message: StoredMessage, position: MessagePosition, unreadable?: string): BrowsedMessage {
    const version = message.schemaVersion && decodeSchemaVersion(message.schemaVersion);
    const schemaVersion = version && Math.min(version, Number.MAX_SAFE_INTEGER);
    const { format, value, problem }: Value =
      unreadable === undefined
        ? this.valueOf(message, schemaVersion)
        : { format: 'unreadable', value: '', problem: unreadable };
    const key = message.binaryKey ? base64(message.binaryKey) : message.key;
    const { properties, isAll } = firstOf(message.properties);
    return {
      position,
      key: key && startOf(key, KEY_LENGTH_MAX),
      properties,
      producerName: message.producerName,
      publishTimeMs: timeOf(message.publishTimeMs) ?? 0,
      eventTimeMs: timeOf(message.eventTimeMs),
      deliverAtMs: timeOf(message.deliverAtMs),
      schemaVersion,
      sizeBytes: message.value.length,
      format,
      value: startOf(value, SHOWN_LENGTH_MAX),
      truncated: value.length > SHOWN_LENGTH_MAX || (key?.length ?? 0) > KEY_LENGTH_MAX || !isAll,
      problem: problem && startOf(problem, PROBLEM_LENGTH_MAX),
    };
  }

  private valueOf(message: StoredMessage, version: number | undefined): Value {
    const schema = version === undefined ? undefined : this.schemas.get(version);
    const type = typeof schema === 'object' ? schema.type : undefined;
    // A pair can have its key alone.
    if (message.nullValue && !(type === 'KEY_VALUE' && (message.binaryKey ?? message.key)))
      return { format: 'null', value: '' };
    const raw = (problem?: string): Value => ({ ...asStored(message.value), problem });
    if (typeof schema !== 'object') return raw(schema);
    if (type === 'NONE' || type === 'STRING') return raw();
    if (message.value.length > DECODED_BYTES_MAX)
      return raw(`a value of more than ${DECODED_BYTES_MAX} bytes is not decoded`);
    const decode = this.decoderOf(schema);
    if (decode instanceof GemingaError) return raw(decode.message);
    try {
      return { format: 'json', value: decode(message) };
    } catch (error) {
      return raw(GemingaError.from(error).message);
    }
  }

  private decoderOf(schema: SchemaInfo): Decoder<string> | GemingaError {
    let decoder = this.decoders.get(schema);
    try {
      decoder ??= jsonDecoder(schema);
    } catch (error) {
      decoder = GemingaError.from(error);
    }
    this.decoders.set(schema, decoder);
    return decoder;
  }
}

/** Of a long value, only more than is shown. */
function asStored(bytes: Buffer): Value {
  const start = bytes.subarray(0, 4 * SHOWN_LENGTH_MAX);
  return isUtf8(bytes)
    ? { format: 'text', value: start.toString() }
    : { format: 'base64', value: start.toString('base64') };
}

function firstOf(all: StoredMessage['properties']): { properties: Record<string, string>; isAll: boolean } {
  const kept: [string, string][] = [];
  let room = PROPERTIES_LENGTH_MAX;
  for (const [name, value] of Object.entries(all)) {
    room -= name.length;
    if (room >= 0) kept.push([name, startOf(value, room)]);
    room -= value.length;
  }
  return { properties: Object.fromEntries(kept), isAll: room >= 0 };
}

/** Never half a character. */
function startOf(text: string, lengthMax: number): string {
  return text.length <= lengthMax ? text : text.slice(0, lengthMax).replace(/[\ud800-\udbff]$/, '');
}
