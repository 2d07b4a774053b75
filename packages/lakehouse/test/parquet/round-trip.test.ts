import fc from 'fast-check';
import { ParquetWriter } from '../../src/parquet/writer.ts';
import type { Cell } from '../../src/schema.ts';
import {
  columnsOf,
  evolutionsOf,
  LEAF_TYPES,
  field,
  open,
  readAll,
  samples,
  samplesOf,
  write,
} from './tables.ts';

test('cells come back as they went in', async () => {
  await fc.assert(
    fc.asyncProperty(samples, async (sample) => {
      const { fields, groups } = sample;
      expect(await readAll(write(sample).bytes, fields)).toEqual(
        groups.map((rows) => columnsOf(fields, rows)),
      );
    }),
    { seed: 1, numRuns: 80 },
  );
});

test('reading and copying under an evolved schema give what writing under it gives', async () => {
  const evolutions = samples.chain((sample) => fc.tuple(fc.constant(sample), evolutionsOf(sample.fields)));
  await fc.assert(
    fc.asyncProperty(evolutions, async ([old, fields]) => {
      const { bytes } = write(old);
      expect(await readAll(bytes, fields)).toEqual(old.groups.map((rows) => columnsOf(fields, rows)));

      const file = await open(bytes);
      const writer = new ParquetWriter({ fields });
      for (const index of file.rowGroups.keys()) await writer.copy(file, index);
      const [copied, direct] = [writer.finish({}), write({ ...old, fields })];
      expect(copied.stats).toEqual(direct.stats);
      expect(copied.bytes.equals(direct.bytes)).toBe(true);
    }),
    { seed: 2, numRuns: 80 },
  );
});

test('the bounds of a file are its least and greatest values, or enclose them if they are long strings', () => {
  const compare = (a: any, b: any) =>
    typeof a === 'string' ? Buffer.from(a).compare(Buffer.from(b)) : Number(a > b) - Number(a < b);
  const fields = LEAF_TYPES.map((type) => field(type));
  fc.assert(
    fc.property(samplesOf(fields), (sample) => {
      const { stats } = write(sample);
      columnsOf(fields, sample.groups.flat()).forEach((cells, at) => {
        const sorted: Cell[] = cells.filter((cell) => cell !== null).sort(compare);
        const { bounds, ...counts } = stats[at]!;
        expect(counts).toMatchObject({ valueCount: cells.length, nullCount: cells.length - sorted.length });
        if (sorted.length === 0 || sorted.includes(NaN) || fields[at]!.type.kind === 'binary') {
          expect(bounds).toBeUndefined();
          return;
        }
        const isLong = (cell: Cell | undefined) => typeof cell === 'string' && Buffer.byteLength(cell) > 64;
        expect(compare(bounds!.lower, sorted[0])).toBe(isLong(sorted[0]) ? -1 : 0);
        expect(compare(bounds!.upper, sorted.at(-1))).toBe(isLong(sorted.at(-1)) ? 1 : 0);
      });
    }),
    { seed: 3, numRuns: 50 },
  );
});
