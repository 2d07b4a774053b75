import { isDeletionHeld } from '@geminga/bookie';
import type { Item } from '@geminga/metadata';
import type { KnownBookie } from '../bookies.ts';
import { arrears, tombstones } from '../records.ts';
import type { AuditContext } from './context.ts';
import { applyAll, pagesOf } from './paging.ts';

const TOMBSTONES_PER_PAGE = 1000;
const ARREARS_PER_PAGE = 32;
const RETRY_MS = 5000;

/**
 * Carries tombstones to all bookies: repair leaves copies on some that a ledger no longer names, or did not
 * name yet. What a bookie misses becomes its arrears, so that one that is away slows no later pass.
 */
export class Collector {
  /** Undefined until the arrears that an earlier auditor left have been looked for. */
  private debtors: Set<string> | undefined;

  constructor(private readonly context: AuditContext) {}

  /** Resolves with how soon it is worth running again. */
  async run(): Promise<number> {
    const { metadata, bookies, pauses } = this.context;
    const debtors = (this.debtors ??= await this.findDebtors());
    for await (const page of pagesOf(metadata, tombstones.prefix, TOMBSTONES_PER_PAGE)) {
      if (pauses.isStopped() || (await isDeletionHeld(metadata))) return Infinity;
      await this.collect(page, debtors);
    }
    for (const id of debtors) if (await this.settleArrears(id)) debtors.delete(id);
    return [...debtors].some((id) => bookies.all().get(id)?.live) ? RETRY_MS : Infinity;
  }

  private async collect(page: readonly Item[], debtors: Set<string>): Promise<void> {
    const keys = page.map(({ key }) => tombstones.idOf(key));
    const ledgerIds = keys.map(Number);
    const obeyed = new Set<string>();
    await Promise.all(
      this.recipients().map(async (id) => {
        if (!debtors.has(id) && (await this.deliver(id, ledgerIds))) obeyed.add(id);
      }),
    );
    // Asked again, since repair may have copied one of these to a bookie that joined meanwhile.
    const missed = this.recipients().filter((id) => !obeyed.has(id));
    for (const id of missed) debtors.add(id);
    const batch = `${keys[0] ?? ''}-${Math.max(...page.map(({ revision }) => revision))}`;
    await applyAll(this.context.metadata, [
      ...missed.map((id) => arrears.put(`${id}/${batch}`, { ledgerIds })),
      ...keys.map((key) => tombstones.delete(key)),
    ]);
  }

  /** Resolves with whether none are left. */
  private async settleArrears(bookieId: string): Promise<boolean> {
    const { metadata, bookies, pauses } = this.context;
    const bookie = bookies.all().get(bookieId);
    const isOwed = bookie !== undefined && takesTombstones(bookie);
    if ((isOwed && !bookie.isReachable) || (await isDeletionHeld(metadata))) return false;
    for await (const page of pagesOf(metadata, `${arrears.prefix}${bookieId}/`, ARREARS_PER_PAGE)) {
      const ledgerIds = page.flatMap((item) => arrears.decode(item).value.ledgerIds);
      if (pauses.isStopped() || (isOwed && !(await this.deliver(bookieId, ledgerIds)))) return false;
      await applyAll(
        metadata,
        page.map(({ key }) => ({ kind: 'delete', key })),
      );
    }
    return true;
  }

  private async deliver(bookieId: string, ledgerIds: readonly number[]): Promise<boolean> {
    const { bookies, logger } = this.context;
    if (!bookies.all().get(bookieId)?.isReachable) return false;
    try {
      for (let at = 0; at < ledgerIds.length; at += TOMBSTONES_PER_PAGE) {
        await bookies.connect(bookieId).deleteLedgers(ledgerIds.slice(at, at + TOMBSTONES_PER_PAGE));
      }
      return true;
    } catch (err) {
      logger.warn({ err, bookieId }, 'a bookie cannot delete ledgers yet');
      return false;
    }
  }

  private recipients(): string[] {
    return [...this.context.bookies.all()].filter(([, bookie]) => takesTombstones(bookie)).map(([id]) => id);
  }

  private async findDebtors(): Promise<Set<string>> {
    const debtors = new Set<string>();
    for (let page = {}; ;) {
      const [item] = (await this.context.metadata.list(arrears.prefix, { ...page, limit: 1 })).items;
      if (!item) return debtors;
      const [id = ''] = arrears.idOf(item.key).split('/');
      debtors.add(id);
      // Past every batch of this bookie: their names start with a digit.
      page = { afterKey: `${arrears.prefix}${id}/~` };
    }
  }
}

/** A decommissioned bookie that has been stopped is not expected back, and a lost one returns empty. */
function takesTombstones({ state, live }: KnownBookie): boolean {
  return state === 'active' || state === 'draining' || (state === 'decommissioned' && live !== undefined);
}
