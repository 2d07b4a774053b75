import type { Clock } from '@geminga/runtime';
import type {
  ReadingSink,
  ReplicatorReading,
  SubscriptionReading,
  Topic,
  TopicReading,
} from '@geminga/topic';
import { AGE_READS_MAX, AgeReads } from './age-reads.ts';
import { REPLICATORS, SUBSCRIPTIONS, TOPICS } from './kinds.ts';
import { type Listing, Selection } from './listing.ts';
import { Top } from './top.ts';

/** A step is a topic, a subscription, a replicator, or a few dozen stretches of a backlog. */
export const STEPS_PER_TURN = 250;
/** A walk is used again for this long for each time that it paused, which keeps walking to a small share of the time. */
const REST_MS_PER_PAUSE = 12;
const LARGEST_BACKLOGS = 10;

/** What one walk through a broker's topics found. */
export interface Survey {
  readonly topics: Listing<TopicReading>;
  readonly subscriptions: Listing<SubscriptionReading>;
  readonly replicators: Listing<ReplicatorReading>;
  readonly counts: { readonly topics: number; readonly producers: number; readonly consumers: number };
  /** Of all durable subscriptions. */
  readonly backlog: { readonly entries: number; readonly bytes: number; readonly ageMs: number };
  readonly largestBacklogs: readonly SubscriptionReading[];
}

/** Walks through the loaded topics in slices, for all who ask. */
export class Surveyor {
  latest: Survey | undefined;
  private readonly ageReads: AgeReads;
  private lastWalk: Walk | undefined;
  private underWay: Promise<Survey> | undefined;
  private restUntilMs = -Infinity;

  constructor(
    private readonly clock: Clock,
    private readonly topics: () => Iterable<Pick<Topic, 'closing' | 'takeReadings'>>,
    private readonly listedMax: number,
  ) {
    this.ageReads = new AgeReads(clock);
  }

  survey(): Promise<Survey> {
    if (this.latest && this.clock.monotonic() < this.restUntilMs) return Promise.resolve(this.latest);
    return (this.underWay ??= this.walk().finally(() => (this.underWay = undefined)));
  }

  private async walk(): Promise<Survey> {
    const { clock } = this;
    const walk = new Walk(clock, this.listedMax, this.lastWalk);
    let stepCount = 0;
    for (const topic of this.topics()) {
      if (topic.closing) continue;
      for (const steps = topic.takeReadings(walk); !steps.next().done;)
        if (++stepCount % STEPS_PER_TURN === 0) await new Promise<void>((resolve) => clock.defer(resolve));
    }
    this.latest = await walk.finish(this.ageReads);
    this.lastWalk = walk;
    this.restUntilMs = clock.monotonic() + Math.floor(stepCount / STEPS_PER_TURN) * REST_MS_PER_PAUSE;
    return this.latest;
  }
}

class Walk implements ReadingSink {
  private readonly topics: Selection<TopicReading>;
  private readonly subscriptions: Selection<SubscriptionReading>;
  private readonly replicators: Selection<ReplicatorReading>;
  private largest = new Top<SubscriptionReading>(LARGEST_BACKLOGS);
  private undated = new Top<SubscriptionReading>(AGE_READS_MAX);
  private readonly counts = { topics: 0, producers: 0, consumers: 0 };
  private readonly backlog = { entries: 0, bytes: 0 };
  private readonly nowMs: number;

  constructor(clock: Clock, listedMax: number, previous: Walk | undefined) {
    const atMs = clock.monotonic();
    this.nowMs = clock.now();
    this.topics = new Selection(TOPICS, listedMax, atMs, previous?.topics);
    this.subscriptions = new Selection(SUBSCRIPTIONS, listedMax, atMs, previous?.subscriptions);
    this.replicators = new Selection(REPLICATORS, listedMax, atMs, previous?.replicators);
  }

  topic(reading: TopicReading): void {
    this.topics.offer(reading);
    this.counts.topics++;
    this.counts.producers += reading.producers;
    this.counts.consumers += reading.consumers;
  }

  subscription(reading: SubscriptionReading): void {
    this.subscriptions.offer(reading);
    if (reading.estimate) this.undated.offer(reading, Math.max(1, this.nowMs - reading.estimate.triedAtMs));
    if (!reading.durable) return;
    this.largest.offer(reading, reading.backlogEntries);
    this.backlog.entries += reading.backlogEntries;
    this.backlog.bytes += reading.backlogBytes;
  }

  replicator(reading: ReplicatorReading): void {
    this.replicators.offer(reading);
  }

  async finish(ageReads: AgeReads): Promise<Survey> {
    const [listedTopics, listed, largestBacklogs] = [
      this.topics.choose(),
      this.subscriptions.choose(),
      this.largest.items,
    ];
    await ageReads.refine([largestBacklogs, listed, this.undated.items]);
    // An estimate holds on to its topic, which may be unloaded long before the next walk.
    for (const reading of [...listed, ...largestBacklogs]) reading.estimate = undefined;
    this.largest = this.undated = new Top(0);
    const topics = this.topics.finish(listedTopics);
    const agesMs = [
      ...listedTopics.map(({ ageMs }) => ageMs),
      ...[...topics.rests.values()].map(({ age }) => age * 1000),
    ];
    return {
      topics,
      subscriptions: this.subscriptions.finish(listed),
      replicators: this.replicators.finish(this.replicators.choose()),
      counts: this.counts,
      backlog: { ...this.backlog, ageMs: Math.round(Math.max(0, ...agesMs)) },
      largestBacklogs,
    };
  }
}
