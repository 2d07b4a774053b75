import { writeRleBitPackedHybrid } from 'hyparquet-writer/src/encoding.js';
import { compressSync } from 'snappy';
import { boundsOf } from './bounds.ts';
import { ByteSink } from './byte-sink.ts';
import { type Dictionary, dictionaryOf } from './dictionary.ts';
import type { Chunk } from './footer.ts';
import type { Output } from './output.ts';
import { headerOf, type Page } from './pages.ts';
import type { Value } from './plain.ts';
import { bitWidthOf, type Leaf, type Stripe } from './tree.ts';

const PAGE_BYTES = 2 ** 20;
/** A binary chunk whose first page keeps more of its size is stored as it is: decompressing slows replay by a third. */
const COMPRESSED_SHARE_MAX = 0.6;

/** The entries of a page, and the values among them. */
interface Span {
  readonly firstEntry: number;
  readonly endEntry: number;
  readonly firstValue: number;
  readonly endValue: number;
}

/** Encodes stripes as column chunks. The library's own writer has neither pages of version 1 nor checksums. */
export class ChunkWriter {
  readonly #output: Output;
  readonly #page = new ByteSink();

  constructor(output: Output) {
    this.#output = output;
  }

  write(leaf: Leaf, stripe: Stripe): Chunk {
    const start = this.#output.byteCount;
    const dictionary = pageSized(leaf, dictionaryOf(leaf.field.type, stripe.values));
    let isCompressed = leaf.field.type.kind === 'binary' ? undefined : true;
    let uncompressedByteCount = 0;

    const flush = (kind: Page['kind'], entryCount: number): void => {
      const { written } = this.#page;
      const compressed = isCompressed === false ? written : compressSync(written, { copyOutputData: true });
      isCompressed ??= compressed.length <= COMPRESSED_SHARE_MAX * written.length;
      const body = isCompressed ? compressed : written;
      const header = headerOf({ kind, entryCount, uncompressedByteCount: written.length, body });
      this.#output.append(header);
      this.#output.append(body);
      uncompressedByteCount += header.length + written.length;
    };

    if (dictionary) {
      leaf.plain.write(this.#page.clear(), dictionary.values);
      flush('dictionary', dictionary.values.length);
    }
    const dictionaryByteCount = this.#output.byteCount - start;
    for (const span of spansOf(leaf, stripe, dictionary ? 2 : leaf.plain.byteCount)) {
      this.#encode(leaf, stripe, span, dictionary);
      flush(dictionary ? 'indexes' : 'values', span.endEntry - span.firstEntry);
    }
    return {
      start,
      byteCount: this.#output.byteCount - start,
      uncompressedByteCount,
      dictionaryByteCount,
      isCompressed: isCompressed === true,
      entryCount: stripe.definitions.length,
      nullCount: stripe.definitions.length - stripe.values.length,
      bounds: boundsOf(leaf, (dictionary ?? stripe).values),
    };
  }

  #encode(leaf: Leaf, stripe: Stripe, span: Span, dictionary: Dictionary | undefined): void {
    const page = this.#page.clear();
    const { firstEntry, endEntry, firstValue, endValue } = span;
    if (leaf.repetition > 0)
      writeLevels(page, stripe.repetitions.subarray(firstEntry, endEntry), leaf.repetition);
    writeLevels(page, stripe.definitions.subarray(firstEntry, endEntry), leaf.definition);
    if (dictionary) {
      // Not every reader takes a width of 0.
      const bitWidth = Math.max(1, bitWidthOf(dictionary.values.length - 1));
      page.appendUint8(bitWidth);
      writeRleBitPackedHybrid(page, dictionary.indexes.subarray(firstValue, endValue), bitWidth);
    } else {
      const { values } = stripe;
      leaf.plain.write(
        page,
        endValue - firstValue < values.length ? values.slice(firstValue, endValue) : values,
      );
    }
  }
}

function writeLevels(page: ByteSink, levels: Uint32Array, largest: number): void {
  const lengthAt = page.index;
  page.appendUint32(0);
  const byteCount = writeRleBitPackedHybrid(page, levels, bitWidthOf(largest));
  page.view.setUint32(lengthAt, byteCount, true);
}

/** Cuts between rows, before the first that starts with a value which the page has no room for. */
function spansOf(leaf: Leaf, stripe: Stripe, valueByteCount: number | undefined): Span[] {
  const { definitions, repetitions, values } = stripe;
  const valueBytesMax =
    valueByteCount === undefined ? byteArraysSizeMax(values) : values.length * valueByteCount;
  if (definitions.length + valueBytesMax <= PAGE_BYTES) {
    return [{ firstEntry: 0, endEntry: definitions.length, firstValue: 0, endValue: values.length }];
  }
  const spans: Span[] = [];
  let [firstEntry, firstValue, value, pageBytes] = [0, 0, 0, 0];
  for (let entry = 0; entry < definitions.length; entry++) {
    const hasValue = definitions[entry] === leaf.definition;
    const byteCount = hasValue ? (valueByteCount ?? byteArraySize(values[value] as Value)) : 1;
    const isFull = pageBytes > 0 && pageBytes + byteCount > PAGE_BYTES;
    if (isFull && (leaf.repetition === 0 || repetitions[entry] === 0)) {
      spans.push({ firstEntry, endEntry: entry, firstValue, endValue: value });
      [firstEntry, firstValue, pageBytes] = [entry, value, 0];
    }
    pageBytes += byteCount;
    if (hasValue) value++;
  }
  return [...spans, { firstEntry, endEntry: definitions.length, firstValue, endValue: value }];
}

function pageSized(leaf: Leaf, dictionary: Dictionary | undefined): Dictionary | undefined {
  let byteCount = 0;
  for (const value of dictionary?.values ?? []) byteCount += leaf.plain.byteCount ?? byteArraySize(value);
  return byteCount <= PAGE_BYTES ? dictionary : undefined;
}

/** Without looking at any character. */
function byteArraysSizeMax(values: readonly Value[]): number {
  let byteCount = 0;
  for (let at = 0; at < values.length && byteCount <= PAGE_BYTES; at++) {
    const value = values[at] as string | Uint8Array;
    byteCount += 4 + (typeof value === 'string' ? 3 * value.length : value.length);
  }
  return byteCount;
}

function byteArraySize(value: Value): number {
  return 4 + (typeof value === 'string' ? Buffer.byteLength(value) : (value as Uint8Array).length);
}
