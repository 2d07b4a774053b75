import { once } from 'node:events';
import { get } from 'node:http';
import { connect } from 'node:net';
import { finished } from 'node:stream/promises';
import { counter, gauge, Histogram, histogram, Metrics, watchProcess } from '../src/index.ts';
import { scrape } from '../src/metrics/exposition.ts';
import { openMetricsPort, openProbes, UNSENT_SCRAPES_MAX } from '../src/probes.ts';
import { ManualClock } from '../src/testing/index.ts';

const LOOPBACK = { host: '127.0.0.1', port: 0 };
const linesOf = async (metrics) => (await scrape(metrics)).toString().split('\n');

test('a histogram takes weighted milliseconds, and is exposed as cumulative seconds', async () => {
  const times = new Histogram([1, 10]);
  times.observe(1, 3);
  times.observe(1.5);
  times.observe(-7);
  times.observe(2000, 2);
  const metrics = new Metrics();
  metrics.register((report) => report.addHistogram(histogram('t_seconds', 'Times'), times, { a: 'b' }));
  expect((await linesOf(metrics)).slice(0, 7)).toEqual([
    '# HELP t_seconds Times',
    '# TYPE t_seconds histogram',
    't_seconds_bucket{a="b",le="0.001"} 4',
    't_seconds_bucket{a="b",le="0.01"} 5',
    't_seconds_bucket{a="b",le="+Inf"} 7',
    't_seconds_sum{a="b"} 4.0045',
    't_seconds_count{a="b"} 7',
  ]);
});

test("a label's value cannot end its quotes or its line", async () => {
  const metrics = new Metrics();
  metrics.register((report) => report.add(gauge('g', 'G'), 1, { name: '\\"} 2\nforged $& 3' }));
  expect(await linesOf(metrics)).toContain('g{name="\\\\\\"} 2\\nforged $& 3"} 1');
});

test('a collector that fails is counted and costs no other its values, and a closed one is not asked', async () => {
  const metrics = new Metrics();
  const failing = metrics.register(() => Promise.reject(new Error('broken')));
  metrics.register((report) => report.add(counter('c_total', 'C'), 5));
  await metrics.collect();
  failing.close();
  const report = await metrics.collect();
  expect([report.sumOf('c_total'), report.sumOf('geminga_metrics_failures_total')]).toEqual([5, 1]);
});

test('scrapes that overlap are one', async () => {
  const metrics = new Metrics();
  let count = 0;
  metrics.register(() => {
    count++;
  });
  await Promise.all([scrape(metrics), scrape(metrics)]);
  expect(count).toBe(1);
  await scrape(metrics);
  expect(count).toBe(2);
});

test('the event loop is sampled only while someone scrapes, and a stall counts for all its samples', async () => {
  const [metrics, clock] = [new Metrics(), new ManualClock()];
  let stalledMs = 0;
  const stalling = {
    after: clock.after.bind(clock),
    monotonic: () => clock.monotonic() + stalledMs,
  };
  const memory = { residentBytes: () => 1, heapBytes: () => 1, busyMs: () => 1500 };
  watchProcess(metrics, { version: '1', role: 'test' }, memory, stalling as any);
  expect(clock.pendingTimers).toBe(0);

  await metrics.collect();
  stalledMs = 300;
  clock.advance(1000);
  const report = await metrics.collect();
  expect(report.sumOf('geminga_event_loop_delay_seconds_count')).toBe(12);
  expect(report.sumOf('geminga_event_loop_delay_seconds_sum')).toBe((300 + 200 + 100) / 1000);
  expect(report.sumOf('geminga_event_loop_busy_seconds_total')).toBe(1.5);

  clock.advance(11 * 60_000);
  expect(clock.pendingTimers).toBe(0);
});

test('the probes serve /metrics, and the metrics port nothing else', async () => {
  const metrics = new Metrics();
  const [probes, alone] = [
    await openProbes(LOOPBACK, () => false, undefined, metrics),
    await openMetricsPort(LOOPBACK, metrics),
  ];
  const ask = async ({ port }, path, method = 'GET') => {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, { method });
    return [response.status, response.headers.get('content-type'), await response.text()];
  };
  const exposed = [200, 'text/plain; version=0.0.4; charset=utf-8', expect.stringContaining('# TYPE')];
  try {
    expect(await ask(probes, '/metrics')).toEqual(exposed);
    expect(await ask(alone, '/metrics?x=1')).toEqual(exposed);
    expect((await ask(probes, '/readyz'))[0]).toBe(503);
    expect(await ask(alone, '/healthz')).toEqual([
      404,
      'application/json',
      expect.stringContaining('only /metrics'),
    ]);
    expect((await ask(alone, '/metrics', 'POST'))[0]).toBe(405);
  } finally {
    await Promise.all([probes.close(), alone.close()]);
  }
});

test('of the scrapes that nobody takes, the oldest is dropped', async () => {
  const metrics = new Metrics();
  // More than the system's buffers take.
  metrics.register((report) => report.add(gauge('g', 'G'), 1, { padding: 'x'.repeat(16_000_000) }));
  const server = await openMetricsPort(LOOPBACK, metrics);
  const greedy = connect(server.port, LOOPBACK.host).on('error', () => undefined);
  try {
    const [oldest] = await once(
      get({ ...LOOPBACK, port: server.port, path: '/metrics', agent: false }),
      'response',
    );
    const ended = finished(oldest).then(
      () => 'whole',
      () => 'cut off',
    );
    greedy.write('GET /metrics HTTP/1.1\r\nhost: test\r\n\r\n'.repeat(UNSENT_SCRAPES_MAX));
    await once(greedy, 'readable');
    oldest.resume();
    expect(await ended).toBe('cut off');
  } finally {
    greedy.destroy();
    await server.close();
  }
});
