import type { Http2Session } from 'node:http2';
import { SMALL_SHARE_BYTES } from '@geminga/runtime';

export const TRANSIT_BYTES_MAX = 4 * 1024 * 1024;
/** Up to here, those that are sent little at a time go on while the others wait. */
const RESERVE_END = 1.5 * TRANSIT_BYTES_MAX;

/** Of all the consumers on one connection. */
export interface Transit {
  bytes: number;
  /** In the order that they came. */
  readonly waiting: Set<Lane>;
}

const transits = new WeakMap<Http2Session, Transit>();

export function transitOf(session: Http2Session | undefined): Transit {
  const transit = (session && transits.get(session)) ?? { bytes: 0, waiting: new Set() };
  if (session) transits.set(session, transit);
  return transit;
}

/**
 * One consumer's part of the entries that are on their way to a forwarding broker. Credit alone would let each
 * consumer have a large entry under way, which that broker can neither count nor refuse until it has all of it.
 */
export class Lane {
  private bytes = 0;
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
    if (this.hasRoom) return true;
    this.transit.waiting.add(this);
    return false;
  }

  sent(entryBytes: number): void {
    if (this.isClosed) return;
    this.isLight = entryBytes < SMALL_SHARE_BYTES;
    this.bytes += entryBytes;
    this.transit.bytes += entryBytes;
  }

  /** Those who wait are served before this returns, so a topic must not be calling. */
  arrived(bytes: number): void {
    const { transit } = this;
    const freed = Math.min(bytes, this.bytes);
    if (freed === 0) return;
    this.bytes -= freed;
    transit.bytes -= freed;
    for (const lane of [...transit.waiting]) {
      if (transit.bytes >= RESERVE_END) return;
      if (lane.hasRoom && transit.waiting.delete(lane)) lane.roomMade();
    }
  }

  close(): void {
    this.isClosed = true;
    this.transit.waiting.delete(this);
    this.arrived(this.bytes);
  }

  private get hasRoom(): boolean {
    const isSmall = this.isLight && this.bytes < SMALL_SHARE_BYTES;
    return this.transit.bytes < (isSmall ? RESERVE_END : TRANSIT_BYTES_MAX);
  }
}
