import { spawnSync } from 'node:child_process';
import { Client } from '@geminga/client';
import { goodNames } from '../../packages/broker/test/names/table.ts';
import { describeWith, type Server, startServer } from '../support/index.ts';
import { scrapeMetrics } from '../support/metrics.ts';

const NAMES = goodNames('topic');
const fullNameOf = (name: string) => `persistent://public/default/${name}`;

describeWith('promtool', 'the metrics of standalone', (promtool) => {
  let server: Server;
  let metricsUrl: string;
  beforeAll(async () => {
    server = await startServer({ args: ['--metrics-port=0', `--metrics-max-topics=${NAMES.length}`] });
    metricsUrl = /Metrics (\S+)\/metrics/.exec(server.output)![1]!;
    const client = new Client({ url: server.grpcAddress });
    const use = async (name: string, count: number) => {
      const topic = fullNameOf(name);
      await client.subscribe({ topic, subscription: name });
      const producer = await client.createProducer({ topic });
      for (let sent = 0; sent < count; sent++) await producer.send({ value: 'x' });
    };
    await Promise.all([...NAMES.map((name) => use(name, 1)), use('unused', 0)]);
    await client.close();
  });
  afterAll(() => server.dispose());

  test('have awkward names as plain text, and sum the topic that is one too many', async () => {
    const { sumOf } = await scrapeMetrics(metricsUrl);
    const backlogOf = (name: string) =>
      sumOf('pulsar_subscription_back_log', { topic: fullNameOf(name), subscription: name });
    expect(NAMES.filter((name) => backlogOf(name) !== 1)).toEqual([]);
    expect(sumOf('pulsar_in_messages_total')).toBe(NAMES.length);
    expect(sumOf('pulsar_subscriptions_count', { topic: 'other' })).toBe(1);
    expect(sumOf('geminga_metrics_unlisted', { kind: 'topic' })).toBe(1);
  });

  test("pass promtool, but for the names that are Pulsar's and BookKeeper's", async () => {
    const input = await (await fetch(`${server.httpUrl}/metrics`)).text();
    const { stdout, stderr, status } = spawnSync(promtool, ['check', 'metrics'], { input, encoding: 'utf8' });
    const complaints = `${stdout}${stderr}`.split('\n').filter((line) => line !== '');
    expect(complaints.filter((line) => !/^(pulsar_\w+_count|bookie_\w+) /.test(line))).toEqual([]);
    // That is for complaints about style. Text that it cannot parse gives 1.
    expect(status).toBe(3);
  });
});
