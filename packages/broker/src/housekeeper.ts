import type { BookieDirectory } from '@geminga/ledger';
import { every, type Timer } from '@geminga/runtime';
import { listTopics, type TopicContext } from '@geminga/topic';
import type { Locator, Self } from './ownership/locator.ts';
import type { OwnedBundle } from './ownership/owned-bundle.ts';

const INTERVAL_MS = 5000;

/** The one timer for all of a broker's topics. */
export class Housekeeper {
  private readonly timer: Timer;
  /** The bundles whose topics have all been loaded once. */
  private readonly swept = new WeakSet<OwnedBundle>();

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
    if (isSomeFull) void this.loadAll();
  }

  /** Only a loaded topic is trimmed, and one that nobody has used since a crash may hold the space that is needed. */
  private async loadAll(): Promise<void> {
    const due = new Set([...(this.self.bundles?.values() ?? [])].filter((bundle) => !this.swept.has(bundle)));
    if (due.size === 0) return;
    for (const bundle of due) this.swept.add(bundle);
    const names = await listTopics(this.context.metadata).catch(() => {
      for (const bundle of due) this.swept.delete(bundle);
      return [];
    });
    for (const name of names) {
      const bundle = this.locator.find(name)?.local;
      if (bundle && due.has(bundle))
        await bundle.topics.get(name, false).catch(() => this.swept.delete(bundle));
    }
  }
}
