import { guardedStore, type Guard } from '@geminga/metadata';
import { GemingaError, type TopicName } from '@geminga/protocol';
import { every, type Timer } from '@geminga/runtime';
import { deleteTopic, Topic, type TopicContext } from '@geminga/topic';
import { creationConditions } from '../cluster/catalog.ts';
import { CLOSE_STALL_MS, LoadedTopics } from './loaded-topics.ts';
import { ownerRecords } from './records.ts';

export interface BundleContext {
  readonly topics: TopicContext;
  /** Bounds how many topics the broker loads at once. */
  readonly limitLoads: <T>(load: () => Promise<T>) => Promise<T>;
}

/** One spell of owning a bundle. Nothing outlives it, so a bundle that comes back is loaded afresh. */
export class OwnedBundle {
  readonly topics: LoadedTopics;
  /** Set once it takes no more requests. */
  endReason: GemingaError | undefined;
  private readonly context: TopicContext;
  private closing: Promise<void> | undefined;
  private giveUp: () => void = () => undefined;

  constructor(
    readonly id: string,
    readonly createRevision: number,
    private readonly shared: BundleContext,
  ) {
    const guard: Guard = { key: ownerRecords.prefix + id, createRevision };
    const metadata = guardedStore(shared.topics.metadata, guard);
    this.context = { ...shared.topics, metadata, ledgers: shared.topics.ledgers.through(metadata) };
    this.topics = new LoadedTopics(shared.topics.clock, (name, create) => this.load(name, create));
  }

  /** It need not load, so a topic whose storage is damaged can be deleted too. */
  deleteTopic(name: TopicName, force: boolean): Promise<void> {
    if (!force && this.topics.peek(name)?.hasClients) {
      throw new GemingaError('NotAllowed', `${name.full} has connected producers or consumers`);
    }
    const reason = new GemingaError('TopicNotFound', `${name.full} was deleted`);
    return this.topics.unload(name, reason, () => deleteTopic(name, this.context));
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

  private load(name: TopicName, create: boolean): Promise<Topic> {
    const logger = this.context.logger.child({ topic: name.full });
    const creation = create ? () => creationConditions(this.context.metadata, name) : undefined;
    return this.shared.limitLoads(async () => {
      if (this.endReason) throw this.endReason;
      try {
        return await Topic.open(name, { ...this.context, logger }, creation);
      } catch (cause) {
        const err = GemingaError.from(cause);
        const isRefusal = ['TopicNotFound', 'NamespaceNotFound', 'NotAllowed'].includes(err.code);
        if (!isRefusal) logger[err.retryable ? 'warn' : 'error']({ err }, 'the topic could not be loaded');
        throw err;
      }
    });
  }
}
