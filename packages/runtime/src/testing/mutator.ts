import type { SeededRandom } from './seeded-random.ts';

/** Where lengths, counts and ids tend to go wrong. */
const EDGES = [0, 1, 2, 7, 8, 127, 128, 255, 256, 65_535, 65_536, 2 ** 24, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1];
const WIDE_EDGES = [...EDGES, 2 ** 32, 2 ** 53, 2 ** 63, 2 ** 64 - 2048];
const WORDS = [
  ...['', ' ', '\0', '\n', '"', '\\', '%', '%zz', '/', '..', '-1', '1e999', '9'.repeat(400), '名', '\ud800'],
  ...['__proto__', 'constructor', 'null', '[', '{', '('.repeat(300), 'a'.repeat(3000)],
];
const ODD_VALUES = [null, true, false, -1, 0.5, [], [[]], [null], {}];

type Edit = (bytes: Buffer, at: number, random: SeededRandom, donors: readonly Buffer[]) => Buffer;

const splice = (bytes: Buffer, at: number, removed: number, added: Uint8Array): Buffer =>
  Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + removed)]);
const overwrite = (bytes: Buffer, at: number, added: Uint8Array): Buffer =>
  splice(bytes, at, added.length, added);

const EDITS: readonly Edit[] = [
  (bytes, at, random) => overwrite(bytes, at, Uint8Array.of((bytes[at] ?? 0) ^ (1 << random.integer(0, 7)))),
  (bytes, at, random) => overwrite(bytes, at, Uint8Array.of((bytes[at] ?? 0) + random.pick([-8, -1, 1, 8]))),
  (bytes, at, random) => overwrite(bytes, at, random.bytes(random.integer(1, 4))),
  (bytes, at, random) => overwrite(bytes, at, fixedWidthEdge(random)),
  (bytes, at, random) => splice(bytes, at, 1, varintOf(random.pick(WIDE_EDGES))),
  (bytes, at, random) => splice(bytes, at, random.integer(0, 4), Buffer.from(random.pick(WORDS))),
  (bytes, at, random) => splice(bytes, at, random.integer(1, 16), Buffer.alloc(0)),
  (bytes, at, random, donors) =>
    splice(bytes, at, random.integer(0, 8), pieceOf(random.pick(donors), random)),
  (bytes, at, random) => {
    const piece = bytes.subarray(at, at + random.integer(1, 8));
    return splice(bytes, at, 0, Buffer.concat(Array<Buffer>(random.pick([1, 2, 300])).fill(piece)));
  },
  (bytes, at) => Buffer.from(bytes.subarray(0, at)),
];

/** A copy with a few edits, some of which take pieces of the `donors`. */
export function mutateBytes(
  bytes: Buffer,
  random: SeededRandom,
  donors: readonly Buffer[] = [bytes],
): Buffer {
  let mutated = bytes;
  do
    mutated = random.pick(EDITS)(mutated, random.integer(0, Math.max(0, mutated.length - 1)), random, donors);
  while (random.chance(0.4));
  return mutated;
}

/** A copy with one part changed or left out. With `keepsTypes`, an encoder of the original takes the copy too. */
export function mutateValue(value: unknown, random: SeededRandom, keepsTypes = false): unknown {
  if (!keepsTypes && random.chance(0.1)) return random.pick<unknown>([...ODD_VALUES, ...WORDS, ...EDGES]);
  if (typeof value === 'boolean') return !value;
  if (typeof value === 'number') return random.pick([value - 1, value + 1, -1, random.pick(WIDE_EDGES)]);
  if (value instanceof Uint8Array) return mutateBytes(Buffer.from(value), random);
  if (typeof value === 'string')
    return random.chance(0.3) ? random.pick(WORDS) : mutateBytes(Buffer.from(value), random).toString();
  if (typeof value !== 'object' || value === null) return value;

  const members: [string, unknown][] = Object.entries(value);
  const at = random.integer(0, members.length - 1);
  const member = members[at];
  if (!member) return value;
  if (random.chance(0.1)) members.splice(at, 1, ...random.pick([[], [member, member]]));
  else members[at] = [member[0], mutateValue(member[1], random, keepsTypes)];
  return Array.isArray(value) ? members.map(([, item]) => item) : Object.fromEntries(members);
}

/** Mostly still JSON, so that what lies behind `JSON.parse` is reached. */
export function mutateJson(bytes: Buffer, random: SeededRandom): Buffer {
  if (random.chance(0.1)) return mutateBytes(bytes, random);
  let value: unknown = JSON.parse(bytes.toString());
  do value = mutateValue(value, random);
  while (random.chance(0.3));
  return Buffer.from(JSON.stringify(value));
}

function pieceOf(bytes: Buffer, random: SeededRandom): Buffer {
  const start = random.integer(0, bytes.length);
  return bytes.subarray(start, start + random.integer(1, 64));
}

function fixedWidthEdge(random: SeededRandom): Buffer {
  const bytes = Buffer.alloc(random.pick([4, 4, 8]));
  if (bytes.length === 4) bytes.writeUInt32BE(random.pick(EDGES));
  else bytes.writeDoubleBE(random.pick([NaN, Infinity, -1, 0.5, 2 ** 53]));
  return random.chance(0.5) ? bytes : bytes.reverse();
}

function varintOf(value: number): Uint8Array {
  const bytes: number[] = [];
  let rest = value;
  for (; rest >= 128; rest = Math.floor(rest / 128)) bytes.push(128 + (rest % 128));
  return Uint8Array.of(...bytes, rest);
}
