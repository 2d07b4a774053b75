import { type Histogram, SerialQueue, type Timer } from '@geminga/runtime';
import Denque from 'denque';
import type { Catalog } from './catalog.ts';
import type { Health } from './health.ts';
import type { OpenSegment } from './open-segment.ts';
import type { SegmentChain } from './segment-chain.ts';
import { bytesOf, GROUP_BYTES_MAX, GROUP_RECORDS_MAX, type JournalRecord } from './segment-format.ts';
import type { Settings } from './settings.ts';
import type { Space } from './space.ts';

/** How long damage to the newest group could pass for a torn write, if a crash came first. */
const MARK_DELAY_MS = 200;

interface Pending {
  readonly record: JournalRecord;
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
}

/** Group commit: all that is waiting goes out in one synced write, as soon as the last one returns. */
export class Journal {
  queuedBytes = 0;
  lastWriteMs: number;
  private readonly queue = new Denque<Pending>();
  /** Groups and rolls take turns. */
  private readonly turns = new SerialQueue();
  /** Set while it has work. */
  private busySinceMs: number | undefined;
  private earlierBusyMs = 0;
  private newest: Promise<unknown> = Promise.resolve();
  private markTimer: Timer | undefined;

  constructor(
    private readonly settings: Settings,
    private readonly health: Health,
    private readonly space: Space,
    private readonly catalog: Catalog,
    private readonly chain: SegmentChain,
    private readonly syncs: Histogram,
  ) {
    this.lastWriteMs = settings.clock.monotonic();
  }

  get waitingCount(): number {
    return this.queue.length;
  }

  /** It includes the write under way, so that a disk which hangs does not look idle. */
  get busyMs(): number {
    const nowMs = this.settings.clock.monotonic();
    return this.earlierBusyMs + (nowMs - (this.busySinceMs ?? nowMs));
  }

  /** Resolves once the record is synced and the catalog shows it. Records settle in the order given. */
  submit(record: JournalRecord): Promise<void> {
    this.catalog.noteLedger(record.ledgerId);
    this.queuedBytes += bytesOf(record);
    const synced = new Promise<void>((resolve, reject) => this.queue.push({ record, resolve, reject }));
    this.newest = synced;
    if (this.busySinceMs === undefined) {
      this.busySinceMs = this.settings.clock.monotonic();
      this.settings.clock.defer(() => void this.flush());
    }
    return synced;
  }

  /** Resolves when every record given so far is synced or has failed. */
  async settled(): Promise<void> {
    await this.newest.catch(() => undefined);
  }

  /** Finishes `segment` early, between two groups, unless it has filled up by then. */
  roll(segment: OpenSegment): Promise<void> {
    return this.turns.run(async () => {
      if (this.chain.current === segment) await this.chain.advance();
    });
  }

  async close(): Promise<void> {
    await this.settled();
    await this.turns.idle();
    this.markTimer?.cancel();
  }

  private async flush(): Promise<void> {
    for (let first = this.queue.shift(); first; first = this.queue.shift()) {
      const group = [first];
      try {
        await this.turns.run(() => this.commit(group, bytesOf(first.record)));
        for (const { resolve } of group) resolve();
      } catch (error) {
        for (const { reject } of group) reject(error);
      }
      for (const { record } of group) this.queuedBytes -= bytesOf(record);
    }
    this.earlierBusyMs = this.busyMs;
    this.busySinceMs = undefined;
  }

  /** Fills `group` up from the queue, and writes it. */
  private async commit(group: Pending[], bytes: number): Promise<void> {
    const { catalog, chain, queue } = this;
    let segment = chain.current;
    // A run that is larger than a whole segment stretches an empty one.
    if (!segment || (bytes > segment.roomBytes && !segment.isEmpty)) segment = await chain.advance();

    const bytesMax = Math.min(GROUP_BYTES_MAX, segment.roomBytes);
    for (let next = queue.peekFront(); next && group.length < GROUP_RECORDS_MAX; next = queue.peekFront()) {
      bytes += bytesOf(next.record);
      if (bytes > bytesMax) break;
      group.push(next);
      queue.shift();
    }
    if (catalog.highestLedgerId > catalog.ledgerIdCeiling) await catalog.save();
    const { clock } = this.settings;
    const startMs = clock.monotonic();
    this.space.spend(await segment.write(group.map(({ record }) => record)));
    if (this.space.stale) this.space.measure().catch(this.health.absorb);

    this.lastWriteMs = clock.monotonic();
    this.syncs.observe(this.lastWriteMs - startMs);
    this.markTimer ??= clock.after(MARK_DELAY_MS, () => {
      this.markTimer = undefined;
      chain.current?.mark().catch(this.health.absorb);
    });
    chain.prepareAhead();
  }
}
