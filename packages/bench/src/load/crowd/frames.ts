import { LENGTH_DELIMITED, tag, VARINT, VARINT_BYTES_MAX, writeVarint } from '@geminga/protocol';
import { checkMessage, EntryDraft, type Message } from '@geminga/protocol/messages';
import { ACK, SEND } from '@geminga/protocol/pulsar';
import protobuf from 'protobufjs';
import { FrameRing } from '../frame-ring.ts';
import { payloadAt } from '../payloads.ts';
import type { Workload } from '../publisher.ts';
import { HANDLE_ID, messageOf, type Position } from '../pulsar-frames.ts';

const INDIVIDUAL = 0;
const ID_BYTES_MAX = 4 + 2 * VARINT_BYTES_MAX;

/** SEND frames, each with a key of its own. Their sequence ids start again with each lap. */
export function keyedRing(workload: Workload): FrameRing {
  const { messageBytes, batchSize } = workload;
  const origin = { producerName: 'bench', publishTimeMs: Date.now(), codec: undefined };
  return new FrameRing(workload, (index) => {
    const sequenceId = index * batchSize;
    const keyed = (id: number): Message => messageOf(id, payloadAt(id, messageBytes), `key-${index}`);
    const first = keyed(sequenceId);
    const draft = new EntryDraft(first, checkMessage(first));
    while (draft.size < batchSize) {
      const message = keyed(sequenceId + draft.size);
      if (!draft.tryAdd(message, checkMessage(message))) throw new Error('the batch does not fit an entry');
    }
    return frameOf(SEND, [varints({ 1: HANDLE_ID, 2: sequenceId, 3: batchSize })], draft.seal(origin));
  });
}

/** One command for all of `ids`. With a `requestId`, it is answered once they are durable. */
export function individualAcks(ids: readonly Position[], requestId?: number): Buffer {
  const fields = Buffer.allocUnsafe(ids.length * ID_BYTES_MAX);
  let at = 0;
  for (const { ledgerId, entryId } of ids) {
    const start = at;
    fields[start] = tag(3, LENGTH_DELIMITED);
    fields[start + 2] = tag(1, VARINT);
    at = writeVarint(fields, start + 3, ledgerId);
    fields[at] = tag(2, VARINT);
    at = writeVarint(fields, at + 1, entryId);
    fields[start + 1] = at - start - 2;
  }
  const receipt = requestId === undefined ? [] : [varints({ 8: requestId })];
  return frameOf(ACK, [ACK_HEAD, fields.subarray(0, at), ...receipt]);
}

const ACK_HEAD = varints({ 1: HANDLE_ID, 2: INDIVIDUAL });

function varints(byField: Record<number, number>): Uint8Array {
  const writer = protobuf.Writer.create();
  for (const [field, value] of Object.entries(byField))
    writer.uint32(tag(Number(field), VARINT)).uint64(value);
  return writer.finish();
}

function frameOf(type: number, command: readonly Uint8Array[], entry: Uint8Array = Buffer.alloc(0)): Buffer {
  const head = Buffer.allocUnsafe(11 + VARINT_BYTES_MAX);
  head.set([tag(1, VARINT), type, tag(type, LENGTH_DELIMITED)], 8);
  const commandBytes = command.reduce((sum, part) => sum + part.length, 0);
  const frame = Buffer.concat([head.subarray(0, writeVarint(head, 11, commandBytes)), ...command, entry]);
  frame.writeUInt32BE(frame.length - 4, 0);
  frame.writeUInt32BE(frame.length - 8 - entry.length, 4);
  return frame;
}
