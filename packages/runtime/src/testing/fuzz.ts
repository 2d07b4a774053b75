import { inspect, isDeepStrictEqual } from 'node:util';
import { getHeapStatistics } from 'node:v8';
import { mutateBytes } from './mutator.ts';
import { SeededRandom } from './seeded-random.ts';
import { Watchdog } from './watchdog.ts';

const FIRST_SEED = Number(process.env.FUZZ_SEED ?? 1);
const RUN_COUNT = Number(process.env.FUZZ_RUNS ?? 1);
/** For a test that calls `fuzz` or `fuzzRuns`. */
export const FUZZ_TIMEOUT_MS = Math.min(60_000 * RUN_COUNT, 2 ** 31 - 1);

const SHOWN_BYTES_MAX = 16 * 1024;
/** Covers the garbage of sound work, and code that is compiled on the way. */
const ALLOCATED_BYTES_MIN = 16 * 1024 * 1024;
const ALLOCATED_BYTES_PER_BYTE_MAX = 256;

export interface FuzzTarget {
  readonly name: string;
  /** Each must be accepted. */
  readonly samples: readonly Buffer[];
  /** In one run. */
  readonly inputCount?: number;
  /** Returns or resolves to all that it has read. `sampleAt` says which sample the input was made of. */
  readonly parse: (input: Buffer, sampleAt: number) => unknown;
  readonly mutate?: (sample: Buffer, random: SeededRandom, samples: readonly Buffer[]) => Buffer;
  /** Makes an input's checksums right. One in four goes without, and must then be refused or read as before. */
  readonly repair?: (input: Buffer) => void;
  /** It has checksums that are not repaired: every input must be refused or read as before. */
  readonly isSealed?: boolean;
  /** For inputs that were not repaired, where more than the sample's own value is right. */
  readonly isFaithful?: (value: never, original: never) => boolean;
  /** By default, any `GemingaError` but `Internal`. */
  readonly isRefusal?: (error: unknown) => boolean;
  /** What a limit lets a short input claim. */
  readonly claimedBytesMax?: number;
}

/** Shows the input that is about to be tried, in case that never ends. */
export type Announce = (input: Buffer) => void;

class Excess extends Error {}

let watchdog: Watchdog | undefined;

/** Calls `run` once for each seed. A failure names the seed, and the last input that was announced. */
export async function fuzzRuns(
  name: string,
  run: (random: SeededRandom, announce: Announce) => Promise<void>,
): Promise<void> {
  if (!Number.isInteger(FIRST_SEED) || !Number.isInteger(RUN_COUNT) || RUN_COUNT < 1)
    throw new Error('FUZZ_SEED is a whole number, and FUZZ_RUNS a positive one');
  const dog = (watchdog ??= new Watchdog());
  for (let seed = FIRST_SEED; seed < FIRST_SEED + RUN_COUNT; seed++) {
    const note = `${name}, with FUZZ_SEED=${seed},`;
    let last: Buffer = Buffer.alloc(0);
    try {
      await run(new SeededRandom(seed), (input) => dog.watch(note, (last = input)));
    } catch (cause) {
      const reason = (cause as Partial<Error> | undefined)?.message ?? inspect(cause);
      throw new Error(`${note} fails: ${reason}\nInput: ${last.toString('hex', 0, SHOWN_BYTES_MAX)}`, {
        cause,
      });
    } finally {
      dog.rest();
    }
  }
}

/** Rejects unless every mutation of the samples ends in a value or a refusal, at a cost in proportion to it. */
export async function fuzz(target: FuzzTarget): Promise<void> {
  const { name, samples, parse, repair, inputCount = 1000, mutate = mutateBytes } = target;
  const originals: unknown[] = [];
  for (const [at, sample] of samples.entries()) originals.push(await parse(Buffer.from(sample), at));
  let acceptedCount = 0;

  await fuzzRuns(name, async (random, announce) => {
    for (let left = inputCount; left > 0; left--) {
      const sampleAt = random.integer(0, samples.length - 1);
      const input = mutate(samples[sampleAt] as Buffer, random, samples);
      const isDamaged = target.isSealed ?? (repair !== undefined && random.chance(0.25));
      if (!isDamaged) repair?.(input);
      announce(input);
      const attempt = (): Promise<boolean> =>
        isAccepted(target, input, sampleAt, isDamaged ? originals : undefined);
      const retry = async (fault: unknown): Promise<boolean> => {
        // This has a stack trace if it fails. And it does not pay again for what is loaded on first use.
        const accepted = await attempt();
        if (fault instanceof Excess) return accepted;
        throw fault;
      };
      if (await withoutStacks(attempt).catch(retry)) acceptedCount++;
    }
  });
  if (acceptedCount === 0) throw new Error(`${name} refuses every input, so little of it was reached`);
  if (RUN_COUNT > 1)
    process.stderr.write(`${name}: ${RUN_COUNT * inputCount} inputs, ${acceptedCount} accepted\n`);
}

/** False for a refusal. It throws on a fault. With `originals`, the input is damaged and may read only as those. */
async function isAccepted(
  target: FuzzTarget,
  input: Buffer,
  sampleAt: number,
  originals: readonly unknown[] | undefined,
): Promise<boolean> {
  const { isRefusal = isTypedRefusal, isFaithful = isDeepStrictEqual, claimedBytesMax = 0 } = target;
  const before = usedBytes();
  let outcome: { readonly value: unknown } | undefined;
  try {
    outcome = { value: await target.parse(input, sampleAt) };
  } catch (error) {
    if (!isRefusal(error)) throw error;
  }
  const allocated = usedBytes() - before;
  if (allocated > ALLOCATED_BYTES_MIN + claimedBytesMax + ALLOCATED_BYTES_PER_BYTE_MAX * input.length)
    throw new Excess(`it allocated ${allocated} bytes for an input of ${input.length}`);
  if (!outcome) return false;
  const { value } = outcome;
  if (originals?.some((each) => isFaithful(value as never, each as never)) ?? true) return true;
  throw new Error(
    `damage passed for good data: ${inspect(value, { depth: 4, breakLength: Infinity, compact: true })}`,
  );
}

/** Under jest, the stack trace of a refusal costs more than all else. */
async function withoutStacks<Result>(work: () => Promise<Result>): Promise<Result> {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return await work();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

function isTypedRefusal(error: unknown): boolean {
  const { name, code } = (error ?? {}) as { name?: string; code?: string };
  return name === 'GemingaError' && code !== 'Internal';
}

function usedBytes(): number {
  const { used_heap_size: heap, external_memory: external } = getHeapStatistics();
  return heap + external;
}
