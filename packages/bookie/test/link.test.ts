import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { KeyRing } from '@geminga/metadata';
import { GemingaError, RUN_BYTES_MAX } from '@geminga/protocol';
import { Closer, listen, Metrics, silentLogger as logger, systemClock } from '@geminga/runtime';
import { ManualClock } from '@geminga/runtime/testing';
import type { BookieApi } from '../src/index.ts';
import { writeCall, type Call } from '../src/link/calls.ts';
import { writeHello } from '../src/link/handshake.ts';
import { dialBookie, serveLink } from '../src/link/index.ts';
import { Rig, runOf, turn } from './harness.ts';
import { callerBy, send } from './link-by-hand.ts';

const MIB = 2 ** 20;
const host = '127.0.0.1';
const memberKey = new KeyRing(Buffer.alloc(32, 1), systemClock);
const LARGE_RUN = runOf(1, 0, 1, MIB);

let parts: Closer;
let clock: ManualClock;
beforeEach(() => {
  parts = new Closer();
  clock = new ManualClock();
});
afterEach(async () => {
  await parts.close();
  await until(() => clock.pendingTimers === 0);
});

const appendOf = (ledgerId: number, run = runOf(ledgerId, 0)) =>
  ({ ledgerId, run, lastAddConfirmed: run.firstEntryId - 1, kind: 'data' }) as const;
const readOf = (ledgerId: number, fence = false) =>
  ({ ledgerId, firstEntryId: 0, lastEntryId: Infinity, bytesMax: Infinity, fence }) as const;
const codeOf = (call: Promise<unknown>) =>
  call.then(
    () => 'ok',
    (error: unknown) => (error as { code: string }).code,
  );

async function until(isTrue: () => boolean) {
  while (!isTrue()) await turn();
}

/** Until `count` has stood still for many turns, in each of which a socket that is being read makes progress. */
async function steady(count: () => number) {
  for (let still = 0, last = count(); still < 200; last = count()) {
    await turn();
    still = count() === last ? still + 1 : 0;
  }
  return count();
}

async function serve(api: Partial<BookieApi>) {
  const here = { id: 'b1' };
  const find = (id: string) => (id === here.id ? (api as BookieApi) : undefined);
  const server = await serveLink({
    address: { host, port: 0 },
    find,
    memberKey: () => memberKey,
    clock,
    logger,
  });
  return { ...parts.add(server), here };
}

const dial = (port: number, id = 'b1') =>
  parts.add(dialBookie({ memberKey, clock, logger })(id, `${host}:${port}`));

/** A bookie whose appends stay unanswered until they are released. */
function stalled() {
  const held: (() => void)[] = [];
  const api = {
    append: () => new Promise<void>((resolve) => held.push(resolve)),
    fence: () => Promise.resolve(7),
    read: () => Promise.resolve('absent' as const),
  };
  return { api, held, release: () => held.splice(0).forEach((resolve) => resolve()) };
}

/** A client with no budget of its own, which reads nothing until told to. */
async function rawClient(port: number, calls: Call[]) {
  const caller = callerBy(connect({ host, port }));
  parts.add({ close: () => caller.socket.destroy() });
  await caller.prove(memberKey, await caller.greet('b1'));
  const socket = caller.release();
  send(socket, (frames) => calls.forEach((call, id) => writeCall(frames, id, call)));
  return socket;
}

/** Stands in for the network, and for the death of the process behind it. */
async function relay(port: number) {
  const sockets: Socket[] = [];
  const state = { isDown: false, isNoisy: false };
  const server = createServer((near) => {
    if (state.isDown) return void near.destroy();
    const far = connect({ host, port });
    near.on('data', (chunk: Buffer) => (chunk[chunk.length - 1]! ^= Number(state.isNoisy)));
    near.pipe(far).pipe(near);
    for (const socket of [near, far]) sockets.push(socket.on('error', () => undefined));
  });
  const cut = () => sockets.forEach((socket) => socket.destroy());
  parts.add(server);
  parts.add({ close: cut });
  return { port: await listen(server, { host, port: 0 }), state, cut };
}

async function healed(link: { isHealthy: boolean }) {
  while (!link.isHealthy) {
    clock.advance(10);
    await turn();
  }
}

test('carries every call, and its failure, from before the first connection', async () => {
  const { bookie } = await Rig.start();
  const link = dial((await serve(bookie)).port);
  expect(link.isHealthy).toBe(true);
  const order: number[] = [];
  await Promise.all([0, 1, 2].map((at) => link.append(appendOf(1, runOf(1, at))).then(() => order.push(at))));
  expect(order).toEqual([0, 1, 2]);
  expect(await link.read(readOf(1))).toEqual(runOf(1, 0, 3));
  expect(await link.fence(1)).toBe(1);
  expect(await link.read(readOf(2, true))).toBe('absent');
  await expect(link.append(appendOf(2))).rejects.toMatchObject({
    code: 'Fenced',
    message: 'ledger 2 is fenced',
  });

  const ids = Array.from({ length: 5000 }, (_, at) => 4999 - at);
  expect(await link.holdings(ids)).toEqual(ids.map((id) => (id === 1 ? [[0, 2]] : [])));
  await link.deleteLedgers(ids);
  expect(await link.read(readOf(1))).toBe('absent');
  for (const id of [-1, 0.5, NaN]) expect(await codeOf(link.fence(id))).toBe('InvalidArgument');
});

