import { Meter } from '../src/perf/meter.ts';
import { receive } from '../src/perf/receiver.ts';
import { send, sentMsOf } from '../src/perf/sender.ts';

test('a meter gives rates up to its last message, and percentiles', () => {
  const meter = new Meter(1000);
  for (let index = 1; index <= 1000; index++)
    meter.add(10, 1000 + index * 2, 1000 + index * 2 - index / 1000);
  expect(meter.read()).toEqual({
    messages: 1000,
    bytes: 10_000,
    seconds: 2,
    messagesPerSecond: 500,
    bytesPerSecond: 5000,
    latencyMs: { p50: 0.5, p95: 0.95, p99: 0.99, p999: 0.999, max: 1 },
  });
  expect(new Meter(5).read()).toMatchObject({ messages: 0, messagesPerSecond: 0, latencyMs: undefined });
});

describe('the sender', () => {
  const load = { messageBytes: 8, countMax: 5, rate: 10, window: 2 };

  test('keeps to its window, and times late messages from when they were due', async () => {
    const meter = new Meter(performance.now() - 60_000);
    const seen: { dueMs: number; unconfirmed: number }[] = [];
    const producer = {
      isFull: false,
      send({ value }) {
        seen.push({
          dueMs: Math.round(sentMsOf(value) - meter.startMs),
          unconfirmed: seen.length + 1 - meter.count,
        });
        return new Promise<never>((resolve) => setImmediate(resolve as () => void));
      },
    };
    await send(producer, load, meter, () => false);
    expect(seen.map(({ dueMs }) => dueMs)).toEqual([0, 100, 200, 300, 400]);
    expect(Math.max(...seen.map(({ unconfirmed }) => unconfirmed))).toBe(2);
    expect(meter.count).toBe(5);
    expect(meter.read().latencyMs!.p50).toBeGreaterThan(59_000);
  });

  test('fails when a send does', async () => {
    const producer = { isFull: false, send: () => Promise.reject(new Error('refused')) };
    await expect(send(producer, load, new Meter(0), () => false)).rejects.toThrow('refused');
  });
});

describe('the receiver', () => {
  const count = async (...origins) => {
    const messages = origins.map(([producerName, sequenceId]) => ({
      producerName,
      sequenceId,
      value: Buffer.alloc(8),
    }));
    const source = { receiveMany: () => Promise.resolve(messages.splice(0)) };
    const meter = new Meter(0);
    const expected = {
      producerName: 'us',
      countMax: 9,
      isOwed: () => true,
      isOver: () => messages.length === 0,
    };
    await receive(source as never, expected, meter);
    return meter.count;
  };

  test("counts neither repeats nor another producer's messages", async () => {
    expect(await count(['them', 0], ['them', 7], ['us', 0], ['us', 0], ['us', 1])).toBe(2);
  });

  test('fails on a gap', async () => {
    await expect(count(['us', 0], ['us', 2])).rejects.toThrow('message 1 did not arrive');
  });
});
