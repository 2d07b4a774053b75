import { setImmediate as turn } from 'node:timers/promises';
import { parseTopicName } from '@geminga/protocol';
import { Metrics, Report, systemClock } from '@geminga/runtime';
import { LAGGING_NAMESPACES_MAX, reportLag } from '../../src/offload/lag-metrics.ts';
import { denied, eventually, startLakeWorld, texts } from './support.ts';

const valuesOf = (metrics) => async (name, labels?) =>
  (await metrics.collect()).sumOf(`geminga_offload_${name}`, labels);

test('the broker shows the lag while nobody commits, and the offloader its failures and commits', async () => {
  const [brokerMetrics, offloaderMetrics] = [new Metrics(), new Metrics()];
  const [atBroker, atOffloader] = [valuesOf(brokerMetrics), valuesOf(offloaderMetrics)];
  const world = await startLakeWorld(1, { offloads: false }, { metrics: brokerMetrics });
  let offloader;
  try {
    expect(await atBroker('lag_entries')).toBe(0);
    const { namespace, topic } = await world.newTopic({ upsert: true });
    await world.publish(topic, texts('m', 3));
    await eventually(async () => expect(await atBroker('lag_entries', { namespace })).toBe(3));
    expect(await atBroker('lag_bytes', { namespace })).toBe((await world.status(topic)).lagBytes);

    world.faults.set(topic, denied);
    offloader = await world.startOffloader({ metrics: offloaderMetrics });
    await eventually(async () => expect(await atOffloader('failing_tables')).toBe(1));
    expect(await atOffloader('failures_total', { table: 'main' })).toBeGreaterThan(0);
    expect([await atOffloader('tables'), await atOffloader('commits_total')]).toEqual([1, 0]);
    expect(await atBroker('lag_age_seconds', { namespace })).toBeGreaterThan(0);

    world.faults.delete(topic);
    await world.caughtUp(topic);
    await eventually(async () => expect(await atOffloader('commits_total', { table: 'upsert' })).toBe(1));
    expect(await atOffloader('commits_total', { table: 'main' })).toBe(1);
    await eventually(async () => expect(await atOffloader('failing_tables')).toBe(0));
    expect(await atOffloader('round_duration_seconds_count', { table: 'main' })).toBeGreaterThan(1);
    expect([await atBroker('lag_entries'), await atBroker('lag_age_seconds')]).toEqual([0, 0]);
    expect([await atBroker('tables'), await atOffloader('lag_entries')]).toEqual([0, undefined]);
  } finally {
    await offloader?.close();
    await world.close();
  }
});

test('100,000 lagging topics are gone through over many turns, and give a bounded number of series', async () => {
  const names = Array.from({ length: 1000 }, (_, index) => parseTopicName(`persistent://t/n${index}/x`));
  let visitCount = 0;
  const partitions = Array.from({ length: 100_000 }, (_, index) => ({
    name: names[index % 1000]!,
    demand: () => undefined,
    uncommitted: () => (visitCount++, { entries: 1, bytes: 10, ageMs: (index % 1000) * 1000 }),
  }));
  const report = new Report();
  const reporting = reportLag(report, partitions, systemClock);
  await turn();
  expect(visitCount).toBeLessThanOrEqual(4000);
  await reporting;

  const value = (name, namespace?) => report.sumOf(`geminga_offload_lag_${name}`, namespace && { namespace });
  expect(report.families.get('geminga_offload_lag_entries')!.samples).toHaveLength(
    LAGGING_NAMESPACES_MAX + 1,
  );
  expect([value('entries'), value('bytes'), value('entries', 't/n999')]).toEqual([100_000, 1_000_000, 100]);
  expect([value('age_seconds', 't/n900'), value('age_seconds', 'other')]).toEqual([900, 899]);
});
