import { GemingaError } from '@geminga/protocol';
import { type OpenedEntry, openEntry, prepareToOpen, unopenedMessageOf } from '@geminga/protocol/messages';
import type { StoredMessage } from '@geminga/protocol/messages';
import type { Binding } from '../values/api.ts';
import type { Bindings } from './bindings.ts';
import { type Chunks, JOINED_BYTES_MAX } from './chunks.ts';
import type { PagedEntry } from './pages.ts';
import type { Row, RowSink, Undecoded } from './row.ts';

const NONE = [] as const;

/** Turns one partition's entries into rows, in order. No entry can make it fail. */
export class Unpacker {
  /** The entries that have made no row. Their items go with the next. */
  private carried: PagedEntry[] = [];
  private carriedBytes = 0;
  private readonly row = {} as Row;

  constructor(
    private readonly bindings: Bindings,
    private readonly chunks: Pick<Chunks, 'add'>,
    private readonly sink: RowSink,
  ) {
    sink.useSchema(bindings.schema);
  }

  /** The first entry that is in no row yet. */
  get firstCarried(): PagedEntry | undefined {
    return this.carried[0];
  }

  /** Returns a promise only if it has to wait, for a codec, a schema or earlier chunks. */
  add(paged: PagedEntry): Promise<void> | undefined {
    this.carried.push(paged);
    this.carriedBytes += paged.item.length;
    return this.unpack(paged, paged.entry);
  }

  /** Gives the entries that are carried a marked row of their own. */
  flush(): void {
    const last = this.carried.at(-1);
    if (last) this.addUnopened(last, last.entry, 'chunks');
  }

  private unpack(paged: PagedEntry, entry: Buffer): Promise<void> | undefined {
    const codec = prepareToOpen(entry);
    if (codec) return codec.then(() => this.unpack(paged, entry));
    let opened: OpenedEntry;
    try {
      opened = openEntry(entry);
    } catch (error) {
      const isEncrypted = GemingaError.from(error).code === 'NotImplemented';
      this.addUnopened(paged, entry, isEncrypted ? 'encrypted' : 'unreadable');
      return undefined;
    }
    if (opened.isChunk) return this.addChunk(paged);

    const version = versionIn(opened.schemaVersion);
    const binding = version === undefined ? null : this.bindings.of(version);
    if (binding !== undefined) {
      this.addMessages(paged, opened, version, binding);
      return undefined;
    }
    return this.bindings.load(version ?? 0).then((loaded) => {
      this.sink.useSchema(this.bindings.schema);
      this.addMessages(paged, opened, version, loaded);
    });
  }

  private async addChunk(paged: PagedEntry): Promise<void> {
    const joined = await this.chunks.add(paged);
    if (typeof joined === 'object') await this.unpack(paged, joined.entry);
    else if (joined === 'broken' || this.carriedBytes > JOINED_BYTES_MAX) this.flush();
  }

  private addMessages(
    paged: PagedEntry,
    { messages, batchSize }: OpenedEntry,
    version: number | undefined,
    binding: Binding | null,
  ): void {
    const { row } = this;
    row.place = paged;
    row.batchSize = batchSize;
    row.schemaVersion = version;
    let index = -1;
    for (const message of messages) {
      index++;
      if (message.isCompactedOut) continue;
      row.batchIndex = batchSize === undefined ? undefined : index;
      row.columns = row.cells = NONE;
      if (message.nullValue) this.addRow(message, 'null_value');
      else if (binding) this.addRow(message, this.decode(message, binding));
      else this.addRow(message, version === undefined ? 'no_schema' : 'unusable_schema');
    }
    if (this.carriedBytes > JOINED_BYTES_MAX) this.flush();
  }

  private decode(message: StoredMessage, binding: Binding): Undecoded | undefined {
    try {
      this.row.cells = binding.decode(message);
      this.row.columns = binding.columns;
      return undefined;
    } catch {
      return 'misfit';
    }
  }

  private addUnopened(paged: PagedEntry, entry: Buffer, why: Undecoded): void {
    const { row } = this;
    const message = unopenedMessageOf(entry);
    row.place = paged;
    row.batchIndex = row.batchSize = undefined;
    row.schemaVersion = versionIn(message.schemaVersion);
    row.columns = row.cells = NONE;
    this.addRow(message, why);
  }

  private addRow(message: StoredMessage, undecoded: Undecoded | undefined): void {
    const { row, carried } = this;
    row.message = message;
    row.undecoded = undecoded;
    row.raw =
      carried.length > 1 ? Buffer.concat(carried.map(({ item }) => item)) : (carried[0]?.item ?? null);
    if (carried.length > 0) this.carried = [];
    this.carriedBytes = 0;
    this.sink.add(row);
  }
}

/** A big-endian u64, read without a BigInt. One that is absurdly high names no version, however it is rounded. */
function versionIn(bytes: Buffer | undefined): number | undefined {
  if (bytes?.length !== 8) return undefined;
  return Math.min(bytes.readUInt32BE(0) * 2 ** 32 + bytes.readUInt32BE(4), Number.MAX_SAFE_INTEGER);
}
