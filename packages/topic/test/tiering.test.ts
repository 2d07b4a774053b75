import { GemingaError, sliceRun } from '@geminga/protocol';
import { deleteTopic } from '../src/index.ts';
import { encodeKept } from '../src/keeping.ts';
import { Arrivals } from '../src/tiering/arrivals.ts';
import { entryOf, publish, range, readAll, settle, startWorld, subscribe, UNLOADING } from './world.ts';

const HOUR_MS = 3_600_000;

/** A table that is a list of pages, and commits when it is told to. */
class FakeTable {
  waiting = new Set<any>();
  progress: any = { position: 0, floor: 0, upserted: 0 };
  pages: any[] = [];
  reads = 0;
  beforeRead: () => unknown = () => undefined;
  bind = () => Promise.resolve('table');
  progressOf = () => this.progress;

  async read(_name, _id, { from, to }) {
    this.reads++;
    await this.beforeRead();
    const page = this.pages.find(({ firstOffset, count }) => from < firstOffset + count);
    return sliceRun({ ...page, firstEntryId: page.firstOffset }, from, to - 1);
  }

  async commit(topic) {
    for (let page; (page = await topic.readLog(this.progress.position)).count > 0;) {
      this.pages.push(page);
      this.progress = { ...this.progress, position: page.firstOffset + page.count };
    }
    topic.tableChanged();
    await settle();
  }

  get demand() {
    return [...this.waiting][0]?.demand();
  }
}

/** Three closed ledgers of three entries each. */
async function startTiered(lakehouse = {}, others = {}) {
  const world = await startWorld({
    policies: { lakehouse: { format: 'iceberg', bookieSeconds: 0, ...lakehouse }, ...others },
  });
  const table = (world.context.tables = new FakeTable());
  const topic = await world.open();
  const ids: any[] = [];
  for (const first of [0, 3, 6]) {
    const options = (number) => ({ bytes: 100, publishTimeMs: world.clock.now() + number });
    ids.push(...(await publish(topic, range(first, first + 3), options)));
    await topic.trimNow();
    world.clock.advance(HOUR_MS);
  }
  const places = async () =>
    (await world.record()).closed.map((link) => (link.offloaded ? 'table' : 'bookies'));
  return { world, table, topic, ids, places };
}

test('ledgers stay until the table has them, whatever has been acknowledged', async () => {
  const { topic, table, places, ids } = await startTiered();
  const { consumer } = await subscribe(topic, { mode: 'exclusive' });
  consumer.ackThrough(ids.at(-1));
  await topic.trimNow();
  expect(await places()).toEqual(['bookies', 'bookies', 'bookies']);
  expect(topic.stats().ledgers[0]!.heldBy).toEqual([{ kind: 'offload' }]);
  expect(table.demand).toMatchObject({ position: 0, end: 9, pendingBytes: expect.any(Number) });

  table.progress = { position: 5, floor: 0 };
  await topic.trimNow();
  expect(await places()).toEqual(['table', 'bookies', 'bookies']);
});

test('consumers and seeks cross from the table to the bookies, also after a crash', async () => {
  const { world, topic, table, ids } = await startTiered();
  const before = await (await subscribe(topic, { subscription: 'before' })).take();
  await table.commit(topic);
  ids.push(...(await publish(topic, [9])));

  const restarted = await world.restart();
  restarted.context.tables = table;
  const loaded = await restarted.open();
  expect(table.reads).toBe(0);
  const after = await (await subscribe(loaded, { subscription: 'after' })).take();
  expect(after.slice(0, 9)).toEqual(before);
  expect(after.map(({ ledgerId, entryId }) => ({ ledgerId, entryId }))).toEqual(ids);
  expect(table.reads).toBeGreaterThan(0);
  expect(await readAll(loaded, ids[4])).toEqual(range(4, 10));
  expect(await readAll(loaded, { timeMs: world.clock.now() - 2 * HOUR_MS + 4 })).toEqual(range(4, 10));
});

