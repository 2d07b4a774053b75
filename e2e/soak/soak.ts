import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LocalCluster } from '@geminga/bench/cluster';
import { Client } from '@geminga/client';
import { AdminClient } from '@geminga/client/admin';
import { EtcdStore } from '@geminga/metadata/etcd';
import { silentLogger, systemClock } from '@geminga/runtime';
import { Churn, type Pace } from './churn.ts';
import { comesTrue, PATIENCE_MS, type World } from './cycle.ts';
import { Gauges } from './gauges.ts';
import { PulsarClients } from './pulsar-clients.ts';
import { SteadyFlow } from './steady-flow.ts';
import type { Observations, Sample } from './verdict.ts';

/** Enough for a silent connection to be dropped, its subscription to expire, and a table to be removed. */
const SETTLING_MS = 120_000;
/** Probing a process pauses it. */
const LEASE = '--lease-ttl=30s';

export interface SoakOptions extends Pace {
  /** The checkout. */
  readonly root: string;
  readonly python: string;
  /** An empty one, for data and logs. */
  readonly directory: string;
  readonly sampleIntervalMs: number;
  readonly keepAliveMs: number;
  /** The times at which each broker and bookie writes a snapshot of its heap into `directory`. */
  readonly snapshotsAtMs?: readonly number[];
  readonly onSample?: (sample: Sample, churn: Churn) => void;
}

export interface SoakResult extends Observations {
  readonly cores: number;
}

/** Starts a cluster, churns, watches, and ends all that it started. */
export async function soak(options: SoakOptions): Promise<SoakResult> {
  const { root, directory } = options;
  const tablesDirectory = join(directory, 'tables');
  process.env.SOAK_PROBES = directory;
  const cluster = await LocalCluster.start({
    script: join(root, 'e2e/soak/probe.js'),
    directory,
    // By default etcd keeps all history, and its last 100,000 writes in memory.
    etcd: { args: ['--auto-compaction-retention=1m', '--snapshot-count=2000'] },
    bookieArgs: [LEASE],
    brokerArgs: [
      LEASE,
      // A move would hide what a bundle or a topic leaks.
      '--auto-balance=off',
      '--ledger-size=1Mi',
      `--keep-alive-interval=${options.keepAliveMs}ms`,
      `--lakehouse-location=${tablesDirectory}`,
    ],
  });
  const world: World = {
    cluster,
    admin: new AdminClient({ url: cluster.grpcUrl }),
    client: new Client({ url: cluster.grpcUrl, operationTimeoutMs: PATIENCE_MS }),
    pulsar: (['passing', 'lasting'] as const).map(
      (kind) => new PulsarClients(options.python, join(root, 'e2e/soak/pulsar_clients.py'), kind),
    ),
  };
  let store: EtcdStore | undefined;
  try {
    store = await EtcdStore.open({ url: cluster.etcd.url, clock: systemClock, logger: silentLogger });
    return await observe(world, new Gauges(cluster, store, tablesDirectory), options);
  } finally {
    for (const clients of world.pulsar) clients.close();
    world.admin.close();
    await Promise.allSettled([world.client.close(), store?.close()]);
    await cluster.close();
  }
}

async function observe(world: World, gauges: Gauges, options: SoakOptions): Promise<SoakResult> {
  const [churn, flow] = [new Churn(world), new SteadyFlow()];
  await churn.prepare();
  await flow.start(world);

  const [startMs, startCpuMs] = [performance.now(), gauges.cpuMs];
  const broken = new AbortController();
  const churning = churn.run(options, broken.signal);
  const samples = await sampleThroughout(gauges, churn, options).catch((error: unknown) => {
    broken.abort();
    flow.stop();
    throw error;
  });
  const cores = (gauges.cpuMs - startCpuMs) / (performance.now() - startMs);
  if (gauges.deadProcesses.length > 0) broken.abort();
  await churning;

  let leftovers: string[] = [];
  flow.stop();
  if (!broken.signal.aborted) {
    await flow.finish();
    await comesTrue(async () => (leftovers = await gauges.leftovers()).length === 0, SETTLING_MS);
    samples.push({ atMs: performance.now() - startMs, readings: await gauges.read() });
  }
  return {
    durationMs: options.durationMs,
    samples,
    plannedCycles: options.cycles,
    done: churn.done,
    failures: [...churn.failures, ...flow.failures],
    steady: { sent: flow.sent, received: flow.received },
    deadProcesses: gauges.deadProcesses,
    leftovers,
    cores,
  };
}

/** Ends early if a process dies. */
async function sampleThroughout(gauges: Gauges, churn: Churn, options: SoakOptions): Promise<Sample[]> {
  const startMs = performance.now();
  const samples: Sample[] = [];
  const snapshotsAtMs = [...(options.snapshotsAtMs ?? [])];
  for (let atMs = 0; atMs < options.durationMs; atMs = performance.now() - startMs) {
    try {
      const sample = { atMs, readings: await gauges.read() };
      samples.push(sample);
      options.onSample?.(sample, churn);
      if (atMs >= (snapshotsAtMs[0] ?? Infinity)) {
        await gauges.snapshotHeaps(`${Math.round((snapshotsAtMs.shift() ?? 0) / 1000)}s`);
      }
    } catch (error) {
      if (await comesTrue(() => gauges.deadProcesses.length > 0, 1000)) break;
      throw error;
    }
    await sleep(Math.max(0, startMs + atMs + options.sampleIntervalMs - performance.now()));
  }
  return samples;
}
