import { ANONYMOUS, parseTopicName } from '@geminga/protocol';
import { Metrics } from '@geminga/runtime';
import { scrape } from '@geminga/runtime/exposition';
import { ManualClock, SeededRandom } from '@geminga/runtime/testing';
import { SeriesMeter, Totals } from '@geminga/topic';
import { AGE_READS_MAX } from '../../src/metrics/age-reads.ts';
import { STEPS_PER_TURN, Surveyor } from '../../src/metrics/surveyor.ts';
import { TopicSeries } from '../../src/metrics/topic-series.ts';
import { entryOf } from '../pulsar-client.ts';
import { startTestBroker } from '../test-broker.ts';

/** Topics that are only their readings, since loading very many real ones takes minutes. */
function startRig(topicCount, listedMax) {
  const clock = new ManualClock();
  const [totals, metrics] = [new Totals(clock), new Metrics()];
  const rig = { clock, totals, metrics, visits: 0, topics: [] as any[] };
  const load = (index) => {
    const topic = parseTopicName(`t${index}`);
    const own = { backlogEntries: 0, ageMs: 0, rate: 0, sizes: {}, estimate: undefined, closing: undefined };
    const meter = new SeriesMeter(totals, totals.published);
    const outMeter = new SeriesMeter(totals, totals.delivered);
    function* takeReadings(sink) {
      const { backlogEntries, ageMs, rate, sizes, estimate } = own;
      const published = { messagesPerSecond: rate, bytesPerSecond: 0 };
      rig.visits++;
      // prettier-ignore
      sink.subscription({
        topic, name: 's', durable: true, meter: outMeter, delivered: published, consumers: 0, unackedMessages: 0,
        isBlocked: false, blockedConsumers: 0, backlogEntries, backlogBytes: 0, delayedEntries: 0, ageMs, estimate,
      });
      // prettier-ignore
      sink.topic({
        topic, meter, published, delivered: published, producers: 0, isThrottled: false, isOverQuota: false, copies: 2,
        storedBytes: 0, offloadedBytes: 0, ...sizes, consumers: 0, subscriptions: 1, backlogEntries, backlogBytes: 0, ageMs,
      });
      yield;
    }
    return (rig.topics[index] = Object.assign(own, { meter, takeReadings }));
  };
  for (let index = 0; index < topicCount; index++) load(index);
  const surveyor = new Surveyor(clock, () => rig.topics, listedMax);
  const series = new TopicSeries('test', totals, listedMax);
  metrics.register(async (report) => series.report(report, await surveyor.survey()));
  return Object.assign(rig, {
    load,
    surveyor,
    /** One metric, by the last part of each topic's name. */
    async valuesOf(name, afterMs = 15_000): Promise<Record<string, number>> {
      clock.advance(afterMs);
      const { samples } = (await metrics.collect()).families.get(name)!;
      return Object.fromEntries(samples.map(({ labels, value }) => [labels.topic!.split('/').at(-1), value]));
    },
  });
}

test('the largest, busiest and oldest are listed, and the rest add up', async () => {
  const rig = startRig(50, 3);
  for (const topic of rig.topics) Object.assign(topic, { backlogEntries: 1, rate: 0.1, ageMs: 1000 });
  rig.topics[10].backlogEntries = 500;
  rig.topics[20].rate = 70;
  rig.topics[30].ageMs = 9000;
  rig.topics[40].ageMs = 2000;
  for (const name of ['pulsar_msg_backlog', 'pulsar_subscription_back_log'])
    expect(await rig.valuesOf(name)).toEqual({ t10: 500, t20: 1, t30: 1, other: 47 });
  expect(await rig.valuesOf('pulsar_rate_in')).toMatchObject({ t20: 70, other: 4.7 });
  expect(await rig.valuesOf('pulsar_storage_backlog_age_seconds')).toMatchObject({ t30: 9, other: 2 });
  expect((await rig.metrics.collect()).sumOf('geminga_metrics_unlisted', { kind: 'topic' })).toBe(47);
});

test('with a limit of 0 there are only sums', async () => {
  const rig = startRig(3, 0);
  rig.topics[1].ageMs = 4000;
  expect(await rig.valuesOf('pulsar_subscriptions_count')).toEqual({ other: 3 });
  expect(await rig.valuesOf('pulsar_storage_backlog_age_seconds')).toEqual({ other: 4 });
});

