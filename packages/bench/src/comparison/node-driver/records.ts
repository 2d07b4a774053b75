import { createCipheriv } from 'node:crypto';
import { POOL_BYTES } from '../../load/payloads.ts';
import type { Percentiles } from '../driver-protocol.ts';

const HEADER_BYTES = 12;
/** As good as random to a compressor, and the same in every thread. */
const POOL = createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16)).update(
  Buffer.alloc(POOL_BYTES),
);
const SLAB_BYTES = 256 * 1024;

/** On one scale in every thread. */
export function nowMs(): number {
  const [seconds, nanoseconds] = process.hrtime();
  return seconds * 1e3 + nanoseconds / 1e6;
}

/** Random bytes behind a number and the time at which the message was due. */
export class Payloads {
  private readonly slotCount: number;
  private slab = Buffer.alloc(0);
  private slabUsed = 0;

  constructor(private readonly bytes: number) {
    this.slotCount = Math.floor(POOL_BYTES / bytes);
  }

  /** Numbers must come in order: the bytes of many messages are copied at once. */
  make(number: number, dueMs: number): Buffer {
    if (this.slabUsed === this.slab.length) {
      const start = this.startOf(number);
      const end = Math.min(
        this.slotCount * this.bytes,
        start + Math.ceil(SLAB_BYTES / this.bytes) * this.bytes,
      );
      this.slab = Buffer.from(POOL.subarray(start, end));
      this.slabUsed = 0;
    }
    const payload = this.slab.subarray(this.slabUsed, (this.slabUsed += this.bytes));
    payload.writeUInt32BE(number, 0);
    payload.writeDoubleBE(dueMs, 4);
    return payload;
  }

  /** Also checks the length, and a byte from each end. */
  numberOf(payload: Buffer): number {
    const number = payload.readUInt32BE(0);
    const [start, last] = [this.startOf(number), this.bytes - 1];
    if (
      payload.length !== this.bytes ||
      payload[HEADER_BYTES] !== POOL[start + HEADER_BYTES] ||
      payload[last] !== POOL[start + last]
    ) {
      throw new Error(`message ${number} arrived damaged`);
    }
    return number;
  }

  private startOf(number: number): number {
    return (number % this.slotCount) * this.bytes;
  }
}

export function dueMsOf(payload: Buffer): number {
  return payload.readDoubleBE(4);
}

/** What one subscription has received. */
export class Tally {
  count = 0;
  private seen = new Uint8Array(1024);
  private readonly nextInLane: number[];

  /** Messages whose numbers are equal modulo `laneCount` must arrive in order. With 0, none must. */
  constructor(laneCount: number) {
    this.nextInLane = Array.from({ length: laneCount }, (_, lane) => lane);
  }

  /** False for a repeat. */
  add(number: number): boolean {
    const at = number >>> 3;
    if (at >= this.seen.length) this.seen = Buffer.concat([this.seen], 2 * at);
    const bits = this.seen[at] ?? 0;
    if (bits & (1 << (number & 7))) return false;
    const laneCount = this.nextInLane.length;
    if (laneCount > 0) {
      const expected = this.nextInLane[number % laneCount];
      if (number !== expected) throw new Error(`message ${number} arrived before ${String(expected)}`);
      this.nextInLane[number % laneCount] = number + laneCount;
    }
    this.seen[at] = bits | (1 << (number & 7));
    this.count++;
    return true;
  }
}

export class Latencies {
  private samplesMs = new Float32Array(1 << 20);
  private count = 0;

  addSince(dueMs: number): void {
    if (this.count === this.samplesMs.length) {
      const larger = new Float32Array(2 * this.count);
      larger.set(this.samplesMs);
      this.samplesMs = larger;
    }
    this.samplesMs[this.count++] = nowMs() - dueMs;
  }

  /** Starts afresh. Undefined without samples. */
  take(): Percentiles | undefined {
    const sorted = this.samplesMs.subarray(0, this.count).sort();
    this.count = 0;
    const at = (share: number): number => sorted[Math.floor(sorted.length * share)] ?? NaN;
    return sorted.length > 0 ? { p50Ms: at(0.5), p99Ms: at(0.99) } : undefined;
  }
}
