import { GemingaError, PARTITIONS_MAX } from '@geminga/protocol';
import { messagingService } from '@geminga/protocol/grpc';
import Denque from 'denque';
import { LinkError } from '../connection.ts';
import type { Brokers } from './brokers.ts';

const LOOKUP_TIMEOUT_MS = 3000;
/** When a broker dies, all its topics are looked up at once. The rest wait here, where no deadline runs. */
const LOOKUPS_AT_ONCE_MAX = 256;
/** How many of those that wait are asked about in another's lookup. */
const RIDERS_MAX = 100;

export interface Location {
  /** 0 if the topic is not partitioned. */
  readonly partitions: number;
  /** Empty if there is no other address to go to. */
  readonly owner: string;
  /** The address that said so, which is therefore within reach. */
  readonly source: string;
}

interface Request {
  readonly topic: string;
  readonly mayCreate?: true;
}

interface Waiter {
  readonly request: Request;
  readonly suspect: string | undefined;
  /** False once another's lookup has had no answer for it. */
  mayRide: boolean;
  resolve(location: Location): void;
  reject(error: unknown): void;
}

/** Finds topics. All who ask for one topic at the same time share a lookup. */
export class Lookups {
  private readonly pending = new Map<string, Promise<Location>>();
  private readonly waiting = new Denque<Waiter>();
  private runningCount = 0;

  constructor(
    private readonly brokers: Brokers,
    private readonly learnsBrokers: boolean,
  ) {}

  /** One attempt. The broker at `suspect` is asked only if no other answers. */
  find(topic: string, suspect?: string): Promise<Location> {
    return this.share(topic, { topic }, suspect);
  }

  /** The same before a first use, for which policy may create the topic with partitions. */
  findOrCreate(topic: string): Promise<Location> {
    return this.share(`create ${topic}`, { topic, mayCreate: true }, undefined);
  }

  private share(key: string, request: Request, suspect: string | undefined): Promise<Location> {
    const known = this.pending.get(key);
    if (known) return known;
    const lookup = new Promise<Location>((resolve, reject) => {
      this.waiting.push({ request, suspect, mayRide: !request.mayCreate, resolve, reject });
    }).finally(() => this.pending.delete(key));
    this.pending.set(key, lookup);
    this.startWaiting();
    return lookup;
  }

  private startWaiting(): void {
    while (this.runningCount < LOOKUPS_AT_ONCE_MAX) {
      const first = this.waiting.shift();
      if (!first) return;
      void this.run(first, this.takeRiders(first));
    }
  }

  private takeRiders({ suspect }: Waiter): Waiter[] {
    const riders: Waiter[] = [];
    while (riders.length < RIDERS_MAX) {
      const next = this.waiting.peekFront();
      if (!next?.mayRide || next.suspect !== suspect) break;
      riders.push(next);
      this.waiting.shift();
    }
    return riders;
  }

  private async run(first: Waiter, riders: readonly Waiter[]): Promise<void> {
    let unanswered = riders;
    this.runningCount++;
    try {
      const { location, otherOwners } = await this.ask(first, riders);
      first.resolve(location);
      riders.forEach((rider, index) => {
        const owner = otherOwners[index];
        if (owner) rider.resolve({ partitions: 0, owner, source: location.source });
        else rider.mayRide = false;
      });
      unanswered = riders.filter(({ mayRide }) => !mayRide);
    } catch (error) {
      first.reject(error);
    }
    for (const rider of unanswered) this.waiting.push(rider);
    this.runningCount--;
    this.startWaiting();
  }

  private async ask(
    { request, suspect }: Waiter,
    riders: readonly Waiter[],
  ): Promise<{ location: Location; otherOwners: readonly string[] }> {
    const { topic } = request;
    const question = { ...request, otherTopics: riders.map((rider) => rider.request.topic) };
    try {
      const { lookup } = messagingService;
      const { response, address } = await this.brokers.ask(lookup, question, LOOKUP_TIMEOUT_MS, suspect);
      // A server from before clusters has every topic itself.
      const { partitions, owner, brokers, otherOwners } = response ?? {
        partitions: 0,
        owner: '',
        brokers: [],
        otherOwners: [],
      };
      if (partitions > PARTITIONS_MAX) {
        throw new GemingaError(
          'NotAllowed',
          `${topic} has ${partitions} partitions, and this client takes ${PARTITIONS_MAX}`,
        );
      }
      if (this.learnsBrokers && brokers.length > 0) this.brokers.learn(brokers);
      return { location: { partitions, owner, source: address }, otherOwners };
    } catch (cause) {
      if (!(cause instanceof LinkError && cause.code === 'Timeout')) throw cause;
      throw new LinkError('Timeout', `no owner of ${topic} was found: ${cause.message}`, { cause });
    }
  }
}
