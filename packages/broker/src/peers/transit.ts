import type { Http2Session } from 'node:http2';
import { SMALL_SHARE_BYTES } from '@geminga/runtime';

const MiB = 1024 * 1024;
export const TRANSIT_BYTES_MAX = 4 * MiB;
/** A non-persistent topic's consumer does not get later what it cannot be sent now. */
const NON_PERSISTENT_TRANSIT_BYTES_MAX = 32 * MiB;
/** For those that are sent little at a time, while the others wait. */
const RESERVE_BYTES_MAX = 2 * MiB;

/** What is on its way to a forwarding broker, for all the consumers on one connection. */
export class Transit {
  bytes = 0;
  /** Counted apart, or a crowd that lives on the reserve would keep the others waiting for ever. */
  reserveBytes = 0;
  /** In the order that they came. */
  readonly waiting = new Set<Lane>();

  constructor(private readonly bytesMax: number) {}

  get isFull(): boolean {
    return this.bytes >= this.bytesMax;
  }
}

const transits = {
  persistent: new WeakMap<Http2Session, Transit>(),
  other: new WeakMap<Http2Session, Transit>(),
};

export function transitOf(session: Http2Session | undefined, isPersistent: boolean): Transit {
  const bySession = isPersistent ? transits.persistent : transits.other;
  const transit =
    (session && bySession.get(session)) ??
    new Transit(isPersistent ? TRANSIT_BYTES_MAX : NON_PERSISTENT_TRANSIT_BYTES_MAX);
  if (session) bySession.set(session, transit);
  return transit;
}

/**
 * One consumer's part of a transit. Credit alone would let each consumer have a large entry under way, which the
 * forwarding broker can neither count nor refuse until it has all of it.
 */
export class Lane {
  private bytes = 0;
  private reserveBytes = 0;
  /** The last entry that it was given was small. Until its first, nobody knows. */
  private isLight = false;
  private isClosed = false;

  constructor(
    private readonly transit: Transit,
    private readonly roomMade: () => void,
  ) {}

  /** After a no, `roomMade` follows. */
  maySend(): boolean {
    if (this.isClosed) return false;
    if (!this.transit.isFull || this.mayUseReserve) return true;
    this.transit.waiting.add(this);
    return false;
  }

  sent(entryBytes: number): void {
    if (this.isClosed) return;
    this.isLight = entryBytes < SMALL_SHARE_BYTES;
    if (this.transit.isFull) this.count(0, entryBytes);
    else this.count(entryBytes, 0);
  }

  /** Those who wait are served before this returns, so a topic must not be calling. */
  arrived(bytes: number): void {
    const { transit } = this;
    const own = Math.min(bytes, this.bytes);
    this.count(-own, -Math.min(bytes - own, this.reserveBytes));
    for (const lane of transit.waiting) {
      if (transit.isFull) break;
      transit.waiting.delete(lane);
      lane.roomMade();
    }
    // It keeps its place in the line, for a larger part.
    if (transit.waiting.has(this) && this.mayUseReserve) this.roomMade();
  }

  close(): void {
    this.isClosed = true;
    this.transit.waiting.delete(this);
    this.arrived(Infinity);
  }

  private get mayUseReserve(): boolean {
    const isSmall = this.isLight && this.bytes + this.reserveBytes < SMALL_SHARE_BYTES;
    return isSmall && this.transit.reserveBytes < RESERVE_BYTES_MAX;
  }

  private count(bytes: number, reserveBytes: number): void {
    this.bytes += bytes;
    this.transit.bytes += bytes;
    this.reserveBytes += reserveBytes;
    this.transit.reserveBytes += reserveBytes;
  }
}
