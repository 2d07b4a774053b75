import { GemingaError, partitionOf, type TopicName } from '@geminga/protocol';
import { CoalescedTask, type Timer } from '@geminga/runtime';
import type { TopicFilter, TopicPattern } from '../topic-pattern.ts';
import type { Caller, SubscriberSink } from './api.ts';
import { Layer, type OpenSubscriber } from './layer.ts';
import type { Router } from './router.ts';

/** Partitions and unpartitioned topics together. Each is a consumer, and perhaps a call to another broker. */
const SOURCES_MAX = 10_000;
const RETRY_MS = 500;

export interface FollowedTopics {
  has(topic: string): boolean;
  /** `isLate` if it did not exist when the call began. Calls `deleted` when it has dropped the topic again. */
  add(topic: string, isLate: boolean, deleted: () => void): Promise<void>;
}

/** Keeps a consumer on every topic that matches a pattern. */
export class PatternFollower extends Layer {
  private filter: TopicFilter | undefined;
  private listed: readonly TopicName[] = [];
  private readonly catchUp = new CoalescedTask(() => this.addMissing(true));
  private stopWatching: (() => void) | undefined;
  private retryTimer: Timer | undefined;
  private isReleased = false;

  constructor(
    sink: SubscriberSink,
    private readonly router: Router,
    private readonly caller: Caller,
    private readonly pattern: TopicPattern,
    private readonly topics: FollowedTopics,
  ) {
    super(sink);
  }

  override async open(openInner: OpenSubscriber): Promise<this> {
    const { router, pattern } = this;
    this.listed = await router.broker.listTopics(this.caller.principal, pattern.namespace);
    this.filter = pattern.compile();
    await super.open(openInner);
    try {
      await this.addMissing(false);
    } catch (error) {
      this.abandon();
      throw error;
    }
    router.context.attachments.add(this);
    this.stopWatching = router.namespaces.follow(pattern.namespace, (listed) => {
      this.listed = listed;
      this.refresh();
    });
    return this;
  }

  /** With no topic, nothing else would end the call. */
  shutDown(reason: GemingaError): void {
    this.release();
    this.sink.closed(reason);
  }

  protected release(): void {
    this.isReleased = true;
    this.router.context.attachments.delete(this);
    this.retryTimer?.cancel();
    this.stopWatching?.();
    this.stopWatching = undefined;
  }

  private refresh(): void {
    this.catchUp.run().catch((cause: unknown) => {
      if (!this.isReleased) this.sink.closed(GemingaError.from(cause));
    });
  }

  /** A topic can be made again so soon after its deletion that the list never changes. */
  private refreshLater(): void {
    if (this.isReleased) return;
    this.retryTimer ??= this.router.clock.after(RETRY_MS, () => {
      this.retryTimer = undefined;
      this.refresh();
    });
  }

  private async addMissing(isLate: boolean): Promise<void> {
    const sources = await this.filter?.(this.listed);
    if (!sources || this.isReleased) return;
    if (sources.length > SOURCES_MAX) {
      const reason = `the pattern matches ${sources.length} topics and partitions, and the limit is ${SOURCES_MAX}`;
      throw new GemingaError('NotAllowed', reason);
    }
    const matching = new Set(sources.map((name) => (partitionOf(name)?.parent ?? name).full));
    const missing = [...matching].filter((topic) => !this.topics.has(topic));
    await Promise.all(missing.map((topic) => this.add(topic, isLate)));
  }

  private async add(topic: string, isLate: boolean): Promise<void> {
    try {
      await this.topics.add(topic, isLate, () => this.refreshLater());
    } catch (error) {
      if (GemingaError.from(error).code !== 'TopicNotFound') throw error;
      this.refreshLater();
    }
  }
}
