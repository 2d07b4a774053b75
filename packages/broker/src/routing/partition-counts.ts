import type { TopicName } from '@geminga/protocol';
import { Signal, type Subscription } from '@geminga/runtime';
import { topicIdOf } from '../cluster/records.ts';
import type { ClusterView } from '../cluster/view.ts';
import type { Turn } from './partition-choice.ts';

interface Usage {
  readonly changed: Signal<[number]>;
  readonly watchers: Set<Subscription>;
  readonly turn: Turn;
}

/** The partitioned topics, as far as this broker has heard. A change reaches only the calls on its topic. */
export class PartitionCounts {
  /** By topic id, for those that have been used here and still exist. */
  private readonly used = new Map<string, Usage>();
  private readonly subscription: Subscription;

  constructor(private readonly specs: ClusterView['topicSpecs']) {
    this.subscription = specs.changed.subscribe((id, now) => {
      if (now) this.used.get(id)?.changed.emit(now.value.partitions);
      else this.used.delete(id);
    });
  }

  of(topic: TopicName): number {
    return this.specs.records.get(topicIdOf(topic))?.value.partitions ?? 0;
  }

  watch(topic: TopicName, listener: (count: number) => void): Subscription {
    listener(this.of(topic));
    const id = topicIdOf(topic);
    const usage = this.use(id);
    const subscription = usage.changed.subscribe(listener);
    usage.watchers.add(subscription);
    return {
      cancel: () => {
        subscription.cancel();
        usage.watchers.delete(subscription);
        this.forgetIfGone(id);
      },
    };
  }

  turnOf(topic: TopicName): Turn {
    const id = topicIdOf(topic);
    const { turn } = this.use(id);
    this.forgetIfGone(id);
    return turn;
  }

  close(): void {
    this.subscription.cancel();
  }

  private use(id: string): Usage {
    const usage = this.used.get(id) ?? { changed: new Signal(), watchers: new Set(), turn: { next: 0 } };
    this.used.set(id, usage);
    return usage;
  }

  /** A call that was opening during a deletion comes after the news of it. */
  private forgetIfGone(id: string): void {
    if (!this.specs.records.has(id) && this.used.get(id)?.watchers.size === 0) this.used.delete(id);
  }
}
