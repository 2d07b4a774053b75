import type { Lookups } from './lookups.ts';

interface Watched {
  readonly listeners: Set<(partitionCount: number) => void>;
  readonly timer: NodeJS.Timeout;
}

/** Checks partitioned topics for new partitions, once for all the handles of each. */
export class Growth {
  private readonly topics = new Map<string, Watched>();

  constructor(
    private readonly lookups: Lookups,
    private readonly intervalMs: number,
  ) {}

  /** Returns what ends the watch. */
  watch(topic: string, listener: (partitionCount: number) => void): () => void {
    const watched = this.topics.get(topic) ?? this.start(topic);
    watched.listeners.add(listener);
    return () => {
      watched.listeners.delete(listener);
      if (watched.listeners.size > 0) return;
      clearInterval(watched.timer);
      this.topics.delete(topic);
    };
  }

  private start(topic: string): Watched {
    const listeners: Watched['listeners'] = new Set();
    const check = async (): Promise<void> => {
      // The partitions' own calls report what is wrong with the cluster.
      const location = await this.lookups.find(topic).catch(() => undefined);
      if (location !== undefined) for (const listener of listeners) listener(location.partitions);
    };
    const watched = { listeners, timer: setInterval(() => void check(), this.intervalMs).unref() };
    this.topics.set(topic, watched);
    return watched;
  }
}
