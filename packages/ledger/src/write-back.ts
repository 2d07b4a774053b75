import { type EntryRun, GemingaError } from '@geminga/protocol';
import { Signal } from '@geminga/runtime';
import type { LedgerContext } from './context.ts';
import { isSameEnsemble, lastFragmentOf, stripeOf, withFragment } from './layout.ts';
import { tooFewBookies } from './placement.ts';
import { type LedgerRecord, VACANCY } from './records.ts';

/** After this long, a bookie that is silent while a peer has answered is replaced. */
const SILENCE_MS = 300;

/**
 * Puts the entries that a recovery keeps on an ack quorum. Its ensemble changes stay local until the ledger is
 * closed: a rival must fence and read the bookies that the writer used.
 */
export class WriteBack {
  private readonly shunned = new Set<string>();

  constructor(
    private readonly context: LedgerContext,
    private readonly ledgerId: number,
    public ledger: LedgerRecord,
    private readonly lastAddConfirmed: number,
  ) {}

  /** Takes runs in order, each within one stripe. */
  async write(run: EntryRun): Promise<void> {
    const { bookies, clock, placement } = this.context;
    const { ledgerId, lastAddConfirmed } = this;
    const { ack } = this.ledger.quorums;
    const outcomes = new Map<string, 'sent' | 'synced' | 'failed'>([[VACANCY, 'failed']]);
    const answered = new Signal();
    let cause: GemingaError | undefined;
    const send = async (id: string): Promise<void> => {
      outcomes.set(id, 'sent');
      try {
        await bookies.connect(id).append({ ledgerId, run, lastAddConfirmed, kind: 'recovery' });
        outcomes.set(id, 'synced');
      } catch (error) {
        cause = GemingaError.from(error, 'Unavailable');
        outcomes.set(id, 'failed');
        placement.suspect(id);
      }
      answered.emit();
    };

    for (;;) {
      const { writeSet } = stripeOf(this.ledger, run.firstEntryId);
      const those = (outcome: string): string[] => writeSet.filter((id) => outcomes.get(id) === outcome);
      const hopeCount = (): number => writeSet.length - those('failed').length;
      for (const id of writeSet) if (!outcomes.has(id)) void send(id);
      await answered.until(
        () => those('synced').length >= ack || hopeCount() < ack || undefined,
        clock,
        SILENCE_MS,
      );

      if (those('synced').length >= ack) return;
      if (hopeCount() >= ack) {
        if (those('synced').length > 0) this.doWithout([...those('failed'), ...those('sent')], run);
      } else if (!this.doWithout(those('failed'), run)) {
        throw tooFewBookies(ack, hopeCount(), cause);
      }
    }
  }

  /** Returns whether anything changed. */
  private doWithout(leaving: readonly string[], { firstEntryId }: EntryRun): boolean {
    const { bookies } = lastFragmentOf(this.ledger);
    const next = this.context.placement.reshuffle(bookies, this.ledger.quorums, {
      // Like acknowledgements, a recovery may use a bookie's reserve.
      kind: 'state',
      isLeaving: (id) => leaving.includes(id),
      shunned: this.shunned,
    });
    if (isSameEnsemble(next, bookies)) return false;
    for (const id of bookies) if (!next.includes(id)) this.shunned.add(id);
    this.ledger = withFragment(this.ledger, firstEntryId, next);
    return true;
  }
}
