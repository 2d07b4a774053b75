import { isUnacked, maskWithout } from '@geminga/protocol';
import { SeededRandom } from '@geminga/runtime/testing';
import { Cursor } from '../src/cursor/cursor.ts';
import { decodeStateRecord, encodeStateRecord } from '../src/cursor/state-codec.ts';
import { OffsetSet } from '../src/offset-set.ts';
import { range } from './world.ts';

const SEEDS = range(0, 25);
const throughCodec = (acks) =>
  decodeStateRecord(encodeStateRecord({ deleted: [], cursors: new Map([['订阅', acks]]) })).cursors.get(
    '订阅',
  )!;

test.each(SEEDS)('an offset set behaves as a plain set (seed %i)', (seed) => {
  const random = new SeededRandom(seed);
  const base = random.pick([0, 2 ** 31 - 1000, 2 ** 52]);
  const model = new Array(3000).fill(false);
  const set = new OffsetSet();
  for (let step = 0; step < 4000; step++) {
    // It starts by growing at its end, as it does in use.
    const from = step < 1000 ? step + random.integer(0, 1) : random.integer(0, model.length - 1);
    const to = Math.min(
      model.length,
      from + (random.chance(0.002) ? random.integer(0, 1500) : random.integer(0, 2)),
    );
    const present = random.chance(0.5);
    model.fill(present, from, to);
    set[present ? 'add' : 'delete'](base + from, base + to);

    const probe = random.integer(0, model.length - 1);
    const absent = model.indexOf(false, probe);
    if (set.nextAbsent(base + probe) !== base + (absent < 0 ? model.length : absent)) {
      throw new Error(`nextAbsent(${probe}) is wrong at step ${step}`);
    }
    const near = Math.max(0, from + random.integer(-3, 3));
    const next = model.indexOf(true, near);
    if (set.nextPresent(base + near) !== (next < 0 ? Infinity : base + next)) {
      throw new Error(`nextPresent(${near}) is wrong at step ${step}`);
    }
  }
  const members = range(0, model.length).filter((offset) => model[offset]);
  expect([...set].map((offset) => offset - base)).toEqual(members);
  expect(set.first).toBe(base + members[0]!);
  expect([...set.ranges()]).toHaveLength(members.filter((offset) => !model[offset - 1]).length);
});

test.each(SEEDS)('a cursor, its checkpoint and its deltas all match a model (seed %i)', (seed) => {
  const random = new SeededRandom(seed);
  const BATCH = 11;
  const model = range(0, 200).map(() => new Set(range(0, BATCH)));
  const live = new Cursor();
  const fromDeltas = new Cursor();
  for (let step = 0; step < 500; step++) {
    const offset = random.integer(0, model.length - 1);
    if (random.chance(0.8)) {
      const first = random.integer(0, BATCH - 1);
      const last = random.integer(first, BATCH - 1);
      for (const index of range(first, last + 1)) model[offset]!.delete(index);
      live.ackPart(offset, maskWithout(first, last, BATCH));
    } else {
      const [from, to] = random.chance(0.03) ? [0, offset >> 2] : [offset, offset + 1];
      for (const unacked of model.slice(from, to)) unacked.clear();
      live.ack(from, to);
    }
    if (random.chance(0.1)) fromDeltas.apply(throughCodec(live.takeUnsaved()));
  }
  fromDeltas.apply(throughCodec(live.takeUnsaved()));
  const fromCheckpoint = new Cursor();
  fromCheckpoint.apply(throughCodec(live.all()));

  for (const cursor of [live, fromDeltas, fromCheckpoint]) {
    const unackedAt = (offset) => {
      const mask = cursor.unackedOf(offset);
      if (cursor.covers(offset, offset + 1)) return mask ? ['a stale mask'] : [];
      return range(0, BATCH).filter((index) => !mask || isUnacked(mask, index));
    };
    expect(range(0, model.length).map(unackedAt)).toEqual(model.map((unacked) => [...unacked]));
    expect(cursor.floor).toBe(model.findIndex((unacked) => unacked.size > 0));
  }
});

test('the stored form of a state record does not change', () => {
  const cursor = new Cursor();
  cursor.ack(0, 3);
  cursor.ack(300, 2 ** 40);
  cursor.ackPart(5, Uint8Array.of(0b101));
  const bytes = encodeStateRecord({ deleted: ['a'], cursors: new Map([['b', cursor.all()]]) });
  expect(Buffer.from(bytes).toString('hex')).toBe('0a016112160a0162120a0003a902d4fdffffff1f1a050805120105');
});
