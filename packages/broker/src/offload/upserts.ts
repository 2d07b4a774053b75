import type { RoundOutcome } from '@geminga/lakehouse';
import type { LakehouseSettings } from '@geminga/protocol';
import type { Clock } from '@geminga/runtime';
import type { TableRecord } from './records.ts';
import { retryDelayMs } from './schedule.ts';

const AT_ONCE_MAX = 8;

export interface Upserted {
  readonly record: TableRecord;
  readonly settings: LakehouseSettings;
}

interface Turn {
  mayStartAtMs: number;
  tidyAtMs: number;
  failures: number;
}

/** Gives rounds to upsert tables. They have their own, so that a long rewrite does not delay the first table. */
export class Upserts {
  /** By the id of the first table. */
  private turns = new Map<string, Turn>();
  private readonly running = new Set<string>();

  /** `work` resolves with undefined if the round fails. */
  constructor(
    private readonly clock: Clock,
    private readonly work: (table: Upserted) => Promise<RoundOutcome | undefined>,
  ) {}

  isBusy(tableId: string): boolean {
    return this.running.has(tableId);
  }

  maintain(tables: readonly Upserted[]): void {
    const nowMs = this.clock.monotonic();
    const turns = tables.map((table) => {
      const { id } = table.record.place;
      return { id, table, turn: this.turns.get(id) ?? { mayStartAtMs: 0, tidyAtMs: 0, failures: 0 } };
    });
    this.turns = new Map(turns.map(({ id, turn }) => [id, turn]));
    const due = turns
      .filter(({ id, turn }) => !this.running.has(id) && turn.mayStartAtMs <= nowMs)
      .filter(({ table, turn }) => turn.tidyAtMs <= nowMs || isBehind(table.record))
      .sort((one, other) => one.turn.mayStartAtMs - other.turn.mayStartAtMs);
    for (const { table, turn } of due.slice(0, AT_ONCE_MAX - this.running.size)) void this.run(table, turn);
  }

  private async run(table: Upserted, turn: Turn): Promise<void> {
    const { id } = table.record.place;
    const startedAtMs = this.clock.monotonic();
    this.running.add(id);
    const outcome = await this.work(table);
    this.running.delete(id);
    const nowMs = this.clock.monotonic();
    turn.failures = outcome ? 0 : turn.failures + 1;
    turn.tidyAtMs = outcome?.hasMore === false ? nowMs + outcome.tidyInMs : 0;
    // A commit costs about the same however little it brings, so a table that keeps up rests as long as it worked.
    const restMs = outcome?.hasMore ? 0 : nowMs - startedAtMs;
    turn.mayStartAtMs = nowMs + (outcome ? restMs : retryDelayMs(turn.failures));
  }
}

function isBehind({ positions = [], upserted = [] }: TableRecord): boolean {
  return positions.some((position, partition) => position > (upserted[partition] ?? 0));
}
