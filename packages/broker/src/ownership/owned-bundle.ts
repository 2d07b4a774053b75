import { guardedStore, type Guard } from '@geminga/metadata';
import { GemingaError, partitionOf, type TopicName } from '@geminga/protocol';
import { every, LazyChildLogger, type Timer } from '@geminga/runtime';
import { deleteTopic, Topic, type TopicContext, topicExists } from '@geminga/topic';
import { reprieve, specDeletion } from '../cluster/catalog.ts';
import type { FirstUse } from '../cluster/first-use.ts';
import type { BrokerCounts } from '../metrics/counts.ts';
import { tableDeletion } from '../offload/records.ts';
import type { Quotas } from '../quotas/quotas.ts';
import { StoredSchemas } from '../schemas/registry.ts';
import { CLOSE_STALL_MS, LoadedTopics } from './loaded-topics.ts';
import { ownerRecords } from './records.ts';

export interface BundleContext {
  readonly topics: TopicContext;
  readonly firstUse: FirstUse;
  readonly quotas: Pick<Quotas, 'of'>;
  readonly counts: BrokerCounts;
  /** Why no topic may be loaded for now, if that is so. */
  readonly refusal: () => GemingaError | undefined;
  /** Bounds how many topics the broker loads at once. */
  readonly limitLoads: <T>(load: () => Promise<T>) => Promise<T>;
}

/** One spell of owning a bundle. Nothing outlives it, so a bundle that comes back is loaded afresh. */
export class OwnedBundle {
  readonly topics: LoadedTopics;
  /** Set once it takes no more requests. */
  endReason: GemingaError | undefined;
  private readonly context: TopicContext;
  /** How many clients are on their way in, by the topic's full name. */
  private readonly arrivals = new Map<string, number>();
  private closing: Promise<void> | undefined;
  private giveUp: () => void = () => undefined;

  constructor(
    readonly id: string,
    readonly createRevision: number,
    private readonly shared: BundleContext,
  ) {
    const guard: Guard = { key: ownerRecords.prefix + id, createRevision };
    const metadata = guardedStore(shared.topics.metadata, guard);
    this.context = {
      ...shared.topics,
      metadata,
      ledgers: shared.topics.ledgers.through(metadata),
      quotaOf: (name) => shared.quotas.of(name, this),
    };
    this.topics = new LoadedTopics(shared.topics.clock, (name, create) => this.load(name, create));
  }

  /** Runs a step of a client's arrival. Meanwhile the topic is not inactive, and no deletion of it is half done. */
  async receive<T>(name: TopicName, step: () => Promise<T>): Promise<T> {
    const { arrivals, context } = this;
    arrivals.set(name.full, (arrivals.get(name.full) ?? 0) + 1);
    try {
      const parent = context.policiesOf(name).inactiveTopics.delete ? partitionOf(name)?.parent : undefined;
      if (parent) await reprieve(context.metadata, parent);
      await this.topics.settled(name);
      return await step();
    } finally {
      this.topics.wake(name);
      const left = (arrivals.get(name.full) ?? 0) - 1;
      if (left > 0) arrivals.set(name.full, left);
      else arrivals.delete(name.full);
    }
  }

  /** Whether policy would have it deleted. A partition that was never used holds nothing back. */
  async isInactive(name: TopicName): Promise<boolean> {
    if (await topicExists(this.context.metadata, name))
      return this.isUnwanted(name, await this.topics.get(name, false));
    return this.isUnwanted(name, this.topics.peek(name));
  }

  deleteIfInactive(name: TopicName): Promise<boolean> {
    return this.deleteIf(name, () => {
      const topic = this.topics.peek(name);
      return topic !== undefined && this.isUnwanted(name, topic);
    });
  }

  /** It need not load, so a topic whose storage is damaged can be deleted too. */
  async deleteTopic(name: TopicName, force: boolean): Promise<void> {
    if (await this.deleteIf(name, () => force || !this.topics.peek(name)?.hasClients)) return;
    throw new GemingaError('NotAllowed', `${name.full} has connected producers or consumers`);
  }

  /**
   * Confirms what is in flight and saves the cursors. It settles even if storage stalls, by aborting, and
   * fails only if acknowledgements are left unsaved: the next owner recovers all else.
   */
  close(reason: GemingaError): Promise<void> {
    this.endReason ??= reason;
    return (this.closing ??= this.closeInTime(reason));
  }

  abort(reason: GemingaError): void {
    this.endReason ??= reason;
    this.closing ??= Promise.resolve();
    this.topics.abort(reason);
    this.giveUp();
  }

  private isUnwanted(name: TopicName, topic: Topic | undefined): boolean {
    const mayGo = this.context.policiesOf(name).inactiveTopics.delete && !this.arrivals.has(name.full);
    return mayGo && (topic?.isInactive ?? true);
  }

  /** Its schemas go first, so that whatever interrupts this, a topic that is created again has none. */
  private deleteIf(name: TopicName, isDue: () => boolean): Promise<boolean> {
    const { context } = this;
    const reason = new GemingaError('TopicNotFound', `${name.full} was deleted`);
    return this.topics.unloadIf(name, isDue, reason, async () => {
      const hasOwnSchemas = !partitionOf(name) && (await topicExists(context.metadata, name));
      if (hasOwnSchemas) await new StoredSchemas(context).delete(name, true);
      // Those of a partitioned topic go with the last of it.
      const alongside = partitionOf(name)
        ? []
        : [specDeletion(name), await tableDeletion(context.metadata, name)];
      await deleteTopic(name, context, alongside);
    });
  }

  private closeInTime(reason: GemingaError): Promise<void> {
    let watchdog: Timer | undefined;
    return new Promise<void>((resolve, reject) => {
      this.giveUp = () => {
        if (!this.topics.haveUnsavedAcks) return resolve();
        reject(new GemingaError('Timeout', `acknowledgements in bundle ${this.id} were not saved in time`));
      };
      let left = this.topics.size;
      watchdog = every(this.context.clock, CLOSE_STALL_MS, () => {
        if (this.topics.size < left) {
          left = this.topics.size;
          return;
        }
        this.context.logger.warn(
          { bundle: this.id, topics: left },
          'topics did not close in time; their next owner will recover them',
        );
        this.abort(reason);
      });
      this.topics.close(reason).then(resolve, reject);
    }).finally(() => watchdog?.cancel());
  }

  private async load(name: TopicName, create: boolean): Promise<Topic> {
    // Under a quota, creations wait for each other. They must not hold places that other tenants' loads need.
    if (create && this.shared.firstUse.isCounted(name)) await this.shared.firstUse.ensure(name);
    const logger = new LazyChildLogger(this.context.logger, { topic: name.full });
    const creation = create ? () => this.shared.firstUse.conditions(name) : undefined;
    return this.shared.limitLoads(async () => {
      const refusal = this.endReason ?? this.shared.refusal();
      if (refusal) throw refusal;
      try {
        const topic = await Topic.open(name, { ...this.context, logger }, creation);
        // A refusal that begins during the load finds no topic to unload.
        const lateRefusal = this.shared.refusal();
        if (!lateRefusal) return topic;
        topic.abort(lateRefusal);
        throw lateRefusal;
      } catch (cause) {
        const err = GemingaError.from(cause);
        const isRefusal = ['TopicNotFound', 'NamespaceNotFound', 'NotAllowed'].includes(err.code);
        if (!isRefusal) logger[err.retryable ? 'warn' : 'error']({ err }, 'the topic could not be loaded');
        throw err;
      }
    });
  }
}
