import type { Condition, MetadataStore, Operation, Stored } from '@geminga/metadata';
import { GemingaError, parseTopicId, topicIdOf, type TopicName } from '@geminga/protocol';
import { SerialQueue } from '@geminga/runtime';
import { listTopics } from '@geminga/topic';
import { partitionsOf } from '../cluster/catalog.ts';
import { topicSpecs } from '../cluster/records.ts';
import { limitsOf, type QuotaContext } from './context.ts';
import { describeScope, type QuotaRecord, quotaRecords, scopesOf } from './records.ts';

/** A count of many topics is reused for a while, or a client that keeps asking for another would tie up the store. */
const REUSE_MS_PER_THOUSAND_TOPICS = 100;

/** Those that are stored, and the partitions that are only declared so far. */
export async function countTopics(metadata: MetadataStore, scope: string): Promise<number> {
  const [stored, specs] = await Promise.all([
    listTopics(metadata, scope),
    topicSpecs.list(metadata, `${scope}/`),
  ]);
  const ids = new Set(stored.map(topicIdOf));
  for (const [id, { value }] of specs)
    for (const partition of partitionsOf(parseTopicId(id), value.partitions)) ids.add(topicIdOf(partition));
  return ids.size;
}

interface Count {
  readonly revision: number;
  readonly topics: number;
}

/** Keeps the number of topics within the quotas. A creation raises the count in its own transaction, so it is exact. */
export class TopicCounts {
  /** By tenant. Creations would otherwise race each other for the count. */
  private readonly turns = new Map<string, { readonly queue: SerialQueue; length: number }>();
  private readonly recent = new Map<string, Count & { readonly untilMs: number }>();

  constructor(private readonly context: QuotaContext) {}

  areLimited(topic: TopicName): boolean {
    return scopesOf(topic).some((scope) => limitsOf(this.context, scope).topics !== undefined);
  }

  /** For a creation that is not counted, as `areLimited` has just allowed: the quotas are still those. */
  unchanged(topic: TopicName): Condition[] {
    const { records } = this.context.view.quotas;
    return scopesOf(topic).map((scope) => quotaRecords.at(scope, records.get(scope)?.revision ?? 0));
  }

  /** Commits a change that makes `added` more topics beside this one. False if it is to be tried again. */
  async create(
    topic: TopicName,
    added: number,
    conditions: readonly Condition[],
    operations: readonly Operation[],
  ): Promise<boolean> {
    const { metadata } = this.context;
    if (!this.areLimited(topic))
      return (await metadata.transact([...conditions, ...this.unchanged(topic)], operations)).applied;
    return this.inTurn(topic.tenant, async () => {
      for (;;) {
        const raise = await this.raise(topic, added);
        if (!(raise instanceof GemingaError)) {
          const all = [...conditions, ...raise.conditions];
          if ((await metadata.transact(all, [...operations, ...raise.operations])).applied) return true;
        }
        // Somebody else may have made this very topic, and taken the last place with it.
        if (!(await metadata.transact(conditions, [])).applied) return false;
        if (raise instanceof GemingaError) throw raise;
      }
    });
  }

  /** For work of several steps, so that it does not begin in vain. */
  async checkRoom(topic: TopicName, added: number): Promise<void> {
    const raise = await this.raise(topic, added);
    if (raise instanceof GemingaError) throw raise;
  }

  forget(scope: string): void {
    this.recent.delete(scope);
  }

  private inTurn(tenant: string, work: () => Promise<boolean>): Promise<boolean> {
    const turns = this.turns.get(tenant) ?? { queue: new SerialQueue(), length: 0 };
    this.turns.set(tenant, turns);
    turns.length++;
    return turns.queue.run(work).finally(() => --turns.length === 0 && this.turns.delete(tenant));
  }

  private async raise(
    topic: TopicName,
    added: number,
  ): Promise<{ conditions: Condition[]; operations: Operation[] } | GemingaError> {
    const conditions: Condition[] = [];
    const operations: Operation[] = [];
    const read = await Promise.all(
      scopesOf(topic).map(async (scope) => ({
        scope,
        quota: await quotaRecords.get(this.context.metadata, scope),
      })),
    );
    for (const { scope, quota } of read) {
      conditions.push(quotaRecords.at(scope, quota?.revision ?? 0));
      const limit = quota?.value.limits.topics;
      if (!quota || limit === undefined) continue;
      const { topicsAtMost = Infinity } = quota.value;
      const count = topicsAtMost + added <= limit ? topicsAtMost : await this.count(scope, quota);
      if (count + added > limit) {
        return new GemingaError(
          'QuotaExceeded',
          `${describeScope(scope)} has ${count} of the ${limit} topics that its quota allows, and ${topic.full} needs ${added} more`,
        );
      }
      operations.push(quotaRecords.put(scope, { ...quota.value, topicsAtMost: count + added }));
    }
    return { conditions, operations };
  }

  /** While the quota's record stays at its revision, no topic has been added. */
  private async count(scope: string, { revision }: Stored<QuotaRecord>): Promise<number> {
    const { metadata, clock } = this.context;
    const recent = this.recent.get(scope);
    if (recent?.revision === revision && clock.monotonic() < recent.untilMs) return recent.topics;
    const topics = await countTopics(metadata, scope);
    const untilMs = clock.monotonic() + REUSE_MS_PER_THOUSAND_TOPICS * Math.floor(topics / 1000);
    this.recent.set(scope, { revision, topics, untilMs });
    return topics;
  }
}
