import type { ReadRequest } from '@geminga/bookie';
import type { Versioned } from '@geminga/metadata';
import { type EntryRun, GemingaError } from '@geminga/protocol';
import type { Timer } from '@geminga/runtime';
import type { LedgerContext } from './context.ts';
import { stripeOf } from './layout.ts';
import { type LedgerRecord, readLedgerRecord, VACANCY } from './records.ts';

/** After this long without an answer, the next replica is asked as well. */
const SILENCE_MS = 300;

/** Reads entries that are known to be confirmed, from whichever replica has them. */
export class LedgerReader {
  constructor(
    readonly ledgerId: number,
    private record: Versioned<LedgerRecord>,
    private readonly context: LedgerContext,
  ) {}

  /** At least the first entry, none past `lastEntryId`, and about `bytesMax` at most. */
  async read(firstEntryId: number, lastEntryId: number, bytesMax: number): Promise<EntryRun> {
    for (;;) {
      const { ledgerId, record } = this;
      const stripe = stripeOf(record.value, firstEntryId);
      try {
        return await this.firstCopy(this.byHealth(stripe.writeSet), {
          ledgerId,
          firstEntryId,
          lastEntryId: Math.min(lastEntryId, stripe.lastEntryId),
          bytesMax,
          fence: false,
        });
      } catch (error) {
        // Repair may have moved the entries, or the next owner deleted them. Only the record rules those out.
        const latest = await readLedgerRecord(this.context.metadata, ledgerId).catch((cause: unknown) => {
          if (!GemingaError.from(error).retryable) throw cause;
          return record;
        });
        this.follow(latest);
        if (this.record === record) throw error;
      }
    }
  }

  /** Reads by this record from now on, if it is newer. */
  follow(record: Versioned<LedgerRecord>): void {
    if (record.revision > this.record.revision) this.record = record;
  }

  private byHealth(writeSet: readonly string[]): readonly string[] {
    if (writeSet.length === 1) return writeSet;
    const { bookies, placement } = this.context;
    const all = bookies.all();
    const rank = (id: string): number => (all.get(id)?.isReachable ? Number(placement.isSuspect(id)) : 2);
    return writeSet.filter((id) => id !== VACANCY).sort((a, b) => rank(a) - rank(b));
  }

  private firstCopy(replicas: readonly string[], request: ReadRequest): Promise<EntryRun> {
    const { bookies, clock, placement } = this.context;
    return new Promise((resolve, reject) => {
      let askedCount = 0;
      let missCount = 0;
      let isFound = false;
      let silence: Timer | undefined;
      let unknown: GemingaError | undefined;

      const askNext = (): void => {
        const bookieId = replicas[askedCount];
        if (bookieId === undefined) {
          if (missCount < replicas.length) return;
          const { firstEntryId, ledgerId } = request;
          reject(
            unknown ??
              new GemingaError('DataDamaged', `no bookie has entry ${firstEntryId} of ledger ${ledgerId}`),
          );
          return;
        }
        if (++askedCount < replicas.length) {
          silence = clock.after(SILENCE_MS, () => {
            placement.suspect(bookieId);
            askNext();
          });
        }
        bookies.connect(bookieId).read(request).then(answered, failed);
      };
      const answered = (run: EntryRun | 'absent'): void => {
        silence?.cancel();
        if (run !== 'absent') {
          isFound = true;
          resolve(run);
        } else if (!isFound) {
          missCount++;
          askNext();
        }
      };
      const failed = (cause: unknown): void => {
        // A replica that may yet answer outweighs one that has lost its copy.
        if (!unknown?.retryable) unknown = GemingaError.from(cause, 'Unavailable');
        answered('absent');
      };
      askNext();
    });
  }
}
