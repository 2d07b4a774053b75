import type { BatchMask } from '../batch-mask.ts';
import { LENGTH_DELIMITED, tag, type Uint64, VARINT } from '../proto-reader.ts';
import { VARINT_BYTES_MAX, writeVarint } from '../proto-writer.ts';
import type { Send } from './hot-decoders.ts';
import { returnSlab, takeSlab } from './slabs.ts';

const SEND_RECEIPT = 7;
const MESSAGE = 9;

/** More than either command needs, without its ack set and its entry. */
const COMMAND_BYTES_MAX = 96;
/** Above this, passing the socket a view is cheaper than copying. */
const COPY_BYTES_MAX = 4096;
/** The two lengths, the type with its tag, and the command's tag. */
const FRAME_HEAD_BYTES = 11;
/** After one byte for its length. */
const COMMAND_AT = FRAME_HEAD_BYTES + 1;
/** -1, as an unsigned field carries it. */
const NO_ID = 2n ** 64n - 1n;
const NO_SLAB: Buffer = Buffer.alloc(0);

export interface OutgoingMessage {
  readonly ledgerId: number;
  readonly entryId: number;
  readonly entry: Buffer;
  readonly redeliveryCount: number;
  readonly unacked: BatchMask | undefined;
}

/** Gathers outgoing frames into few buffers, coding the two that go out once per message in place. */
export class FrameWriter {
  private finished: Buffer[] = [];
  private finishedBytes = 0;
  private slab = NO_SLAB;
  /** The slabs that have filled up since the last `take`, and those that had by then. */
  private filled: Buffer[] = [];
  private lent: Buffer[] = [];
  /** The part of the slab that is written and not yet in `finished`. */
  private start = 0;
  private at = 0;

  get byteCount(): number {
    return this.finishedBytes + this.at - this.start;
  }

  /** Bytes that are framed already, and that will not change. */
  append(bytes: Buffer): void {
    if (bytes.length > COPY_BYTES_MAX) {
      this.finishSlab();
      this.finish(bytes);
    } else {
      const slab = this.reserve(bytes.length);
      slab.set(bytes, this.at);
      this.at += bytes.length;
    }
  }

  receipt(send: Send, ledgerId: Uint64, entryId: Uint64): void {
    const slab = this.reserve(COMMAND_BYTES_MAX);
    let at = varintField(slab, this.at + COMMAND_AT, 1, send.producerId);
    at = varintField(slab, at, 2, send.sequenceId);
    at = messageIdField(slab, at, 3, ledgerId, entryId, undefined);
    at = varintField(slab, at, 4, send.highestSequenceId);
    this.endFrame(at, SEND_RECEIPT, 0);
  }

  /** Says that the message was stored before, and not where. */
  duplicateReceipt(send: Send): void {
    this.receipt(send, NO_ID, NO_ID);
  }

  /** `epoch` is undefined for a client that does not use consumer epochs. */
  message(consumerId: Uint64, epoch: Uint64 | undefined, message: OutgoingMessage, partition?: number): void {
    const { ledgerId, entryId, entry, redeliveryCount, unacked } = message;
    const slab = this.reserve(
      COMMAND_BYTES_MAX + (unacked ? wordCountOf(unacked) * (1 + VARINT_BYTES_MAX) : 0),
    );
    let at = varintField(slab, this.at + COMMAND_AT, 1, consumerId);
    at = messageIdField(slab, at, 2, ledgerId, entryId, partition);
    if (redeliveryCount > 0) at = varintField(slab, at, 3, redeliveryCount);
    if (unacked) at = ackSetFields(slab, at, 4, unacked);
    if (epoch !== undefined) at = varintField(slab, at, 5, epoch);
    this.endFrame(at, MESSAGE, entry.length);
    this.append(entry);
  }

  /** All that was written since the last call. */
  take(): Buffer[] {
    this.finishSlab();
    const buffers = this.finished;
    this.finished = [];
    this.finishedBytes = 0;
    this.lent = this.filled;
    this.filled = [];
    return buffers;
  }

