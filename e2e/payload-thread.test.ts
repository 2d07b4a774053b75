import { AdminClient } from '@geminga/client/admin';
import { protobuf } from '@geminga/client/schema';
import protobufjs from 'protobufjs';
import { runCli, startServer } from './support/index.ts';

test('a schema that exhausts the thread for payloads costs one page its decoding, and nothing more', async () => {
  const server = await startServer();
  const admin = new AdminClient({ url: server.grpcAddress });
  try {
    // Each part takes two bytes in a message, and a thousand empty lists in memory.
    const lists = Array.from({ length: 1000 }, (_, index) => `repeated int32 f${index} = ${index + 2};`);
    const { root } = protobufjs.parse(
      `syntax = "proto3"; message M { repeated M parts = 1; ${lists.join('')} }`,
    );
    const { info } = protobuf(root.lookupType('M'));
    const topic = 'wide';
    await admin.createTopic({ topic });
    await admin.uploadSchema({
      topic,
      type: info!.type,
      definition: Buffer.from(info!.definition).toString(),
    });
    await admin.publishMessage({ topic, value: '{"f0":[1]}' });
    const heavy = {
      valueBase64: Buffer.alloc(100_000, '0a00', 'hex').toString('base64'),
      schemaVersionBase64: 'AAAAAAAAAAA=',
    };
    const produced = await runCli(['produce', topic, '--format=jsonl', '--url', server.grpcAddress], {
      input: JSON.stringify(heavy),
    });
    expect(produced).toMatchObject({ code: 0 });

    const { messages } = await admin.browseMessages({ topic, pageSize: 1 });
    expect(messages).toMatchObject([
      { sizeBytes: 100_000, problem: expect.stringContaining('using the schema takes more than') },
    ]);
    const first = await admin.browseMessages({ topic, position: 'earliest', pageSize: 1 });
    expect(first.messages).toMatchObject([{ format: 'json', value: '{"f0":[1]}' }]);
    expect(await server.stop()).toBe(0);
  } finally {
    admin.close();
    await server.dispose();
  }
});
