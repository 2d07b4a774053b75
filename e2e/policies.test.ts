import { Client } from '@geminga/client';
import { adminOutput, runAdmin, startServer } from './support/index.ts';

let server;
beforeAll(async () => (server = await startServer()));
afterAll(() => server.dispose());

const admin = (words: string) => adminOutput(server.grpcAddress, words);
const rest = async (path: string) => (await fetch(`${server.httpUrl}/admin/v2/${path}`)).json();

test("pulsar-admin's verbs set what Pulsar's REST API reads, also after a restart", async () => {
  await admin('namespaces create public/shop');
  await Promise.all([
    admin('namespaces set-retention public/shop -t 7d -s 10G'),
    admin('namespaces set-message-ttl public/shop -ttl 1h'),
    admin('namespaces set-backlog-quota public/shop -t message_age -lt 2h -p producer_exception'),
    admin('namespaces set-max-producers-per-topic public/shop -p 3'),
    admin('namespaces set-dispatch-rate public/shop -md -1 -bd 1M -dt 2'),
  ]);
  await server.restart();
  expect(await rest('namespaces/public/shop')).toMatchObject({
    retention_policies: { retentionTimeInMinutes: 10_080, retentionSizeInMB: 10_240 },
    message_ttl_in_seconds: 3600,
    backlog_quota_map: { message_age: { limitTime: 7200, policy: 'producer_exception' } },
    max_producers_per_topic: 3,
    topicDispatchRate: { standalone: { dispatchThrottlingRateInByte: 1024 ** 2, ratePeriodInSecond: 2 } },
  });
  expect(await admin('namespaces get-backlog-quotas public/shop')).toMatch(/backlogAgeQuota +namespace/);
});

test('a policy that does not exist here is refused by name', async () => {
  const { stderr } = await runAdmin(
    server.grpcAddress,
    'namespaces set-offload-policies public/default -d s3',
  );
  expect(stderr).toContain("does not implement Pulsar's offloaders: use set-lakehouse");
});

test.each(['direct', 'forwarded'] as const)('a %s client creates topics as policy says', async (routing) => {
  const namespace = `public/${routing}`;
  await admin(`namespaces create ${namespace}`);
  await admin(`namespaces set-auto-topic-creation ${namespace} -e -t partitioned -n 3`);
  const client = new Client({ url: server.grpcAddress, routing });
  try {
    await (await client.createProducer({ topic: `${namespace}/a` })).send({ value: 'x' });
    expect(await rest(`persistent/${namespace}/a/partitions`)).toMatchObject({ partitions: 3 });
    await admin(`namespaces set-auto-topic-creation ${namespace} --disable`);
    await expect(client.createProducer({ topic: `${namespace}/b` })).rejects.toMatchObject({
      code: 'TopicNotFound',
    });
  } finally {
    await client.close();
  }
});