  /** Says that nothing that was taken is in use any more, so that its memory can be written again. */
  recycle(): void {
    for (let slab; (slab = this.lent.pop());) returnSlab(slab);
    if (this.byteCount > 0 || this.slab === NO_SLAB) return;
    returnSlab(this.slab);
    this.slab = NO_SLAB;
    this.start = this.at = 0;
  }

  /** Writes the head of the frame at `this.at`, whose command has been written up to `commandEnd`. */
  private endFrame(commandEnd: number, type: number, entryBytes: number): void {
    const { slab, at: frameAt } = this;
    const commandBytes = commandEnd - frameAt - COMMAND_AT;
    let end = commandEnd;
    if (commandBytes < 0x80) slab[frameAt + FRAME_HEAD_BYTES] = commandBytes;
    else end = widenLength(slab, frameAt + FRAME_HEAD_BYTES, commandEnd);
    writeLength(slab, frameAt, end - frameAt - 4 + entryBytes);
    writeLength(slab, frameAt + 4, end - frameAt - 8);
    slab[frameAt + 8] = tag(1, VARINT);
    slab[frameAt + 9] = type;
    slab[frameAt + 10] = tag(type, LENGTH_DELIMITED);
    this.at = end;
  }

  private reserve(bytes: number): Buffer {
    if (this.at + bytes > this.slab.length) this.startSlab(bytes);
    return this.slab;
  }

  private startSlab(bytesMin: number): void {
    this.finishSlab();
    const isFirst = this.slab === NO_SLAB;
    if (!isFirst) this.filled.push(this.slab);
    this.slab = takeSlab(isFirst ? bytesMin : Math.max(bytesMin, COPY_BYTES_MAX));
    this.start = this.at = 0;
  }

  private finishSlab(): void {
    if (this.at > this.start) this.finish(this.slab.subarray(this.start, this.at));
    this.start = this.at;
  }

  private finish(bytes: Buffer): void {
    this.finished.push(bytes);
    this.finishedBytes += bytes.length;
  }
}

/* Those that write a field return the position after it. */

function varintField(slab: Buffer, at: number, field: number, value: Uint64): number {
  slab[at] = tag(field, VARINT);
  return writeVarint(slab, at + 1, value);
}

function messageIdField(
  slab: Buffer,
  tagAt: number,
  field: number,
  ledgerId: Uint64,
  entryId: Uint64,
  partition: number | undefined,
): number {
  let at = varintField(slab, varintField(slab, tagAt + 2, 1, ledgerId), 2, entryId);
  if (partition !== undefined) at = varintField(slab, at, 3, partition);
  slab[tagAt] = tag(field, LENGTH_DELIMITED);
  slab[tagAt + 1] = at - tagAt - 2;
  return at;
}

function ackSetFields(slab: Buffer, start: number, field: number, unacked: BatchMask): number {
  const words = Buffer.concat([unacked], wordCountOf(unacked) * 8);
  let at = start;
  for (let wordAt = 0; wordAt < words.length; wordAt += 8)
    at = varintField(slab, at, field, words.readBigUInt64LE(wordAt));
  return at;
}

function wordCountOf(mask: BatchMask): number {
  return Math.ceil(mask.length / 8);
}

/** Moves a command along, to make room for a length of more than one byte. Returns its new end. */
function widenLength(slab: Buffer, lengthAt: number, end: number): number {
  const command = Buffer.from(slab.subarray(lengthAt + 1, end));
  const at = writeVarint(slab, lengthAt, command.length);
  return at + command.copy(slab, at);
}

/** `writeUInt32BE`, without its checks. */
function writeLength(slab: Buffer, at: number, length: number): void {
  slab[at] = length >>> 24;
  slab[at + 1] = length >>> 16;
  slab[at + 2] = length >>> 8;
  slab[at + 3] = length;
}
