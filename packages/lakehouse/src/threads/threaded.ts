import { GemingaError } from '@geminga/protocol';
import type { Cluster, Lakehouse, LakehouseOptions, Offloads, Replays, TablePlace } from '../api.ts';
import type { LakehouseThread } from './thread.ts';

/**
 * Does the work in threads, each started when it is needed. A table keeps to one of `offloadThreads`. Replay has
 * another, so that no consumer waits while a row group is encoded.
 */
export function threadedLakehouse(offloadThreads: number, options: LakehouseOptions): Lakehouse {
  return {
    offloads(cluster) {
      const threads = Array.from({ length: offloadThreads }, () => new OnDemand(cluster, options));
      const threadOf = ({ id }: TablePlace): OnDemand =>
        threads[Number.parseInt(id.slice(0, 8), 16) % threads.length] as OnDemand;
      return {
        run: (round) => threadOf(round.table).use((remote) => remote.run(round)),
        upsert: (round) => threadOf(round.table).use((remote) => remote.upsert(round)),
        drop: (table) => threadOf(table).use((remote) => remote.drop(table)),
        async close() {
          await Promise.all(threads.map((thread) => thread.close()));
        },
      };
    },
    replays() {
      const thread = new OnDemand(undefined, options);
      return {
        read: (...args) => thread.use((remote) => remote.read(...args)),
        readKept: (...args) => thread.use((remote) => remote.readKept(...args)),
        contents: (table) => thread.use((remote) => remote.contents(table)),
        close: () => thread.close(),
      };
    },
  };
}

class OnDemand {
  private thread: LakehouseThread | undefined;
  private isClosed = false;

  constructor(
    private readonly cluster: Cluster | undefined,
    private readonly options: LakehouseOptions,
  ) {}

  async use<Result>(work: (remote: Offloads & Replays) => Promise<Result>): Promise<Result> {
    const { LakehouseThread } = await import('./thread.ts');
    if (this.isClosed) throw new GemingaError('Unavailable', 'the process is shutting down');
    if (!this.thread || this.thread.hasEnded) this.thread = new LakehouseThread(this.cluster, this.options);
    return work(this.thread.remote);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.thread?.close();
  }
}
