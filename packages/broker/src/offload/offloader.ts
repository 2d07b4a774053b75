import { isDeepStrictEqual } from 'node:util';
import type { Offloads, PartitionDemand, RoundOutcome, TablePlace } from '@geminga/lakehouse';
import {
  GemingaError,
  type LakehouseSettings,
  lakehouseSettingsOf,
  parseTopicName,
  topicIdOf,
} from '@geminga/protocol';
import { type Report, type Subscription, type Timer, visitInTurns } from '@geminga/runtime';
import type { OffloadDemand } from '@geminga/topic';
import { committerOf } from './assignment.ts';
import { Claims } from './claims.ts';
import { linkToCluster } from './cluster-link.ts';
import type { OffloaderContext } from './context.ts';
import { Demands } from './demands.ts';
import { Drops } from './drops.ts';
import { OffloadMeters, type TableMeter } from './meters.ts';
import { type FailureField, isGivenUp, resolvedPlace, type TableRecord } from './records.ts';
import { POLL_MS, Schedule } from './schedule.ts';
import { type Upserted, Upserts } from './upserts.ts';

const ROUNDS_MAX = 32;
/** Tables whose store is down must leave room for the others. */
const RETRIES_MAX = 16;

interface Due {
  readonly atMs: number;
  readonly record: TableRecord;
  readonly settings: LakehouseSettings;
  readonly demands: readonly OffloadDemand[];
  readonly schedule: Schedule;
}

/** By topic id. */
interface Assigned {
  readonly all: readonly string[];
  readonly withUpsert: readonly string[];
}

/** Gives rounds to the tables that are assigned to this process. With none, it has no timer. */
export class Offloader {
  private readonly meters = new OffloadMeters();
  private readonly reporting: { close(): void } | undefined;
  private readonly claims: Claims;
  private readonly offloads: Offloads;
  private readonly demands: Demands;
  private readonly drops: Drops;
  private readonly upserts: Upserts;
  /** Undefined when it has to be worked out again. */
  private assigned: Assigned | undefined;
  /** By table id. */
  private schedules = new Map<string, Schedule>();
  private readonly running = new Map<string, Schedule>();
  private readonly changes: Subscription[];
  private timer: Timer | undefined;
  private isClosed = false;

  constructor(private readonly context: OffloaderContext) {
    const { view, tiering } = context;
    this.claims = new Claims(context, this.meters);
    this.offloads = tiering.lakehouse.offloads(linkToCluster(context, this.claims));
    this.demands = new Demands(context);
    this.drops = new Drops(context, this.offloads);
    this.upserts = new Upserts(context.clock, (table) => this.upsert(table));
    const reassign = (): void => {
      this.assigned = undefined;
      this.wake(POLL_MS);
    };
    this.changes = [
      view.moved.subscribe(reassign),
      view.restoreChanged.subscribe(reassign),
      view.offloaders.changed.subscribe(reassign),
      view.cluster.changed.subscribe(reassign),
      view.topicSpecs.changed.subscribe((topicId) => view.tables.records.has(topicId) && reassign()),
      view.droppedTables.changed.subscribe(() => this.wake(POLL_MS)),
      view.tables.changed.subscribe((_, now, before) => {
        if (isDeepStrictEqual(now?.value.place, before?.value.place)) return;
        // A new place starts without the failures of the old.
        this.schedules.delete(before?.value.place.id ?? '');
        reassign();
      }),
    ];
    this.reporting = context.metrics?.register((report) => this.report(report));
    this.wake(0);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.reporting?.close();
    this.timer?.cancel();
    for (const subscription of this.changes) subscription.cancel();
    await this.offloads.close();
  }

  private async report(report: Report): Promise<void> {
    const { clock, view } = this.context;
    const { all } = (this.assigned ??= this.assign());
    let failingCount = 0;
    await visitInTurns(clock, all, (topicId) => {
      const record = view.tables.records.get(topicId)?.value;
      if (!record?.failure && !record?.upsertFailure) return;
      const settings = this.settingsOf(record);
      if (!isGivenUp(record, settings) && (record.failure || settings.upsert)) failingCount++;
    });
    this.meters.report(report, all.length, failingCount);
  }

  private meterOf(field: FailureField): TableMeter {
    return field === 'failure' ? this.meters.main : this.meters.upsert;
  }

  private wake(afterMs: number): void {
    if (this.isClosed || (this.timer && afterMs > 0)) return;
    this.timer?.cancel();
    this.timer = this.context.clock.after(afterMs, () => {
      this.timer = undefined;
      this.tick();
    });
  }

  private tick(): void {
    const { view } = this.context;
    // Any commit lets old versions expire, by a policy that may be out of date.
    if (view.isDeletionHeld) return;
    const { all: assigned, withUpsert } = (this.assigned ??= this.assign());
    this.drops.maintain((tableId) => this.running.has(tableId) || this.upserts.isBusy(tableId));
    // Until its first commit, a table can still be moved.
    const committed = this.recordsOf(withUpsert).filter(({ positions }) => positions);
    this.upserts.maintain(committed.map((record) => ({ record, settings: this.settingsOf(record) })));
    if (assigned.length > 0 || view.droppedTables.records.size > 0) this.wake(POLL_MS);
    let retries = [...this.running.values()].filter(({ failures }) => failures > 0).length;
    for (const due of this.findDue(assigned)) {
      if (this.running.size >= ROUNDS_MAX) break;
      if (due.schedule.failures === 0 || retries++ < RETRIES_MAX) void this.run(due);
    }
  }