test('passes the largest run, and a burst of 20,000 calls', async () => {
  const { bookie } = await Rig.start({ segmentBytes: 8 * MIB });
  const link = dial((await serve(bookie)).port);
  const largest = runOf(1, 0, 1, RUN_BYTES_MAX - 4);
  await link.append(appendOf(1, largest));
  const read = await link.read(readOf(1));
  expect(read !== 'absent' && read.bytes.equals(largest.bytes)).toBe(true);
  const burst = Array.from({ length: 20_000 }, (_, at) =>
    at % 10 === 0 ? link.append(appendOf(2 + at)) : link.read(readOf(2 + at, at % 10 === 1)),
  );
  expect(new Set(await Promise.all(burst))).toEqual(new Set([undefined, 'absent']));
}, 60_000);

describe('the handshake', () => {
  test('reaches no bookie but the one asked for, also when the id changes under a connection', async () => {
    const server = await serve(stalled().api);
    await expect(dial(server.port, 'b0').read(readOf(1))).rejects.toMatchObject({
      code: 'Unavailable',
      message: expect.stringMatching(/no bookie .b0. is serving/),
    });
    const link = dial(server.port);
    expect(await link.read(readOf(1))).toBe('absent');
    server.here.id = 'b2';
    expect(await codeOf(link.read(readOf(1)))).toBe('Unavailable');
  });

  test('refuses another version by name, and does nothing that follows', async () => {
    const bookie = stalled();
    const socket = connect({ host, port: (await serve(bookie.api)).port });
    send(socket, (frames) => writeHello(frames, { version: 4, bookieId: 'b1' }));
    send(socket, (frames) => writeCall(frames, 1, { verb: 'append', request: appendOf(1) }));
    expect(Buffer.concat(await socket.toArray()).toString()).toContain('link version 3, not 4');
    expect(bookie.held).toEqual([]);
  });
});

describe('a bookie in trouble', () => {
  test('that is slow has calls refused at the budget, until it catches up', async () => {
    const bookie = stalled();
    const link = dial((await serve(bookie.api)).port);
    const calls = Array.from({ length: 40 }, () => codeOf(link.append(appendOf(1, LARGE_RUN))));
    expect([await calls[32], link.isHealthy]).toEqual(['QueueFull', false]);
    await until(() => bookie.held.length === 32);
    bookie.release();
    expect((await Promise.all(calls)).filter((code) => code === 'ok')).toHaveLength(32);
    expect(link.isHealthy).toBe(true);
  });

  test('that is silent is dropped after 5 s, and tried again', async () => {
    const bookie = stalled();
    const link = dial((await serve(bookie.api)).port);
    await link.read(readOf(1));
    const call = codeOf(link.append(appendOf(1)));
    await until(() => bookie.held.length === 1);
    clock.advance(5000);
    expect(link.isHealthy).toBe(true);
    clock.advance(500);
    expect([await call, await codeOf(link.read(readOf(1)))]).toEqual(['Timeout', 'Timeout']);
    await healed(link);
    expect(await link.fence(1)).toBe(7);
  });

  test('that answers all but one call is dropped in the end', async () => {
    const link = dial((await serve(stalled().api)).port);
    const stuck = codeOf(link.append(appendOf(1)));
    while ((await codeOf(link.fence(1))) === 'ok') clock.advance(2000);
    expect(await stuck).toBe('Timeout');
    expect(clock.monotonic()).toBeGreaterThan(60_000);
  });

  test('is not blamed for a pause of the caller', async () => {
    const bookie = stalled();
    const { port } = await serve(bookie.api);
    const timers: (() => void)[] = [];
    const paused = Object.assign(new ManualClock(), {
      after: (_: number, task: () => void) => ({ cancel: () => undefined, place: timers.push(task) }),
    });
    const link = parts.add(dialBookie({ memberKey, clock: paused, logger })('b1', `${host}:${port}`));
    const call = link.append(appendOf(1));
    await until(() => bookie.held.length === 1);
    paused.advance(3_600_000);
    for (const overdue of timers.splice(0)) overdue();
    bookie.release();
    expect(await codeOf(call)).toBe('ok');
  });

  test('that dies is noticed with no time passing, and found again', async () => {
    const bookie = stalled();
    const network = await relay((await serve(bookie.api)).port);
    const link = dial(network.port);
    const call = codeOf(link.append(appendOf(1)));
    await until(() => bookie.held.length === 1);
    network.state.isDown = true;
    network.cut();
    expect([await call, link.isHealthy]).toEqual(['Unavailable', false]);
    network.state.isDown = false;
    await healed(link);
    expect(await link.fence(1)).toBe(7);
  });
});

