import { GemingaError } from '@geminga/protocol';
import type { Field } from '../schema.ts';
import type { ByteRange } from '../stores/api.ts';
import type { Columns, ParquetSource, RowGroupInfo } from './api.ts';
import { assemble } from './assemble.ts';
import { decodeChunk } from './chunk-reader.ts';
import { isSameType, matchOf, stripeOfMissing } from './evolution.ts';
import { type Chunk, decodeFooter, type Footer, footerByteCountOf, type RowGroup, sumOf } from './footer.ts';
import { pagesOf } from './pages.ts';
import { decoding, joined, readExactly, readRanges } from './source.ts';
import { type Leaf, leavesOf, type Node, nullStripe, type Stripe, treeOf } from './tree.ts';

export { sourceIn, sourceOf } from './source.ts';

const TAIL_BYTES = 64 * 1024;

/** What a row group has for one leaf of some version of the file's schema. */
export interface FetchedLeaf {
  readonly leaf: Leaf;
  /** Its chunk, with the checksums verified, if that is right for the leaf as it is. */
  readonly verbatim?: { readonly chunk: Chunk; readonly bytes: Buffer };
  decode(): Stripe;
}

/** The chunk that has a leaf's values or, for one under a field that is `missing`, tells where its nulls go. */
interface Origin {
  readonly stored: Leaf;
  readonly missing: Node | undefined;
  readonly chunk: Chunk;
  readonly range: ByteRange;
}

/** A file that `ParquetWriter` wrote. Damage is reported as `DataDamaged`, by the call that meets it. */
export class ParquetFile {
  readonly properties: Record<string, string>;
  readonly rowGroups: readonly RowGroupInfo[];
  readonly #source: ParquetSource;
  readonly #footer: Footer;
  readonly #chunkIndexes: ReadonlyMap<Leaf, number>;

  private constructor(source: ParquetSource, footer: Footer) {
    this.#source = source;
    this.#footer = footer;
    this.#chunkIndexes = new Map(leavesOf(footer.columns).map((leaf, at) => [leaf, at]));
    this.properties = footer.properties;
    this.rowGroups = footer.rowGroups.map(({ rowCount, chunks }) => ({
      rowCount,
      byteCount: sumOf(chunks, 'byteCount'),
    }));
  }

  /** It fetches the last `tailBytes`, and then the rest of a footer that is longer. */
  static async open(source: ParquetSource, tailBytes = TAIL_BYTES): Promise<ParquetFile> {
    const end = source.byteCount;
    let tail = await readExactly(source, { start: Math.max(0, end - tailBytes), end });
    const byteCount = decoding(source, () => footerByteCountOf(tail, end));
    if (byteCount > tail.length) {
      tail = Buffer.concat([
        await readExactly(source, { start: end - byteCount, end: end - tail.length }),
        tail,
      ]);
    }
    // A copy, since the bounds are views of it, and should keep nothing else in memory.
    const footer = decoding(source, () => decodeFooter(Buffer.from(tail.subarray(-byteCount)), source.name));
    return new ParquetFile(source, footer);
  }

  /**
   * Fields are matched by id. Those that the file lacks are nulls, and narrower ones are widened. A long or a time
   * is a number where that is safe, a struct has all its fields, and binary values are views of larger buffers.
   */
  async read(rowGroup: number, fields: readonly Field[]): Promise<Columns> {
    const { rowCount } = this.#rowGroup(rowGroup);
    const columns = treeOf(fields);
    const fetched = await this.fetch(rowGroup, leavesOf(columns));
    return columns.map((column) => {
      const stripes = fetched.splice(0, column.leaves.length).map((part) => part.decode());
      return assemble(column, stripes, rowCount);
    });
  }

  /** What `read` fetches, in order, with adjacent chunks as one range. */
  rangesOf(rowGroup: number, fields: readonly Field[]): ByteRange[] {
    const group = this.#rowGroup(rowGroup);
    return joined(leavesOf(treeOf(fields)).flatMap((leaf) => this.#originOf(group, leaf)?.range ?? []));
  }

  /** The step that reading and copying share. */
  async fetch(rowGroup: number, leaves: readonly Leaf[]): Promise<FetchedLeaf[]> {
    const source = this.#source;
    const group = this.#rowGroup(rowGroup);
    const origins = leaves.map((leaf) => this.#originOf(group, leaf));
    const ranges = origins.flatMap((origin) => origin?.range ?? []);
    const bytesAt = await readRanges(source, ranges);
    return leaves.map((leaf, at) => {
      const origin = origins[at];
      if (!origin) return { leaf, decode: () => nullStripe(leaf, group.rowCount) };
      const { stored, missing, chunk, range } = origin;
      const bytes = bytesAt(range);
      const part = `column ${stored.names.join('.')} of row group ${rowGroup}`;
      const pages = decoding(source, () => pagesOf(bytes, chunk.entryCount), part);
      const decode = (): Stripe => decoding(source, () => decodeChunk(stored, chunk, pages), part);
      if (missing) return { leaf, decode: () => stripeOfMissing(leaf, missing, decode()) };
      return { leaf, decode, verbatim: isSameType(stored, leaf) ? { chunk, bytes } : undefined };
    });
  }

  #originOf({ chunks }: RowGroup, leaf: Leaf): Origin | undefined {
    const match = matchOf(leaf, this.#footer.columns);
    return match?.stored.leaves
      .map((stored) => {
        const chunk = chunks[this.#chunkIndexes.get(stored) as number] as Chunk;
        const range = { start: chunk.start, end: chunk.start + chunk.byteCount };
        return { stored, missing: match.missing, chunk, range };
      })
      .reduce((smallest, origin) => (origin.chunk.byteCount < smallest.chunk.byteCount ? origin : smallest));
  }

  #rowGroup(index: number): RowGroup {
    const { rowGroups } = this.#footer;
    const group = rowGroups[index];
    if (group) return group;
    throw new GemingaError(
      'InvalidArgument',
      `There is no row group ${index} in a file of ${rowGroups.length}`,
    );
  }
}
