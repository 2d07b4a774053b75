import { locationUnder, type TablePlace } from '@geminga/lakehouse';
import type { MetadataChange } from '@geminga/ledger';
import { type MetadataStore, RecordKind } from '@geminga/metadata';
import {
  GemingaError,
  type LakehousePolicy,
  partitionName,
  type TopicName,
  parseTopicName,
  topicIdOf,
} from '@geminga/protocol';

/** A topic's table. Only its committer changes what follows the place. */
export interface TableRecord {
  readonly place: TablePlace;
  /** The process that may commit. */
  readonly committer?: { readonly id: string; readonly incarnation: string };
  /**
   * The durable cursor, by partition: what the table was seen to have, after its last commit. Absent until the
   * first, and only until then can the table be given another place.
   */
  readonly positions?: readonly number[];
  readonly floors?: readonly number[];
  readonly committedAtMs?: number;
  /** Of the last round, if it failed. */
  readonly failure?: Failure | undefined;
  /** The positions and the failure of its upsert table. */
  readonly upserted?: readonly number[];
  readonly upsertFailure?: Failure | undefined;
}

export interface Failure {
  readonly message: string;
  readonly count: number;
}

export type FailureField = 'failure' | 'upsertFailure';

export interface DroppedTable {
  readonly place: TablePlace;
  readonly wasCommitted: boolean;
}

/** By the id of the topic as a whole. */
export const tableRecords = new RecordKind<TableRecord>('tables', 1);
/** By table id, from the deletion of its topic until its location is empty. */
export const droppedTables = new RecordKind<DroppedTable>('dropped-tables', 1);
/** By table id. They decide commits where the store has no atomic create. */
export const tableRegisters = new RecordKind<{ readonly value: string }>('table-registers', 1);
/** The processes of `geminga offloader`, each on its lease. */
export const offloaderRecords = new RecordKind<{ readonly incarnation: string }>('offloaders', 1);

/** For the transaction that deletes the topic, so that no crash can part the two. */
export async function tableDeletion(metadata: MetadataStore, topic: TopicName): Promise<MetadataChange> {
  const key = topicIdOf(topic);
  const table = await tableRecords.get(metadata, key);
  const conditions = [{ key: tableRecords.prefix + key, createRevision: table?.createRevision ?? 0 }];
  if (!table) return { conditions, operations: [] };
  const dropped = { place: table.value.place, wasCommitted: table.value.positions !== undefined };
  return { conditions, operations: [tableRecords.delete(key), droppedTables.put(dropped.place.id, dropped)] };
}

/** Its policy went before its first commit, so nothing needs it until there is one again. */
export function isGivenUp({ positions }: TableRecord, { format }: LakehousePolicy): boolean {
  return format === 'none' && positions === undefined;
}

/** With an absolute location. */
export function resolvedPlace(place: TablePlace, dataDirectory: string | undefined): TablePlace {
  if (place.location.includes('://')) return place;
  if (dataDirectory !== undefined)
    return { ...place, location: locationUnder(dataDirectory, place.location) };
  throw new GemingaError('Unavailable', `the table of ${place.topic} is in a standalone's data directory`);
}

export function pieceOf({ topic, isPartitioned }: TablePlace, partition: number): TopicName {
  const name = parseTopicName(topic);
  return isPartitioned ? partitionName(name, partition) : name;
}
