import { LENGTH_DELIMITED, ProtoReader, splitEntry, tag, VARINT, verifyChecksum } from '@geminga/protocol';
import { decodeCommand, encodeCommand } from '@geminga/protocol/pulsar';
import { eachFrame } from './each-frame.ts';
import type { FrameRing } from './frame-ring.ts';
import type { Position } from './pulsar-frames.ts';

const SEND_RECEIPT = 7;
const MESSAGE = 9;
/** In a receipt, and in an entry's metadata too. */
const SEQUENCE_ID = tag(2, VARINT);
const MESSAGE_ID = tag(2, LENGTH_DELIMITED);
const LEDGER_ID = tag(1, VARINT);
const ENTRY_ID = tag(2, VARINT);

/** Reads what a broker sends, and checks that receipts and entries come in the order of the ring. */
export class PulsarReplies {
  /** Receipts, which are read in place. */
  confirmedCount = 0;
  /** Entries, each with a good checksum and a later position than the one before. */
  deliveredCount = 0;
  lastDelivered: Position = { ledgerId: -1, entryId: -1 };
  /** Requests that have succeeded. */
  answeredCount = 0;

  constructor(
    private readonly ring: Pick<FrameRing, 'frameCount' | 'batchSize'>,
    private readonly reply: (frame: Buffer) => void,
  ) {}

  parse(bytes: Buffer): number {
    return eachFrame(bytes, (type, reader, commandEnd, end) => {
      if (type === SEND_RECEIPT) this.confirmed(reader, commandEnd);
      else if (type === MESSAGE) this.delivered(reader, commandEnd, bytes.subarray(commandEnd, end));
      else this.answered(type, bytes.subarray(reader.position, commandEnd));
    });
  }

  private confirmed(reader: ProtoReader, commandEnd: number): void {
    this.checkTurn('receipt', this.confirmedCount, seek(reader, commandEnd, SEQUENCE_ID).uint());
    this.confirmedCount++;
  }

  private delivered(reader: ProtoReader, commandEnd: number, entry: Buffer): void {
    const idEnd = seek(reader, commandEnd, MESSAGE_ID).fieldEnd();
    const ledgerId = seek(reader, idEnd, LEDGER_ID).uint();
    const entryId = seek(reader, idEnd, ENTRY_ID).uint();
    const last = this.lastDelivered;
    if ((ledgerId - last.ledgerId || entryId - last.entryId) <= 0) {
      throw new Error(`entry ${ledgerId}:${entryId} came after ${last.ledgerId}:${last.entryId}`);
    }
    verifyChecksum(entry);
    const { metadata } = splitEntry(entry);
    const fields = new ProtoReader(metadata, 0, metadata.length);
    this.checkTurn('entry', this.deliveredCount, seek(fields, metadata.length, SEQUENCE_ID).uint());
    this.lastDelivered = { ledgerId, entryId };
    this.deliveredCount++;
  }

  private answered(type: number, command: Buffer): void {
    const { name, body } = decodeCommand(type, command);
    if (name === 'ping') this.reply(encodeCommand('pong', {}));
    else if (name === 'connected' || name === 'producerSuccess' || name === 'success') this.answeredCount++;
    else throw new Error(`the broker sent ${name}${'message' in body ? `: ${body.message}` : ''}`);
  }

  private checkTurn(kind: string, turn: number, sequenceId: number): void {
    const expected = (turn % this.ring.frameCount) * this.ring.batchSize;
    if (sequenceId !== expected)
      throw new Error(`${kind} ${turn} has sequence id ${sequenceId}, not ${expected}`);
  }
}

/** Moves the reader to the value of a field. */
export function seek(reader: ProtoReader, end: number, wanted: number): ProtoReader {
  while (reader.position < end) {
    const field = reader.uint();
    if (field === wanted) return reader;
    reader.skip(field);
  }
  throw new Error(`a reply lacks field ${wanted >> 3}`);
}
