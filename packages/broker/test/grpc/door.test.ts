import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http2 from 'node:http2';
import { connect, createServer } from 'node:net';
import { MESSAGING_PROTO_PATH, STATUS_NAMES } from '@geminga/protocol/grpc';
import { status } from '@grpc/grpc-js';
import { jest } from '@jest/globals';
import { openGrpcDoor } from '../../src/grpc/door.ts';
import { listen } from '@geminga/runtime';
import { OK, startDoor } from './stub.ts';

const topic = 't';
const host = '127.0.0.1';
const subscribe = { topic, subscription: 's' };
let grpc;
afterEach(() => grpc?.close());

test('the .proto lists every error code beside its status', () => {
  const reference = readFileSync(MESSAGING_PROTO_PATH, 'utf8');
  for (const [code, name] of Object.entries(STATUS_NAMES)) {
    expect(reference).toMatch(new RegExp(`^// +${name} .*\\b${code}\\b`, 'm'));
  }
});

test('a taken port is an error with a code, and nothing is printed', async () => {
  grpc = await startDoor();
  const printed = jest.spyOn(console, 'error');
  const second = openGrpcDoor({ ...grpc.options, address: { host, port: grpc.door.port } });
  await expect(second).rejects.toMatchObject({ code: 'EADDRINUSE' });
  expect(printed).not.toHaveBeenCalled();
});

test('a peer may send well over 64 KiB ahead', async () => {
  grpc = await startDoor();
  const session = http2.connect(`http://${host}:${grpc.door.port}`);
  const [settings] = await once(session, 'remoteSettings');
  session.destroy();
  expect(settings.initialWindowSize).toBe(1024 * 1024);
});

test('bytes that are not gRPC cost only their connection or call', async () => {
  grpc = await startDoor();
  const bystander = grpc.produce({ open: { topic } });
  const socket = connect(grpc.door.port, host).resume();
  socket.on('error', () => undefined).write('GET / HTTP/1.1\r\nHost: localhost\r\n\r\n');
  await new Promise((resolve) => socket.once('close', resolve));

  const asItIs = (bytes) => bytes;
  const error = await new Promise((resolve) => {
    const garbage = Buffer.from([0x12, 0xff, 0xff]);
    grpc.connect().makeUnaryRequest('/geminga.v1.Messaging/Publish', asItIs, asItIs, garbage, resolve);
  });
  expect(error).toMatchObject({ code: status.INVALID_ARGUMENT });
  bystander.call.write({ messages: [{}] });
  expect(await bystander.end()).toEqual(OK);
});

test('a peer that goes silent is dropped, and its consumer with it', async () => {
  grpc = await startDoor({ keepAliveIntervalMs: 300 });
  const links = [];
  const relay = createServer((client) => {
    const server = connect(grpc.door.port, host);
    for (const socket of [client, server]) socket.on('error', () => undefined);
    client.pipe(server).pipe(client, { end: false });
    links.push({ client, server });
  });
  const silent = grpc.consume({ subscribe }, grpc.connect(await listen(relay, { host, port: 0 })));
  await silent.atLeast(1, 'subscribed');

  const [{ client, server }] = links;
  client.unpipe(server);
  await new Promise((resolve) => server.once('close', resolve));
  let outcome;
  do outcome = await grpc.consume({ subscribe }).end();
  while (outcome.code === 'ConsumerBusy');
  expect(outcome).toEqual(OK);
  client.destroy();
  relay.close();
});

test('when the broker shuts down, calls end with a status that says to try again', async () => {
  grpc = await startDoor();
  const streams = [grpc.produce({ open: { topic } }), grpc.consume({ subscribe }), grpc.read({ topic })];
  await Promise.all(streams.map(grpc.opened));
  await grpc.service.close();
  const expected = {
    status: status.UNAVAILABLE,
    code: 'Unavailable',
    details: 'the broker is shutting down',
  };
  for (const stream of streams) expect(await stream.ended).toEqual(expected);
  expect(await grpc.publish({ topic, messages: [{}] })).toEqual(expected);
});

test('closing does not wait for ever for a peer that stays', async () => {
  grpc = await startDoor();
  const socket = connect({ port: grpc.door.port, host, allowHalfOpen: true }).on('error', () => undefined);
  await once(socket, 'data');
  const hungUp = new Promise((resolve) => socket.once('end', resolve).once('close', resolve));
  await grpc.door.close();
  await hungUp;
  expect(socket.readable).toBe(false);
  socket.destroy();
});
