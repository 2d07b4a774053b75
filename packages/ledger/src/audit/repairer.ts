import type { Item, Versioned } from '@geminga/metadata';
import { GemingaError } from '@geminga/protocol';
import { bookiesOf } from '../layout.ts';
import { ledgerKey, type LedgerRecord, ledgerRecords, repairMarks } from '../records.ts';
import { recover } from '../recovery.ts';
import type { AuditContext } from './context.ts';
import type { Copier } from './copier.ts';
import type { Flood } from './flood.ts';
import { type Holdings, horizonOf, Inventory, lackingIn } from './inventory.ts';
import { pagesOf } from './paging.ts';
import { canBeClosed, namesMissingBookie, planFor } from './plan.ts';

const MARKS_PER_PAGE = 100;
const LEDGERS_AT_ONCE = 4;
/** How long the owner of an open ledger has to close it, before it is fenced. */
const OWNER_GRACE_MS = 30_000;
const RETRY_MS_MIN = 500;
const RETRY_MS_MAX = 30_000;
/** Of open ledgers, and of the others. Any more are tried at every pass, and wait their turn to be fenced. */
const DELAYS_MAX = 100_000;

/** A marked ledger that could not be dealt with yet. */
interface Delay {
  readonly markRevision: number;
  readonly reason: string;
  readonly waitMs: number;
  retryAtMs: number;
  readonly notice: Notice | undefined;
}

/** Since when an open ledger has needed repair, and its last entry then. Later ones may just be in flight. */
interface Notice {
  readonly sinceMs: number;
  readonly horizon: number;
}

type Verdict = 'done' | { readonly reason: string; readonly notice?: Notice | undefined };

/**
 * Works through the marked ledgers. A mark goes once nothing more can be done as the bookies stand: the
 * surveyor marks the ledger again when that changes.
 */
export class Repairer {
  private readonly open = new Map<number, Delay>();
  private readonly stuck = new Map<number, Delay>();

  constructor(
    private readonly context: AuditContext,
    private readonly copier: Copier,
    private readonly flood: Flood,
    /** Called when a survey would find something different. */
    private readonly onProgress: () => void,
  ) {}

  /** Without the open ledgers that only wait for their owners to close them. */
  get stuckCount(): number {
    return this.stuck.size;
  }

  /** What holds up a marked ledger, if anything. */
  reasonFor(ledgerId: number): string | undefined {
    return this.delayOf(ledgerId)?.reason;
  }

  /** Has the next pass try every ledger. */
  hurry(): void {
    for (const delay of this.delays()) delay.retryAtMs = 0;
  }

  /** Resolves with how soon it is worth running again. */
  async run(): Promise<number> {
    const { metadata, bookies, clock, pauses } = this.context;
    const inventory = new Inventory(bookies);
    const unmarked = new Set([...this.open.keys(), ...this.stuck.keys()]);
    let nextMs = Infinity;
    for await (const page of pagesOf(metadata, repairMarks.prefix, MARKS_PER_PAGE)) {
      if (pauses.isStopped()) return Infinity;
      const due = new Map<number, Item>();
      for (const mark of page) {
        const ledgerId = Number(repairMarks.idOf(mark.key));
        const delay = this.delayOf(ledgerId);
        unmarked.delete(ledgerId);
        if (delay?.markRevision !== mark.revision || delay.retryAtMs <= clock.monotonic())
          due.set(ledgerId, mark);
      }
      if (!(await this.repairPage(due, inventory))) nextMs = 0;
    }
    for (const ledgerId of unmarked) this.forget(ledgerId);
    for (const { retryAtMs } of this.delays()) nextMs = Math.min(nextMs, retryAtMs);
    return nextMs - clock.monotonic();
  }

  /** Resolves with false if a mark was written again meanwhile, which calls for another look. */
  private async repairPage(marks: ReadonlyMap<number, Item>, inventory: Inventory): Promise<boolean> {
    const { metadata, pauses } = this.context;
    const done: Item[] = [];
    const conclude = (ledgerId: number, mark: Item, verdict: Verdict): void => {
      if (verdict !== 'done') return this.postpone(ledgerId, mark, verdict.reason, verdict.notice);
      this.forget(ledgerId);
      done.push(mark);
    };

    const jobs = await Promise.all(
      [...marks].map(async ([ledgerId, mark]) => {
        const item = await metadata.get(ledgerRecords.prefix + ledgerKey(ledgerId));
        try {
          if (item) return [{ ledgerId, mark, record: ledgerRecords.decode(item) }];
          conclude(ledgerId, mark, 'done');
        } catch (error) {
          conclude(ledgerId, mark, { reason: GemingaError.from(error).message });
        }
        return [];
      }),
    ).then((found) => found.flat());
    const holdings = await inventory.take(
      new Map(jobs.map(({ ledgerId, record }) => [ledgerId, record.value])),
    );

    const queue = jobs.values();
    const work = async (): Promise<void> => {
      for (const { ledgerId, mark, record } of queue) {
        if (pauses.isStopped()) return;
        const { reason, notice } = this.delayOf(ledgerId) ?? {};
        const verdict = await this.repair(
          ledgerId,
          record,
          holdings.get(ledgerId) ?? new Map(),
          inventory,
        ).catch((error: unknown): Verdict => ({ reason: GemingaError.from(error).message, notice }));
        conclude(ledgerId, mark, verdict);
        const isNews = verdict === 'done' || verdict.reason !== reason;
        if (isNews && namesMissingBookie(this.context, record.value)) this.onProgress();
      }
    };
    await Promise.all(Array.from({ length: LEDGERS_AT_ONCE }, work));
    // Before any wait: a survey does not mark a ledger that has a mark, even if it has just lost a bookie.
    const wereDropped = await this.dropMarks(done);
    // Marks that only call for a check can wait. Those of ledgers that have lost a bookie cannot.
    const isRoutine = !jobs.some(({ record }) => namesMissingBookie(this.context, record.value));
    if (isRoutine && jobs.length > 0) await this.flood.ebb();
    return wereDropped;
  }

