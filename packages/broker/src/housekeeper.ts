import type { BookieDirectory } from '@geminga/ledger';
import { every, type Timer } from '@geminga/runtime';
import { listTopics, type TopicContext } from '@geminga/topic';
import type { Locator, Self } from './ownership/locator.ts';

const INTERVAL_MS = 5000;

/** The one timer for all of a broker's topics. */
export class Housekeeper {
  private readonly timer: Timer;
  private hasLoadedAll = false;

  constructor(
    private readonly context: TopicContext,
    private readonly bookies: BookieDirectory,
    private readonly self: Self,
    private readonly locator: Locator,
  ) {
    this.timer = every(context.clock, INTERVAL_MS, () => this.maintain());
  }

  close(): void {
    this.timer.cancel();
  }

  private maintain(): void {
    const running = [...this.bookies.all().values()].flatMap(({ live }) => live ?? []);
    const writable = running.filter((bookie) => bookie.writable).length;
    const isSomeFull = writable < running.length;
    for (const bundle of this.self.bundles?.values() ?? []) {
      for (const topic of bundle.topics.all()) {
        topic.maintain(isSomeFull && writable < this.context.quorumsOf(topic.name).ack);
      }
    }
    this.context.cache.sweep();
    if (!isSomeFull) this.hasLoadedAll = false;
    else if (!this.hasLoadedAll) void this.loadAll();
  }

  /** Only a loaded topic is trimmed, and one that nobody has used since a crash may hold the space that is needed. */
  private async loadAll(): Promise<void> {
    this.hasLoadedAll = true;
    const retryLater = (): never[] => {
      this.hasLoadedAll = false;
      return [];
    };
    for (const name of await listTopics(this.context.metadata).catch(retryLater)) {
      await this.locator.find(name)?.local?.topics.get(name, false).catch(retryLater);
    }
  }
}