test('a read that loses its ledger goes to the table at once', async () => {
  const { world, topic, table } = await startTiered({ bookieSeconds: -1 });
  await table.commit(topic);
  world.calls.before = async (method) => {
    if (method !== 'read') return;
    world.calls.before = () => undefined;
    world.setPolicies(topic, { lakehouse: { format: 'iceberg', bookieSeconds: 0 } });
    await topic.trimNow();
    throw new GemingaError('Unavailable', 'deleted');
  };
  expect(await readAll(topic)).toEqual(range(0, 9));
  expect(table.reads).toBeGreaterThan(0);
});

test.each([
  [{ bookieSeconds: 2.5 * 3600 }, ['table', 'bookies', 'bookies']],
  [{ bookieSeconds: -1, bookieBytes: 100 }, ['table', 'table', 'bookies']],
  [{ bookieSeconds: -1 }, ['bookies', 'bookies', 'bookies']],
])('the bookies keep %j', async (lakehouse, expected) => {
  const { topic, table, places } = await startTiered(lakehouse);
  await table.commit(topic);
  expect(await places()).toEqual(expected);
});

test("the table's retention takes ledgers out, but none that a subscription needs", async () => {
  const { world, topic, table, ids } = await startTiered({ retentionSeconds: 1.5 * 3600 });
  const { consumer } = await subscribe(topic, { mode: 'exclusive' });
  consumer.ackThrough(ids[2]);
  await table.commit(topic);
  expect(table.demand).toMatchObject({ floor: 3 });
  expect(await readAll(topic)).toEqual(range(3, 9));

  consumer.ackThrough(ids[8]);
  await world.maintain(topic, 1000);
  expect(table.demand).toMatchObject({ floor: 6 });
  table.progress = { position: 9, floor: 6 };
  expect(table.demand).toBeUndefined();
});

test('without the policy, what is in the table stays readable, and nothing more is asked of it', async () => {
  const { world, topic, table } = await startTiered(
    { retentionSeconds: 5 * 3600 },
    { inactiveTopics: { delete: true, afterSeconds: 1, when: 'no_subscriptions' } },
  );
  await table.commit(topic);
  world.setPolicies(topic, { lakehouse: { format: 'none' } });
  await publish(topic, [9]);
  for (let turn = 0; turn < 3; turn++) await world.maintain(topic, 100 * HOUR_MS);
  expect(topic.isInactive).toBe(false);
  expect(await readAll(topic)).toEqual(range(0, 10));
  expect(table.demand).toBeUndefined();
  await expect(topic.offloadNow()).rejects.toThrow('has no lakehouse policy');
});

test('truncating gives up the table too', async () => {
  const { topic, table, places } = await startTiered();
  await table.commit(topic);
  await publish(topic, [9]);
  await topic.truncate();
  expect(await places()).toEqual([]);
  expect(table.demand).toMatchObject({ end: 10, floor: 10 });
  expect(await topic.readLog(9)).toMatchObject({ firstOffset: 10, count: 0 });
});

test('a store that hangs keeps no producer out, and no reader from the bookies', async () => {
  const quota = { backlogAgeQuota: { limitSeconds: 2.5 * 3600, action: 'producer_exception' } };
  const { world, topic, table, ids } = await startTiered();
  await topic.ensureSubscription('behind', 'earliest');
  await table.commit(topic);
  const [last] = await publish(topic, [9]);
  await topic.close(UNLOADING);

  table.beforeRead = () => new Promise(() => undefined);
  const loaded = await world.open();
  world.setPolicies(loaded, quota as any);
  for (const start of [ids[0], ids[3], ids[6]])
    await subscribe(loaded, { subscription: `s${start.ledgerId}`, start });
  const publishing = publish(loaded, [10]);
  await world.pass(2000);
  await publishing;
  expect(await readAll(loaded, last)).toEqual([9, 10]);
});

test('deleting the topic deletes no ledger twice', async () => {
  const { world, topic, table } = await startTiered({ bookieBytes: 100, bookieSeconds: -1 });
  await table.commit(topic);
  await topic.close(UNLOADING);
  const deleted: number[] = [];
  const { ledgers } = world.context;
  const deletion = ledgers.deletion.bind(ledgers);
  ledgers.deletion = (id) => (deleted.push(id), deletion(id));
  const { closed } = await world.record();
  await deleteTopic(topic.name, world.context);
  expect(closed.map(({ ledgerId }) => deleted.includes(ledgerId))).toEqual([false, false, true]);
});

