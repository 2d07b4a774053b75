import { FieldReader } from '../messages/field-reader.ts';
import type { Uint64 } from '../proto-reader.ts';
import { Views } from '../views.ts';
import { REQUEST_PARTS_MAX } from './messaging-types.ts';
import type * as wire from './messaging-types.ts';
import {
  CONSUME_RECEIPT,
  CONSUME_REQUEST,
  type DeliveryTags,
  MESSAGE,
  MESSAGE_ID,
  PACKED_ENTRY,
} from './stream-tags.ts';
import { PRODUCE_REQUEST, PRODUCE_RESPONSE, PUBLISH_RECEIPT } from './stream-tags.ts';

/*
 * Decoders for what busy streams are made of. Each throws at anything else, well-formed or not, and protobufjs
 * then decodes the whole message, or says what is wrong with it.
 */

const UNUSUAL = new Error('the message is not of the usual kind');
const EMPTY = Buffer.alloc(0);
const NONE = Object.freeze([]) as never[];
const NO_PROPERTIES: Record<string, string> = Object.freeze({});

export function decodeProduceRequest(bytes: Buffer): wire.ProduceRequest {
  const request: wire.ProduceRequest = { messages: [], entries: [] };
  for (const reader = new WireReader(bytes); !reader.done;) {
    reader.countPart();
    const field = reader.uint();
    if (field === PRODUCE_REQUEST.entries) request.entries.push(reader.slice());
    else if (field === PRODUCE_REQUEST.messages) request.messages.push(readMessage(reader));
    else throw UNUSUAL;
  }
  return request;
}

export function decodeProduceResponse(bytes: Buffer): wire.ProduceResponse {
  const receipts: wire.PublishReceipt[] = [];
  for (const reader = new WireReader(bytes); !reader.done;) {
    if (reader.uint() !== PRODUCE_RESPONSE.receipts) throw UNUSUAL;
    receipts.push(readReceipt(reader));
  }
  return { receipts, waiting: false, entryBytesMax: 0 };
}

export function decodeConsumeRequest(bytes: Buffer): wire.ConsumeRequest {
  const request: wire.ConsumeRequest = {
    ack: [],
    negativeAck: NONE,
    reconsumeLater: NONE,
    deadLetter: NONE,
    giveBack: NONE,
    permits: 0,
    requestId: undefined,
  };
  for (const reader = new WireReader(bytes); !reader.done;) {
    reader.countPart();
    const field = reader.uint();
    if (field === CONSUME_REQUEST.ack) request.ack.push(readId(reader));
    else if (field === CONSUME_REQUEST.permits) request.permits = reader.uint32();
    else if (field === CONSUME_REQUEST.requestId) request.requestId = reader.uint64();
    else throw UNUSUAL;
  }
  return request;
}

/** Only for the packed format. */
export function decodeDeliveries(bytes: Buffer, tags: DeliveryTags): wire.ConsumeResponse {
  const entries: wire.PackedEntry[] = [];
  const receipts: wire.ConsumeReceipt[] = [];
  for (const reader = new WireReader(bytes); !reader.done;) {
    const field = reader.uint();
    if (field === tags.entries) entries.push(readPackedEntry(reader));
    else if (field === tags.receipts) receipts.push(readConsumeReceipt(reader));
    else throw UNUSUAL;
  }
  return { messages: NONE, entries, receipts, moved: NONE, endOfTopic: false };
}

function readId(reader: WireReader): wire.MessageId {
  const id: wire.MessageId = {
    ledgerId: 0,
    entryId: 0,
    batchIndex: undefined,
    batchSize: 0,
    partition: undefined,
    topic: undefined,
  };
  for (const end = reader.fieldEnd(); reader.isBefore(end);) {
    const field = reader.uint();
    if (field === MESSAGE_ID.ledgerId) id.ledgerId = reader.uint64();
    else if (field === MESSAGE_ID.entryId) id.entryId = reader.uint64();
    else if (field === MESSAGE_ID.batchIndex) id.batchIndex = reader.uint32();
    else if (field === MESSAGE_ID.batchSize) id.batchSize = reader.uint32();
    else if (field === MESSAGE_ID.partition) id.partition = reader.uint32();
    else if (field === MESSAGE_ID.topic) id.topic = reader.topic();
    else throw UNUSUAL;
  }
  return id;
}