  private assign(): Assigned {
    const { id, view, tiering } = this.context;
    const own = [...view.tables.records].filter(
      ([, { value }]) => tiering.offloads && committerOf(view, value.place) === id,
    );
    this.schedules = new Map(
      own.map(([, { value }]) => [value.place.id, this.schedules.get(value.place.id) ?? new Schedule()]),
    );
    const withUpsert = own.filter(([, { value }]) => this.settingsOf(value).upsert);
    return { all: own.map(([topicId]) => topicId), withUpsert: withUpsert.map(([topicId]) => topicId) };
  }

  private recordsOf(topicIds: readonly string[]): TableRecord[] {
    return topicIds.flatMap((topicId) => this.context.view.tables.records.get(topicId)?.value ?? []);
  }

  private settingsOf({ place }: TableRecord): LakehouseSettings {
    return lakehouseSettingsOf(this.context.view.policyOf('lakehouse', parseTopicName(place.topic)));
  }

  /** Those with messages waiting come first, and then those that have waited longest. */
  private findDue(assigned: readonly string[]): Due[] {
    const { clock, ownTables } = this.context;
    const records = this.recordsOf(assigned);
    const demanded = this.demands.poll(records.some(({ place }) => place.isPartitioned || !ownTables));
    const nowMs = clock.monotonic();
    const due: Due[] = [];
    for (const record of records) {
      const schedule = this.schedules.get(record.place.id);
      if (!schedule || this.running.has(record.place.id)) continue;
      const demands = (demanded.get(record.place.id) ?? []).filter((demand) => isUnmet(demand, record));
      if (demands.length === 0 && schedule.rest(nowMs)) continue;
      const settings = this.settingsOf(record);
      if (isGivenUp(record, settings)) continue;
      const atMs = schedule.dueAtMs(demands, record, settings, nowMs);
      if (atMs <= nowMs) due.push({ atMs, record, settings, demands, schedule });
    }
    return due.sort(
      (one, other) =>
        Math.sign(other.demands.length) - Math.sign(one.demands.length) || one.atMs - other.atMs,
    );
  }

  private async run({ record, settings, demands, schedule }: Due): Promise<void> {
    const { clock } = this.context;
    const startedAtMs = clock.now();
    this.running.set(record.place.id, schedule);
    schedule.started(clock.monotonic());
    const outcome = await this.underClaim(record, 'failure', (table) =>
      this.offloads.run({ table, settings, partitions: partitionsIn(demands) }),
    );
    if (outcome) schedule.succeeded(outcome, clock.monotonic());
    else {
      const [now] = this.recordsOf([topicIdOf(parseTopicName(record.place.topic))]);
      schedule.failed((now?.committedAtMs ?? 0) >= startedAtMs, clock.monotonic());
    }
    this.running.delete(record.place.id);
    if (outcome?.hasMore) this.wake(0);
  }

  private upsert({ record, settings }: Upserted): Promise<RoundOutcome | undefined> {
    return this.underClaim(record, 'upsertFailure', (table) =>
      this.offloads.upsert({ table, settings, ends: record.positions ?? [] }),
    );
  }

  /** Undefined if the round fails, which the record then says. */
  private async underClaim(
    record: TableRecord,
    field: FailureField,
    round: (table: TablePlace) => Promise<RoundOutcome>,
  ): Promise<RoundOutcome | undefined> {
    const { clock } = this.context;
    const startMs = clock.monotonic();
    let table = record.place;
    try {
      table = resolvedPlace(table, this.context.tiering.dataDirectory);
      const taken = await this.claims.take(table);
      const outcome = await round(table);
      if (taken[field]) await this.claims.report(table, field, undefined);
      return outcome;
    } catch (error) {
      await this.handle(table, field, GemingaError.from(error)).catch(() => undefined);
      return undefined;
    } finally {
      this.meterOf(field).rounds.observe(clock.monotonic() - startMs);
    }
  }

  private async handle(table: TablePlace, field: FailureField, err: GemingaError): Promise<void> {
    if (this.isClosed) return;
    // Whoever deleted it may have finished before this round wrote its last file.
    if (await this.claims.isGone(table)) return this.offloads.drop(table);
    const isPassing = err.code === 'Fenced' || err.code === 'NotOwner';
    this.context.logger[isPassing ? 'debug' : 'warn'](
      { err, topic: table.topic },
      'a round of offloading failed',
    );
    if (isPassing) return;
    this.meterOf(field).failures++;
    await this.claims.report(table, field, err);
  }
}

function isUnmet({ partition, end, floor }: OffloadDemand, { positions, floors }: TableRecord): boolean {
  return end > (positions?.[partition] ?? 0) || Math.min(floor, end) > (floors?.[partition] ?? 0);
}

/** A partition that is on the move can be heard of from two brokers. */
function partitionsIn(demands: readonly OffloadDemand[]): PartitionDemand[] {
  const sorted = [...demands].sort((one, other) => one.end - other.end);
  return [
    ...new Map(sorted.map(({ partition, end, floor }) => [partition, { partition, end, floor }])).values(),
  ];
}
