import { LENGTH_DELIMITED, tag, VARINT } from '@geminga/protocol';
import { checkMessage, EntryDraft, type Message } from '@geminga/protocol/messages';
import { ACK, SEND } from '@geminga/protocol/pulsar';
import protobuf from 'protobufjs';
import { FrameRing } from './frame-ring.ts';
import { payloadAt } from './payloads.ts';
import type { Workload } from './publisher.ts';

/** The one producer or consumer on a connection. */
export const HANDLE_ID = 0;
const CUMULATIVE = 1;

export interface Position {
  readonly ledgerId: number;
  readonly entryId: number;
}

/** SEND frames. Their sequence ids start again with each lap, which a topic without deduplication allows. */
export function pulsarRing(workload: Workload): FrameRing {
  return new FrameRing(workload, (index) => {
    const sequenceId = index * workload.batchSize;
    return sendFrame(workload, { producerId: HANDLE_ID, sequenceId, payloadIndex: sequenceId });
  });
}

export function sendFrame(
  { messageBytes, batchSize }: Workload,
  { producerId, sequenceId, payloadIndex }: Record<'producerId' | 'sequenceId' | 'payloadIndex', number>,
): Buffer {
  return sendFrameOf(producerId, batchSize, (index) =>
    messageOf(sequenceId + index, payloadAt(payloadIndex + index, messageBytes)),
  );
}

export function sendFrameOf(
  producerId: number,
  batchSize: number,
  messageAt: (index: number) => Message,
): Buffer {
  const first = messageAt(0);
  const draft = new EntryDraft(first, checkMessage(first));
  while (draft.size < batchSize) {
    const message = messageAt(draft.size);
    if (!draft.tryAdd(message, checkMessage(message))) throw new Error('the batch does not fit an entry');
  }
  const send = varintFields(protobuf.Writer.create(), [producerId, Number(first.sequenceId), batchSize]);
  const origin = { producerName: 'bench', publishTimeMs: Date.now(), codec: undefined };
  return frameOf(SEND, send, draft.seal(origin));
}

export function cumulativeAck({ ledgerId, entryId }: Position): Buffer {
  const ack = varintFields(protobuf.Writer.create(), [HANDLE_ID, CUMULATIVE]);
  varintFields(ack.uint32(tag(3, LENGTH_DELIMITED)).fork(), [ledgerId, entryId]).ldelim();
  return frameOf(ACK, ack, Buffer.alloc(0));
}

/** Writes the values as fields 1, 2 and so on. */
function varintFields(writer: protobuf.Writer, values: readonly number[]): protobuf.Writer {
  values.forEach((value, index) => writer.uint32(tag(index + 1, VARINT)).uint64(value));
  return writer;
}

function frameOf(type: number, command: protobuf.Writer, entry: Buffer): Buffer {
  const envelope = varintFields(protobuf.Writer.create(), [type])
    .uint32(tag(type, LENGTH_DELIMITED))
    .bytes(command.finish())
    .finish();
  const frame = Buffer.concat([Buffer.alloc(8), envelope, entry]);
  frame.writeUInt32BE(frame.length - 4, 0);
  frame.writeUInt32BE(envelope.length, 4);
  return frame;
}

export function messageOf(sequenceId: number, value: Buffer, key?: string): Message {
  return {
    value,
    nullValue: false,
    key,
    binaryKey: undefined,
    orderingKey: undefined,
    properties: {},
    eventTimeMs: 0,
    sequenceId,
    schemaVersion: undefined,
  };
}