test("Pulsar's sizes include what is offloaded, as they do there, and ours does not", async () => {
  const rig = startRig(1, 1);
  rig.topics[0].sizes = { storedBytes: 10, offloadedBytes: 500 };
  const report = await rig.metrics.collect();
  const names = ['pulsar_storage_logical_size', 'pulsar_storage_size', 'geminga_topic_bookie_bytes'];
  expect(names.map((name) => report.sumOf(name))).toEqual([510, 1020, 20]);
});

test('noise and a pause do not change the list, and a topic that matters far more gets in at once', async () => {
  const [rig, random] = [startRig(100, 10), new SeededRandom(1)];
  const listed = async (rateOf) => {
    rig.topics.forEach((topic, index) => (topic.rate = rateOf(index)));
    return Object.keys(await rig.valuesOf('pulsar_rate_in')).sort();
  };
  const noise = () => 100 + 50 * random.next();
  const first = await listed(noise);
  for (let round = 0; round < 10; round++) expect(await listed(noise)).toEqual(first);
  expect(await listed((index) => (first.includes(`t${index}`) ? 0 : noise()))).toEqual(first);
  const outsider = rig.topics.findIndex((_, index) => !first.includes(`t${index}`));
  expect(await listed((index) => (index === outsider ? 1000 : noise()))).toContain(`t${outsider}`);
});

test.each([1, 2, 3])(
  'no counter falls and each message counts once, whatever comes and goes, with seed %i',
  async (seed) => {
    const [rig, random] = [startRig(8, 4), new SeededRandom(seed)];
    const last: Record<string, number> = {};
    for (let round = 0; round < 100; round++) {
      for (const index of rig.topics.keys()) {
        if (!rig.topics[index].closing) rig.topics[index].meter.add(Math.floor(10 * random.next()), 0);
        const fate = random.next();
        if (fate < 0.1) rig.topics[index].closing = true;
        else if (fate < 0.3) rig.load(index).meter.add(1, 0);
        rig.topics[index].rate = 10 ** (4 * random.next());
      }
      const now = await rig.valuesOf('pulsar_in_messages_total', 600_000);
      expect(Object.keys(now).filter((name) => now[name]! < (last[name] ?? 0))).toEqual([]);
      Object.assign(last, now);
      expect(Object.values(last).reduce((sum, count) => sum + count)).toBe(
        rig.totals.published.traffic.messages,
      );
    }
  },
);

test('20,000 topics make a scrape no larger than 300 do, and one walk serves all who ask for a while', async () => {
  const [few, many] = [startRig(300, 200), startRig(20_000, 200)];
  const lineCount = async ({ metrics }) => (await scrape(metrics)).toString().split('\n').length;
  const [lines] = await Promise.all([lineCount(many), many.surveyor.survey(), many.metrics.collect()]);
  expect(lines).toBe(await lineCount(few));
  many.clock.advance(500);
  await many.surveyor.survey();
  expect(many.visits).toBe(20_000);
});

test('ages are read within an allowance, and a read that hangs holds up no scrape', async () => {
  const rig = startRig(240, 5);
  let readCount = 0;
  for (const topic of rig.topics)
    topic.estimate = { triedAtMs: 0, refine: () => Promise.resolve(++readCount) };
  await rig.surveyor.survey();
  await rig.surveyor.survey();
  expect(readCount).toBe(AGE_READS_MAX);

  const hanging = new Promise((started) => {
    for (const topic of rig.topics)
      topic.estimate = { triedAtMs: 0, refine: () => new Promise(() => started(readCount++)) };
  });
  rig.clock.advance(1000);
  const survey = rig.surveyor.survey();
  await hanging;
  rig.clock.advance(500);
  await survey;
  await rig.surveyor.survey();
  expect(readCount).toBe(AGE_READS_MAX + 1);
});

test('a real broker confirms publishes between the slices of a walk', async () => {
  const { service, close } = await startTestBroker();
  try {
    let confirmedCount = 0;
    let next = () => undefined as unknown;
    const listener: any = { confirmed: () => (confirmedCount++, next()), closed() {} };
    const producer = await service.openProducer(ANONYMOUS, 'busy', {}, listener);
    const [topic] = [...service.bundles!.values()].flatMap(({ topics }) => [...topics.all()]);
    const confirmedAtVisit: number[] = [];
    function* overAndOver() {
      while (confirmedAtVisit.push(confirmedCount) <= 100 * STEPS_PER_TURN) yield topic!;
    }
    next = () => producer.publish(entryOf('x'));
    next();
    await new Surveyor(service.options.clock, overAndOver, 10).survey();
    next = () => undefined;
    expect(new Set(confirmedAtVisit).size).toBeGreaterThan(3);
  } finally {
    await close();
  }
});
