import { setTimeout as sleep } from 'node:timers/promises';
import type { LocalBroker, LocalCluster } from '@geminga/bench/cluster';
import { Client, type ClientOptions, type ErrorCode, GemingaError } from '@geminga/client';
import type { AdminClient } from '@geminga/client/admin';
import type { SeededRandom } from '@geminga/runtime/testing';
import type { PulsarClients } from './pulsar-clients.ts';

/** In the name of all that is made to be deleted. */
export const CHURNED = 'churned';
export const PATIENCE_MS = 30_000;

/** These last for the whole run. An unload would hide what a bundle or a topic leaks, so only one has any. */
export const NAMESPACES = {
  steady: 'soak/steady',
  busy: 'soak/busy',
  moving: 'soak/moving',
  /** Its policies delete what nobody uses. */
  expiring: 'soak/expiring',
} as const;

const GONE: readonly ErrorCode[] = ['NotFound', 'TopicNotFound', 'NamespaceNotFound'];
const CLEANUP_ATTEMPTS = 5;

export interface World {
  readonly cluster: LocalCluster;
  readonly admin: AdminClient;
  /** Its connections last for the whole run. */
  readonly client: Client;
  readonly pulsar: readonly PulsarClients[];
}

export type Activity = (cycle: Cycle) => Promise<void>;

/** One go at an activity. It hands out names that were never used, and undoes what was made, also after a failure. */
export class Cycle {
  readonly admin: AdminClient;
  readonly broker: LocalBroker;
  private readonly cleanups: (() => unknown)[] = [];
  private names = 0;

  constructor(
    readonly world: World,
    private readonly number: number,
    readonly random: SeededRandom,
  ) {
    this.admin = world.admin;
    this.broker = random.pick(world.cluster.brokers);
  }

  async run(activity: Activity): Promise<void> {
    const errors: unknown[] = [];
    await activity(this).catch((error: unknown) => errors.push(error));
    for (const cleanup of this.cleanups.reverse()) {
      await insist(cleanup).catch((error: unknown) => errors.push(error));
    }
    if (errors.length > 0) throw errors[0];
  }

  /** The last one given is the first to run. */
  afterwards(cleanup: () => unknown): void {
    this.cleanups.push(cleanup);
  }

  name(): string {
    return `${CHURNED}_${this.number}_${this.names++}`;
  }

  /** The name of a topic that is deleted afterwards. */
  topic(namespace: string = NAMESPACES.busy, domain = 'persistent'): string {
    const topic = `${domain}://${namespace}/${this.name()}`;
    this.afterwards(() => this.admin.deleteTopic({ topic, force: true }));
    return topic;
  }

  /** The lasting client, or a new one that goes to the owners or has its calls forwarded. */
  client(): Client {
    if (this.random.chance(0.4)) return this.world.client;
    const routing = this.random.pick<ClientOptions['routing']>(['direct', 'forwarded']);
    const client = new Client({ url: this.broker.grpcAddress, routing, operationTimeoutMs: PATIENCE_MS });
    this.afterwards(() => client.close());
    return client;
  }

  async open<Handle extends { close(): Promise<void> }>(opening: Promise<Handle>): Promise<Handle> {
    const handle = await opening;
    this.afterwards(() => handle.close());
    return handle;
  }

  async setPolicy(topic: string, name: string, value: unknown): Promise<void> {
    await this.admin.setPolicy({ level: 'topic', target: topic, name, value });
  }
}

/** Whether it came to hold in time. */
export async function comesTrue(
  holds: () => boolean | Promise<boolean>,
  withinMs = PATIENCE_MS,
): Promise<boolean> {
  const deadlineMs = performance.now() + withinMs;
  while (!(await holds())) {
    if (performance.now() > deadlineMs) return false;
    await sleep(200);
  }
  return true;
}

export async function refused(request: Promise<unknown>, ...codes: ErrorCode[]): Promise<void> {
  try {
    await request;
  } catch (error) {
    if (error instanceof GemingaError && codes.includes(error.code)) return;
    throw error;
  }
  throw new Error(`a request was not refused with ${codes.join(' or ')}`);
}

async function insist(cleanup: () => unknown): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      await cleanup();
      return;
    } catch (error) {
      if (!(error instanceof GemingaError)) throw error;
      if (GONE.includes(error.code)) return;
      if (!error.retryable || attempt === CLEANUP_ATTEMPTS) throw error;
      await sleep(1000);
    }
  }
}