  private async dropMarks(marks: readonly Item[]): Promise<boolean> {
    if (marks.length === 0) return true;
    const { applied } = await this.context.metadata.transact(
      marks.map(({ key, revision }) => ({ key, revision })),
      marks.map(({ key }) => ({ kind: 'delete', key })),
    );
    return applied;
  }

  private async repair(
    ledgerId: number,
    record: Versioned<LedgerRecord>,
    holdings: Holdings,
    inventory: Inventory,
  ): Promise<Verdict> {
    const { context } = this;
    const ledger = record.value;
    const notice =
      ledger.state === 'closed'
        ? undefined
        : (this.open.get(ledgerId)?.notice ?? {
            sinceMs: context.clock.monotonic(),
            horizon: horizonOf(ledger, holdings),
          });
    const lacking = lackingIn(ledger, holdings, notice?.horizon ?? ledger.lastEntryId);
    const full = lacking.filter((id) => context.bookies.all().get(id)?.live?.writable === false);
    const inLimbo = await inventory.limboOf(ledgerId, ledger);
    const plan = planFor(context, ledgerId, ledger, full);
    // One that is left open in limbo could not be recovered after the next loss.
    const needsClosing = plan.movesReplicas || lacking.length > full.length || inLimbo.length > 0;

    if (!notice) {
      await this.copier.restore(ledgerId, record, plan, holdings);
    } else if (needsClosing && canBeClosed(context, ledger, inLimbo)) {
      if (context.clock.monotonic() - notice.sinceMs < OWNER_GRACE_MS) {
        return { reason: 'it is open: its owner has 30 s to close it, and then it is fenced', notice };
      }
      context.logger.info({ ledgerId, topic: ledger.topic }, 'fencing an open ledger that needs repair');
      const { record: closed } = await recover(context, ledgerId);
      const held = await inventory.take(new Map([[ledgerId, closed.value]]));
      return this.repair(ledgerId, closed, held.get(ledgerId) ?? new Map(), inventory);
    } else if (inLimbo.length > 0) {
      return { reason: 'it is open, and with the damage to its bookies only its owner can close it' };
    } else if (lacking.length > 0) {
      return { reason: plan.obstacle ?? 'a bookie lacks entries, and cannot be given them yet' };
    }
    const failure = bookiesOf(plan.target)
      .map((id) => inventory.failures.get(id))
      .find(Boolean);
    return failure ? { reason: `a replica cannot be checked: ${failure.message}` } : 'done';
  }

  private postpone(ledgerId: number, mark: Item, reason: string, notice: Notice | undefined): void {
    const { clock, logger, pauses } = this.context;
    const before = this.delayOf(ledgerId);
    const delays = notice ? this.open : this.stuck;
    this.forget(ledgerId);
    if (delays.size >= DELAYS_MAX || pauses.isStopped()) return;
    const waitMs = before?.reason === reason ? Math.min(RETRY_MS_MAX, 2 * before.waitMs) : RETRY_MS_MIN;
    if (waitMs === RETRY_MS_MAX && before?.waitMs !== waitMs)
      logger.warn({ ledgerId, reason }, 'a ledger cannot be repaired');
    const nowMs = clock.monotonic();
    const fenceAtMs = notice ? notice.sinceMs + OWNER_GRACE_MS : 0;
    const retryAtMs = Math.min(nowMs + waitMs, fenceAtMs > nowMs ? fenceAtMs : Infinity);
    delays.set(ledgerId, { markRevision: mark.revision, reason, waitMs, retryAtMs, notice });
  }

  private delayOf(ledgerId: number): Delay | undefined {
    return this.open.get(ledgerId) ?? this.stuck.get(ledgerId);
  }

  private *delays(): Generator<Delay> {
    yield* this.open.values();
    yield* this.stuck.values();
  }

  private forget(ledgerId: number): void {
    this.open.delete(ledgerId);
    this.stuck.delete(ledgerId);
  }
}
