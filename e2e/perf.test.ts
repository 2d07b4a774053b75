import { Client } from '@geminga/client';
import { runCli, type Server, startServer } from './support/index.ts';

let server: Server;
beforeAll(async () => {
  server = await startServer();
});
afterAll(() => server.dispose());

const perf = (flags: string) => runCli(['perf', `--url=${server.grpcAddress}`, ...flags.split(' ')]);

async function report(flags: string) {
  const { code, stdout, stderr } = await perf(`${flags} --output json`);
  expect({ code, stderr }).toMatchObject({ code: 0 });
  return { ...JSON.parse(stdout), stderr };
}

test('it receives all that it sends, and leaves no backlog on its own topic', async () => {
  const first = await report('--mode produce -n 300 --size 100 --disable-batching');
  expect(first.produced).toMatchObject({ messages: 300, bytes: 30_000 });
  expect(first.stderr).toContain(
    '300 messages (30000 bytes) stay in persistent://public/default/geminga-perf',
  );
  expect((await report('--mode consume -n 100')).consumed).toMatchObject({ messages: 100, bytes: 10_000 });

  const { produced, consumed, stderr } = await report('-n 2000');
  for (const { messages, bytes, latencyMs } of [produced, consumed]) {
    expect([messages, bytes]).toEqual([2000, 2000 * 1024]);
    expect(latencyMs.max).toBeGreaterThanOrEqual(latencyMs.p50);
  }
  expect(stderr).toBe('');

  // A subscription delivers in order, so anything left over would come before this one small message.
  await report('--mode produce -n 1 --size 9');
  expect((await report('--mode consume -n 1')).consumed.bytes).toBe(9);
});

test('a run by duration keeps to its rate, and prints a table', async () => {
  const { stdout } = await perf('--duration 300ms --rate 100');
  const [, produced, consumed] = /MESSAGES.*\nproduced +(\d+) .*\nconsumed +(\d+) /.exec(stdout)!;
  expect(consumed).toBe(produced);
  expect(Number(produced)).toBeLessThanOrEqual(31);
});

test("it makes no subscription on someone else's topic", async () => {
  const result = await report('--topic orders -n 50');
  expect(result.consumed.messages).toBe(50);
  expect(result.stderr).toContain('stay in persistent://public/default/orders');

  const client = new Client({ url: server.grpcAddress });
  try {
    const consumer = await client.subscribe({
      topic: 'orders',
      subscription: 'perf',
      initialPosition: 'earliest',
    });
    expect((await consumer.receive({ timeoutMs: 30_000 })).sequenceId).toBe(0);
  } finally {
    await client.close();
  }
});

test.each([
  ['--mode consume --disable-batching', '--disable-batching has no effect with --mode consume'],
  ['--size 4', 'from 8 to 5Mi'],
  ['--topic a/b', 'invalid topic name'],
])('%s is refused', async (flags, cause) => {
  expect(await perf(flags)).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining(cause) });
});
