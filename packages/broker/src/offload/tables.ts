import { randomUUID } from 'node:crypto';
import type { Replays, TablePlace } from '@geminga/lakehouse';
import type { Condition, MetadataContext, Stored } from '@geminga/metadata';
import { GemingaError, partitionOf, topicIdOf, type TopicName } from '@geminga/protocol';
import type {
  Demanding,
  OffloadDemand,
  StoredEntries,
  TableContents,
  TableProgress,
  Tables,
  WantedSpan,
} from '@geminga/topic';
import { topicRecords } from '@geminga/topic';
import { getLivingSpec } from '../cluster/catalog.ts';
import { topicSpecs } from '../cluster/records.ts';
import type { ClusterView } from '../cluster/view.ts';
import { committerOf } from './assignment.ts';
import type { TieringOptions } from './options.ts';
import { isSameSite, siteUnder } from './places.ts';
import { resolvedPlace, type TableRecord, tableRecords } from './records.ts';

/** Every committer asks in turn, and this spares the broker working it out for each. */
const DEMANDS_FRESH_MS = 100;

/** The tables of one broker's topics. */
export class BrokerTables implements Tables {
  readonly waiting = new Set<Demanding>();
  private readonly replays: Replays;
  private demands = { atMs: -Infinity, byCommitter: new Map<string | undefined, OffloadDemand[]>() };

  constructor(
    private readonly context: MetadataContext,
    private readonly view: ClusterView,
    readonly tiering: TieringOptions,
  ) {
    this.replays = tiering.lakehouse.replays();
  }

  async bind(piece: TopicName): Promise<string> {
    const { metadata } = this.context;
    const topic = wholeOf(piece);
    const key = topicIdOf(topic);
    for (;;) {
      const found = await tableRecords.get(metadata, key);
      if (found?.value.positions) return found.value.place.id;
      const id = found?.value.place.id ?? randomUUID();
      const site = siteUnder(this.view.policyOf('lakehouse', topic), topic, id, this.tiering);
      if (found && (!site || isSameSite(site, found.value.place))) return id;
      if (!site) throw new GemingaError('NotAllowed', `${topic.full} has no lakehouse policy`);
      const { isPartitioned, exists } = await this.lookUp(topic);
      const { applied } = await metadata.transact(
        [tableRecords.at(key, found?.revision ?? 0), exists],
        [tableRecords.put(key, { place: { id, topic: topic.full, isPartitioned, ...site } })],
      );
      if (applied) return id;
    }
  }

  progressOf(piece: TopicName, tableId: string): TableProgress | undefined {
    const record = this.recordOf(piece, tableId)?.value;
    const index = partitionOf(piece)?.index ?? 0;
    const own = (list: readonly number[] | undefined): number => list?.[index] ?? 0;
    return (
      record && { position: own(record.positions), floor: own(record.floors), upserted: own(record.upserted) }
    );
  }

  async read(piece: TopicName, tableId: string, span: WantedSpan): Promise<StoredEntries> {
    return this.replays.read(await this.placeOf(piece, tableId), partitionOf(piece)?.index ?? 0, span);
  }

  async readKept(piece: TopicName, tableId: string, from: number, horizon: number): Promise<Buffer> {
    const place = await this.placeOf(piece, tableId);
    return (await this.replays.readKept(place, partitionOf(piece)?.index ?? 0, from, horizon)).bytes;
  }

  async contentsOf(place: TablePlace): Promise<TableContents[] | undefined> {
    return this.replays.contents(resolvedPlace(place, this.tiering.dataDirectory));
  }

  /** What this broker's partitions want of the tables that are assigned to one process. */
  demandsFor(committerId: string): readonly OffloadDemand[] {
    const nowMs = this.context.clock.monotonic();
    if (nowMs - this.demands.atMs >= DEMANDS_FRESH_MS)
      this.demands = { atMs: nowMs, byCommitter: this.gather() };
    return this.demands.byCommitter.get(committerId) ?? [];
  }

  close(): Promise<void> {
    return this.replays.close();
  }

  private gather(): Map<string | undefined, OffloadDemand[]> {
    const byCommitter = new Map<string | undefined, OffloadDemand[]>();
    for (const partition of this.waiting) {
      const demand = partition.demand();
      if (!demand) this.waiting.delete(partition);
      const record = demand && this.recordOf(partition.name, demand.tableId);
      if (!record) continue;
      const committerId = committerOf(this.view, record.value.place);
      const demands = byCommitter.get(committerId) ?? [];
      demands.push(demand);
      byCommitter.set(committerId, demands);
    }
    return byCommitter;
  }

  private async placeOf(piece: TopicName, tableId: string): Promise<TablePlace> {
    const heard = this.recordOf(piece, tableId);
    // One that has no positions is from before the first commit, and may name another place.
    const record = heard?.value.positions
      ? heard
      : await tableRecords.get(this.context.metadata, topicIdOf(wholeOf(piece)));
    if (record?.value.place.id !== tableId)
      throw new GemingaError('Unavailable', `${piece.full} has lost its table`);
    return resolvedPlace(record.value.place, this.tiering.dataDirectory);
  }

  private recordOf(piece: TopicName, tableId: string): Stored<TableRecord> | undefined {
    const record = this.view.tables.records.get(topicIdOf(wholeOf(piece)));
    return record?.value.place.id === tableId ? record : undefined;
  }

  /** A table is created only while its topic exists, or nothing would ever delete it. */
  private async lookUp(topic: TopicName): Promise<{ isPartitioned: boolean; exists: Condition }> {
    const { metadata } = this.context;
    const key = topicIdOf(topic);
    const spec = await getLivingSpec(metadata, topic);
    if (spec?.value.partitions) return { isPartitioned: true, exists: topicSpecs.at(key, spec.revision) };
    const stored = await topicRecords.get(metadata, key);
    if (!stored) throw new GemingaError('TopicNotFound', `${topic.full} does not exist`);
    return {
      isPartitioned: false,
      exists: { key: topicRecords.prefix + key, createRevision: stored.createRevision },
    };
  }
}

export function wholeOf(piece: TopicName): TopicName {
  return partitionOf(piece)?.parent ?? piece;
}
