import { Client } from '@geminga/client';
import { AdminClient } from '@geminga/client/admin';
import { startReaders } from '../../packages/lakehouse/test/support/readers.ts';
import { s3Env, startS3 } from '../../packages/lakehouse/test/support/s3.ts';
import { eventually } from '../cluster/load.ts';
import { adminOutput, describeWith, runAdmin, startS3Proxy, startServer } from '../support/index.ts';

describeWith('seaweedfs', 'a table on S3', () => {
  describeWith('table-readers', 'whose store fails', (readersPython) => {
    let s3, proxy, server, admin, client, readers;
    beforeAll(async () => {
      readers = startReaders(readersPython);
      s3 = await startS3();
      proxy = await startS3Proxy(s3.endpoint);
      server = await startServer({
        args: [`--lakehouse-location=s3://${s3.bucket}/tables`],
        env: s3Env(proxy.endpoint),
      });
      admin = new AdminClient({ url: server.grpcAddress });
      client = new Client({ url: server.grpcAddress });
    });
    afterAll(async () => {
      admin.close();
      await client.close();
      await Promise.all([readers.stop(), server.dispose(), proxy.close(), s3.stop()]);
    });

    const OUTAGES = {
      'refuses the key': {
        format: 'delta',
        reason: /access is denied \(InvalidAccessKeyId/,
        begin: () => {
          proxy.hook = ({ headers }) =>
            (headers.authorization = headers.authorization.replace('test-key', 'old'));
        },
        end: () => (proxy.hook = undefined),
      },
      'is down': {
        format: 'hudi',
        reason: /Cannot \w+ s3:\/\/lake\/tables\/.*: socket hang up/,
        begin: () => s3.kill(),
        end: () => s3.restart(),
      },
    };

    test.each(Object.entries(OUTAGES))(
      'and %s: publishing goes on, the bookies keep the data, the status says why, and it recovers',
      async (_, { format, reason, begin, end }) => {
        const topic = format;
        const status = () => admin.getOffloadStatus({ topic });
        const isOnlyInTable = async () => (await status()).partitions[0].bytesOnBookies === 0;
        const producer = await client.createProducer({ topic });
        const value = { format, commitIntervalMs: 100, bookieSeconds: 0 };
        await admin.setPolicy({ level: 'topic', target: topic, name: 'lakehouse', value });
        await producer.send({ value: 'before' });
        await admin.offloadTopic({ topic });
        await eventually(isOnlyInTable);

        await begin();
        await producer.send({ value: 'first' });
        await eventually(async () => (await status()).state === 'failing');
        await producer.send({ value: 'second' });
        const [shown, forced] = await Promise.all([
          adminOutput(server.grpcAddress, `topics offload-status ${topic}`),
          runAdmin(server.grpcAddress, `topics offload ${topic}`),
        ]);
        expect(shown).toMatch(/State:? +failing/);
        expect(shown).toMatch(reason);
        expect(shown).toMatch(/Lag:? +2 entries/);
        expect(forced).toMatchObject({ code: 1, stderr: expect.stringMatching(reason) });
        await admin.trimTopic({ topic });
        expect((await admin.getTopicInternals({ topic })).ledgers.slice(0, 2)).toMatchObject([
          { state: 'offloaded' },
          { state: 'closed', heldBy: [{ kind: 'offload' }] },
        ]);

        await end();
        await eventually(async () => (await isOnlyInTable()) && (await status()).state === 'caught_up');
        const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = s3.env;
        const { rows } = await readers.read({
          format,
          location: (await status()).table.location,
          s3: { endpoint: s3.endpoint, accessKeyId, secretAccessKey },
        });
        expect(rows.map(({ _value }) => String(_value)).sort()).toEqual(['before', 'first', 'second']);
      },
      120_000,
    );
  });
});