test('removing the policy takes no copy off the bookies', async () => {
  const { world, topic, table, places } = await startTiered({ bookieSeconds: -1 });
  await table.commit(topic);
  world.setPolicies(topic, { lakehouse: { format: 'none' } });
  world.clock.advance(24 * HOUR_MS);
  await topic.trimNow();
  expect(await places()).toEqual(['bookies', 'bookies', 'bookies']);
});

test('quotas and a TTL go on while the store is down', async () => {
  const { world, topic, table, ids } = await startTiered();
  const { consumer } = await subscribe(topic, { permits: 0 });
  for (const id of ids.slice(0, 7)) consumer.ack(id);
  await table.commit(topic);
  const recent = await publish(topic, range(9, 20), { bytes: 100 });
  table.beforeRead = () => Promise.reject(new GemingaError('Unavailable', 'the store is down'));
  const backlogQuota = { limitBytes: 1000, action: 'producer_exception' };
  world.setPolicies(topic, { backlogQuota, messageTtl: { seconds: 10 * 3600 } });
  await world.maintain(topic, 5000);
  await expect(publish(topic, [20])).rejects.toMatchObject({ code: 'BacklogQuotaExceeded' });
  for (const id of recent) consumer.ack(id);
  await world.maintain(topic, 5000);
  expect(await publish(topic, [20])).toHaveLength(1);
});

test('the log is not read past a ledger whose deletion may still fail', async () => {
  const { world, topic } = await startTiered();
  const transact = world.context.metadata.transact.bind(world.context.metadata);
  let outcome;
  world.context.metadata.transact = async (conditions, operations) => {
    if (operations.some(({ key }) => key.startsWith('/links/')))
      outcome ??= await topic.readLog(0).catch((error) => error);
    return transact(conditions, operations);
  };
  await topic.truncate();
  expect(outcome).toMatchObject({ code: 'Unavailable' });
  expect(await topic.readLog(0)).toMatchObject({ firstOffset: 9, count: 0 });
});

