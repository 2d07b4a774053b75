import { bundleHashOf, BUNDLES_MAX, HASH_MAX, parseTopicName } from '@geminga/protocol';
import { silentLogger } from '@geminga/runtime';
import { mayTakeBundle } from '../../src/balancer/index.ts';
import { layoutOf } from '../../src/balancer/isolation.ts';
import { namespaceRecords } from '../../src/cluster/records.ts';
import { ClusterView } from '../../src/cluster/view.ts';
import { parseBundleId } from '../../src/ownership/records.ts';
import { pinnedTo, withModel } from './model.ts';

const widthOf = (bundleId) => {
  const { from, to } = parseBundleId(bundleId).range;
  return to - from;
};

/** Elects a leader that hears nothing of one kind of record until `catchUp` is called. */
async function electLagging(model, prefix) {
  const { metadata, clock } = model;
  let held: any[] | undefined = [];
  const lagging = Object.create(metadata);
  lagging.watch = (watched, revision, watcher) =>
    metadata.watch(watched, revision, {
      ...watcher,
      changed: (changes) =>
        watched === prefix && held ? held.push(() => watcher.changed(changes)) : watcher.changed(changes),
    });
  await model.elect({ view: await ClusterView.open({ metadata: lagging, clock, logger: silentLogger }, {}) });
  return function catchUp() {
    for (const deliver of held!) deliver();
    held = undefined;
    return model.settle();
  };
}

describe('with the clock standing still', () => {
  test('each namespace is spread, and so is the whole', () =>
    withModel(['a', 'b', 'c'], {}, async (model) => {
      for (const id of ['t/1', 't/2', 't/3']) await model.addNamespace(id, 4);
      expect(model.counts()).toEqual([4, 4, 4]);
      for (const id of ['t/1', 't/2', 't/3']) expect(model.counts(id).sort()).toEqual([1, 1, 2]);
    }));

  test('thousands of bundles fail over, also under a leader that was elected afterwards', () =>
    withModel(['a', 'b', 'c', 'd'], {}, async (model) => {
      await model.addNamespace('t/wide', 2400);
      await model.kill('a');
      expect(model.counts()).toEqual([800, 800, 800]);
      await model.depose();
      await model.kill('b');
      expect(model.unowned()).toHaveLength(800);
      await model.elect();
      expect(model.counts()).toEqual([1200, 1200]);
    }));

  test('a bundle goes where its handover says, or else to another broker, and never to one that is leaving', () =>
    withModel(['a', 'b', 'c'], {}, async (model) => {
      await model.addNamespace('t/n', 3);
      const [bundleId] = model.bundlesOf('a');
      await model.unload(bundleId);
      expect(model.ownerOfBundle(bundleId)).toBe('b');
      await model.unload(bundleId, { to: 'c' });
      expect(model.ownerOfBundle(bundleId)).toBe('c');
      await model.announceLeaving('b');
      await model.unload(bundleId, { to: 'b' });
      expect(model.ownerOfBundle(bundleId)).toBe('a');
    }));

  test.each(['/owners/', '/namespaces/'])('the parts of a split go where it says, though %s lags', (prefix) =>
    withModel(['a', 'b', 'c'], {}, async (model) => {
      await model.addNamespace('t/n', 1);
      const catchUp = await electLagging(model, prefix);
      await model.unload(model.bundlesOf('a')[0], { to: 'c', splitAt: [10, 20] });
      await catchUp();
      expect(model.counts()).toEqual([0, 0, 3]);
    }),
  );

  test('what went to a broker that turns out to be dead is placed again', () =>
    withModel(['a', 'b'], {}, async (model) => {
      const catchUp = await electLagging(model, '/brokers/');
      await model.kill('b');
      await model.addNamespace('t/n', 4);
      expect(model.unowned()).toHaveLength(2);
      await catchUp();
      expect(model.counts()).toEqual([4]);
    }));

  test('the keys of a deleted namespace are released, and one that is being deleted gets no new ones', () =>
    withModel(['a', 'b'], {}, async (model) => {
      await model.addNamespace('t/n', 4);
      await model.changeNamespace('t/n', { deleting: true });
      await model.kill('b');
      expect(model.counts()).toEqual([2]);
      await model.write(namespaceRecords.delete('t/n'));
      expect(model.counts()).toEqual([0]);
    }));

  test('a key is not released merely because the leader has not heard of its bundle', () =>
    withModel(['a', 'b'], {}, async (model) => {
      await model.addNamespace('t/n', 1);
      await electLagging(model, '/namespaces/');
      await model.unload(model.bundlesOf('a')[0], { to: 'a', splitAt: [10] });
      expect(model.counts()).toEqual([2, 0]);
    }));
});

test.each([false, true])('an assignment that throws is made once (applied: %s)', (isApplied) =>
  withModel(['a', 'b'], {}, async (model) => {
    let failures = 4;
    const metadata = Object.create(model.metadata);
    metadata.transact = async (...transaction) => {
      if (failures-- <= 0) return model.metadata.transact(...transaction);
      if (isApplied) await model.metadata.transact(...transaction);
      throw new Error('timed out');
    };
    await model.elect({ metadata });
    await model.addNamespace('t/n', 4);
    model.clock.advance(100);
    await model.settle();
    expect(model.counts()).toEqual([2, 2]);
  }),
);

