import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import type { ObjectStore, Register } from '../../src/stores/api.ts';
import { BucketStore } from '../../src/stores/bucket-store.ts';
import type { Bucket } from '../../src/stores/bucket.ts';
import { notFound } from '../../src/stores/checks.ts';
import { hasAtomicCreate } from '../../src/stores/probe.ts';
import { MemoryStore, memoryRegister, objectsIn, pathsIn } from '../support/stores.ts';
import { bytesOf, failure, storeContract } from './contract.ts';

type Gate = <T>(effect: () => T | Promise<T>) => Promise<T>;
const openGate: Gate = async (effect) => effect();

/** One that ignores the condition. Every request passes through `gate`. */
function plainBucket(memory: MemoryStore, gate = openGate): Bucket {
  return {
    url: 'memory://bucket',
    get: (key, range) => gate(async () => (await memory.read(key)).subarray(range?.start, range?.end)),
    put: (key, bytes) => gate(() => memory.write(key, bytes)),
    putIfAbsent: (key, bytes) => gate(() => memory.write(key, bytes).then(() => 'created' as const)),
    copy: (fromKey, toKey) =>
      gate(() => {
        const bytes = memory.objects.get(fromKey);
        if (bytes === undefined) throw notFound(fromKey);
        memory.objects.set(toKey, bytes);
      }),
    async *list(prefix) {
      yield* await gate(() => objectsIn(memory, prefix));
    },
    delete: (keys) => gate(() => memory.delete(keys)),
  };
}

class World {
  readonly memory = new MemoryStore();
  readonly register = memoryRegister();

  /** A process of its own, which has probed already. */
  async writer(gate = openGate): Promise<ObjectStore> {
    let current = openGate;
    const bucket = plainBucket(this.memory, (effect) => current(effect));
    await hasAtomicCreate(bucket, '');
    current = gate;
    const register: Register = {
      read: () => gate(() => this.register.read()),
      write: (value, revision) => gate(() => this.register.write(value, revision)),
    };
    return new BucketStore(bucket, [], register);
  }

  /** Starts a create, and holds it before a request. */
  async createUpTo(requestCount: number, path: string, text: string) {
    let wake = (): void => undefined;
    const woken = new Promise<void>((resolve) => (wake = resolve));
    let made = 0;
    const writer = await this.writer(async (effect) => {
      if (made++ === requestCount) await woken;
      return effect();
    });
    const result = writer.create(path, bytesOf(text));
    await nextTurn();
    return { wake, result, isHeld: made > requestCount };
  }

  textAt(path: string): string | undefined {
    return this.memory.objects.get(path)?.toString();
  }
}

describe('a bucket that ignores conditions', () => {
  const bucket = plainBucket(new MemoryStore());
  const registers: Record<string, Register> = {};
  storeContract((name) => new BucketStore(bucket, [name], (registers[name] ??= memoryRegister())));
});

test('without a register, create is refused and leaves nothing', async () => {
  const store = new BucketStore(plainBucket(new MemoryStore()), []);
  await expect(store.create('a', bytesOf('a'))).rejects.toMatchObject(
    failure('InvalidArgument', 'no atomic create'),
  );
  expect(await pathsIn(store)).toEqual([]);
});

test("a newer release's register is refused", async () => {
  const world = new World();
  await world.register.write('{"formatVersion":2}', 0);
  await expect((await world.writer()).create('a', bytesOf('a'))).rejects.toMatchObject(
    failure('UnsupportedFormat'),
  );
});

test('a writer that wakes at any step does not replace what was deleted and created again', async () => {
  for (let step = 0; ; step++) {
    const world = new World();
    const late = await world.createUpTo(step, 'a', 'late');
    if (!late.isHeld) break;
    const other = await world.writer();
    const otherWon = await other.create('a', bytesOf('other'));
    await other.delete(['a']);
    expect(await other.create('a', bytesOf('again'))).toBe(true);
    late.wake();
    expect(await late.result).toBe(!otherWon);
    expect([await pathsIn(other), world.textAt('a')]).toEqual([['a'], 'again']);
  }
});

test('what was seen and deleted does not come back, wherever its writer is held', async () => {
  let seenCount = 0;
  for (let step = 0; ; step++) {
    const world = new World();
    const late = await world.createUpTo(step, 'a', 'late');
    if (!late.isHeld) break;
    if (world.textAt('a') === undefined) continue;
    seenCount++;
    const other = await world.writer();
    await other.delete(['a']);
    await other.create('b', bytesOf('b'));
    late.wake();
    await late.result;
    expect(await pathsIn(other)).toEqual(['b']);
  }
  expect(seenCount).toBeGreaterThan(0);
});

test('each path gets one winner for ever, in any order of steps and with any failures', async () => {
  const PATHS = ['log/1', 'log/2', 'log/3'];
  const fate = fc.oneof(
    { arbitrary: fc.constant('done'), weight: 20 },
    fc.constantFrom('lost', 'unanswered', 'late'),
  );
  const turns = fc.array(fc.record({ pick: fc.nat(11), fate }), { maxLength: 200, size: 'max' });

  const isSafe = fc.asyncProperty(turns, async (plan) => {
    const world = new World();
    const waiting: ((fate: string) => void)[] = [];
    const gate: Gate = async (effect) => {
      const fate = await new Promise<string>((resolve) => waiting.push(resolve));
      if (fate === 'done') return effect();
      const unseen = () => void openGate(effect).catch(() => undefined);
      if (fate === 'unanswered') unseen();
      if (fate === 'late') waiting.push(unseen);
      throw new Error('no answer');
    };
    const violations: string[] = [];
    const answers: { path: string; text: string; hasWon: boolean }[] = [];
    for (const text of ['x', 'y', 'z']) {
      const writer = await world.writer(gate);
      void (async () => {
        for (const path of PATHS) {
          const hasWon = await writer.create(path, bytesOf(text)).catch(() => undefined);
          if (hasWon === undefined) continue;
          answers.push({ path, text, hasWon });
          if (world.textAt(path) === undefined) violations.push(`${path} was answered before it was there`);
        }
      })();
    }
    const firstSeen = new Map<string, string | undefined>();
    await nextTurn();
    for (let turn = 0; waiting.length > 0; turn++) {
      const { pick, fate } = plan[turn] ?? { pick: 0, fate: 'done' };
      // Mostly the newest, so that some wait for long.
      waiting.splice(pick < 6 ? -1 : pick % waiting.length, 1)[0]!(fate);
      await nextTurn();
      for (const path of PATHS) {
        firstSeen.set(path, firstSeen.get(path) ?? world.textAt(path));
        if (firstSeen.get(path) !== world.textAt(path)) violations.push(`${path} changed`);
      }
    }
    expect(violations).toEqual([]);
    for (const { path, text, hasWon } of answers) expect(world.textAt(path) === text).toBe(hasWon);

    const survivor = await world.writer();
    expect(await survivor.create('log/4', bytesOf('last'))).toBe(true);
    expect((await pathsIn(survivor)).filter((path) => !path.startsWith('log/'))).toEqual([]);
  });
  await fc.assert(isSafe, { seed: 7, numRuns: 400 });
});
