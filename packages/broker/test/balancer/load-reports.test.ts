import { parseTopicName } from '@geminga/protocol';
import { silentLogger } from '@geminga/runtime';
import { ManualClock } from '@geminga/runtime/testing';
import { loadRecords, nodeProcess, startLoadReports } from '../../src/balancer/index.ts';
import { censusOf, summariseLoad } from '../../src/balancer/load-summary.ts';

const topicLoad = (hash, messagesPerSecond) => ({ hash, messagesPerSecond, bytesPerSecond: 0 });
const withCensus = (loads) => ({ loads, census: censusOf(loads.map(({ hash }) => hash)) });
const summaryOf = (...topics) => summariseLoad(new Map([['b', withCensus(topics)]]), undefined).bundles.b!;

test('a report is written on a material change or after a failed write, and not otherwise', async () => {
  const clock = new ManualClock();
  const published = { messages: 0, bytes: 0 };
  const name = parseTopicName('orders');
  const topic = { name, traffic: { published, delivered: published } };
  const reports: any[] = [];
  let busyMs = 0;
  let isFailing = false;
  const service = startLoadReports({
    clock,
    logger: silentLogger,
    brokerId: 'a',
    leaseId: 'lease',
    balancing: {},
    probe: { busyMs: () => busyMs, residentBytes: () => 1e8, memoryBytesMax: () => 1e9 },
    bundles: () => [
      {
        id: 'b',
        topics: { size: 1, all: () => [topic], roster: { size: 1, changeCount: 1, awake: [topic] } },
      },
    ],
    metadata: {
      transact(_, [put]) {
        reports.push(loadRecords.decode(put));
        return isFailing ? Promise.reject(new Error('timed out')) : Promise.resolve();
      },
    },
  } as never);
  async function writesOver(intervals, messages, workMs) {
    const before = reports.length;
    for (let done = 0; done < intervals; done++) {
      published.messages += messages;
      published.bytes += messages * 100;
      busyMs += workMs;
      clock.advance(2000);
      await new Promise((resolve) => setImmediate(resolve));
    }
    return reports.length - before;
  }

  expect(await writesOver(20, 0, 5)).toBe(1);
  expect(await writesOver(20, 1000, 500)).toBe(1);
  const rates = { messagesPerSecond: 1000, bytesPerSecond: 100_000, topics: 1 };
  expect(reports.at(-1)).toMatchObject({
    leaseId: 'lease',
    value: { ...rates, process: { cpu: 0.25, memoryBytes: 1e8, memoryBytesMax: 1e9 }, bundles: { b: rates } },
  });
  expect(await writesOver(20, 1100, 550)).toBe(0);
  isFailing = true;
  expect(await writesOver(1, 0, 5)).toBe(1);
  isFailing = false;
  expect(await writesOver(20, 1000, 500)).toBe(1);
  await service.close();
  expect(clock.pendingTimers).toBe(0);
});

test('the cuts halve the traffic and the topics, and there is none for one busy topic', () => {
  expect(summaryOf(topicLoad(40, 10), topicLoad(10, 50), topicLoad(20, 30), topicLoad(30, 10))).toMatchObject(
    {
      trafficSplitAt: 15,
      topicsSplitAt: 25,
    },
  );
  expect(summaryOf(topicLoad(1, 50), topicLoad(2, 50)).trafficSplitAt).toBe(2);
  expect(summaryOf(topicLoad(1, 1000), topicLoad(9, 10)).trafficSplitAt).toBeUndefined();
  expect(summaryOf(topicLoad(7, 50), topicLoad(7, 50)).trafficSplitAt).toBeUndefined();
});

test('a report names the busiest and the fullest bundles, and counts them all', () => {
  const bundles = new Map(Array.from({ length: 1000 }, (_, index) => [`${index}`, [topicLoad(1, index)]]));
  bundles.set('full', [topicLoad(1, 0), topicLoad(2, 0)]);
  const report = summariseLoad(
    new Map([...bundles].map(([id, loads]) => [id, withCensus(loads)])),
    undefined,
  );
  expect(report).toMatchObject({ topics: 1002, messagesPerSecond: 499_500, bundles: { 999: {}, full: {} } });
  expect(Object.keys(report.bundles)).toHaveLength(80);
});

test('the real probe finds this process within its limit', () => {
  expect(nodeProcess.residentBytes()).toBeLessThan(nodeProcess.memoryBytesMax());
  expect(Number.isSafeInteger(nodeProcess.memoryBytesMax())).toBe(true);
});
