import { GemingaError } from '@geminga/protocol';
import { SeededRandom } from '@geminga/runtime/testing';
import { append, GRACE_MS, readAll, settle, startCluster, texts } from './cluster.ts';

const SEED_COUNT = Number(process.env['LEDGER_SEEDS'] ?? 25);

test.each(Array.from({ length: SEED_COUNT }, (_, seed) => seed))(
  'writers, recoveries and auditors under random faults lose nothing, and end fully replicated (seed %i)',
  async (seed) => {
    const random = new SeededRandom(seed);
    const ensemble = random.integer(2, 4);
    const write = random.integer(2, ensemble);
    const ack = random.integer(2, write);
    const cluster = await startCluster(ensemble + random.integer(0, 2), seed);
    const { bookies, clock } = cluster;

    let isStormy = true;
    const strays: (() => unknown)[] = [];
    const store = cluster.intercept(async (apply) => {
      if (!isStormy || random.chance(0.7)) return apply();
      if (random.chance(0.5)) await apply();
      else strays.push(apply);
      throw new GemingaError('Timeout', 'metadata did not answer');
    });
    const weather = () => (!isStormy || random.chance(0.8) ? 'pass' : random.pick(['fail', 'hold'] as const));
    for (const bookie of bookies) bookie.rule = weather;
    const ledgers = cluster.ledgers.through(store);
    const auditors = [cluster.audit({ metadata: store })];

    const stories: { writer; confirmedCount: number; ends: number[] }[] = [];
    const ignore = () => undefined;
    let isWiped = false;
    const events = [
      async () => {
        const writer = await cluster.create(ensemble, write, ack, ledgers).catch(ignore);
        if (writer) stories.push({ writer, confirmedCount: 0, ends: [] });
      },
      (story) =>
        void ledgers
          .recover(story.writer.ledgerId)
          .then(({ lastEntryId }) => story.ends.push(lastEntryId), ignore),
      (story) => void cluster.close(story.writer),
      () => strays.shift()?.(),
      () => random.pick(bookies).unregister(),
      () => {
        void auditors.at(-1)!.close();
        auditors.push(cluster.audit({ metadata: store }));
      },
      async () => {
        if (isWiped) return;
        isWiped = true;
        const index = random.integer(0, bookies.length - 1);
        await bookies[index]!.kill();
        (await cluster.addBookie({ address: `host-${index}:3181` })).rule = weather;
      },
    ];
    await events[0]!(undefined);
    for (let step = 0; step < 80; step++) {
      const story = stories.at(-1)!;
      const count = random.integer(1, 120);
      append(story.writer, count).then(() => (story.confirmedCount += count), ignore);
      if (random.chance(0.25))
        await (random.chance(0.3) ? events[0]! : random.pick(events))(random.pick(stories));
      const bookie = random.pick(bookies);
      bookie.release();
      if (bookie.isHealthy) await bookie.register();
      clock.advance(random.pick([0, 10, 200, 1200]));
      await settle(2);
    }

    isStormy = false;
    for (const bookie of bookies) bookie.release();
    for (const bookie of bookies) if (bookie.isHealthy) await bookie.register();
    await cluster.pass(1000, 500);
    for (const { writer, confirmedCount, ends } of stories) {
      const closed = await cluster.ledgers.recover(writer.ledgerId);
      expect(closed.lastEntryId + 1).toBeGreaterThanOrEqual(confirmedCount);
      expect(ends.filter((end) => end !== closed.lastEntryId)).toEqual([]);
      expect(await readAll(closed)).toEqual(texts(0, closed.lastEntryId + 1));
    }
    for (const stray of strays) await stray();
    for (let waits = 0; waits < 20 && (await cluster.underReplicated()) !== 0; waits++)
      await cluster.pass(GRACE_MS / 4);
    expect(await cluster.underReplicated()).toBe(0);
    for (const { writer } of stories) expect(await cluster.copiesOf(writer.ledgerId)).toBe(write);

    await Promise.all([
      ...auditors.map((auditor) => auditor.close()),
      ...stories.map(({ writer }) => writer.closure()),
    ]);
    expect(clock.pendingTimers).toBe(0);
  },
);
