import type { Lab } from '../lab.ts';
import type { Side } from '../report/standings.ts';
import type { Plan } from '../scenarios/scenario.ts';
import type { Argv } from '../servers/server-process.ts';
import { Driver } from './driver.ts';
import { geminga } from './systems/geminga.ts';
import { kafka } from './systems/kafka.ts';
import { nats, syncedNats } from './systems/nats.ts';
import { pulsar } from './systems/pulsar.ts';
import type { Protocol, Replicas, StartSystem, System } from './systems/system.ts';
import type { Workload } from './workloads.ts';

const JAVA = [
  'driver-java',
  // The collector that costs a busy client least, with room enough to run seldom.
  ...[
    '-XX:+UseParallelGC',
    '-Xms512m',
    '-Xmx2g',
    '-Xmn256m',
    '-Dorg.slf4j.simpleLogger.defaultLogLevel=error',
  ],
  // Or Pulsar's client computes its checksums the slow way.
  ...['java.util.zip', 'java.nio', 'sun.net'].map((name) => `--add-opens=java.base/${name}=ALL-UNNAMED`),
  'driver.Main',
] as const;

/** A system, set up one way, with one client. */
export interface Entry {
  readonly name: string;
  readonly side: Side;
  readonly start: StartSystem;
  readonly protocol: Protocol;
  readonly driver: (plan: Plan) => Argv;
}

const viaJava = (protocol: Protocol): Pick<Entry, 'protocol' | 'driver'> => ({
  protocol,
  driver: () => [...JAVA, protocol],
});
const viaNode = (client: string): Pick<Entry, 'protocol' | 'driver'> => ({
  protocol: 'grpc',
  driver: ({ nodeDriver }) => [process.execPath, nodeDriver, client],
});
const viaGo = { protocol: 'nats', driver: (): Argv => ['driver-go'] } as const;

export const ENTRIES = {
  'geminga-java': { name: 'Geminga, Java client', side: 'ours', start: geminga, ...viaJava('pulsar') },
  'geminga-client': { name: 'Geminga, our client', side: 'ours', start: geminga, ...viaNode('client') },
  'geminga-stub': { name: 'Geminga, gRPC stub', side: 'ours', start: geminga, ...viaNode('stub') },
  pulsar: { name: 'Pulsar', side: 'synced', start: pulsar, ...viaJava('pulsar') },
  kafka: { name: 'Kafka, synced', side: 'synced', start: kafka, ...viaJava('kafka') },
  nats: { name: 'NATS, synced', side: 'synced', start: syncedNats, ...viaGo },
  'kafka-unsynced': { name: 'Kafka, unsynced', side: 'unsynced', start: kafka, ...viaJava('kafka') },
  'nats-unsynced': { name: 'NATS, unsynced', side: 'unsynced', start: nats, ...viaGo },
} as const satisfies Record<string, Entry>;

let topicCount = 0;

/** An entry whose system and driver are running. */
export class Entrant {
  readonly name: string;
  readonly side: Side;
  readonly driver: Driver;
  private topics: readonly string[] = [];

  constructor(
    lab: Lab,
    plan: Plan,
    private readonly entry: Entry,
    private readonly replicas: Replicas,
    readonly system: System,
  ) {
    this.name = entry.name;
    this.side = entry.side;
    this.driver = new Driver(lab, entry.name, entry.driver(plan));
  }

  /** On topics that nobody has used. */
  async open(workload: Workload): Promise<void> {
    const { replicas, system, side, entry } = this;
    this.topics = Array.from({ length: workload.topicCount }, () => `t${topicCount++}`);
    const addresses = system.addresses[entry.protocol] ?? [];
    await this.driver.open({
      ...workload,
      addresses,
      replicas,
      syncs: side !== 'unsynced',
      topics: this.topics,
    });
  }

  /** Deletes the topics, which the drivers of Kafka and NATS do themselves. */
  async close(): Promise<void> {
    await this.driver.close();
    const { adminUrl } = this.system;
    if (adminUrl === undefined) return;
    for (const topic of this.topics) {
      const url = `${adminUrl}/admin/v2/persistent/public/default/${topic}?force=true`;
      const response = await fetch(url, { method: 'DELETE' });
      if (!response.ok) throw new Error(`${this.name} did not delete a topic: ${await response.text()}`);
    }
  }
}

export function entriesOf({ entrants }: Plan): Entry[] {
  return Object.entries(ENTRIES).flatMap(([id, entry]) => ((entrants?.includes(id) ?? true) ? [entry] : []));
}

/** Entries that differ only in their client or their topics' settings share a system. */
export async function startEntrants(
  lab: Lab,
  plan: Plan,
  replicas: Replicas,
  entries: readonly Entry[],
): Promise<Entrant[]> {
  const systems = new Map<StartSystem, System>();
  const entrants: Entrant[] = [];
  for (const entry of entries) {
    const system = systems.get(entry.start) ?? (await entry.start(lab, replicas, plan));
    systems.set(entry.start, system);
    entrants.push(new Entrant(lab, plan, entry, replicas, system));
  }
  return entrants;
}
