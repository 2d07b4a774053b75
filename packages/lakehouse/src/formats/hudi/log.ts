import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import pLimit from 'p-limit';
import { checkFormatVersion, GemingaError, hasShape, parseStored } from '@geminga/protocol';
import { SerialQueue } from '@geminga/runtime';
import type { ObjectStore } from '../../stores/api.ts';
import { TABLE_FORMAT_VERSION } from '../api.ts';
import { listPaths, readIfPresent } from '../objects.ts';
import { VersionLine } from '../versions.ts';
import { OWN_DIRECTORY } from './layout.ts';
import { anotherTable } from './properties.ts';
import { advance, type Entry, ENTRY_SHAPE, STATE_SHAPE, type TableState } from './state.ts';
import { subdirectory } from './subdirectory.ts';

const CHECKPOINT_INTERVAL = 100;
const READS_MAX = 16;
/** A checkpoint of a million files has less. */
const PLAIN_BYTES_MAX = 400 * 1024 * 1024;
const ENTRIES = 'log/';
const CHECKPOINTS = 'checkpoints/';

/**
 * Hudi's timeline cannot decide between two writers, as each names its commit by its own clock. This log of
 * numbered entries does, and the timeline follows it.
 */
export class Log {
  private readonly store: ObjectStore;
  private readonly line: VersionLine;
  private readonly loads = new SerialQueue();
  private known: TableState | undefined;

  constructor(
    tableStore: ObjectStore,
    private readonly tableId: string,
  ) {
    this.store = subdirectory(tableStore, OWN_DIRECTORY);
    this.line = new VersionLine(this.store, {
      directory: ENTRIES,
      first: 1,
      pathOf: (version) => pathOf(ENTRIES, version),
      versionOf,
    });
  }

  load(): Promise<TableState | undefined> {
    return this.loads.run(async () => (this.known = await this.catchUp(this.known)));
  }

  /** Rejects with `Fenced` if the entry's version is taken. */
  async append(base: TableState | undefined, entry: Entry): Promise<TableState> {
    await this.line.create(entry.version, await this.encode(entry));
    return (this.known = advance(base, [], entry));
  }

  async checkpointIfDue(state: TableState): Promise<void> {
    if (state.last.version % CHECKPOINT_INTERVAL === 0) await this.checkpoint(state);
  }

  /** Deletes the entries of expired versions, once a checkpoint stands for them, and all older checkpoints. */
  async trim(state: TableState): Promise<void> {
    const { oldestKeptVersion, version } = state.last;
    const checkpoints = await this.checkpoints();
    let newest = checkpoints.at(-1) ?? 1;
    if (newest < oldestKeptVersion) {
      await this.checkpoint(state);
      newest = version;
    }
    await this.line.expireBefore(oldestKeptVersion);
    await this.store.delete(
      checkpoints.filter((each) => each < newest).map((each) => pathOf(CHECKPOINTS, each)),
    );
  }

  private async catchUp(known: TableState | undefined): Promise<TableState | undefined> {
    for (let lastFailure = ''; ;) {
      const newest = await this.line.newest(known?.last.version);
      if (newest === undefined) return undefined;
      const lag = known === undefined ? Infinity : newest - known.last.version;
      if (lag === 0) return known;
      const start = lag > 0 && lag <= CHECKPOINT_INTERVAL ? known : await this.newestCheckpoint();
      const state = await this.replay(start, newest);
      if (state !== undefined) return state;

      // A sweep can take entries from under a reader, but then the next attempt finds a newer checkpoint.
      const failure = `version ${(start?.last.version ?? 0) + 1}`;
      if (failure === lastFailure) {
        throw new GemingaError('DataDamaged', `${this.store.url} lacks an entry, from ${failure} on`);
      }
      lastFailure = known === undefined ? failure : '';
      known = undefined;
    }
  }

  /** Undefined if an entry is gone. */
  private async replay(start: TableState | undefined, newest: number): Promise<TableState | undefined> {
    const first = (start?.last.version ?? 0) + 1;
    if (first > newest) return start;
    // With a checkpoint lost, the versions to look for could be all that there ever were.
    if (newest - first > CHECKPOINT_INTERVAL && (await this.line.floor()) > first) return undefined;
    const versions = Array.from({ length: newest - first + 1 }, (_, at) => first + at);
    const found = await pLimit(READS_MAX).map(versions, (each) => this.read<Entry>(pathOf(ENTRIES, each)));
    if (found.includes(undefined) || (await this.line.floor()) > first) return undefined;
    const entries = found.filter((entry) => entry !== undefined);
    const last = entries.pop();
    return last && advance(start, entries, last);
  }

  private async newestCheckpoint(): Promise<TableState | undefined> {
    for (let gone: number | undefined; ;) {
      const version = (await this.checkpoints()).at(-1);
      if (version === undefined || version === gone) return undefined;
      const state = await this.read<TableState>(pathOf(CHECKPOINTS, version));
      if (state !== undefined) return state;
      gone = version;
    }
  }

  private async checkpoints(): Promise<number[]> {
    const paths = await listPaths(this.store, CHECKPOINTS);
    return paths.flatMap((path) => versionOf(path) ?? []).sort((a, b) => a - b);
  }

  private async checkpoint(state: TableState): Promise<void> {
    await this.store.write(pathOf(CHECKPOINTS, state.last.version), await this.encode(state));
  }

  /** Gzip also gives it a checksum. */
  private encode(content: Entry | TableState): Promise<Buffer> {
    const stored: Stored<unknown> = { formatVersion: TABLE_FORMAT_VERSION, tableId: this.tableId, content };
    return promisify(gzip)(JSON.stringify(stored));
  }

  private async read<T extends Entry | TableState>(path: string): Promise<T | undefined> {
    const bytes = await readIfPresent(this.store, path);
    if (bytes === undefined) return undefined;
    const url = `${this.store.url}/${path}`;
    let stored: Stored<T>;
    try {
      const plain = await promisify(gunzip)(bytes, { maxOutputLength: PLAIN_BYTES_MAX });
      stored = parseStored(url, plain.toString(), { formatVersion: 'count' }) as Stored<T>;
    } catch (cause) {
      throw new GemingaError('DataDamaged', `${url} cannot be read`, { cause });
    }
    checkFormatVersion(url, stored.formatVersion, TABLE_FORMAT_VERSION);
    if (stored.tableId !== this.tableId) throw anotherTable(this.store.url);
    if (hasShape(stored.content, path.startsWith(ENTRIES) ? ENTRY_SHAPE : STATE_SHAPE)) return stored.content;
    throw new GemingaError('DataDamaged', `${url} is not as Geminga writes it`);
  }
}

interface Stored<T> {
  readonly formatVersion: number;
  readonly tableId: string;
  readonly content: T;
}

function pathOf(directory: string, version: number): string {
  return `${directory}${String(version).padStart(20, '0')}.json.gz`;
}

function versionOf(path: string): number | undefined {
  const digits = /^[a-z]+\/(\d{20})\.json\.gz$/.exec(path)?.[1];
  return digits === undefined ? undefined : Number(digits);
}
