import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@geminga/client';
import { AdminClient } from '@geminga/client/admin';
import { audit } from './audit.ts';
import { GRPC_URL, PULSAR_URL, startCluster } from './cluster.ts';
import { grpcDoor, pulsarDoor } from './doors.ts';
import type { Recorder } from './history.ts';
import { Nemesis } from './nemesis.ts';
import { BOOKIES, BROKERS, type Kind, schedule } from './schedule.ts';
import { eventually } from './shell.ts';
import { Workload } from './workload.ts';

const START_PATIENCE_MS = 120_000;
const CALM_MS = 1000;

export interface Options {
  readonly seed: number;
  readonly durationMs: number;
  readonly kinds: readonly Kind[];
  /** How long the cluster has to recover, to repair or to drain. */
  readonly patienceMs: number;
  /** The built `geminga` command. */
  readonly script: string;
  readonly directory: string;
}

/** One run, from an empty network to the last reading. */
export async function tell(options: Options, recorder: Recorder): Promise<void> {
  const { seed, script, directory, patienceMs } = options;
  const onFailure = (error: Error) => recorder.record({ type: 'trouble', what: error.message });
  const cluster = await startCluster(script, directory, recorder);
  const admin = new AdminClient({ url: GRPC_URL });
  await eventually('the cluster to form', START_PATIENCE_MS, async () => {
    const [{ bookies }, { brokers }] = await Promise.all([admin.listBookies(), admin.listBrokers()]);
    return bookies.length === BOOKIES.length && brokers.length === BROKERS.length;
  });

  const client = new Client({ url: GRPC_URL });
  const doors = {
    grpc: grpcDoor(client, onFailure),
    forwarded: grpcDoor(new Client({ url: GRPC_URL, routing: 'forwarded' }), onFailure),
    pulsar: pulsarDoor(PULSAR_URL, join(directory, 'pulsar-client.log'), onFailure),
  };
  const workload = new Workload(doors, recorder, seed, patienceMs);
  await workload.start(admin);
  await workload.caughtUp();

  const nemesis = new Nemesis(cluster, admin, recorder, patienceMs);
  const rage = async () => {
    const startMs = performance.now();
    for (const round of schedule(seed, options.kinds)) {
      await sleep(CALM_MS);
      const elapsedMs = performance.now() - startMs;
      if (elapsedMs > options.durationMs) return workload.finish();
      console.log(
        `${(elapsedMs / 1000).toFixed(0).padStart(5)} s  ${round.map(({ kind }) => kind).join(', ')}`,
      );
      await nemesis.play(round);
      await workload.caughtUp();
      await nemesis.settle(round);
    }
  };
  await rage().catch(onFailure);
  workload.stop();
  await Promise.all([
    audit({ client, admin, script, recorder, patienceMs }),
    nemesis.repaired().catch(onFailure),
  ]);
  await Promise.all(Object.values(cluster.servers).map((server) => server.kill()));
}
