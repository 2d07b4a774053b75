import { once } from 'node:events';
import http2 from 'node:http2';
import { gzipSync } from 'node:zlib';
import { frameOf, messagingService, REQUEST_BYTES_MAX } from '@geminga/protocol/grpc';
import { compressionAlgorithms, status } from '@grpc/grpc-js';
import { OK, startDoor, Stream, texts } from './stub.ts';

let grpc;
beforeAll(async () => (grpc = await startDoor()));
afterAll(() => grpc.close());

/** The status of a call whose bytes no stub would send. */
async function statusOf(method, headers, body) {
  const session = http2.connect(`http://127.0.0.1:${grpc.door.port}`);
  const { path } = messagingService[method];
  const stream = session.request({
    ':method': 'POST',
    ':path': path,
    'content-type': 'application/grpc',
    ...headers,
  });
  const [answer] = await once(stream.end(body), 'response');
  session.destroy();
  return Number(answer['grpc-status'] ?? answer[':status']);
}

const compressed = (bytes) => frameOf(bytes).fill(1, 0, 1);

test.each(['gzip', 'deflate'])('requests can be compressed with %s', async (topic) => {
  const stub = grpc.connect(undefined, {
    'grpc.default_compression_algorithm': compressionAlgorithms[topic],
  });
  expect(await grpc.produce({ open: { topic }, messages: [{ text: 'a' }] }, stub).end()).toEqual(OK);
  expect(texts(await grpc.readAll({ topic }, stub))).toEqual(['a']);
});

test('the broker keeps to a deadline by itself', async () => {
  const session = http2.connect(`http://127.0.0.1:${grpc.door.port}`);
  const { path, requestSerialize } = messagingService.consume;
  const headers = {
    ':method': 'POST',
    ':path': path,
    'content-type': 'application/grpc',
    'grpc-timeout': '100m',
  };
  const stream = session.request(headers).resume();
  stream.write(frameOf(requestSerialize({ subscribe: { topic: 'late', subscription: 's' } })));
  const outcome = await new Promise((resolve) => {
    stream.on('trailers', resolve).on('response', (answer) => 'grpc-status' in answer && resolve(answer));
  });
  session.destroy();
  expect(Number(outcome['grpc-status'])).toBe(status.DEADLINE_EXCEEDED);
});

test('a far deadline does not end a call', async () => {
  const stream = new Stream(grpc.connect().Produce({ deadline: Date.now() + 2 ** 33 }));
  stream.call.write({ open: { topic: 'patient' }, messages: [{}] });
  expect(await stream.end()).toEqual(OK);
});

test.each([
  ['a malformed deadline', 'produce', { 'grpc-timeout': 'soon' }, () => undefined, status.INTERNAL],
  ['half a frame', 'produce', {}, () => frameOf(Buffer.alloc(9)).subarray(0, 8), status.INTERNAL],
  [
    'an unknown encoding',
    'produce',
    { 'grpc-encoding': 'br' },
    () => compressed(Buffer.alloc(1)),
    status.UNIMPLEMENTED,
  ],
  [
    'damaged gzip',
    'produce',
    { 'grpc-encoding': 'gzip' },
    () => compressed(Buffer.alloc(9)),
    status.INTERNAL,
  ],
  [
    'too much under gzip',
    'consume',
    { 'grpc-encoding': 'gzip' },
    () => compressed(gzipSync(Buffer.alloc(REQUEST_BYTES_MAX + 1), { level: 1 })),
    status.RESOURCE_EXHAUSTED,
  ],
  ['a read without a request', 'read', {}, () => undefined, status.INVALID_ARGUMENT],
  ['another content type', 'produce', { 'content-type': 'text/plain' }, () => undefined, 415],
])('%s is refused', async (_, method, headers, body, expected) => {
  expect(await statusOf(method, headers, body())).toBe(expected);
});
