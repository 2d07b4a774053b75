import type { Condition, Versioned } from '@geminga/metadata';
import { GemingaError } from '@geminga/protocol';
import type { LedgerContext } from './context.ts';
import { isSameEnsemble, isSameLayout, lastFragmentOf, withFragment } from './layout.ts';
import { ledgerKey, type LedgerRecord, ledgerRecords, replaceLedgerRecord } from './records.ts';

export interface EnsembleEvents {
  changed(): void;
  fenced(reason: GemingaError): void;
}

/** The record of an open ledger, which only its writer changes, and only by giving it a new last fragment. */
export class Ensemble {
  /** Sent to metadata with no known outcome. Either this or `record` may be what a recovery reads. */
  proposal: LedgerRecord | undefined;
  /** What the proposal asks of its newcomers, and who hears of its outcome. */
  private terms: { readonly conditions: readonly Condition[]; readonly events: EnsembleEvents } | undefined;
  private attempt: Promise<void> | undefined;
  /** Those who were replaced never come back, so two bad bookies cannot take turns. */
  private shunned: ReadonlySet<string> | undefined;

  constructor(
    private readonly ledgerId: number,
    public record: Versioned<LedgerRecord>,
    private readonly context: LedgerContext,
  ) {}

  get bookies(): readonly string[] {
    return lastFragmentOf(this.record.value).bookies;
  }

  /** Does without these bookies from `firstEntryId` on, as far as it can, and fills vacancies. */
  propose(firstEntryId: number, leaving: readonly string[], events: EnsembleEvents): void {
    const { value } = this.record;
    const shunned = this.shunned ?? new Set();
    const next = this.context.placement.reshuffle(this.bookies, value.quorums, {
      kind: value.kind,
      isLeaving: (id) => leaving.includes(id),
      shunned,
    });
    if (isSameEnsemble(next, this.bookies)) return;
    this.shunned = new Set([...shunned, ...this.bookies.filter((id) => !next.includes(id))]);
    const conditions = this.context.placement.stillActive(next.filter((id) => !this.bookies.includes(id)));
    this.terms = { conditions, events };
    this.proposal = withFragment(value, firstEntryId, next);
    void this.commit();
  }

  /** Makes one attempt at the proposal, if there is one, or joins the attempt under way. Never rejects. */
  commit(): Promise<void> {
    const { ledgerId, context, proposal, terms } = this;
    if (!proposal || !terms) return Promise.resolve();
    this.attempt ??= this.swap(proposal, terms.conditions).then(
      (record) => {
        this.attempt = this.proposal = this.terms = undefined;
        this.record = record;
        context.totals.ensembleChanges++;
        context.logger.debug({ ledgerId, bookies: this.bookies }, 'changed the ensemble of a ledger');
        terms.events.changed();
      },
      (cause: unknown) => {
        this.attempt = undefined;
        const err = GemingaError.from(cause, 'Unavailable');
        if (err.code === 'Fenced') terms.events.fenced(err);
        else context.logger.debug({ err, ledgerId }, 'cannot change the ensemble of a ledger yet');
      },
    );
    return this.attempt;
  }

  /**
   * An attempt that timed out can land at any time, so finding the old record would prove nothing. Instead
   * the same change is tried until the revision has moved, after which no stray attempt can apply.
   */
  private async swap(
    value: LedgerRecord,
    ofNewcomers: readonly Condition[],
  ): Promise<Versioned<LedgerRecord>> {
    const { metadata } = this.context;
    const { conditions, operations } = replaceLedgerRecord(this.ledgerId, this.record.revision, value);
    const { applied, revision } = await metadata.transact([...conditions, ...ofNewcomers], operations);
    if (applied) return { value, revision };
    const found = await ledgerRecords.get(metadata, ledgerKey(this.ledgerId));
    if (found?.value.state === 'open' && isSameLayout(found.value, value)) return found;
    throw new GemingaError(
      'Fenced',
      `ledger ${this.ledgerId} has been recovered or deleted, or its new bookie has left`,
    );
  }
}