describe('the server', () => {
  test('stores nothing of a damaged frame, which costs only its connection', async () => {
    const { bookie } = await Rig.start();
    const { port } = await serve(bookie);
    const network = await relay(port);
    const [direct, noisy] = [dial(port), dial(network.port)];
    await Promise.all([direct.fence(9), noisy.fence(9), noisy.read(readOf(9))]);
    network.state.isNoisy = true;
    expect(await codeOf(noisy.append(appendOf(1)))).toBe('Unavailable');
    await once(connect({ host, port }).end('GET / HTTP/1.1\r\n\r\n').resume(), 'close');
    expect(await direct.read(readOf(1))).toBe('absent');
  });

  test('stops reading while its disk is behind, and still serves reads', async () => {
    const bookie = stalled();
    const { port } = await serve(bookie.api);
    (
      await rawClient(port, Array<Call>(90).fill({ verb: 'append', request: appendOf(1, LARGE_RUN) }))
    ).resume();
    await until(() => bookie.held.length >= 64);
    expect(await steady(() => bookie.held.length)).toBe(64);
    expect(await dial(port).read(readOf(1))).toBe('absent');
    bookie.release();
    await until(() => bookie.held.length === 26);
  });

  test("reuses a frame's memory only when all its appends are answered", async () => {
    const held = [];
    const append = ({ run }) => new Promise<void>((resolve) => held.push({ run, resolve }));
    const link = dial((await serve({ append })).port);
    const runs = [1, 2, 3, 4].map((ledgerId) => runOf(ledgerId, 0, 1, 40_000));
    const [first] = [1, 2].map((ledgerId) => codeOf(link.append(appendOf(ledgerId, runs[ledgerId - 1]))));
    await until(() => held.length === 2);
    held[0].resolve();
    await first;
    for (const ledgerId of [3, 4]) void codeOf(link.append(appendOf(ledgerId, runs[ledgerId - 1])));
    await until(() => held.length === 4);
    expect(held.slice(1).map(({ run }, at) => run.bytes.equals(runs[at + 1]!.bytes))).toEqual([
      true,
      true,
      true,
    ]);
    for (const { resolve } of held) resolve();
  });

  test('stops reading its disk for a client that takes no answers', async () => {
    let readCount = 0;
    const { port } = await serve({ read: () => Promise.resolve(readCount++).then(() => LARGE_RUN) });
    const socket = await rawClient(port, Array<Call>(100).fill({ verb: 'read', request: readOf(1) }));
    await until(() => readCount > 0);
    expect(await steady(() => readCount)).toBeLessThan(50);
    socket.resume();
    await until(() => readCount === 100);
  });

  test('answers appends while reads are stuck, and runs few of those at once', async () => {
    let readCount = 0;
    const read = () => new Promise<never>(() => readCount++);
    const link = dial((await serve({ read, append: () => Promise.resolve() })).port);
    for (let at = 0; at < 20; at++) void codeOf(link.read(readOf(1)));
    await until(() => readCount > 0);
    await link.append(appendOf(1));
    expect(await steady(() => readCount)).toBe(4);
  });

  test('answers what it accepted before it closes, and nothing later', async () => {
    const bookie = stalled();
    const server = await serve(bookie.api);
    const link = dial(server.port);
    const accepted = codeOf(link.append(appendOf(1)));
    await until(() => bookie.held.length === 1);
    const closed = server.close();
    const late = codeOf(link.append(appendOf(2, LARGE_RUN)));
    expect(await steady(() => bookie.held.length)).toBe(1);
    bookie.release();
    expect([await accepted, await late]).toEqual(['ok', 'Unavailable']);
    await closed;
  });
});

test("a caller's metrics tell a slow bookie from a quick one, and forget one that has gone", async () => {
  const metrics = new Metrics();
  const slow = stalled();
  const refuse = (code) => Promise.reject(new GemingaError(code, 'no'));
  const answers = [() => Promise.resolve(), () => refuse('Fenced'), () => refuse('StorageFull')];
  const servers = [await serve(slow.api), await serve({ append: () => answers.shift()!() })];
  const addresses = servers.map(({ port }) => `${host}:${port}`);
  const dialMetered = dialBookie({ memberKey, clock, logger, metrics });
  const [toSlow, toQuick] = addresses.map((address) => parts.add(dialMetered('b1', address)));
  const values = async (name) => {
    const report = await metrics.collect();
    return addresses.map((bookie) => report.sumOf(`geminga_ledger_write_${name}`, { bookie }));
  };

  const waiting = toSlow!.append(appendOf(1));
  while (answers.length > 0) await codeOf(toQuick!.append(appendOf(1)));
  await until(() => slow.held.length === 1);
  clock.advance(300);
  slow.release();
  await waiting;
  expect(await values('duration_seconds_sum')).toEqual([0.3, 0]);
  expect(await values('duration_seconds_count')).toEqual([1, 1]);
  expect(await values('failures_total')).toEqual([0, 1]);

  // As when a wiped bookie is replaced at its address.
  parts.add(dialMetered('b2', addresses[1]!));
  for (const link of [toSlow, toQuick]) link!.close();
  expect(await values('duration_seconds_count')).toEqual([undefined, 1]);
});
