import { GemingaError, RUN_BYTES_MAX } from '@geminga/protocol';
import type { Buffers } from '@geminga/runtime';
import { crc32c } from '@node-rs/crc32';
import { KIB, MIB } from '../settings.ts';
import { HeaderWriter } from './header-writer.ts';

/*
 *   prefix | protobuf header | payload: the runs that the header names, end to end
 *
 * The prefix has a checksum of its own, so that a wrong length is noticed before anyone waits for that much.
 * It also has the header's, and the header has each run's, which goes with the run from the broker to the disk.
 */
const AT = { headerBytes: 0, payloadBytes: 4, headerChecksum: 8, prefixChecksum: 12 } as const;
const PREFIX_BYTES = 16;

/** A frame is finished at these sizes, so that the other side can start on it while the next arrives. */
const FULL_HEADER_BYTES = 32 * KIB;
const FULL_PAYLOAD_BYTES = MIB;

export interface FrameLimits {
  readonly headerBytesMax: number;
  readonly payloadBytesMax: number;
}

export const LIMITS = {
  handshake: { headerBytesMax: 4 * KIB, payloadBytesMax: 0 },
  calls: { headerBytesMax: 128 * KIB, payloadBytesMax: RUN_BYTES_MAX },
  answers: { headerBytesMax: 16 * MIB, payloadBytesMax: RUN_BYTES_MAX },
} as const satisfies Record<string, FrameLimits>;

export interface Frame {
  readonly header: Buffer;
  readonly payload: Buffer;
  /** Holds both. It came from the reader's `buffers`, and is the receiver's to give back. */
  readonly body: Buffer;
}

/** Gathers messages into frames. Their runs are not copied. */
export class FrameWriter {
  /** The payload that `take` would give. */
  waitingBytes = 0;
  private finished: Buffer[] = [];
  private header: HeaderWriter | undefined;
  private runs: Buffer[] = [];
  private payloadBytes = 0;

  /** Where to write the next message, which brings `run` along. */
  next(run?: Buffer): HeaderWriter {
    const bytes = run?.length ?? 0;
    const isFull = (this.header?.length ?? 0) >= FULL_HEADER_BYTES;
    if (isFull || this.payloadBytes + bytes > FULL_PAYLOAD_BYTES) this.finish();
    if (run) this.runs.push(run);
    this.payloadBytes += bytes;
    this.waitingBytes += bytes;
    return (this.header ??= new HeaderWriter());
  }

  /** All frames so far, in pieces. */
  take(): Buffer[] {
    this.finish();
    const { finished } = this;
    this.finished = [];
    this.waitingBytes = 0;
    return finished;
  }

  private finish(): void {
    if (!this.header) return;
    const header = this.header.written;
    const prefix = Buffer.allocUnsafe(PREFIX_BYTES);
    this.finished.push(prefix, header);
    for (const run of this.runs) this.finished.push(run);
    prefix.writeUInt32LE(header.length, AT.headerBytes);
    prefix.writeUInt32LE(this.payloadBytes, AT.payloadBytes);
    prefix.writeUInt32LE(crc32c(header), AT.headerChecksum);
    prefix.writeUInt32LE(crc32c(prefix.subarray(0, AT.prefixChecksum)), AT.prefixChecksum);
    this.header = undefined;
    this.runs = [];
    this.payloadBytes = 0;
  }
}

/** Cuts a byte stream into frames, and checks all but their runs. It keeps nothing of a chunk. */
export class FrameReader {
  limits: FrameLimits = LIMITS.handshake;
  private readonly prefix = Buffer.allocUnsafeSlow(PREFIX_BYTES);
  /** The prefix, and then its body. */
  private target: Buffer = this.prefix;
  private filledBytes = 0;

  constructor(
    private readonly onFrame: (frame: Frame) => void,
    private readonly buffers: Pick<Buffers, 'take'> = { take: (bytes) => Buffer.allocUnsafe(bytes) },
  ) {}

  /** Throws on a malformed frame, after which the stream cannot be read on. */
  push(chunk: Buffer): void {
    for (let at = 0; at < chunk.length;) {
      const { target } = this;
      const copied = chunk.copy(target, this.filledBytes, at);
      at += copied;
      this.filledBytes += copied;
      if (this.filledBytes < target.length) return;
      this.filledBytes = 0;
      if (target === this.prefix) this.takePrefix();
      else this.takeBody(target);
    }
  }

  private takePrefix(): void {
    const { prefix } = this;
    if (crc32c(prefix.subarray(0, AT.prefixChecksum)) !== prefix.readUInt32LE(AT.prefixChecksum)) {
      throw malformed('its prefix is damaged, or the other side does not speak the ledger link');
    }
    const headerBytes = prefix.readUInt32LE(AT.headerBytes);
    const payloadBytes = prefix.readUInt32LE(AT.payloadBytes);
    const { headerBytesMax, payloadBytesMax } = this.limits;
    if (headerBytes === 0 || headerBytes > headerBytesMax || payloadBytes > payloadBytesMax) {
      throw malformed(`it claims a header of ${headerBytes} bytes and a payload of ${payloadBytes}`);
    }
    this.target = this.buffers.take(headerBytes + payloadBytes);
  }

  private takeBody(body: Buffer): void {
    const { prefix } = this;
    const header = body.subarray(0, prefix.readUInt32LE(AT.headerBytes));
    if (crc32c(header) !== prefix.readUInt32LE(AT.headerChecksum)) throw malformed('it fails its checksum');
    this.target = prefix;
    this.onFrame({ header, payload: body.subarray(header.length), body });
  }
}

export function malformed(reason: string): GemingaError {
  return new GemingaError('Malformed', `a frame is malformed: ${reason}`);
}