test('a handover is forced after 30 s and no sooner, and still goes where it says', () =>
  withModel(['a', 'b', 'c'], { balancing: { autoBalance: false } }, async (model) => {
    await model.addNamespace('t/n', 3);
    const [bundleId] = model.bundlesOf('a');
    model.brokers.get('a').isStuck = true;
    await model.unload(bundleId, { to: 'c' });
    await model.rounds(14);
    expect(model.ownerOfBundle(bundleId)).toBe('a');
    await model.rounds(1);
    expect(model.ownerOfBundle(bundleId)).toBe('c');
  }));

test('placement avoids a busy broker, and one that is short of memory', () =>
  withModel(['a', 'b', 'c'], { balancing: { autoBalance: false } }, async (model) => {
    await model.addNamespace('t/old', 1);
    model.demand.set('t/old/hot', 0.8);
    model.brokers.get('b').memoryBytes = 0.9e9;
    await model.rounds(10);
    await model.addNamespace('t/new', 1);
    expect(model.counts('t/new')).toEqual([0, 0, 1]);
    await model.addNamespace('t/wide', 16);
    expect(model.counts('t/wide')[1]).toBe(0);
  }));

describe('isolation', () => {
  const gold = { tier: 'gold' };

  test('a pinned namespace waits for its broker, which then takes other work only when it is alone', () =>
    withModel(['a'], {}, async (model) => {
      await model.addNamespace('t/free', 4);
      await model.addNamespace('t/gold', 4, pinnedTo(gold));
      expect(model.unowned()).toHaveLength(4);
      await model.join('g', { ...gold, zone: 'x' });
      await model.addNamespace('t/more', 4);
      await model.rounds(5);
      expect([model.counts('t/gold'), model.counts()]).toEqual([
        [0, 4],
        [8, 4],
      ]);
      const may = (brokerId, prefix, owner) =>
        mayTakeBundle(model.view, brokerId, model.bundlesOf(owner, prefix)[0]);
      expect([may('g', 't/gold', 'g'), may('a', 't/gold', 'g')]).toEqual([true, false]);
      expect([may('a', 't/free', 'a'), may('g', 't/free', 'a')]).toEqual([true, false]);

      await model.kill('a');
      expect(model.counts()).toEqual([12]);
      await model.join('b');
      expect(model.counts()).toEqual([4, 8]);
      await model.changeNamespace('t/gold', { policies: pinnedTo({ tier: 'none' }) });
      expect(model.unowned()).toHaveLength(4);
    }));

  test('topics of one bundle with clashing pins are carved out, owned or not', () =>
    withModel(['a'], {}, async (model) => {
      await model.join('g', gold);
      await model.join('s', { tier: 'silver' });
      await model.declare('t/unowned/one', pinnedTo(gold));
      await model.declare('t/unowned/two', pinnedTo({ tier: 'silver' }), 3);
      for (const id of ['t/unowned', 't/owned']) await model.addNamespace(id, 1);
      await model.declare('t/owned/one', pinnedTo(gold));
      await model.declare('t/owned/two', pinnedTo({ tier: 'silver' }), 2);
      await model.declare('t/owned/two', pinnedTo({ tier: 'silver' }), 3);
      for (const id of ['t/unowned', 't/owned']) {
        const topics = ['one', 'two-partition-0', 'two-partition-1', 'two-partition-2', 'other'];
        expect(topics.map((topic) => model.ownerOf(`${id}/${topic}`))).toEqual(['g', 's', 's', 's', 'a']);
        expect(model.counts(id)).toEqual([5, 1, 3]);
        expect(widthOf(model.bundleOf(`${id}/one`))).toBe(1);
      }
    }));

  test("a topic can opt out of its namespace's pin", () =>
    withModel(['a'], {}, async (model) => {
      await model.join('g', gold);
      await model.addNamespace('t/n', 1, pinnedTo(gold));
      await model.declare('t/n/free', pinnedTo({}));
      expect([model.ownerOf('t/n/free'), model.ownerOf('t/n/other')]).toEqual(['a', 'g']);
    }));

  test('with no room to carve, the whole bundle is pinned', () =>
    withModel(['a'], {}, async (model) => {
      await model.join('g', gold);
      await model.addNamespace('t/full', BUNDLES_MAX);
      await model.declare('t/full/one', pinnedTo(gold));
      expect(model.bundlesOf('g')).toEqual([model.bundleOf('t/full/one')]);
      expect(model.counts()).toEqual([BUNDLES_MAX - 1, 1]);
    }));

  // The last four characters set the name's CRC-32.
  test.each([
    [0, 't/n/4-Fiux', [1]],
    [HASH_MAX - 1, 't/n/44-aDG9', [HASH_MAX - 1]],
    [HASH_MAX, 't/n/59-ZVZV', [HASH_MAX - 1]],
  ])('a topic whose hash is %d is carved with one cut', (hash, topicId, cuts) => {
    expect(bundleHashOf(parseTopicName(topicId))).toBe(hash);
    const specs = [[topicId, { partitions: 0, policies: pinnedTo(gold) }]] as const;
    const rulesAt = (boundaries) => [...layoutOf('t/n', { boundaries, policies: {} }, specs).values()];
    expect(rulesAt([0, HASH_MAX])).toMatchObject([{ cuts }]);
    const pinned = rulesAt([0, ...cuts, HASH_MAX]).filter(({ selector }) => selector === 'tier=gold');
    expect(pinned).toMatchObject([{ range: { from: Math.min(hash, HASH_MAX - 1) }, cuts: [] }]);
  });
});