describe('with an upsert table', () => {
  const COMPACTED = { subscription: 'view', mode: 'exclusive', durable: false, readCompacted: true };

  /** The first table's retention has taken every ledger, and the upsert table has kept these entries. */
  async function startUpserted(numbers, options: (number) => object = () => ({})) {
    const tiered = await startTiered({ upsert: true, retentionSeconds: 60 });
    const { topic, table, ids } = tiered;
    const kept = numbers.map((offset) => {
      const entry = entryOf(offset, { publishTimeMs: offset, ...options(offset) });
      return { ...ids[offset], offset, messageCount: 1, kept: undefined, entry };
    });
    const readKept = (_name, _id, from) => {
      const some = kept.filter(({ offset }) => offset >= from).slice(0, 1);
      return Promise.resolve(Buffer.concat(some.map(encodeKept)));
    };
    Object.assign(table, { readKept });
    await table.commit(topic);
    await topic.trimNow();
    expect(await tiered.places()).toHaveLength(3);
    table.progress = { ...table.progress, upserted: 9 };
    await topic.trimNow();
    expect(await tiered.places()).toEqual([]);
    const read = async (start) => {
      const reader = await subscribe(topic, { ...COMPACTED, start });
      const found = await reader.takeNumbers();
      await reader.consumer.close();
      return found;
    };
    return { ...tiered, read };
  }

  test('compacted reads get what it kept, and then the log', async () => {
    const { topic, read, ids } = await startUpserted([1, 4, 5, 7]);
    expect(await topic.lastMessage(true)).toMatchObject(ids[7]);
    await publish(topic, [9]);
    expect(await read('earliest')).toEqual([1, 4, 5, 7, 9]);
    expect(await readAll(topic)).toEqual([9]);
  });

  test.each(range(0, 9))('a reader resumes from the id of entry %i, whose ledger is gone', async (start) => {
    const { read, ids } = await startUpserted([1, 2, 7]);
    expect(await read(ids[start])).toEqual([1, 2, 7].filter((number) => number >= start));
  });

  test('one who resumes gets every message that the log still has, tombstones included', async () => {
    const { topic, table, read, ids } = await startUpserted([1, 7]);
    await publish(topic, [9, 10]);
    table.progress = { ...table.progress, upserted: 11 };
    expect(await read('earliest')).toEqual([1, 7]);
    expect(await read(ids[4])).toEqual([7, 9, 10]);
  });

  test('an owner that has not heard of its last commit still serves what was trimmed', async () => {
    const { table, read } = await startUpserted([1, 7]);
    table.progress = { ...table.progress, upserted: 3 };
    expect(await read('earliest')).toEqual([1, 7]);
  });

  test('no compaction takes its place', async () => {
    const { world, topic, read } = await startUpserted([1, 7]);
    await publish(topic, [9]);
    await expect(topic.compact()).rejects.toThrow('its upsert table serves compacted reads');
    world.setPolicies(topic, { compactionThreshold: { bytes: 1 } });
    await world.maintain(topic, 5000);
    expect(await read('earliest')).toEqual([1, 7, 9]);
  });

  test('truncating spares what it has not taken in', async () => {
    const { topic, places } = await startUpserted([1]);
    await publish(topic, [9]);
    await topic.truncate();
    expect(await places()).toHaveLength(1);
  });

  test('a reader can start at a time', async () => {
    const { read } = await startUpserted([1, 4, 7]);
    expect(await read({ timeMs: 3 })).toEqual([4, 7]);
  });

  test('a durable consumer does not get again what it has acknowledged', async () => {
    const { topic, ids } = await startUpserted([1, 4, 7]);
    const first = await subscribe(topic, { ...COMPACTED, durable: true });
    expect(await first.takeNumbers()).toEqual([1, 4, 7]);
    first.consumer.ackThrough(ids[4]);
    await first.consumer.close();
    expect(await (await subscribe(topic, { ...COMPACTED, durable: true })).takeNumbers()).toEqual([7]);
  });

  test('the last message is never the beginning of an unfinished one', async () => {
    const { topic, ids } = await startUpserted([1, 7], (number) =>
      number === 7 ? { chunk: ['u', 0, 2] } : {},
    );
    expect(await topic.lastMessage(true)).toMatchObject(ids[1]);
  });
});

describe('what is uncommitted', () => {
  const uncommitted = (table) => [...table.waiting][0].uncommitted();

  test('is told without a read as the status tells it, until it is committed', async () => {
    const { world, topic, table } = await startTiered();
    await table.commit(topic);
    expect(uncommitted(table)).toBeUndefined();

    // In one ledger, whose record has only the time of its last entry.
    for (const number of range(9, 12)) {
      await publish(topic, [number]);
      world.clock.advance(5000);
    }
    for (const [position, entries, ageMs] of [
      [9, 3, 15_000],
      [11, 1, 5000],
    ]) {
      table.progress = { ...table.progress, position };
      expect(uncommitted(table)).toMatchObject({ entries, ageMs });
      expect(await topic.offloadLag()).toMatchObject(uncommitted(table));
    }
  });

  test('is as old as the end of its ledger, if it came before the topic was loaded', async () => {
    const { world, topic, table } = await startTiered();
    await topic.close(UNLOADING);
    await world.open();
    await settle();
    expect(uncommitted(table)).toMatchObject({ entries: 9, ageMs: 3 * HOUR_MS });
  });

  test('keeps its age through a long outage, in bounded memory, and loses it as the table catches up', () => {
    const arrivals = new Arrivals(0, { position: 0 });
    for (let second = 0; second < 10_000; second++) arrivals.grewTo(second + 1, second * 1000);
    const timesMs = range(0, 10_000).map((offset) => arrivals.timeOf(offset, Infinity));
    expect([timesMs[0], new Set(timesMs).size]).toEqual([0, 32]);
    const errorsMs = timesMs.map((timeMs, offset) => offset * 1000 - timeMs);
    expect(Math.min(...errorsMs)).toBe(0);
    expect(Math.max(...errorsMs)).toBeLessThan(10_000_000 / 16);
  });
});
