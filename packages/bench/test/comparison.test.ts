import { offeredRateFor, undisturbedBy } from '../src/comparison/contest.ts';
import { Receiver } from '../src/comparison/node-driver/receiver.ts';
import { Latencies, nowMs, Payloads, Tally } from '../src/comparison/node-driver/records.ts';
import { Session } from '../src/comparison/node-driver/session.ts';
import { latencyRows, throughputRows } from '../src/comparison/targets.ts';
import { WORKLOADS } from '../src/comparison/workloads.ts';
import { verdictOf } from '../src/report/row.ts';
import { deviceUsageIn } from '../src/servers/device.ts';

const standing = (name, side, rate, { p99Ms, ...rest }: Record<string, number> = {}) => {
  const turn = { rate, serverUs: 5, clientUs: 1, diskBusyShare: 0.3, ...rest };
  return { name, side, peak: [turn], paced: p99Ms ? [{ ...turn, receipt: { p50Ms: 1, p99Ms } }] : [] };
};
const tableOf = (...entrants) => ({ workload: 'W', replicas: 1, offeredRate: 1, entrants });
const judged = (rows) => rows.map((row) => [row.baseline.name, row.target.limit, verdictOf(row)?.isMet]);

describe('targets', () => {
  test('throughput is judged against the fastest peer that syncs, and unbatched also against the others', () => {
    const table = tableOf(
      standing('us', 'ours', 190),
      standing('slow', 'synced', 10),
      standing('fast', 'synced', 100),
      standing('unsafe', 'unsynced', 180),
    );
    expect(judged(throughputRows(table, WORKLOADS.batched))).toEqual([['fast', 1.2, true]]);
    expect(judged(throughputRows(table, WORKLOADS.unbatched))).toEqual([
      ['fast', 2, false],
      ['unsafe', 1, true],
    ]);
  });

  test.each([
    ['both wait for their clients, and ours is cheaper', { serverUs: 2, clientUs: 9 }, { clientUs: 9 }, 1],
    ['both wait for the disk', { serverUs: 2, diskBusyShare: 0.95 }, { diskBusyShare: 0.9 }, 1],
    ['ours is dearer', { serverUs: 6, clientUs: 9 }, { clientUs: 9 }, 1.2],
    ['only ours waits', { serverUs: 2, clientUs: 9 }, {}, 1.2],
    ['only the peer waits', { serverUs: 2 }, { clientUs: 9 }, 1.2],
  ])('the lead that is asked when %s', (_, own, peer, limit) => {
    const table = tableOf(standing('us', 'ours', 100, own), standing('peer', 'synced', 100, peer));
    expect(throughputRows(table, WORKLOADS.batched)[0]?.target?.limit).toBe(limit);
  });

  test('latency is judged against the lowest p99, at half the slower peak', () => {
    const table = tableOf(
      standing('us', 'ours', 300, { p99Ms: 5 }),
      standing('stub', 'ours', 20),
      standing('fast', 'synced', 200, { p99Ms: 9 }),
      standing('prompt', 'synced', 150, { p99Ms: 4 }),
      standing('unsafe', 'unsynced', 900),
    );
    expect(judged(latencyRows(table, WORKLOADS.batched))).toEqual([['prompt', 1, false]]);
    expect(offeredRateFor(table.entrants)).toBe(100);
  });
});

describe("the driver's checks", () => {
  test('a repeat is not counted, and a message out of its order is a failure', () => {
    const tally = new Tally(2);
    expect([1, 3, 0, 3].map((number) => tally.add(number))).toEqual([true, true, true, false]);
    expect(tally.count).toBe(3);
    expect(() => tally.add(4)).toThrow('message 4 arrived before 2');
    const unordered = new Tally(0);
    expect([100_000, 7, 100_000].map((number) => unordered.add(number))).toEqual([true, true, false]);
  });

  test('a payload that was cut or changed is a failure, also where the pool starts over', () => {
    const payloads = new Payloads(1_000_000);
    const made = Array.from({ length: 20 }, (_, number) => payloads.make(number, 0));
    expect(made.map((payload) => payloads.numberOf(payload))).toEqual(made.map((_, number) => number));
    expect(() => payloads.numberOf(made[1]!.subarray(0, 99))).toThrow('message 1 arrived damaged');
    made[2]![999_999] ^= 1;
    expect(() => payloads.numberOf(made[2]!)).toThrow('message 2 arrived damaged');
  });

  test('percentiles start afresh', () => {
    const latencies = new Latencies();
    for (let age = 1; age <= 100; age++) latencies.addSince(nowMs() - age * 1e6);
    const { p50Ms, p99Ms } = latencies.take()!;
    expect([p50Ms, p99Ms].map((ms) => Math.round(ms / 1e6))).toEqual([51, 100]);
    expect(latencies.take()).toBeUndefined();
  });

  test('a turn is over only when every subscription has every message', async () => {
    const sent: Buffer[] = [];
    let received;
    const setup = { ...WORKLOADS['fan-out'], subscriptionCount: 2, topics: ['t'] };
    const client = {
      produce: (_, confirmed) => ({ send: (topic, _key, payload) => (sent.push(payload), confirmed(topic)) }),
      consume: (_, listener) => void (received = listener),
    };
    const session = await Session.open(setup, client, new Receiver(client));
    await session.consume();
    let outcome;
    const publishing = session.publish({ durationMs: 1e6, rate: 0, messageCount: 3, window: 100 });
    void publishing.then((result) => (outcome = result));
    while (sent.length < 3) await new Promise(setImmediate);
    for (const [subscription, number] of [[0, 0], [0, 1], [0, 2], [1, 0], [1, 1], [1, 1]]) received(subscription, sent[number!]); // prettier-ignore
    await new Promise(setImmediate);
    expect(outcome).toBeUndefined();
    received(1, sent[2]);
    expect(await publishing).toMatchObject({ messageCount: 3, repeatCount: 1 });
  });
});

test.each([
  [[1], 1],
  [[200, 1], 2],
  [[200, 200, 200, 1], 3],
])('while others write %j MB in its tries, a turn counts try %i', async (megabytes, counted) => {
  const other = { writtenBytes: 5e9 };
  let count = 0;
  const measure = () => {
    other.writtenBytes += megabytes[count]! * 1e6;
    return Promise.resolve(++count);
  };
  expect(await undisturbedBy([other], measure)).toBe(counted);
});

test("a disk's writes and busy time are read from its counters", () => {
  expect(deviceUsageIn('  1 2 3 4 5 6 7 8 9 10 11\n')).toEqual({ writtenBytes: 7 * 512, busyMs: 10 });
});
