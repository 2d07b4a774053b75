import { describeWith, ROOT, run, startServer } from './support/index.ts';

const INDEXED =
  /^(indexer-[12]) indexed order (\d+) key=(\S+) type=(\S+) source=(\S+) event_time=(\d+) publish_time=(\d+) redeliveries=(\d+)$/gm;

const PROGRAMS = {
  python: (server, python) => [python, `${ROOT}examples/python/order_events.py`, `--url=${server.pulsarUrl}`],
  typescript: (server) => [
    process.execPath,
    `${ROOT}examples/typescript/dist/order-events.js`,
    `--url=${server.grpcAddress}`,
  ],
};

/** Produces 40 orders and indexes 15, kills the server, and indexes the other 25. */
async function story(producer, consumer, python?) {
  const server = await startServer();
  const example = async (language, verb, count) => {
    const [program, script, url] = PROGRAMS[language](server, python);
    const result = await run([program, script, verb, url, `--count=${count}`]);
    expect(result).toMatchObject({ code: 0 });
    return result.stdout;
  };
  try {
    const startedAt = Date.now();
    expect((await example(producer, 'produce', 40)).match(/^confirmed order/gm)).toHaveLength(40);
    const producedBy = Date.now();
    const before = await example(consumer, 'consume', 15);
    await server.kill();
    await server.restart();
    const output = before + (await example(consumer, 'consume', 25));

    const orders = [...output.matchAll(INDEXED)].sort((a, b) => Number(a[2]) - Number(b[2]));
    expect(orders.map(([, , ...fields]) => fields.slice(0, 5))).toEqual(
      Array.from({ length: 40 }, (_, index) => index + 1).map((id) =>
        [id, `customer-${id % 5}`, 'order-created', producer, 1_700_000_000_000 + id].map(String),
      ),
    );
    for (const [, , id, , , , , publishTime, redeliveries] of orders) {
      expect(Number(publishTime)).toBeGreaterThanOrEqual(startedAt);
      expect(Number(publishTime)).toBeLessThanOrEqual(producedBy);
      if (Number(id) % 7 !== 0) continue;
      expect(output).toContain(`failed order ${id}, will retry`);
      expect(Number(redeliveries)).toBeGreaterThan(0);
    }
    expect(new Set(orders.map(([, name]) => name)).size).toBe(2);
  } finally {
    await server.dispose();
  }
}

test('orders from TypeScript reach TypeScript across a SIGKILL', () => story('typescript', 'typescript'));

describeWith('python', 'the Python example', (python) => {
  test.each([
    ['python', 'python'],
    ['python', 'typescript'],
    ['typescript', 'python'],
  ])('orders from %s reach %s across a SIGKILL', (producer, consumer) => story(producer, consumer, python));
});
