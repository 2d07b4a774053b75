import type { Census, EntryRange } from '@geminga/bookie';
import { GemingaError } from '@geminga/protocol';
import { firstIndex } from '@geminga/runtime';
import { type BookieDirectory, isSuperseded } from '../bookies.ts';

/** By bookie, the entries that it has of one ledger. */
export type Copies = ReadonlyMap<string, readonly EntryRange[]>;

/** Which ledgers the bookies have, by their own word and at one moment. */
export class Holders {
  private constructor(
    private readonly bookies: BookieDirectory,
    private readonly censuses: ReadonlyMap<string, Census>,
    /** Those that may have ledgers, and did not answer. */
    readonly away: readonly string[],
  ) {}

  static async ask(bookies: BookieDirectory): Promise<Holders> {
    const all = bookies.all();
    const censuses = new Map<string, Census>();
    const away: string[] = [];
    await Promise.all(
      [...all].map(async ([id, { state, live }]) => {
        const census = live && (await bookies.connect(id).census().catch(noAnswer));
        if (census) censuses.set(id, census);
        else if ((state === 'active' || state === 'draining') && !isSuperseded(all, id)) away.push(id);
      }),
    );
    return new Holders(bookies, censuses, away.sort());
  }

  get highestLedgerId(): number {
    const ends = [...this.censuses.values()].flat().map((ranges) => ranges.at(-1)?.[1] ?? -1);
    return Math.max(-1, ...ends);
  }

  /** Every ledger that some bookie has entries of, in order. */
  held(): number[] {
    const ledgerIds = new Set<number>();
    for (const [held] of this.censuses.values())
      for (const [first, last] of held) for (let id = first; id <= last; id++) ledgerIds.add(id);
    return [...ledgerIds].sort((a, b) => a - b);
  }

  of(ledgerId: number): string[] {
    return [...this.censuses].filter(([, [held]]) => covers(held, ledgerId)).map(([id]) => id);
  }

  /** One bookie is enough: none deletes a ledger that its topic has not given up. */
  isDeleted(ledgerId: number): boolean {
    return [...this.censuses.values()].some(([, deleted]) => covers(deleted, ledgerId));
  }

  /** Afterwards no writer can add to the ledger, wherever it had moved. */
  async fence(ledgerId: number): Promise<void> {
    await Promise.all([...this.censuses.keys()].map((id) => this.bookies.connect(id).fence(ledgerId)));
  }

  /** Fails unless all of them answer. */
  async copiesOf(ledgerId: number, bookieIds = this.of(ledgerId)): Promise<Copies> {
    const copies = await Promise.all(
      bookieIds.map(async (id) => {
        const [ranges = []] = await this.bookies.connect(id).holdings([ledgerId]);
        return [id, ranges] as const;
      }),
    );
    return new Map(copies.filter(([, ranges]) => ranges.length > 0));
  }

  /** A bookie does not list what it cannot read for now. Only a read tells that from what is not there. */
  async checkAbsent(ledgerId: number, entryId: number): Promise<void> {
    const request = { ledgerId, firstEntryId: entryId, lastEntryId: entryId, bytesMax: 1, fence: false };
    for (const id of this.of(ledgerId)) {
      const answer = await this.bookies
        .connect(id)
        .read(request)
        .catch((error: unknown) => GemingaError.from(error).code);
      if (answer === 'absent' || answer === 'DataDamaged') continue;
      throw new GemingaError(
        'Unavailable',
        `bookie ${id} may have entry ${entryId} of ledger ${ledgerId}, and cannot say for now. With force, the ledger ends before it`,
      );
    }
  }

  get answered(): string[] {
    return [...this.censuses.keys()];
  }
}

export function rangeHolding(ranges: readonly EntryRange[], id: number): EntryRange | undefined {
  const range = ranges[firstIndex(ranges.length, (at) => (ranges[at] as EntryRange)[1] >= id)];
  return range && range[0] <= id ? range : undefined;
}

function covers(ranges: readonly EntryRange[], id: number): boolean {
  return rangeHolding(ranges, id) !== undefined;
}

function noAnswer(): undefined {
  return undefined;
}
