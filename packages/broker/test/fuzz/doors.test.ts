import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { connect } from 'node:http2';
import { Client } from '@geminga/client';
import { createAdminService } from '../../src/admin/service.ts';
import { ANONYMOUS } from '@geminga/protocol';
import { frameOf, messagingService } from '@geminga/protocol/grpc';
import { encodeCommand } from '@geminga/protocol/pulsar';
import { silentLogger } from '@geminga/runtime';
import { FUZZ_TIMEOUT_MS, fuzzRuns, mutateBytes, mutateValue } from '@geminga/runtime/testing';
import { STILL } from '../grpc/stub.ts';
import { ackFrame, dial, sendFrame } from '../pulsar-client.ts';
import { startTestCluster } from '../test-cluster.ts';
import { GRPC_CALLS, PULSAR_COMMANDS, PULSAR_OPENINGS, REST_CALLS } from './requests.ts';
import { ENTRIES, repairEntry } from './samples.ts';

/** Each run has a server of its own, so that its seed is all that it takes to repeat it. */
async function withServer(talk: (endpoints) => Promise<void>, count) {
  const errors: unknown[] = [];
  const logger = {
    ...silentLogger,
    error: (fields, text) => errors.push([text, fields.err?.stack]),
    child: () => logger,
  };
  const cluster = await startTestCluster(1, { ...STILL, logger });
  const { broker, endpoints } = cluster.servers[0]!;
  const client = new Client({ url: endpoints.grpcAddress });
  try {
    await createAdminService(broker, undefined).createNamespace(ANONYMOUS, {
      namespace: 'public/fuzz',
      bundles: 1,
    });
    const consumer = await client.subscribe({ topic: 'bystander', subscription: 's' });
    const producer = await client.createProducer({ topic: 'bystander' });
    const witness = await client.createProducer({ topic: 'public/fuzz/t' });
    await witness.send({ value: 'first' });
    for (let turn = 0; turn < count; turn++) {
      await Promise.all([talk(endpoints), producer.send({ value: `m${turn}` })]);
      expect([String((await consumer.receive()).value), errors]).toEqual([`m${turn}`, []]);
    }
    // Whatever got into the topic, a reader gets past it.
    await witness.send({ value: 'last' });
    const reader = await client.createReader({ topic: 'public/fuzz/t', start: 'earliest' });
    while (String((await reader.receive()).value) !== 'last');
  } finally {
    await client.close();
    await cluster.close();
  }
  expect(errors).toEqual([]);
}

const fuzzDoor = (name, count, talk) =>
  test(
    name,
    () =>
      fuzzRuns(name, (random, announce) =>
        withServer((endpoints) => talk(endpoints, random, announce), count),
      ),
    FUZZ_TIMEOUT_MS,
  );

/** Sound, with odd values, or with broken bytes. */
function requestOf(random, encode, body) {
  const sound = encode(body);
  if (random.chance(0.05)) return mutateBytes(sound, random);
  try {
    return random.chance(0.6) ? encode(mutateValue(body, random, true)) : sound;
  } catch {
    // The encoder itself has refused the value.
    return sound;
  }
}

const portOf = (url) => Number(new URL(url).port);

fuzzDoor('the Pulsar door', 60, async ({ pulsarUrl }, random, announce) => {
  const client = await dial(portOf(pulsarUrl));
  const sent: Buffer[] = [];
  const say = (frame) => {
    sent.push(frame);
    announce(Buffer.concat(sent));
    client.write(frame);
  };
  const clientVersion = random.pick(['Pulsar-Java-v4.2.4', 'Pulsar-CPP-v4.0.0', 'Pulsar Go v0.20.0']);
  if (random.chance(0.95)) {
    say(encodeCommand('connect', { clientVersion, protocolVersion: 21 }));
    await client.next();
    for (const [name, body] of random.chance(0.8) ? PULSAR_OPENINGS : []) {
      say(encodeCommand(name, body));
      if (name !== 'flow') await client.next();
    }
  }
  for (let left = 20; left > 0; left--) {
    const [name, body] = random.pick(
      PULSAR_COMMANDS.filter(([each]) => each !== 'connect' || random.chance(0.1)),
    );
    const entry = random.pick(ENTRIES);
    const ack = {
      ledgerId: random.integer(0, 3),
      entryId: random.integer(0, 9),
      cumulative: random.chance(0.2),
    };
    if (random.chance(0.3))
      say(sendFrame(1, left, random.chance(0.3) ? entry : repairEntry(mutateBytes(entry, random))));
    else if (random.chance(0.2))
      say(requestOf(random, (fields) => ackFrame(1, fields, fields), { ...ack, requestId: 9 }));
    else say(requestOf(random, (fields) => encodeCommand(name, fields), body));
    if (random.chance(0.3)) await new Promise(setImmediate);
  }
  client.socket.end();
  while ((await client.next()).name !== 'closed');
});

fuzzDoor('the gRPC door', 40, async ({ grpcAddress }, random, announce) => {
  const session = connect(`http://${grpcAddress}`);
  const sent: Buffer[] = [];
  const calls = Array.from({ length: 6 }, () => {
    const method = random.pick(['produce', 'consume', 'consume', random.pick(Object.keys(GRPC_CALLS))]);
    const { path, requestStream, requestSerialize } = messagingService[method];
    const bodies = GRPC_CALLS[method]!;
    const later = Array.from({ length: requestStream ? 8 : 0 }, () =>
      random.pick(bodies.slice(random.chance(0.9) ? 2 : 0)),
    );
    const frames = [requestStream && random.chance(0.8) ? bodies[0] : random.pick(bodies), ...later].map(
      (body) => frameOf(requestOf(random, requestSerialize, body)),
    );
    const bytes = Buffer.concat(frames);
    sent.push(Buffer.from(path), bytes);
    // A read that is not told to stop, and a producer that waits its turn, end at their deadline.
    const stream = session.request({
      ':method': 'POST',
      ':path': path,
      'content-type': 'application/grpc',
      te: 'trailers',
      'grpc-timeout': '200m',
    });
    let code;
    for (const event of ['response', 'trailers'])
      stream.on(event, (headers) => (code ??= headers['geminga-error-code']));
    stream.on('error', () => undefined).resume();
    stream.end(random.chance(0.05) ? mutateBytes(bytes, random) : bytes);
    return new Promise((resolve) => stream.on('close', () => resolve(code)));
  });
  announce(Buffer.concat(sent));
  expect(await Promise.all(calls)).not.toContain('Internal');
  session.close();
});

fuzzDoor('the HTTP door', 20, async ({ httpUrl }, random, announce) => {
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  for (let left = 10; left > 0; left--) {
    const [method, start, sound] = random.pick(REST_CALLS);
    const { last = '', body } = (random.chance(0.8) ? mutateValue(sound, random) : sound) ?? {};
    const path =
      start +
      String(last)
        .toWellFormed()
        .slice(0, 1000)
        .replace(/[^!-.0-~]/gu, encodeURIComponent);
    announce(Buffer.from(`${method} ${path} ${JSON.stringify(body)}`));
    const headers = { 'content-type': 'application/json' };
    const sending = request({ host: '127.0.0.1', port: portOf(httpUrl), method, path, headers, agent });
    sending.end(method === 'GET' ? undefined : JSON.stringify(body));
    const [response] = await once(sending, 'response');
    const text = Buffer.concat(await response.toArray()).toString();
    if (response.statusCode === 500) throw new Error(text);
  }
  agent.destroy();
});
