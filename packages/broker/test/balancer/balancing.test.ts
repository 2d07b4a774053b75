import { withModel } from './model.ts';

const SEEDS = [1, 2, 3, 4];
const NO_SPLITS = { autoSplit: false };
/** So that it is the rules which keep bundles still, and not the wait. */
const NO_COOL_DOWN = { coolDownMs: 0 };

const spreadOf = (numbers) => Math.max(...numbers) - Math.min(...numbers);

/** Returns the handovers that `work` brought. */
async function handoversDuring(model, work) {
  const before = model.handovers.length;
  await work();
  return model.handovers.slice(before);
}

/** Names of topics that this broker owns, each in a bundle of its own. */
function topicsAt(model, brokerId, count) {
  const byBundle = new Map();
  for (let index = 0; byBundle.size < count; index++) {
    const topic = `t/n/${index}`;
    if (model.ownerOf(topic) === brokerId) byBundle.set(model.bundleOf(topic), topic);
  }
  return [...byBundle.values()];
}

test.each(SEEDS)(
  'noisy loads converge and stay put, through a change of load and of leader (seed %d)',
  (seed) =>
    withModel(['a', 'b', 'c', 'd'], { seed, noise: 0.4, balancing: NO_COOL_DOWN }, async (model) => {
      await model.addNamespace('t/n', 64);
      for (const busy of ['a', 'c']) {
        model.demand.clear();
        for (const topic of topicsAt(model, busy, 10))
          model.demand.set(topic, 0.04 + 0.16 * model.random.next());
        const converging = await handoversDuring(model, () => model.rounds(40));
        expect(spreadOf(model.loads())).toBeLessThan(0.3);
        expect(converging.length).toBeLessThanOrEqual(24);

        const later = await handoversDuring(model, async () => {
          await model.rounds(80);
          await model.elect();
          await model.rounds(80);
        });
        // Noise can tip a gap that was close to the margin over it. Idle bundles then even the counts again.
        const busyBundles = new Set([...model.demand.keys()].map(model.bundleOf));
        expect(later.filter(({ bundleId }) => busyBundles.has(bundleId)).length).toBeLessThanOrEqual(1);
        expect(later.length).toBeLessThanOrEqual(3);
        const moved = [...converging, ...later]
          .map(({ bundleId }) => bundleId)
          .filter((id) => busyBundles.has(id));
        expect(new Set(moved).size).toBe(moved.length);
      }
    }),
);

test.each(SEEDS)('one very hot topic is neither split nor bounced: its neighbours leave (seed %d)', (seed) =>
  withModel(['a', 'b', 'c'], { seed, noise: 0.4, balancing: NO_COOL_DOWN }, async (model) => {
    await model.addNamespace('t/n', 12);
    const [hot, ...neighbours] = topicsAt(model, 'a', 3);
    model.demand.set(hot, 0.7);
    for (const topic of neighbours) model.demand.set(topic, 0.04);
    await model.rounds(200);
    expect(model.loads()[0]).toBe(0.7);
    expect(model.handovers.map(({ bundleId }) => bundleId).sort()).toEqual(
      neighbours.map(model.bundleOf).sort(),
    );
  }),
);

test('a burst of two reports moves nothing', () =>
  withModel(['a', 'b'], {}, async (model) => {
    await model.addNamespace('t/n', 8);
    for (let burst = 0; burst < 5; burst++) {
      for (const topic of topicsAt(model, 'a', 4)) model.demand.set(topic, 0.25);
      await model.rounds(2);
      model.demand.clear();
      await model.rounds(6);
    }
    expect(model.handovers).toEqual([]);
  }));

test('a bundle that was sent to a broker stays for its cool-down', () =>
  withModel(['a', 'b'], { balancing: { coolDownMs: 60_000 } }, async (model) => {
    await model.addNamespace('t/n', 2);
    for (const topic of [...topicsAt(model, 'a', 1), ...topicsAt(model, 'b', 1)]) {
      model.demand.set(topic, 0.4);
      await model.unload(model.bundleOf(topic), { to: 'a' });
    }
    await model.rounds(28);
    expect(model.counts()).toEqual([2, 0]);
    await model.rounds(4);
    expect(model.counts()).toEqual([1, 1]);
  }));

