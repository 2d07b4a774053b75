import { setTimeout as sleep } from 'node:timers/promises';
import type { AdminClient } from '@geminga/client/admin';
import { SeededRandom } from '@geminga/runtime/testing';
import type { Cluster, Server } from './cluster.ts';
import type { Recorder } from './history.ts';
import { addressOf, dropFrom, dropPercent, type Undo } from './network.ts';
import type { Fault } from './schedule.ts';
import { eventually } from './shell.ts';
import { NAMESPACE, TOPICS } from './workload.ts';

const NOTHING: Undo = () => Promise.resolve();

/** Carries out the schedule's faults. */
export class Nemesis {
  constructor(
    private readonly cluster: Cluster,
    private readonly admin: AdminClient,
    private readonly recorder: Recorder,
    private readonly patienceMs: number,
  ) {}

  /** Resolves when every fault has been lifted, and every process has been launched again. */
  async play(round: readonly Fault[]): Promise<void> {
    await Promise.all(
      round.map(async (fault) => {
        await sleep(fault.startMs);
        const undo = await this.inject(fault, new SeededRandom(fault.seed));
        await sleep(fault.durationMs);
        await undo();
      }),
    );
    this.recorder.record({ type: 'healed' });
  }

  /** Waits for the drain and the repair that a round has left under way. */
  async settle(round: readonly Fault[]): Promise<void> {
    await this.finishDrains();
    if (round.some(({ kind }) => kind === 'wipe')) await this.repaired();
  }

  async repaired(): Promise<void> {
    await eventually('repair', this.patienceMs, async () => {
      const { bookies, underReplicatedLedgers } = await this.admin.listBookies();
      const running = bookies.filter((bookie) => bookie.running);
      if (running.length === Object.keys(this.cluster.volumes).length && underReplicatedLedgers === 0) return;
      throw new Error(`${underReplicatedLedgers} ledgers are under-replicated on ${JSON.stringify(bookies)}`);
    });
  }

  private async inject(fault: Fault, random: SeededRandom): Promise<Undo> {
    const { kind, hosts, others = [], amount = 0 } = fault;
    const each = (act: (server: Server) => unknown) =>
      Promise.all(hosts.map((host) => Promise.resolve(act(this.cluster.servers[host]!))));
    const volumes = hosts.flatMap((host) => this.cluster.volumes[host] ?? []);
    const report = (...more: unknown[]) =>
      this.report(kind, hosts.join(), ...more, `for ${fault.durationMs} ms`);
    const [kill, start] = [() => each((server) => server.kill()), () => each((server) => server.start())];

    switch (kind) {
      case 'etcd-quorum-loss':
      case 'kill':
      case 'pause': {
        const isPause = kind === 'pause' || (kind === 'etcd-quorum-loss' && random.chance(0.5));
        report(isPause ? 'SIGSTOP' : 'SIGKILL');
        await (isPause ? each((server) => server.pause()) : kill());
        return isPause ? () => each((server) => server.resume()) : start;
      }
      case 'restart':
        report();
        await each((server) => server.stop());
        return start;
      case 'partition': {
        report('from', others.join());
        const undos = await Promise.all([dropFrom(others, hosts), dropFrom(hosts, others)]);
        return () => Promise.all(undos.map((undo) => undo()));
      }
      case 'one-way-partition':
        report('deaf to', others.join());
        return dropFrom(others, hosts);
      case 'packet-loss':
        report(`${amount}%`);
        return dropPercent(amount, hosts);
      case 'clock-jump':
        report(`by ${amount} s`);
        await each((server) => server.shiftClock(amount));
        return () => each((server) => server.shiftClock(0));
      case 'power-loss':
        report();
        await kill();
        await Promise.all(volumes.map((volume) => volume.losePower()));
        for (const volume of volumes) await volume.regainPower();
        return start;
      case 'bit-flip':
      case 'truncation': {
        const isRunning = random.chance(0.5);
        if (!isRunning) await kill();
        const harm = () =>
          kind === 'bit-flip' ? volumes[0]!.flipBit(random) : volumes[0]!.truncateFile(random);
        report(await eventually('a file to damage', this.patienceMs, harm), isRunning ? 'running' : 'killed');
        return isRunning ? NOTHING : start;
      }
      case 'wipe':
        report();
        await kill();
        await volumes[0]!.wipe();
        return start;
      case 'moves':
        report();
        return this.keepMoving(hosts[0]!, random);
    }
  }

  /** Unloads, splits and a drain, all at once. Other faults may defeat any of them, so each is reported if it works. */
  private keepMoving(drained: string, random: SeededRandom): Undo {
    const { admin } = this;
    const namespace = NAMESPACE;
    const anyTopic = () => random.pick(TOPICS).name;
    const anyBundle = async () => {
      const { bundles } = await admin.listBundles({ namespace });
      return random.pick(bundles.filter(({ topics }) => topics > 0)).range;
    };
    let isOver = false;
    const repeat = async (kind: string, pauseMs: number, move: () => Promise<unknown>) => {
      while (!isOver) {
        const worked = await move().then(
          () => true,
          () => false,
        );
        if (worked) this.report(kind);
        await sleep(random.integer(0, pauseMs));
        if (worked && kind === 'drain') return;
      }
    };
    void repeat('unload', 1500, () => admin.unloadTopic({ topic: anyTopic() }));
    void repeat('unload', 1500, async () => admin.unloadNamespace({ namespace, bundle: await anyBundle() }));
    void repeat('split', 4000, async () =>
      admin.splitBundle({ namespace, bundle: await anyBundle(), unload: random.chance(0.5) }),
    );
    void repeat('drain', 500, () => admin.decommissionBookie({ bookie: `${addressOf(drained)}:3181` }));
    return () => Promise.resolve((isOver = true));
  }

  private async finishDrains(): Promise<void> {
    await eventually('a drain', this.patienceMs, async () => {
      const { bookies } = await this.admin.listBookies();
      const draining = bookies.find(({ state }) => state === 'draining');
      if (draining) throw new Error(JSON.stringify(draining));
      for (const { id, state, running } of bookies) {
        if (state === 'decommissioned' && running) await this.admin.recommissionBookie({ bookie: id });
      }
    });
  }

  private report(kind: string, ...details: unknown[]): void {
    this.recorder.record({ type: 'fault', kind, detail: details.join(' ') });
  }
}
