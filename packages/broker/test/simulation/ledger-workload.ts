import { Ledgers } from '@geminga/ledger';
import { GemingaError, packRun, unpackRun } from '@geminga/protocol';
import type { Cluster } from './cluster.ts';
import type { Process } from './world.ts';

const STEPS = 4;

interface Duel {
  readonly ledgerId: number;
  confirmedCount: number;
  /** As the first recovery found it. */
  length: number | undefined;
}

/**
 * Ledgers that are recovered while their writers go on writing. A change of owner is one such duel, but too
 * rare for the narrowest races to be met in a few hundred runs.
 */
export class LedgerWorkload {
  private readonly duels: Duel[] = [];
  private readonly rivals = new Map<Process, Ledgers>();
  private isRunning = true;

  constructor(private readonly cluster: Cluster) {
    cluster.brokerStarted.subscribe((broker, process) => {
      const ledgers = new Ledgers(broker.options);
      this.rivals.set(process, ledgers);
      void this.keepWriting(ledgers, broker.options.metadata, process);
    });
  }

  get count() {
    return this.duels.length;
  }

  stop() {
    this.isRunning = false;
  }

  /** Every ledger can be closed, and holds all that its writer was told is confirmed. */
  async audit() {
    const { world } = this.cluster;
    const left = new Map(this.duels.map((duel) => [duel, 'not read']));
    await world.eventually(60_000, async () => {
      const readings = [...left.keys()].map((duel) =>
        this.readBack(duel).then(
          () => left.delete(duel),
          (error) => left.set(duel, error.message),
        ),
      );
      await Promise.race([Promise.all(readings), world.sleep(10_000)]);
      return [...left].map(([{ ledgerId }, problem]) => `ledger ${ledgerId}: ${problem}`)[0];
    });
  }

  private async keepWriting(ledgers: Ledgers, metadata, process: Process) {
    while (this.isRunning) {
      this.write(ledgers, metadata, process).catch((error) => {
        process.world.check(error.retryable, () => `a writer got a lasting error: ${error.stack}`);
      });
      await process.sleep(this.cluster.shape.duelIntervalMs);
    }
  }

  private async write(ledgers: Ledgers, metadata, process: Process) {
    const { random } = process.world;
    const { ensemble, writeQuorum, ackQuorum } = this.cluster.shape.persistence;
    const quorums = { ensemble, write: writeQuorum, ack: ackQuorum };
    const draft = await ledgers.draft({ topic: 'duel', kind: 'data', quorums });
    const { applied, revision } = await metadata.transact(draft.change.conditions, draft.change.operations);
    if (!applied) return;
    const writer = draft.open(revision);
    const duel: Duel = { ledgerId: draft.ledgerId, confirmedCount: 0, length: undefined };
    this.duels.push(duel);

    // The long ones leave time for a bookie to lose its disk and come back.
    const pauseMs = () => (random.chance(0.25) ? 2500 : 8) * random.next();
    const appends: Promise<unknown>[] = [];
    for (let step = 0; step < STEPS; step++) {
      if (random.chance(0.35)) process.world.after(pauseMs(), () => this.challenge(duel));
      await process.sleep(pauseMs());

      const first = writer.nextEntryId;
      // Some runs are long enough to reach into the next stripe.
      const count = ensemble > writeQuorum && random.chance(0.1) ? 200 : 1;
      const entries = Array.from({ length: count }, (_, at) => Buffer.from(`${duel.ledgerId}:${first + at}`));
      const append = writer.append(packRun(first, entries)).then(
        () => this.note(duel, { confirmedCount: first + count }),
        () => (step = STEPS),
      );
      appends.push(append);
      if (random.chance(0.8)) await append;
    }
    await Promise.all(appends);
    const { conditions, operations } = await writer.closure();
    await metadata.transact(conditions, operations);
  }

  private challenge(duel: Duel) {
    this.recover(duel).catch((error) =>
      this.check(duel, error.retryable, `cannot be recovered: ${error.message}`),
    );
  }

  private async recover(duel: Duel) {
    const running = [...this.rivals].filter(([process]) => process.state === 'running');
    if (running.length === 0) throw new GemingaError('Unavailable', 'no broker is running');
    const closed = await this.cluster.world.random.pick(running)[1].recover(duel.ledgerId);
    const length = closed.lastEntryId + 1;
    this.check(
      duel,
      (duel.length ?? length) === length,
      `was closed with ${duel.length} and ${length} entries`,
    );
    this.note(duel, { length });
    return closed;
  }

  private async readBack(duel: Duel) {
    const { reader, lastEntryId } = await this.recover(duel);
    for (let entryId = 0; entryId <= lastEntryId;) {
      for (const entry of unpackRun(await reader.read(entryId, lastEntryId, 1 << 20))) {
        this.check(duel, String(entry) === `${duel.ledgerId}:${entryId}`, `has ${entry} as entry ${entryId}`);
        entryId++;
      }
    }
  }

  private note(duel: Duel, news: Partial<Duel>) {
    const { confirmedCount, length = Infinity } = Object.assign(duel, news);
    this.check(
      duel,
      confirmedCount <= length,
      `confirmed ${confirmedCount} entries, and was closed with ${length}`,
    );
  }

  private check({ ledgerId }: Duel, holds: boolean, problem: string) {
    this.cluster.world.check(holds, () => `ledger ${ledgerId} ${problem}`);
  }
}
