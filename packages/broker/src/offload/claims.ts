import { isDeepStrictEqual } from 'node:util';
import type { Progress, Recorded, TablePlace } from '@geminga/lakehouse';
import { isDeletionHeld } from '@geminga/ledger';
import type { Stored } from '@geminga/metadata';
import { GemingaError, parseTopicName, topicIdOf } from '@geminga/protocol';
import type { OffloaderContext } from './context.ts';
import type { OffloadMeters } from './meters.ts';
import { isSameSite } from './places.ts';
import { type FailureField, resolvedPlace, type TableRecord, tableRecords } from './records.ts';

const MESSAGE_LENGTH_MAX = 1000;

/** A committer's changes to the records of its tables. Each compares the record that names it as the committer. */
export class Claims {
  constructor(
    private readonly context: OffloaderContext,
    private readonly meters: OffloadMeters,
  ) {}

  /** Shuts out whoever had it before, and gives the record as they left it. */
  take(table: TablePlace): Promise<TableRecord> {
    const { id, incarnation } = this.context;
    return this.change(table, false, (record) => ({ ...record, committer: { id, incarnation } }));
  }

  async check(table: TablePlace): Promise<Recorded> {
    const { positions = [], upserted = [] } = (await this.read(table, true)).value;
    return { positions, upserted };
  }

  async record(table: TablePlace, { positions, floors }: Progress): Promise<void> {
    let commitCount = 0;
    await this.change(table, true, (record) => {
      const known = record.floors ?? [];
      const hasMoved = !isDeepStrictEqual(positions, record.positions ?? []);
      commitCount = Number(isAhead(positions, record.positions));
      return {
        ...record,
        positions,
        floors: positions.map((_, index) => Math.max(floors[index] ?? 0, known[index] ?? 0)),
        ...(hasMoved && { committedAtMs: this.context.clock.now() }),
      };
    });
    this.meters.main.commits += commitCount;
  }

  async recordUpserted(table: TablePlace, upserted: readonly number[]): Promise<void> {
    let commitCount = 0;
    await this.change(table, true, (record) => {
      commitCount = Number(isAhead(upserted, record.upserted));
      return { ...record, upserted };
    });
    this.meters.upsert.commits += commitCount;
  }

  /** Without an error, it clears the last. */
  async report(table: TablePlace, field: FailureField, error: GemingaError | undefined): Promise<void> {
    await this.change(table, true, ({ [field]: failure, ...record }) => {
      if (!error) return record;
      const message = error.message.slice(0, MESSAGE_LENGTH_MAX);
      return { ...record, [field]: { message, count: (failure?.count ?? 0) + 1 } };
    });
  }

  /** Whether its topic has been deleted. Metadata from a backup can lack one that has not. */
  async isGone(table: TablePlace): Promise<boolean> {
    const { metadata } = this.context;
    const isRecorded = (await tableRecords.get(metadata, keyOf(table)))?.value.place.id === table.id;
    return !isRecorded && !(await isDeletionHeld(metadata));
  }

  private async change(
    table: TablePlace,
    mustHold: boolean,
    edit: (record: TableRecord) => TableRecord,
  ): Promise<TableRecord> {
    const key = keyOf(table);
    for (;;) {
      const { value, revision } = await this.read(table, mustHold);
      const edited = edit(value);
      if (isDeepStrictEqual(edited, value)) return value;
      const change = tableRecords.put(key, edited);
      if ((await this.context.metadata.transact([tableRecords.at(key, revision)], [change])).applied)
        return edited;
    }
  }

  private async read(table: TablePlace, mustHold: boolean): Promise<Stored<TableRecord>> {
    const { metadata, incarnation, tiering } = this.context;
    const stored = await tableRecords.get(metadata, keyOf(table));
    if (
      stored?.value.place.id !== table.id ||
      !isSameSite(resolvedPlace(stored.value.place, tiering.dataDirectory), table)
    )
      throw new GemingaError('Fenced', `the table of ${table.topic} has been deleted or moved`);
    if (mustHold && stored.value.committer?.incarnation !== incarnation)
      throw new GemingaError('Fenced', `another process has taken over the table of ${table.topic}`);
    return stored;
  }
}

function isAhead(positions: readonly number[], recorded: readonly number[] = []): boolean {
  return positions.some((position, partition) => position > (recorded[partition] ?? 0));
}

function keyOf({ topic }: TablePlace): string {
  return topicIdOf(parseTopicName(topic));
}
