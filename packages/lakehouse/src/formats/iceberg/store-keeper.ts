import { GemingaError } from '@geminga/protocol';
import type { TableOptions } from '../api.ts';
import { readIfPresent } from '../objects.ts';
import { VersionLine } from '../versions.ts';
import { parseObject, toJson } from './json.ts';
import type { Head, Keeper, Update } from './keeper.ts';
import { checkStoreIsOurs, metadataFilesIn, plainNumberOf } from './metadata-files.ts';
import { checkMetadata } from './metadata.ts';
import { emptyMetadata, nextMetadata } from './next-metadata.ts';
import { HINT_PATH, METADATA_DIRECTORY } from './paths.ts';

/** Enough of a metadata file to hold the ids of the table and of its snapshot, which we write first. */
const OPENING_BYTES = 128;

const pathOf = (number: number): string => `${METADATA_DIRECTORY}v${number}.metadata.json`;
const numberOf = (url: string | undefined): number => plainNumberOf(url ?? '') ?? 0;

/**
 * Numbered metadata files and a hint at the newest, as Iceberg's Hadoop tables have them. The numbers run ahead of
 * our versions once another engine has set a property. The hint is only for others, and we never go by it.
 */
export class StoreKeeper implements Keeper {
  private readonly line: VersionLine;
  private last: { readonly number: number; readonly opening: Buffer; readonly head: Head } | undefined;

  constructor(private readonly options: TableOptions) {
    const names = { directory: METADATA_DIRECTORY, first: 1, pathOf, versionOf: plainNumberOf };
    this.line = new VersionLine(options.store, names);
  }

  async read(): Promise<Head | undefined> {
    const { store } = this.options;
    for (;;) {
      const { last } = this;
      const number = await this.line.newest(last?.number);
      if (number === undefined) return undefined;
      if (number === last?.number) {
        // The table may have been dropped, and another may have got as far.
        const opening = await readIfPresent(store, pathOf(number), { start: 0, end: last.opening.length });
        if (opening?.equals(last.opening)) return last.head;
      }
      const bytes = await this.line.read(number);
      if (bytes === undefined) continue;
      const metadata = checkMetadata(parseObject(bytes.toString()), store.url, this.options);
      return this.remember(number, bytes, metadata);
    }
  }

  async start(): Promise<Head> {
    const { store } = this.options;
    if ((await metadataFilesIn(this.options)).some((path) => plainNumberOf(path) === undefined)) {
      throw new GemingaError('AlreadyExists', `${store.url} holds a table that belongs to a catalog`);
    }
    return { metadata: emptyMetadata(this.options), url: undefined };
  }

  async swap(base: Head, update: Update): Promise<Head | undefined> {
    const number = numberOf(base.url) + 1;
    const metadata = nextMetadata(base, update, this.options.store.url);
    const bytes = Buffer.from(toJson(metadata));
    try {
      await this.line.create(number, bytes);
    } catch (error) {
      if (error instanceof GemingaError && error.code === 'Fenced') return undefined;
      throw error;
    }
    const head = this.remember(number, bytes, metadata);
    await this.pointHintAt(number);
    return head;
  }

  async tidy({ metadata, url }: Head): Promise<void> {
    const number = numberOf(url);
    const hint = await readIfPresent(this.options.store, HINT_PATH);
    if (hint?.toString() !== String(number)) await this.pointHintAt(await this.line.newest(number));
    await this.line.expireBefore(numberOf(metadata['metadata-log']?.[0]?.['metadata-file']));
  }

  async forget(): Promise<void> {
    await checkStoreIsOurs(this.options);
    await this.options.store.delete([HINT_PATH]);
  }

  /** A write that was slow can undo a later one, so whoever writes the hint looks again afterwards. */
  private async pointHintAt(newest: number | undefined): Promise<void> {
    const { store } = this.options;
    for (let number = newest; number !== undefined;) {
      await store.write(HINT_PATH, Buffer.from(String(number)));
      const written = number;
      number = await this.line.newest(written);
      if (number === written) return;
    }
    await store.delete([HINT_PATH]);
  }

  private remember(number: number, bytes: Buffer, metadata: Head['metadata']): Head {
    const head = { metadata, url: `${this.options.store.url}/${pathOf(number)}` };
    this.last = { number, opening: Buffer.from(bytes.subarray(0, OPENING_BYTES)), head };
    return head;
  }
}
