import { extended, HISTORY_MS } from '../src/pages/overview/history.ts';

const histogram = (counts = [0, 0, 0, 0]) => ({ boundsMs: [1, 10, 100], counts });

const broker = (name, uptimeMs, fields = {}) => ({
  broker: name,
  uptimeMs,
  ...{ publishedMessages: 0, publishedBytes: 0, deliveredMessages: 0, deliveredBytes: 0, backlogEntries: 0 },
  ...{ publishLatency: histogram(), deliveryLatency: histogram(), ackLatency: histogram() },
  ...fields,
});

function historyOf(...samples) {
  return samples.reduce(
    (history, [timeMs, ...brokers]) => extended(history, { brokers, silentBrokers: [] }, timeMs),
    undefined,
  );
}

test('rates are summed over the brokers, each by its own clock', () => {
  const { points } = historyOf(
    [0, broker('a', 1000, { publishedMessages: 500 }), broker('b', 7000, { backlogEntries: 3 })],
    [
      9000,
      broker('a', 3000, { publishedMessages: 700, backlogEntries: 1 }),
      broker('b', 11_000, { publishedMessages: 40, backlogEntries: 5 }),
    ],
  );
  expect(points).toMatchObject([
    { backlogEntries: 3, flow: undefined },
    { backlogEntries: 6, flow: { publishedPerSecond: 110, deliveredPerSecond: 0, publishP99Ms: undefined } },
  ]);
});

test('a broker that joins or restarts makes no spike and no negative rate', () => {
  const { points } = historyOf(
    [
      0,
      broker('steady', 1000),
      broker('restarted', 9000),
      broker('restarted long ago', 100, { publishedMessages: 900 }),
    ],
    [
      2000,
      broker('steady', 3000, { publishedMessages: 20 }),
      broker('restarted', 500, { publishedMessages: 70 }),
      broker('restarted long ago', 1500, { publishedMessages: 5 }),
      broker('new', 60_000, { publishedMessages: 1e6 }),
    ],
  );
  expect(points[1].flow.publishedPerSecond).toBe(10);
});

test('latencies are of the last interval alone, over all brokers', () => {
  const { points } = historyOf(
    [0, broker('a', 0, { publishLatency: histogram([0, 0, 0, 9999]) }), broker('b', 0)],
    [
      2000,
      broker('a', 2000, { publishLatency: histogram([0, 80, 0, 9999]), ackLatency: histogram([0, 0, 0, 1]) }),
      broker('b', 2000, { publishLatency: histogram([0, 10, 10, 0]) }),
    ],
  );
  expect(points[1].flow).toMatchObject({ publishMedianMs: 6, publishP99Ms: 91, ackP99Ms: 100 });
});

test('the history is bounded, and stays in order when the clock is set back', () => {
  const times = (...timesMs) =>
    historyOf(...timesMs.map((ms) => [ms, broker('a', ms)])).points.map(({ timeMs }) => timeMs);
  expect(times(0, 2000, HISTORY_MS + 1000)).toEqual([2000, HISTORY_MS + 1000]);
  expect(times(1000, 5000, 3000)).toEqual([1000, 3000]);
});
