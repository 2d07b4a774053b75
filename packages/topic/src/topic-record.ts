import { ledgerKey, type MetadataChange, together } from '@geminga/ledger';
import {
  type Condition,
  type MetadataStore,
  type Operation,
  RecordKind,
  type Versioned,
} from '@geminga/metadata';
import { GemingaError, parseTopicId, topicIdOf, type TopicName } from '@geminga/protocol';
import { SerialQueue } from '@geminga/runtime';

/** One ledger of a topic. Offsets number all the entries that a topic ever had, from 0 and with no gap. */
export interface Link {
  readonly ledgerId: number;
  readonly firstOffset: number;
  readonly firstMessageIndex: number;
  readonly entryCount: number;
  readonly messageCount: number;
  readonly byteCount: number;
  /** The broker's time of its last entry. */
  readonly lastTimeMs: number;
  /** The ledger has been deleted, and its entries are read from the topic's table. */
  readonly offloaded?: true;
}

export interface TopicRecord {
  /** The ledger that was closed last, kept or not. The next one continues from it. */
  readonly lastClosed: Link;
  readonly openLedgerId: number | null;
  /** At most two. The second replaces the first once it holds a whole checkpoint. */
  readonly stateLedgerIds: readonly number[];
  /** Rises each time a producer is given exclusive access. */
  readonly producerEpoch?: number;
  readonly terminated?: true;
  readonly compacted?: Compacted | undefined;
  /** The ledger that a compaction is writing, or was when it was interrupted. */
  readonly compactingLedgerId?: number | null;
  /** Of the table that it is offloaded to. A topic that is created again under the same name gets another. */
  readonly tableId?: string | undefined;
  /** The table may drop what lies below this offset. */
  readonly tableFloor?: number;
  /** The position of its upsert table when a ledger was last trimmed. */
  readonly upserted?: number;
  /** By which other clusters know this life of the topic. It has one from when it is first replicated. */
  readonly logId?: number;
  /** A restore has lost its state ledger. Until it has another, a load makes the digest anew from this offset. */
  readonly digestFrom?: number;
}

/** The outcome of the last compaction. */
export interface Compacted {
  readonly ledgerId: number;
  /** It stands for the offsets below this one. */
  readonly horizon: number;
  readonly entryCount: number;
  readonly byteCount: number;
}

export interface TopicEdit extends Partial<Omit<TopicRecord, 'lastClosed'>> {
  /** The open ledger has been closed, and holds this. */
  readonly closed?: Link | undefined;
  readonly trimmedLedgerIds?: ReadonlySet<number>;
  /** Closed ledgers that stay in the chain, as they are from now on. */
  readonly relinked?: readonly Link[];
}

// These versions also cover the header that `log/block.ts` gives each entry: a link's for its own ledger, and
// the topic's for the open one.
export const topicRecords = new RecordKind<TopicRecord>('topics', 1);
/** One for each closed ledger that is kept, so that no record grows with the length of a topic. */
export const linkRecords = new RecordKind<Link>('links', 1);

export const NEW_TOPIC: TopicRecord = {
  lastClosed: {
    ledgerId: -1,
    firstOffset: 0,
    firstMessageIndex: 0,
    entryCount: 0,
    messageCount: 0,
    byteCount: 0,
    lastTimeMs: 0,
  },
  openLedgerId: null,
  stateLedgerIds: [],
};

export function withReplaced(links: readonly Link[], replacements: readonly Link[]): Link[] {
  const byId = new Map(replacements.map((link) => [link.ledgerId, link]));
  return links.map((link) => byId.get(link.ledgerId) ?? link);
}

export async function topicExists(metadata: MetadataStore, name: TopicName): Promise<boolean> {
  return (await topicRecords.get(metadata, topicIdOf(name))) !== undefined;
}

export function topicAbsence(name: TopicName): Condition {
  return topicRecords.at(topicIdOf(name), 0);
}

/** Creates an empty topic. That needs no owner, since it applies only while there is no such topic. */
export function topicCreation(name: TopicName): MetadataChange {
  return { conditions: [topicAbsence(name)], operations: [topicRecords.put(topicIdOf(name), NEW_TOPIC)] };
}

/** The topics that are stored, in `tenant/namespace` or else everywhere. */
export async function listTopics(metadata: MetadataStore, namespace?: string): Promise<TopicName[]> {
  const records = await topicRecords.list(metadata, namespace === undefined ? '' : `${namespace}/`);
  return [...records.keys()].map(parseTopicId);
}

