import { readFile, rm } from 'node:fs/promises';
import type { TopicName } from '@geminga/protocol';
import type { WrittenFile } from '../file-writer.ts';
import { ParquetFile, sourceOf } from '../parquet/file.ts';
import { Bindings } from '../rows/bindings.ts';
import type { Field } from '../schema.ts';
import { SYSTEM } from '../system-columns.ts';
import type { QueryOptions, QueryStats } from './api.ts';
import { BrokerLog } from './broker-log.ts';
import { inParallel } from './parallel.ts';
import type { Scan } from './plan.ts';
import type { Scratch } from './scratch.ts';
import { openTablePart, type TablePart } from './table-part.ts';
import { readTail } from './tail.ts';

const PARTITIONS_AT_ONCE = 4;

/** All of a topic's messages at one moment: a snapshot of its table, and the log beyond that snapshot. */
export class TopicRows {
  /** The tail's files with all their columns, if it had to be read to find what those are. */
  private wholeTail: string[] | undefined;

  private constructor(
    private readonly log: BrokerLog,
    private readonly table: TablePart,
    private readonly bindings: Bindings,
    private readonly scratch: Scratch,
    private readonly nowMs: number,
  ) {}

  static async open(
    topic: TopicName,
    scratch: Scratch,
    options: QueryOptions,
    stats: QueryStats,
  ): Promise<TopicRows> {
    const nowMs = options.clock.now();
    const log = await BrokerLog.open(options.broker, topic, stats);
    const table = await openTablePart(log, scratch, options, stats);
    // The ends were taken before, so these are all that the tail can have been published with.
    const schemas = await log.schemas();
    const hasDeleted = !schemas.has(0) && (await log.schemaOf(0)) !== undefined;
    const bindings = new Bindings(table.schema, table.abilities, {
      schemaOf: async (version) => schemas.get(version) ?? (hasDeleted ? log.schemaOf(version) : undefined),
    });
    const rows = new TopicRows(log, table, bindings, scratch, nowMs);
    // A deleted version has columns only if a message names it. Partitions that extend the schema go one by one.
    if (hasDeleted)
      rows.wholeTail = await rows.readTail(1, Infinity, async ({ bytes }) => [await scratch.write(bytes)]);
    for (const version of schemas.keys()) await bindings.load(version);
    return rows;
  }

  get fields(): readonly Field[] {
    return this.bindings.schema.fields;
  }

  /** Makes local files, all with the same columns, that have at least what the scans need. */
  async fetch(scans: readonly Scan[]): Promise<string[]> {
    const needed = this.fields.filter(({ name }) => scans.some(({ columns }) => columns.includes(name)));
    const fields = needed.length > 0 ? needed : [SYSTEM.partition];
    const rowsMax = Math.max(0, ...scans.map((scan) => scan.rowsMax));
    const isWanted = ({ day }: { readonly day: number | undefined }): boolean =>
      day === undefined || scans.some(({ firstDay, lastDay }) => firstDay <= day && day <= lastDay);

    let rowsLeft = rowsMax;
    const files = [];
    for (const file of this.table.files.filter(isWanted)) {
      if (rowsLeft <= 0) break;
      rowsLeft -= file.rowCount;
      files.push(file);
    }
    // The table comes first, since its files can go while the log can always be had.
    const copies = await this.table.copy(files, fields, rowsMax);
    if (rowsLeft <= 0) return copies;

    const thin = async (bytes: Buffer): Promise<string[]> =>
      this.scratch.copy(await ParquetFile.open(sourceOf(bytes)), fields);
    const tail = this.wholeTail
      ? await inParallel(this.wholeTail, 1, async (path) => thin(await takeFile(path)))
      : await this.readTail(PARTITIONS_AT_ONCE, rowsLeft, async (file) =>
          isWanted(file) ? thin(file.bytes) : [],
        );
    return [...copies, ...tail.flat()];
  }

  private readTail(
    partitionsAtOnce: number,
    rowsMax: number,
    keep: (file: WrittenFile) => Promise<string[]>,
  ): Promise<string[]> {
    const { log, bindings, table, nowMs } = this;
    return readTail({ log, bindings, positions: table.positions, partitionsAtOnce, rowsMax, nowMs, keep });
  }
}

async function takeFile(path: string): Promise<Buffer> {
  const bytes = await readFile(path);
  await rm(path);
  return bytes;
}
