import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LocalCluster } from '@geminga/bench/cluster';
import { Client } from '@geminga/client';
import { AdminClient } from '@geminga/client/admin';
import { EmbeddedStore, type MetadataStore } from '@geminga/metadata';
import { EtcdStore } from '@geminga/metadata/etcd';
import { freePorts } from '@geminga/metadata/testing';
import { nodeDisk, silentLogger, systemClock } from '@geminga/runtime';
import { ROOT } from '../support/cli.ts';
import { HOST, type Server, startServer } from '../support/server.ts';
import { serveBuckets } from './bucket.ts';

/** Each is the name of a folder in a release, of a directory in a site, and of a cluster. */
export const SIDES = ['standalone', 'cluster'] as const;
export type Side = (typeof SIDES)[number];
export const peerOf = (side: Side): Side => (side === 'cluster' ? 'standalone' : 'cluster');

export const PATIENCE_MS = 60_000;
const LEASE = '--lease-ttl=30s';
const WORLD = { clock: systemClock, logger: silentLogger };

export interface Clients {
  readonly side: Side;
  readonly admin: AdminClient;
  readonly client: Client;
}

export async function until(what: string, holds: () => unknown): Promise<void> {
  for (const deadlineMs = Date.now() + PATIENCE_MS; !(await holds());) {
    if (Date.now() > deadlineMs) throw new Error(`gave up waiting until ${what}`);
    await sleep(50);
  }
}

/** A standalone server and a cluster of three bookies and a broker, which are each other's peers. */
export class Site {
  standalone: Server | undefined;

  private constructor(
    private readonly root: string,
    readonly cluster: LocalCluster,
    private readonly buckets: Awaited<ReturnType<typeof serveBuckets>>,
    private readonly grpcPorts: Record<Side, number>,
  ) {}

  /** Starts only etcd and the object store. */
  static async open(root: string): Promise<Site> {
    for (const side of SIDES) mkdirSync(join(root, side), { recursive: true });
    const script = join(root, 'geminga.mjs');
    const options = { script, host: HOST, directory: join(root, 'cluster'), bookies: 0, brokers: 0 };
    const cluster = await LocalCluster.start(options);
    const buckets = await serveBuckets(join(root, 'cluster/s3'), HOST);
    const [first, second] = await freePorts(HOST, 2);
    const site = new Site(root, cluster, buckets, { standalone: first!, cluster: second! });
    site.setClocks(Date.now());
    return site;
  }

  directoryOf(side: Side): string {
    return join(this.root, side);
  }

  addressOf(side: Side): string {
    return `${HOST}:${this.grpcPorts[side]}`;
  }

  /** For the servers that are started from now on. */
  setClocks(timeMs: number): void {
    const env = { ...this.buckets.env, CLOCK_SHIFT_MS: String(timeMs - Date.now()) };
    const imports = ['e2e/releases/shifted-clock.cjs', 'dist/lib/main.js'].map(
      (path) => `await import(${JSON.stringify(join(ROOT, path))});\n`,
    );
    const script = `Object.assign(process.env, ${JSON.stringify(env)});\n${imports.join('')}`;
    writeFileSync(join(this.root, 'geminga.mjs'), script);
  }

  /** Starts those of its processes that are not running. */
  async start(side: Side): Promise<void> {
    const port = `--grpc-port=${this.grpcPorts[side]}`;
    if (side === 'standalone') {
      const command = [process.execPath, join(this.root, 'geminga.mjs'), 'standalone'];
      this.standalone = await startServer({ command, dataDir: this.directoryOf(side), args: [port] });
      return;
    }
    const { cluster } = this;
    if (cluster.brokers.length === 0) {
      await Promise.all([1, 2, 3].map(() => cluster.addBookie([LEASE])));
      await cluster.addBroker([LEASE, port, '--cluster=cluster', '--lakehouse-location=s3://lake/tables']);
    }
    for (const tier of [cluster.bookies, cluster.brokers]) {
      await Promise.all(tier.filter((node) => !node.isRunning).map((node) => node.start()));
    }
  }

  /** Resolves to the exit codes. */
  async stop(side: Side): Promise<(number | null)[]> {
    if (side === 'standalone') return [await this.standalone!.stop()];
    const { brokers, bookies } = this.cluster;
    return [await brokers[0]!.stop(), ...(await Promise.all(bookies.map((bookie) => bookie.stop())))];
  }

  async kill(side: Side): Promise<void> {
    const { brokers, bookies } = this.cluster;
    await Promise.all(side === 'cluster' ? [...brokers, ...bookies].map((node) => node.kill()) : []);
    if (side === 'standalone') await this.standalone?.kill();
  }

  /** The lines that its processes have printed in their latest runs. */
  outputOf(side: Side): string[] {
    const nodes =
      side === 'cluster' ? [...this.cluster.brokers, ...this.cluster.bookies] : [this.standalone!];
    return nodes.flatMap(({ output }) => output.split('\n'));
  }

  pulsarUrlOf(side: Side): string {
    return (side === 'cluster' ? this.cluster.brokers[0]! : this.standalone!).pulsarUrl;
  }

  async withClients<T>(side: Side, work: (clients: Clients) => Promise<T>): Promise<T> {
    const options = { url: this.addressOf(side), operationTimeoutMs: PATIENCE_MS };
    const [admin, client] = [new AdminClient(options), new Client(options)];
    try {
      return await work({ side, admin, client });
    } finally {
      await client.close();
      admin.close();
    }
  }

  /** Standalone must not be running. */
  async withMetadata<T>(side: Side, work: (store: MetadataStore) => Promise<T>): Promise<T> {
    const directory = join(this.directoryOf(side), 'metadata');
    const store = await (side === 'cluster'
      ? EtcdStore.open({ ...WORLD, url: this.cluster.etcd.url })
      : EmbeddedStore.open({ ...WORLD, disk: nodeDisk, directory, onFatal: console.error }));
    return work(store).finally(() => store.close());
  }

  async close(): Promise<void> {
    await this.standalone?.kill();
    await this.cluster.close();
    await this.buckets.close();
  }
}
