import { setTimeout as sleep } from 'node:timers/promises';
import { SeededRandom } from '@geminga/runtime/testing';
import * as administration from './activities/administration.ts';
import * as clients from './activities/clients.ts';
import * as topics from './activities/topics.ts';
import { type Activity, Cycle, NAMESPACES, type World } from './cycle.ts';

const { QUOTA, ...administering } = administration;

export const ACTIVITIES: Readonly<Record<string, Activity>> = { ...topics, ...administering, ...clients };

const CYCLES_AT_ONCE_MAX = 32;

export interface Pace {
  readonly seed: number;
  readonly cycles: number;
  readonly durationMs: number;
}

/** Starts cycles at even intervals. Each round has every activity once, in an order that the seed picks. */
export class Churn {
  readonly done = Object.fromEntries(Object.keys(ACTIVITIES).map((name) => [name, 0]));
  readonly failures: string[] = [];

  constructor(private readonly world: World) {}

  async prepare(): Promise<void> {
    const { admin } = this.world;
    await admin.createTenant({ tenant: 'soak' });
    const subscriptionExpiration = { seconds: 1 };
    const inactiveTopics = { delete: true, afterSeconds: 2, when: 'no_subscriptions' };
    const policies: Record<string, object> = {
      [NAMESPACES.steady]: { subscriptionExpiration, autoTopicCreation: { enabled: false, partitions: 0 } },
      [NAMESPACES.expiring]: { subscriptionExpiration, inactiveTopics },
    };
    for (const namespace of Object.values(NAMESPACES)) {
      await admin.createNamespace({ namespace, bundles: 4, policies: policies[namespace] ?? {} });
    }
    await admin.setQuota({ level: 'namespace', target: NAMESPACES.moving, quota: QUOTA });
  }

  /** A cluster that cannot keep up gets fewer cycles, and no more time. */
  async run({ seed, cycles, durationMs }: Pace, signal: AbortSignal): Promise<void> {
    const random = new SeededRandom(seed);
    const startMs = performance.now();
    const running = new Set<Promise<void>>();
    const round: [string, Activity][] = [];
    for (let number = 0; number < cycles && !signal.aborted; number++) {
      await sleep(Math.max(0, startMs + (number * durationMs) / cycles - performance.now()));
      if (running.size >= CYCLES_AT_ONCE_MAX) continue;
      if (round.length === 0) round.push(...Object.entries(ACTIVITIES));
      for (const [name, activity] of round.splice(random.integer(0, round.length - 1), 1)) {
        const cycle = new Cycle(this.world, number, new SeededRandom(random.integer(0, 2 ** 31)));
        const outcome = cycle
          .run(activity)
          .then(
            () => void (this.done[name] = (this.done[name] ?? 0) + 1),
            (error: unknown) => void this.failures.push(`cycle ${number}, ${name}: ${String(error)}`),
          )
          .finally(() => running.delete(outcome));
        running.add(outcome);
      }
    }
    if (!signal.aborted) await Promise.all(running);
  }
}
