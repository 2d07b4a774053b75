import type { Lease, Watch } from '@geminga/metadata';
import { CoalescedTask, every, type Timer } from '@geminga/runtime';
import { bookieRecords, liveBookieRecords, type BookieState, type LiveBookie } from '../registry.ts';
import type { MemberOptions } from './options.ts';
import { updateRecord } from './records.ts';

const RETRY_MS = 250;
const FIGURES_INTERVAL_MS = 3_000;
/** Other programs use the disk too, so its free space never stands still. */
const FREE_SHARE_MIN = 0.01;

/** The bookie that is registered. */
export interface Registrant {
  readonly id: string;
  /** As last seen. It is what a record that has vanished is restored with. */
  readonly state: BookieState;
  status(): LiveBookie;
  /** Throws unless this process may still speak for the id. */
  checkIdentity(): Promise<void>;
  follow(state: BookieState): void;
  /** The registry says this now, and no earlier write can still change that. */
  published(status: LiveBookie): void;
}

/** Keeps a bookie's two records true while one lease lasts. Whatever happens, it reads them and puts them right. */
export class Registration {
  private readonly passes = new CoalescedTask(() => this.pass());
  private watches: Watch[] = [];
  /** Unknown after a write that failed, which may yet be applied. */
  private published: LiveBookie | undefined;
  /** Of the record that the bookie follows. */
  private recordRevision = 0;
  private areFiguresDue = false;
  private figuresTimer: Timer | undefined;
  private retry: Timer | undefined;
  private isClosed = false;

  constructor(
    private readonly options: MemberOptions,
    private readonly bookie: Registrant,
    private readonly lease: Lease,
  ) {}

  async start(): Promise<void> {
    await this.passes.run();
    if (this.isClosed) return;
    this.figuresTimer = every(this.options.clock, FIGURES_INTERVAL_MS, () => {
      if (!this.published || !figuresDiffer(this.published, this.bookie.status())) return;
      this.areFiguresDue = true;
      this.refresh();
    });
  }

  readonly refresh = (): void => {
    this.passes.run().catch((err: unknown) => {
      if (this.isClosed) return;
      this.options.logger.debug({ err }, 'cannot update the registry yet');
      this.retry?.cancel();
      this.retry = this.options.clock.after(RETRY_MS, this.refresh);
    });
  };

  /** Does not wait: a write that is under way ends with the lease. */
  close(): Promise<void> {
    this.isClosed = true;
    this.figuresTimer?.cancel();
    this.retry?.cancel();
    this.stopWatching();
    return Promise.resolve();
  }

  private async pass(): Promise<void> {
    for (const step of [this.watch, this.register, this.publish]) if (!this.isClosed) await step();
  }

  private readonly watch = async (): Promise<void> => {
    if (this.watches.length > 0) return;
    const { metadata } = this.options;
    const keys = [bookieRecords, liveBookieRecords].map(({ prefix }) => prefix + this.bookie.id);
    const { revision } = await metadata.list(bookieRecords.prefix + this.bookie.id);
    if (this.isClosed) return;
    const compacted = (): void => {
      this.stopWatching();
      this.refresh();
    };
    this.watches = keys.map((key) => metadata.watch(key, revision, { changed: this.refresh, compacted }));
  };

  private readonly register = async (): Promise<void> => {
    const { bookie } = this;
    const { metadata, address, zone } = this.options;
    const record = await bookieRecords.get(metadata, bookie.id);
    if (this.isClosed) return;
    if (record?.value.address !== address || record.value.zone !== zone || record.value.writtenOff) {
      await bookie.checkIdentity();
      await updateRecord(metadata, bookieRecords, bookie.id, (current) => ({
        state: bookie.state,
        ...current,
        address,
        zone,
        writtenOff: undefined,
      }));
      return this.register();
    }
    this.recordRevision = record.revision;
    bookie.follow(record.value.state);
  };

  private readonly publish = async (): Promise<void> => {
    const { bookie, lease } = this;
    const { metadata } = this.options;
    if (bookie.state === 'lost') return;
    const stored = await liveBookieRecords.get(metadata, bookie.id);
    const isOurs = stored?.leaseId === lease.id;
    // The key on another lease is that of our own last run, unless the directories have been copied.
    if (!isOurs) await bookie.checkIdentity();
    if (this.isClosed) return;

    const status = bookie.status();
    if (!isOurs || !this.published || this.areFiguresDue || isUrgent(stored.value, status)) {
      this.published = undefined;
      this.areFiguresDue = false;
      const { applied } = await metadata.transact(
        // Or one that has just been given up could register, and confirm entries that it then sets aside.
        [
          liveBookieRecords.at(bookie.id, stored?.revision ?? 0),
          bookieRecords.at(bookie.id, this.recordRevision),
        ],
        [liveBookieRecords.put(bookie.id, status, lease.id)],
      );
      if (!applied) return this.pass();
      this.published = status;
    }
    bookie.published(status);
  };

  private stopWatching(): void {
    for (const watch of this.watches.splice(0)) watch.cancel();
  }
}

function isUrgent(before: LiveBookie, now: LiveBookie): boolean {
  return (['writable', 'refusesAppends', 'damageCount'] as const).some((key) => before[key] !== now[key]);
}

function figuresDiffer(before: LiveBookie, now: LiveBookie): boolean {
  return (
    before.highestLedgerId !== now.highestLedgerId ||
    before.usedBytes !== now.usedBytes ||
    before.damagedFileCount !== now.damagedFileCount ||
    before.scrubbedAtMs !== now.scrubbedAtMs ||
    Math.abs(before.freeBytes - now.freeBytes) > FREE_SHARE_MIN * before.freeBytes
  );
}