test('new brokers of an idle cluster get their share of each namespace, a few at a time', () =>
  withModel(['a'], {}, async (model) => {
    for (const id of ['t/1', 't/2']) await model.addNamespace(id, 12);
    await model.join('b');
    await model.rounds(2);
    expect(model.counts()).toEqual([20, 4]);
    await model.rounds(10);
    expect([model.counts('t/1'), model.counts('t/2')].flat()).toEqual([6, 6, 6, 6]);
    await model.join('c');
    expect(await handoversDuring(model, () => model.rounds(20))).toHaveLength(8);
    expect(model.counts()).toEqual([8, 8, 8]);
  }));

test('a round that finds bundles between owners does not send more after them', () =>
  withModel(['a'], {}, async (model) => {
    await model.addNamespace('t/n', 8);
    await model.join('b');
    // What is let go is placed at the end of the turn, and a round can come before that.
    const endOfTurn = [];
    model.clock.defer = (task) => endOfTurn.push(task);
    await model.rounds(3);
    delete model.clock.defer;
    for (const task of endOfTurn) task();
    await model.rounds(5);
    expect([model.counts(), model.handovers.length]).toEqual([[4, 4], 4]);
  }));

test('a new broker gets real work even when the traffic is light', () =>
  withModel(['a'], {}, async (model) => {
    await model.addNamespace('t/n', 16);
    for (const topic of topicsAt(model, 'a', 4)) model.demand.set(topic, 0.001);
    await model.rounds(3);
    await model.join('b');
    await model.rounds(10);
    expect([model.counts(), model.loads()]).toEqual([
      [8, 8],
      [0.002, 0.002],
    ]);
  }));

test.each([1, 10])('a rolling restart with %d rounds between brokers moves no more than it must', (pause) =>
  withModel(['a', 'b', 'c', 'd'], { noise: 0.2 }, async (model) => {
    await model.addNamespace('t/n', 48);
    for (let index = 0; index < 200; index++) model.demand.set(`t/n/${index}`, 0.004);
    await model.rounds(10);
    const handovers = await handoversDuring(model, async () => {
      for (const brokerId of ['a', 'b', 'c', 'd']) {
        await model.stop(brokerId);
        await model.join(brokerId);
        await model.rounds(pause);
      }
      await model.rounds(30);
    });
    expect(spreadOf(model.counts())).toBeLessThanOrEqual(4);
    // A share leaves each broker. One that is left waiting gets a share back; otherwise only the last does.
    expect(handovers.length).toBeLessThanOrEqual(12 * (pause === 1 ? 6 : 8));
  }),
);

test('nothing is balanced while a broker is leaving, or when that is turned off', async () => {
  for (const autoBalance of [true, false]) {
    await withModel(['a', 'b'], { balancing: { autoBalance } }, async (model) => {
      await model.addNamespace('t/n', 16);
      if (autoBalance) await model.announceLeaving('b');
      await model.join('c');
      await model.rounds(10);
      expect(model.handovers).toEqual([]);
    });
  }
});

describe('splitting', () => {
  async function bundlesAfter(brokerIds, balancing, load) {
    let counts: number[] = [];
    await withModel(brokerIds, { noise: 0.2, balancing }, async (model) => {
      await model.addNamespace('t/n', 1);
      for (let index = 0; index < 40; index++) model.demand.set(`t/n/${index}`, load / 40);
      await model.rounds(60);
      counts = model.counts();
    });
    return counts;
  }

  test('a bundle that fills a core is halved, and its parts go to different brokers', async () => {
    expect(await bundlesAfter(['a', 'b'], {}, 0.8)).toEqual([1, 1]);
  });

  test('so is one with many messages or topics, until it has few enough or meets the cap', async () => {
    expect(await bundlesAfter(['a', 'b'], { splitMessagesPerSecond: 700 }, 0.1)).toEqual([2, 2]);
    expect(await bundlesAfter(['a', 'b'], { splitTopics: 10 }, 0)).toEqual([2, 2]);
    expect(await bundlesAfter(['a', 'b'], { splitTopics: 1, splitBundlesMax: 6 }, 0)).toEqual([3, 3]);
  });

  test('but not with one broker, or when that is turned off', async () => {
    expect(await bundlesAfter(['a'], { splitTopics: 1 }, 0.8)).toEqual([1]);
    expect(await bundlesAfter(['a', 'b'], NO_SPLITS, 0.8)).toEqual([1, 0]);
  });
});