function readReceipt(reader: WireReader): wire.PublishReceipt {
  const receipt: wire.PublishReceipt = { id: undefined, sequenceId: 0, duplicate: false };
  for (const end = reader.fieldEnd(); reader.isBefore(end);) {
    const field = reader.uint();
    if (field === PUBLISH_RECEIPT.id && receipt.id === undefined) receipt.id = readId(reader);
    else if (field === PUBLISH_RECEIPT.sequenceId) receipt.sequenceId = reader.uint64();
    else if (field === PUBLISH_RECEIPT.duplicate) receipt.duplicate = reader.uint32() !== 0;
    else throw UNUSUAL;
  }
  return receipt;
}

function readConsumeReceipt(reader: WireReader): wire.ConsumeReceipt {
  const receipt: wire.ConsumeReceipt = { requestId: 0 };
  for (const end = reader.fieldEnd(); reader.isBefore(end);) {
    if (reader.uint() !== CONSUME_RECEIPT.requestId) throw UNUSUAL;
    receipt.requestId = reader.uint64();
  }
  return receipt;
}

/** A class: V8 would make a literal's objects in the old generation, once it has seen many outlive a collection. */
class ReceivedEntry implements wire.PackedEntry {
  ledgerId: Uint64 = 0;
  entryId: Uint64 = 0;
  entry = EMPTY as Buffer;
  redeliveryCount = 0;
  batchMask: Buffer | undefined;
}

function readPackedEntry(reader: WireReader): wire.PackedEntry {
  const packed = new ReceivedEntry();
  for (const end = reader.fieldEnd(); reader.isBefore(end);) {
    const field = reader.uint();
    if (field === PACKED_ENTRY.ledgerId) packed.ledgerId = reader.uint64();
    else if (field === PACKED_ENTRY.entryId) packed.entryId = reader.uint64();
    else if (field === PACKED_ENTRY.entry) packed.entry = reader.slice();
    else if (field === PACKED_ENTRY.redeliveryCount) packed.redeliveryCount = reader.uint32();
    else if (field === PACKED_ENTRY.batchMask) packed.batchMask = reader.slice();
    else throw UNUSUAL;
  }
  return packed;
}

function readMessage(reader: WireReader): wire.Message {
  const message: wire.Message = {
    value: EMPTY,
    text: '',
    nullValue: false,
    key: undefined,
    binaryKey: undefined,
    orderingKey: undefined,
    properties: NO_PROPERTIES,
    eventTimeMs: 0,
    sequenceId: undefined,
    schemaVersion: undefined,
  };
  for (const end = reader.fieldEnd(); reader.isBefore(end);) {
    const field = reader.uint();
    if (field === MESSAGE.value) message.value = reader.slice();
    else if (field === MESSAGE.text) message.text = reader.text();
    else if (field === MESSAGE.key) message.key = reader.text();
    else if (field === MESSAGE.sequenceId) message.sequenceId = reader.uint64();
    else if (field === MESSAGE.eventTimeMs) message.eventTimeMs = reader.uint64();
    else if (field === MESSAGE.nullValue) message.nullValue = reader.uint32() !== 0;
    else if (field === MESSAGE.binaryKey) message.binaryKey = reader.slice();
    else if (field === MESSAGE.orderingKey) message.orderingKey = reader.slice();
    else if (field === MESSAGE.schemaVersion) message.schemaVersion = reader.slice();
    else if (field !== MESSAGE.properties) throw UNUSUAL;
    else {
      if (message.properties === NO_PROPERTIES) message.properties = {};
      reader.property(message.properties);
      reader.countPart();
    }
  }
  return message;
}

class WireReader extends FieldReader {
  private partCount = 0;
  private lastTopic = '';

  constructor(bytes: Buffer) {
    super(new Views(bytes), 0, bytes.length);
  }

  /** Whether the embedded message that ends there has more fields. */
  isBefore(end: number): boolean {
    if (this.position > end) throw UNUSUAL;
    return this.position < end;
  }

  uint32(): number {
    const value = this.uint();
    if (value > 0xffffffff) throw UNUSUAL;
    return value;
  }

  topic(): string {
    return (this.lastTopic = this.text(this.lastTopic));
  }

  countPart(): void {
    if (++this.partCount > REQUEST_PARTS_MAX) throw UNUSUAL;
  }

  /** Only a property would pass over a field, and protobufjs is stricter there. */
  override skip(): never {
    throw UNUSUAL;
  }

  protected override decode(start: number, end: number): string {
    if (!this.isUtf8(start, end)) throw UNUSUAL;
    return super.decode(start, end);
  }
}
