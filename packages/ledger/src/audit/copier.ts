import type { EntryRange } from '@geminga/bookie';
import type { Versioned } from '@geminga/metadata';
import { GemingaError } from '@geminga/protocol';
import { bookiesOf, gapsOf } from '../layout.ts';
import { LedgerReader } from '../reader.ts';
import { type LedgerRecord, replaceLedgerRecord, VACANCY } from '../records.ts';
import type { AuditContext } from './context.ts';
import type { Holdings } from './inventory.ts';
import type { Plan } from './plan.ts';

const RUN_BYTES_MAX = 1024 * 1024;
/** Copying may run this far ahead of its rate, which spares small ledgers a timer each. */
const BURST_MS = 100;

/** Brings the replicas of closed ledgers into line with a plan, at a bounded rate for all of them together. */
export class Copier {
  copiedBytes = 0;
  private paidUntilMs = 0;

  constructor(
    private readonly context: AuditContext,
    private readonly bytesPerSecondMax: number,
  ) {}

  /** Does all that it can, and then throws the first failure. */
  async restore(
    ledgerId: number,
    record: Versioned<LedgerRecord>,
    plan: Plan,
    holdings: Holdings,
  ): Promise<void> {
    const { metadata, placement, roll } = this.context;
    const { target } = plan;
    const gaining = gainersOf(record.value, target);
    const failures = new Map<string, unknown>();
    for (const id of bookiesOf(target)) {
      if (!holdings.has(id) && !gaining.includes(id)) continue;
      try {
        const held = holdings.get(id) ?? (await this.ask(id, () => this.holdingsOf(id, ledgerId)));
        await this.fill(ledgerId, record, id, gapsOf(target, target.lastEntryId, id, held));
      } catch (error) {
        failures.set(id, error);
      }
    }

    if (plan.movesReplicas && !gaining.some((id) => failures.has(id))) {
      const { conditions, operations } = replaceLedgerRecord(ledgerId, record.revision, target);
      const { applied } = await metadata.transact(
        [...conditions, ...placement.stillActive(gaining)],
        operations,
      );
      if (!applied)
        throw new GemingaError('Unavailable', 'it or its bookies changed while it was being copied');
      const staying = bookiesOf(target);
      for (const id of bookiesOf(record.value)) if (!staying.includes(id)) roll.reliefOf(id).ledgersMoved++;
    }
    for (const failure of failures.values()) throw failure;
  }

  private async holdingsOf(bookieId: string, ledgerId: number): Promise<readonly EntryRange[]> {
    const [held = []] = await this.context.bookies.connect(bookieId).holdings([ledgerId]);
    return held;
  }

  private async fill(
    ledgerId: number,
    record: Versioned<LedgerRecord>,
    bookieId: string,
    gaps: readonly EntryRange[],
  ): Promise<void> {
    const { bookies, roll } = this.context;
    const reader = new LedgerReader(ledgerId, record, this.context);
    const relieved = bookiesOf(record.value).filter((id) => roll.isLeaving(id));
    const runBytes = Math.min(RUN_BYTES_MAX, Math.ceil(this.bytesPerSecondMax / 4));
    let unreadable: GemingaError | undefined;
    for (const [firstEntryId, lastEntryId] of gaps) {
      for (let entryId = firstEntryId; entryId <= lastEntryId;) {
        // These appends could use the reserve, which is not there for repair.
        if (!bookies.all().get(bookieId)?.live?.writable) {
          throw new GemingaError(
            'Unavailable',
            `bookie ${bookieId} lacks entries, and is full or not running`,
          );
        }
        const run = await reader.read(entryId, lastEntryId, runBytes).catch((cause: unknown) => {
          const { code, message } = GemingaError.from(cause);
          unreadable ??= new GemingaError(code, `entry ${entryId} cannot be read: ${message}`, { cause });
        });
        if (!run) break;
        await this.pace(run.bytes.length);
        await this.ask(bookieId, () =>
          bookies.connect(bookieId).append({ ledgerId, run, lastAddConfirmed: -1, kind: 'recovery' }),
        );
        this.copiedBytes += run.bytes.length;
        for (const id of relieved) roll.reliefOf(id).bytesCopied += run.bytes.length;
        entryId += run.count;
      }
      // Damage is local, and later gaps may be spared. A bookie that does not answer would only cost more waits.
      if (unreadable?.retryable) break;
    }
    if (unreadable) throw unreadable;
  }

  private async ask<T>(bookieId: string, call: () => Promise<T>): Promise<T> {
    try {
      return await call();
    } catch (cause) {
      const { code, message } = GemingaError.from(cause, 'Unavailable');
      // `Fenced` means that the ledger has been deleted, which is not the bookie's fault.
      if (code !== 'Fenced') this.context.placement.suspect(bookieId);
      throw new GemingaError(code, `bookie ${bookieId} cannot take a copy: ${message}`, { cause });
    }
  }

  private async pace(bytes: number): Promise<void> {
    const { clock, pauses } = this.context;
    const nowMs = clock.monotonic();
    this.paidUntilMs = Math.max(this.paidUntilMs, nowMs) + (1000 * bytes) / this.bytesPerSecondMax;
    if (this.paidUntilMs - nowMs > BURST_MS) await pauses.wait(this.paidUntilMs - nowMs - BURST_MS);
    if (pauses.isStopped()) throw new GemingaError('Closed', 'the auditor has stopped');
  }
}

/** The bookies that `target` gives entries which `ledger` did not. They must have them before it is recorded. */
function gainersOf(ledger: LedgerRecord, target: LedgerRecord): string[] {
  const gaining = target.fragments.flatMap(({ bookies }, index) => {
    const before = ledger.fragments[index]?.bookies ?? [];
    return bookies.filter(
      (id, slot) => id !== VACANCY && (bookies.length !== before.length || id !== before[slot]),
    );
  });
  return [...new Set(gaining)];
}
