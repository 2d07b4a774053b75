import { EmbeddedStore, type MetadataStore } from '@geminga/metadata';
import { silentLogger, type Timer } from '@geminga/runtime';
import { SimulatedDisk } from '@geminga/runtime/testing';
import type { Network } from './network.ts';
import { Process, type World } from './world.ts';

const TIMEOUT_MS = 1000;

/** The embedded store as a server, with what etcd adds: leases that expire, late watches and unknown outcomes. */
export class Etcd {
  readonly host = 'etcd';
  private readonly expiries = new Map<string, Timer>();

  private constructor(
    readonly process: Process,
    private readonly network: Network,
    /** With no network in between. */
    readonly store: MetadataStore,
  ) {}

  static async start(world: World, network: Network) {
    const process = new Process(world, 'etcd');
    const onFatal = (error) => (world.violation = error);
    const options = { disk: new SimulatedDisk(), clock: process.clock, logger: silentLogger, onFatal };
    return new Etcd(process, network, await EmbeddedStore.open({ ...options, directory: '/' }));
  }

  revoke(leaseId: string) {
    this.expiries.get(leaseId)?.cancel();
    this.expiries.delete(leaseId);
    return this.store.revokeLease(leaseId);
  }

  connect(client: Process): MetadataStore {
    const { store } = this;
    const call = <T>(work: () => Promise<T>) => this.network.call(client, this, TIMEOUT_MS, work);
    return {
      get: (key) => call(() => store.get(key)),
      list: (prefix, page) => call(() => store.list(prefix, page)),
      compareAndSwap: (key, revision, value) => call(() => store.compareAndSwap(key, revision, value)),
      transact: (conditions, operations) => call(() => store.transact(conditions, operations)),
      revokeLease: (id) => call(() => this.revoke(id)),
      watch: (prefix, afterRevision, watcher) => this.watch(client, prefix, afterRevision, watcher),
      grantLease: (ttlSeconds) => this.grantLease(client, ttlSeconds * 1000),
      close: () => Promise.resolve(),
    };
  }

  /** A watch loses nothing and keeps its order, but can be late, or end in a compaction. */
  private watch(client: Process, prefix, afterRevision, watcher) {
    const { world } = client;
    const weather = () => this.network.weatherBetween(this.host, client.host);
    const queue: (() => void)[] = [];
    let isCancelled = false;
    const cancel = () => {
      isCancelled = true;
      watch.cancel();
    };
    const compact = () => {
      cancel();
      watcher.compacted();
    };
    const deliver = () => {
      if (isCancelled) return;
      if (this.network.isCut(this.host, client.host)) return void client.clock.after(200, deliver);
      const next = queue.shift()!;
      if (queue.length > 0) client.clock.after(this.network.latencyMs(weather()) / 4, deliver);
      if (world.random.chance(weather().lossChance / 4)) compact();
      else next();
    };
    const enqueue = (task) => {
      if (client.state === 'dead') cancel();
      else if (queue.push(task) === 1) client.clock.after(this.network.latencyMs(weather()), deliver);
    };
    const watch = this.store.watch(prefix, afterRevision, {
      changed: (changes) => enqueue(() => watcher.changed(changes)),
      compacted: () => enqueue(compact),
    });
    return { cancel };
  }

  private async grantLease(client: Process, ttlMs: number) {
    const call = <T>(work: () => Promise<T>) => this.network.call(client, this, TIMEOUT_MS, work);
    const extend = (id) => {
      this.expiries.get(id)?.cancel();
      this.expiries.set(
        id,
        this.process.clock.after(ttlMs, () => void this.revoke(id)),
      );
      return id;
    };
    let renewedAtMs = client.world.nowMs;
    const id = await call(async () => extend((await this.store.grantLease(0)).id));

    const lost = new Promise<void>((lose) => {
      const renew = () => {
        const sentAtMs = client.world.nowMs;
        if (sentAtMs >= renewedAtMs + ttlMs) {
          lose();
          return;
        }
        const next = client.clock.after(ttlMs / 4, renew);
        call(() => Promise.resolve(this.expiries.has(id) && extend(id))).then(
          (isAlive) => {
            renewedAtMs = Math.max(renewedAtMs, sentAtMs);
            if (isAlive) return;
            next.cancel();
            lose();
          },
          () => undefined,
        );
      };
      client.clock.after(ttlMs / 4, renew);
    });
    return { id, lost };
  }
}
