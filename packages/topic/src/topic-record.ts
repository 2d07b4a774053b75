import type { MetadataChange } from '@geminga/ledger';
import { type MetadataStore, RecordKind, type Versioned } from '@geminga/metadata';
import { GemingaError, type TopicName } from '@geminga/protocol';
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
}

export interface TopicRecord {
  /** The closed ledgers that are still kept, oldest first. */
  readonly closed: readonly Link[];
  /** The ledger that was closed last, kept or not. The next one continues from it. */
  readonly lastClosed: Link;
  readonly openLedgerId: number | null;
  /** At most two. The second replaces the first once it holds a whole checkpoint. */
  readonly stateLedgerIds: readonly number[];
}

const topicRecords = new RecordKind<TopicRecord>('topics', 1);

const NEW_TOPIC: TopicRecord = {
  closed: [],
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

function keyOf({ tenant, namespace, local }: TopicName): string {
  return `${tenant}/${namespace}/${local}`;
}

export async function topicExists(metadata: MetadataStore, name: TopicName): Promise<boolean> {
  return (await topicRecords.get(metadata, keyOf(name))) !== undefined;
}

/** A topic's metadata record, changed one compare-and-swap at a time. */
export class TopicRecordStore {
  /** Called when a change fails. Its outcome is then unknown, so the topic must be loaded afresh. */
  onLost: (reason: GemingaError) => void = () => undefined;
  private readonly turns = new SerialQueue();

  private constructor(
    private readonly metadata: MetadataStore,
    private readonly name: TopicName,
    private current: Versioned<TopicRecord>,
  ) {}

  /** Creates the topic if it does not exist. */
  static async open(metadata: MetadataStore, name: TopicName): Promise<TopicRecordStore> {
    const key = keyOf(name);
    for (;;) {
      const found = await topicRecords.get(metadata, key);
      if (found) return new TopicRecordStore(metadata, name, found);
      await metadata.transact([topicRecords.at(key, 0)], [topicRecords.put(key, NEW_TOPIC)]);
    }
  }

  get record(): TopicRecord {
    return this.current.value;
  }

  /** Commits an edit together with the changes to the ledgers that it names, and returns the revision. */
  update(
    edit: (record: TopicRecord) => Partial<TopicRecord>,
    changes: readonly MetadataChange[],
  ): Promise<number> {
    return this.turns.run(async () => {
      const key = keyOf(this.name);
      const value = { ...this.record, ...edit(this.record) };
      try {
        const { applied, revision } = await this.metadata.transact(
          [topicRecords.at(key, this.current.revision), ...changes.flatMap((change) => change.conditions)],
          [topicRecords.put(key, value), ...changes.flatMap((change) => change.operations)],
        );
        if (!applied) throw new GemingaError('Fenced', `${this.name.full} was taken over by another owner`);
        this.current = { value, revision };
        return revision;
      } catch (error) {
        const reason = GemingaError.from(error, 'Unavailable');
        this.onLost(reason);
        throw reason;
      }
    });
  }
}
