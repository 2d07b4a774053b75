import {
  GemingaError,
  type LakehousePolicy,
  type LakehouseSettings,
  lakehouseSettingsOf,
} from '@geminga/protocol';
import { partitionOf, type TopicName } from '@geminga/protocol';
import { endOffsetOf } from '../log/chain.ts';
import type { TopicScope } from '../scope.ts';
import type { Link } from '../topic-record.ts';
import { beyond } from '../upkeep/limits.ts';
import type { Demanding, OffloadDemand, OffloadLag, TableProgress, Uncommitted } from './api.ts';
import { Arrivals } from './arrivals.ts';

/** Each ledger leaves a link for as long as the table keeps it, so none is closed sooner for the bookies' sake. */
const LEDGER_AGE_MS_MIN = 10 * 60_000;
const LEDGER_AGE_MS_MIN_FOR_RETENTION = 60_000;

const NO_PROGRESS: TableProgress = { position: 0, floor: 0, upserted: 0 };
const NEVER = (): boolean => false;

/**
 * One partition's side of offloading: what its table still needs, what the table keeps, and which ledgers the
 * bookies can let go. The table's committer does the rest, wherever that runs.
 */
export class TableTier implements Demanding {
  /** The policy that the table was last bound under. */
  private boundUnder: LakehousePolicy | undefined;
  private binding: Promise<void> | undefined;
  private haste: { readonly goal: number; readonly atMs: number } | undefined;
  private arrivals: Arrivals | undefined;
  private isClosed = false;

  constructor(private readonly scope: TopicScope) {}

  get name(): TopicName {
    return this.scope.name;
  }

  get isOn(): boolean {
    return this.scope.policies.lakehouse.format !== 'none' && this.scope.name.isPersistent;
  }

  /** It keeps its table when the policy is removed, since some of its entries may be nowhere else. */
  get hasTable(): boolean {
    return this.scope.store.record.tableId !== undefined;
  }

  get position(): number {
    return this.progress?.position ?? 0;
  }

  get upserted(): number {
    return this.progress?.upserted ?? 0;
  }

  get hasHistory(): boolean {
    const { chain } = this.scope;
    if (this.upserted > 0) return true;
    return (this.isOn || this.hasTable) && chain.nextHeld(0) < chain.end;
  }

  /** The open ledger would leave the bookies once it was closed and committed. */
  get isOpenLedgerUnwanted(): boolean {
    const { chain, context } = this.scope;
    const { bookieSeconds, bookieBytes } = this.settings;
    return beyond(chain.all.slice(-1), bookieSeconds, bookieBytes, context.clock.now()).size > 0;
  }

  policiesChanged(): void {
    this.maintain();
    this.announce();
  }

  maintain(): void {
    if (!this.isOn || this.binding || this.boundUnder === this.scope.policies.lakehouse) return;
    this.bind().catch((err: unknown) => {
      if (!this.isClosed) this.scope.context.logger.warn({ err }, 'the topic could not be given a table yet');
    });
  }

  /** Its table may have something new to do. */
  announce(): void {
    if (!this.hasTable || this.isClosed) return;
    const { chain, context } = this.scope;
    context.tables.waiting.add(this);
    (this.arrivals ??= new Arrivals(chain.end, this)).grewTo(chain.end, context.clock.now());
  }

  demand(): OffloadDemand | undefined {
    const { name, store, chain } = this.scope;
    const { tableId, tableFloor: floor = 0 } = store.record;
    const progress = this.progress ?? NO_PROGRESS;
    const end = this.isOn ? chain.end : progress.position;
    const isMet = progress.position >= end && progress.floor >= Math.min(floor, end);
    if (tableId === undefined || isMet) return undefined;
    const pendingBytes = this.isOn ? chain.bytesFrom(progress.position) : 0;
    const [partition, { position }] = [partitionOf(name)?.index ?? 0, progress];
    return { tableId, partition, position, end, floor, pendingBytes, hurriedAtMs: this.hurriedAtMs };
  }

  uncommitted(): Uncommitted | undefined {
    const { chain, context } = this.scope;
    const { progress } = this;
    if (!progress || !this.isOn || this.isClosed) return undefined;
    const offset = chain.nextHeld(progress.position);
    const lastTimeMs = chain.linkHolding(offset)?.lastTimeMs;
    if (lastTimeMs === undefined) return undefined;
    const ageMs = Math.max(
      0,
      context.clock.now() - (this.arrivals?.timeOf(offset, lastTimeMs) ?? lastTimeMs),
    );
    return { entries: this.entriesFrom(offset), bytes: chain.bytesFrom(offset), ageMs };
  }

  async hurry(): Promise<void> {
    const { name, chain, context } = this.scope;
    if (!this.isOn) throw new GemingaError('NotAllowed', `${name.full} has no lakehouse policy`);
    if (!this.hasTable) await this.bind();
    this.haste = { goal: chain.end, atMs: context.clock.now() };
    this.announce();
  }