/** Says what must hold for a missing topic to be created, or throws to refuse it. */
export type Creation = () => Promise<readonly Condition[]>;

/** A topic's metadata, changed one compare-and-swap at a time. */
export class TopicRecordStore {
  /** When a change fails, its outcome is unknown, so the topic must be loaded afresh. */
  listener: { recordChanged(): void; fenced(reason: GemingaError): void } | undefined;
  private readonly turns = new SerialQueue();

  private constructor(
    private readonly metadata: MetadataStore,
    readonly name: TopicName,
    private current: Versioned<TopicRecord>,
    private links: Link[],
  ) {}

  /** Creates the topic, or writes its record again so that no earlier owner can change it any more. */
  static async claim(
    metadata: MetadataStore,
    name: TopicName,
    creation: Creation | undefined,
  ): Promise<TopicRecordStore> {
    const key = topicIdOf(name);
    for (;;) {
      const stored = await topicRecords.get(metadata, key);
      const conditions = stored ? [] : await creation?.();
      if (!conditions) throw new GemingaError('TopicNotFound', `${name.full} does not exist`);
      const found = stored ?? { value: NEW_TOPIC, revision: 0 };
      // Links change only together with the record, so the comparison below vouches for these too.
      const listed = stored ? (await linkRecords.list(metadata, `${key}/`)).values() : [];
      const links = [...listed].map((link) => link.value);
      const { applied, revision } = await metadata.transact(
        [topicRecords.at(key, found.revision), ...conditions],
        [topicRecords.put(key, found.value)],
      );
      if (applied) return new TopicRecordStore(metadata, name, { value: found.value, revision }, links);
    }
  }

  get record(): TopicRecord {
    return this.current.value;
  }

  /** Higher for each load of the topic. */
  get revision(): number {
    return this.current.revision;
  }

  /** The closed ledgers that are still kept, oldest first. */
  get closed(): readonly Link[] {
    return this.links;
  }

  /** Commits an edit together with the changes to the ledgers that it names, and returns the revision. */
  update(edit: TopicEdit, changes: readonly MetadataChange[]): Promise<number> {
    return this.turns.run(() =>
      this.commit(edit, changes).catch((error: unknown) => {
        const reason = GemingaError.from(error, 'Unavailable');
        this.listener?.fenced(reason);
        throw reason;
      }),
    );
  }

  /** Deletes the record, once it has no links, together with the ledgers that it names. */
  delete(changes: readonly MetadataChange[]): Promise<number> {
    return this.turns.run(() => this.apply([topicRecords.delete(topicIdOf(this.name))], changes));
  }

  private async commit(edit: TopicEdit, changes: readonly MetadataChange[]): Promise<number> {
    const { closed, trimmedLedgerIds, relinked = [], ...fields } = edit;
    const key = topicIdOf(this.name);
    const linkKey = (ledgerId: number): string => `${key}/${ledgerKey(ledgerId)}`;
    const value = { ...this.record, ...fields, lastClosed: closed ?? this.record.lastClosed };
    const revision = await this.apply(
      [
        topicRecords.put(key, value),
        ...[...relinked, ...(closed ? [closed] : [])].map((link) =>
          linkRecords.put(linkKey(link.ledgerId), link),
        ),
        ...[...(trimmedLedgerIds ?? [])].map((ledgerId) => linkRecords.delete(linkKey(ledgerId))),
      ],
      changes,
    );
    this.current = { value, revision };
    if (closed) this.links.push(closed);
    if (relinked.length > 0) this.links = withReplaced(this.links, relinked);
    if (trimmedLedgerIds) this.links = this.links.filter((link) => !trimmedLedgerIds.has(link.ledgerId));
    this.listener?.recordChanged();
    return revision;
  }

  private async apply(own: readonly Operation[], changes: readonly MetadataChange[]): Promise<number> {
    const unchanged = topicRecords.at(topicIdOf(this.name), this.current.revision);
    const { conditions, operations } = together({ conditions: [unchanged], operations: own }, ...changes);
    const { applied, revision } = await this.metadata.transact(conditions, operations);
    if (!applied)
      throw new GemingaError(
        'Fenced',
        `${this.name.full} was taken over by another owner, or a bookie has left`,
      );
    return revision;
  }
}
