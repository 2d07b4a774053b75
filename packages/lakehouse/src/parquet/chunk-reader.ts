import { readRleBitPackedHybrid } from 'hyparquet/src/encoding.js';
import { uncompressSync } from 'snappy';
import { viewOf } from './byte-sink.ts';
import type { Chunk } from './footer.ts';
import type { Page } from './pages.ts';
import type { Value } from './plain.ts';
import { bitWidthOf, type Leaf, type Stripe } from './tree.ts';

/** The library's own buffers are freed only by a full collection, which costs more than the copy. */
const OWN_BUFFER = { copyOutputData: true };

/** Binary values are views of the pages. Throws if those are unsound. */
export function decodeChunk(leaf: Leaf, chunk: Chunk, pages: readonly Page[]): Stripe {
  const definitions = new Uint32Array(chunk.entryCount);
  const repetitions = new Uint32Array(leaf.repetition > 0 ? chunk.entryCount : 0);
  const valuesByPage: Value[][] = [];
  let dictionary: readonly Value[] = [];
  let firstEntry = 0;
  for (const page of pages) {
    const body = chunk.isCompressed ? (uncompressSync(page.body, OWN_BUFFER) as Buffer) : page.body;
    if (body.length !== page.uncompressedByteCount)
      throw new Error('a page is not as long as its header says');
    if (page.kind === 'dictionary') {
      dictionary = leaf.plain.read(body, page.entryCount);
      continue;
    }
    const endEntry = firstEntry + page.entryCount;
    const reader = { view: viewOf(body), offset: 0 };
    if (leaf.repetition > 0) {
      readRleBitPackedHybrid(reader, bitWidthOf(leaf.repetition), repetitions.subarray(firstEntry, endEntry));
    }
    readRleBitPackedHybrid(reader, bitWidthOf(leaf.definition), definitions.subarray(firstEntry, endEntry));
    let count = 0;
    for (let entry = firstEntry; entry < endEntry; entry++)
      if (definitions[entry] === leaf.definition) count++;
    const encoded = body.subarray(reader.offset);
    valuesByPage.push(
      page.kind === 'indexes' ? lookUp(dictionary, encoded, count) : leaf.plain.read(encoded, count),
    );
    firstEntry = endEntry;
  }
  return { definitions, repetitions, values: ([] as Value[]).concat(...valuesByPage) };
}

function lookUp(dictionary: readonly Value[], encoded: Buffer, count: number): Value[] {
  const indexes = new Uint32Array(count);
  readRleBitPackedHybrid(
    { view: viewOf(encoded), offset: 1 },
    encoded.readUint8(0),
    indexes,
    encoded.length - 1,
  );
  const values: Value[] = [];
  for (const index of indexes) {
    const value = dictionary[index];
    if (value === undefined) throw new Error('a page names a value that its dictionary lacks');
    values.push(value);
  }
  return values;
}
