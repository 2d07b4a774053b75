import type { BatchMask } from '@geminga/protocol';
import type { EntryId, LastMessage } from '../api.ts';
import type { StoredEntry } from '../log/block.ts';

/** An entry that compaction kept, under its original offset and id. */
export interface KeptEntry extends StoredEntry {
  /** For a batch that has lost messages: those that are left. */
  readonly kept: BatchMask | undefined;
}

/** Each key's latest message below a horizon. It outlasts the ledgers that those were first stored in. */
export interface CompactedView {
  /** 0 until the first compaction. It rises with each. */
  readonly horizon: number;
  /** Where it is present, one who has read all below `offset` should use the view only up to this. */
  horizonFrom?(offset: number): number;
  /** The offset of an id whose ledger has kept entries, and otherwise undefined. */
  offsetOf(id: EntryId): number | undefined;
  /** An offset that has the kept entries before the id below it, and the others not. At most the horizon. */
  offsetFrom(id: EntryId): number;
  /** The id of the highest offset below `offset` that lies in a ledger with kept entries. */
  idBefore(offset: number): EntryId | undefined;
  /** Where it is present, `offsetOf` and `offsetFrom` know only the ids that were given to it, or read. */
  learn?(id: EntryId): Promise<void>;
  /** The last message that was kept. */
  lastMessage(): Promise<LastMessage | undefined>;
  /** Some kept entries in order, beginning with the first at or after `offset`. Empty if there is none. */
  read(offset: number): Promise<readonly KeptEntry[]>;
}