  async lag(): Promise<OffloadLag> {
    const { chain, reader, context } = this.scope;
    const { position } = this;
    const sum = (links: readonly Link[]): number => links.reduce((bytes, link) => bytes + link.byteCount, 0);
    const figures = {
      position,
      end: chain.end,
      entries: this.entriesFrom(position),
      bytes: chain.bytesFrom(position),
      isHurried: this.hurriedAtMs > 0,
      bytesOnBookies: sum(chain.all.filter((link) => !link.offloaded)),
      bytesOnlyInTable: sum(chain.all.filter((link) => link.offloaded)),
    };
    const offset = chain.nextHeld(position);
    // The figures must come even if the entry cannot, since that may be why it lags.
    const oldest = await reader.probe(offset).catch(() => undefined);
    const sinceMs = oldest?.storedAtMs ?? chain.linkHolding(offset)?.lastTimeMs ?? Infinity;
    return { ...figures, ageMs: Math.max(0, context.clock.now() - sinceMs) };
  }

  /** Whether the ledger has entries that are still to be committed, or may have for all that is known. */
  needs(link: Link): boolean {
    if (!this.isOn) return this.hasTable && !this.progress;
    return endOffsetOf(link) > (this.progress ?? NO_PROGRESS).position;
  }

  /** The same for the upsert table, which would keep a key for ever if it missed the tombstone. */
  upsertNeeds(link: Link): boolean {
    return this.isOn && this.settings.upsert && endOffsetOf(link) > this.upserted;
  }

  /** Whether the table has, or is to have, entries of the ledger. */
  holds(link: Link): boolean {
    return link.entryCount > 0 && this.hasTable && (this.isOn || this.isInTable(link));
  }

  /** Says of each ledger whether it is in the table, and within the table's retention as of now. */
  retention(): (link: Link) => boolean {
    if (!this.hasTable) return NEVER;
    const { chain, context } = this.scope;
    const { retentionSeconds, retentionBytes } = this.settings;
    const expired = [...beyond(chain.all, retentionSeconds, retentionBytes, context.clock.now())].at(-1);
    const [keptFrom, position] = [expired ? endOffsetOf(expired) : 0, this.progress?.position];
    return (link) => link.firstOffset >= keptFrom && this.isInTable(link, position);
  }

  /** The closed ledgers that are in the table, and that the bookies have kept for long enough. */
  spareCopies(): Link[] {
    if (!this.isOn || !this.hasTable) return [];
    const { chain, store, context } = this.scope;
    const { bookieSeconds, bookieBytes } = this.settings;
    const onBookies = chain.all.filter((link) => !link.offloaded);
    return [...beyond(onBookies, bookieSeconds, bookieBytes, context.clock.now())].filter(
      (link) => link.ledgerId !== store.record.openLedgerId && this.isInTable(link),
    );
  }

  isOpenLedgerDue(ageMs: number): boolean {
    if (!this.isOn) return false;
    const { bookieSeconds, retentionSeconds } = this.settings;
    const isPast = (seconds: number, leastMs: number): boolean =>
      seconds >= 0 && ageMs >= Math.max(seconds * 1000, leastMs);
    return (
      isPast(bookieSeconds, LEDGER_AGE_MS_MIN) || isPast(retentionSeconds, LEDGER_AGE_MS_MIN_FOR_RETENTION)
    );
  }

  close(): void {
    this.isClosed = true;
    this.scope.context.tables.waiting.delete(this);
  }

  private get settings(): LakehouseSettings {
    return lakehouseSettingsOf(this.scope.policies.lakehouse);
  }

  private get progress(): TableProgress | undefined {
    const { name, store, context } = this.scope;
    const { tableId } = store.record;
    return tableId === undefined ? undefined : context.tables.progressOf(name, tableId);
  }

  private get hurriedAtMs(): number {
    const { haste, progress = NO_PROGRESS } = this;
    return haste && haste.goal > progress.position ? haste.atMs : 0;
  }

  /** From the end, since a table with a long history leaves many links. */
  private entriesFrom(offset: number): number {
    const links = this.scope.chain.all;
    let count = 0;
    for (let index = links.length - 1; index >= 0; index--) {
      const link = links[index] as Link;
      if (endOffsetOf(link) <= offset) break;
      count += Math.min(link.entryCount, endOffsetOf(link) - offset);
    }
    return count;
  }

  private isInTable(link: Link, position = this.progress?.position ?? 0): boolean {
    return link.entryCount > 0 && (link.offloaded === true || endOffsetOf(link) <= position);
  }

  private bind(): Promise<void> {
    return (this.binding ??= this.adoptTable().finally(() => (this.binding = undefined)));
  }

  private async adoptTable(): Promise<void> {
    const { scope } = this;
    while (this.isOn && this.boundUnder !== scope.policies.lakehouse) {
      const { lakehouse } = scope.policies;
      const tableId = await scope.context.tables.bind(scope.name);
      scope.checkOpen();
      if (!this.hasTable) await scope.store.update({ tableId }, []);
      this.boundUnder = lakehouse;
      this.announce();
    }
  }
}
