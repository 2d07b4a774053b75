import { RESTORE_ID, RestoredLedgers, restoreRecords, restoreStateOf } from '@geminga/ledger';
import { guardedStore, type MetadataStore } from '@geminga/metadata';
import { GemingaError, parseTopicId, partitionOf, topicIdOf, type TopicName } from '@geminga/protocol';
import {
  type FoundTable,
  ledgerIdRangeOf,
  listTopics,
  reconcileTopic,
  type TableContents,
  topicCreation,
} from '@geminga/topic';
import { mapFew } from '../admin/call.ts';
import type { Broker } from '../broker.ts';
import { topicSpecs } from '../cluster/records.ts';
import { pieceOf, type TableRecord, tableRecords } from '../offload/records.ts';
import { wholeOf } from '../offload/tables.ts';

/** Exists while an acceptance is under way. A later one replaces it, which shuts out the earlier. */
const CLAIM_ID = 'accepting';
const NAMES_SHOWN_MAX = 5;
const NO_CONTENTS: TableContents = { spans: [], end: 0, storedAtMs: 0 };

interface SeenTable {
  readonly record: TableRecord;
  /** By partition, or else why it cannot be read. */
  readonly contents: readonly TableContents[] | string;
}

/**
 * Brings restored metadata into line with the bookies and the tables, and lets the brokers serve. Without `force`,
 * it changes nothing unless it has heard from all of those.
 */
export async function acceptRestore(broker: Broker, force: boolean): Promise<void> {
  const { bookies, logger } = broker.options;
  const metadata = await claim(broker.options.metadata);
  if (!metadata) return;
  const ledgers = await RestoredLedgers.open(metadata, bookies);
  const tables = await seeTables(broker);
  if (!force) checkAllSeen(ledgers.awayBookies, tables);

  const context = {
    ...broker.topicContext,
    metadata,
    ledgers: broker.topicContext.ledgers.through(metadata),
  };
  const ledgerIdFloor = await ledgers.skipUsedIds(ledgerIdRangeOf(broker.cluster));
  await context.ledgers.forgetIds();
  await ledgers.reconcile(force);
  await mapFew([...tables], ([id, table]) => storePartitionsOf(metadata, id, table));
  await mapFew(await listTopics(metadata), (name) =>
    reconcileTopic(name, context, partOf(name, tables.get(topicIdOf(wholeOf(name))))).catch(
      (cause: unknown) => {
        const { code, message } = GemingaError.from(cause);
        const err = new GemingaError(code, `cannot take up ${name.full}: ${message}`, { cause });
        // Damage to one topic need not keep the others from being served.
        if (!force || code !== 'DataDamaged') throw err;
        logger.error({ err }, 'a topic is left as the backup has it');
      },
    ),
  );
  // With no record in /dropped-tables, whatever is left of it stays in its store.
  for (const [id, { contents }] of tables)
    if (typeof contents === 'string') await metadata.transact([], [tableRecords.delete(id)]);

  const found = (await restoreRecords.get(metadata, RESTORE_ID))?.value;
  await metadata.transact(
    [],
    [
      restoreRecords.put(RESTORE_ID, { ...found, state: 'accepted', ledgerIdFloor }),
      restoreRecords.delete(CLAIM_ID),
    ],
  );
}

/** Undefined if the restore has been accepted already. */
async function claim(metadata: MetadataStore): Promise<MetadataStore | undefined> {
  for (;;) {
    const stored = await restoreRecords.get(metadata, RESTORE_ID);
    if (!stored) throw new GemingaError('NotAllowed', 'no restore from a backup has been found');
    if (restoreStateOf(stored.value) !== 'found') return undefined;
    await metadata.transact([], [restoreRecords.delete(CLAIM_ID)]);
    const { applied, revision } = await metadata.transact(
      [restoreRecords.at(RESTORE_ID, stored.revision), restoreRecords.at(CLAIM_ID, 0)],
      [restoreRecords.put(CLAIM_ID, { state: 'found' })],
    );
    if (applied)
      return guardedStore(metadata, { key: restoreRecords.prefix + CLAIM_ID, createRevision: revision });
  }
}

/** By the id of the topic as a whole. */
async function seeTables({ options, tables }: Broker): Promise<Map<string, SeenTable>> {
  const seen = await mapFew(
    [...(await tableRecords.list(options.metadata))],
    async ([id, { value: record }]) => {
      const contents = await tables.contentsOf(record.place).then(
        (found) => found ?? (record.positions ? `there is none at ${record.place.location}` : []),
        (error: unknown) => GemingaError.from(error).message,
      );
      return [id, { record, contents }] as const;
    },
  );
  return new Map(seen);
}

function checkAllSeen(awayBookies: readonly string[], tables: ReadonlyMap<string, SeenTable>): void {
  const obstacles = [
    ...awayBookies.map((id) => `bookie ${id} does not answer`),
    ...[...tables.values()].flatMap(({ record, contents }) =>
      typeof contents === 'string' ? [`the table of ${record.place.topic} cannot be read: ${contents}`] : [],
    ),
  ];
  if (obstacles.length === 0) return;
  const more = obstacles.splice(NAMES_SHOWN_MAX).length;
  throw new GemingaError(
    'NotAllowed',
    `${obstacles.join('; ')}${more > 0 ? `; and ${more} more` : ''}. With force, the topics go on without what is only there`,
  );
}

/** A partition that was first used after the backup, or added after it, must not start at offset 0 again. */
async function storePartitionsOf(
  metadata: MetadataStore,
  topicId: string,
  { record: { place }, contents }: SeenTable,
): Promise<void> {
  if (!place.isPartitioned || typeof contents === 'string') return;
  const spec = await topicSpecs.get(metadata, topicId);
  if (!spec || spec.value.deleting) return;
  if (contents.length > spec.value.partitions) {
    const grown = topicSpecs.put(topicId, { ...spec.value, partitions: contents.length });
    const { applied } = await metadata.transact([topicSpecs.at(topicId, spec.revision)], [grown]);
    if (!applied) throw new GemingaError('Unavailable', `${parseTopicId(topicId).full} is being changed`);
  }
  for (const [partition, { end }] of contents.entries()) {
    const { conditions, operations } = topicCreation(pieceOf(place, partition));
    if (end > 0) await metadata.transact(conditions, operations);
  }
}

function partOf(name: TopicName, table: SeenTable | undefined): FoundTable {
  if (!table) return undefined;
  if (typeof table.contents === 'string') return 'gone';
  return { ...(table.contents[partitionOf(name)?.index ?? 0] ?? NO_CONTENTS), id: table.record.place.id };
}
