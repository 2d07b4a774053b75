import type { EntryRun } from '@geminga/protocol';

/**
 * What ledgers ask of a bookie, whether it is in this process or across a network.
 *
 * Failures are `GemingaError`s, and always mean "unknown": a failed append may have been kept, and a
 * failed read says nothing about whether the entry exists.
 */
export interface BookieApi {
  /**
   * Resolves once the run is synced to disk. Appends to one ledger resolve in the order they were made.
   * A run may leave a gap, or repeat entries with the same bytes, even in a different grouping.
   * Fails with `Fenced` on a fenced or deleted ledger, and with `StorageFull` on a read-only bookie.
   * A bookie in this process is done with the run's bytes once this settles.
   */
  append(request: AppendRequest): Promise<void>;
  /**
   * Synced entries from `firstEntryId` on, with no gap: at least one, none past `lastEntryId`, and about
   * `bytesMax` at most. `absent` is a promise that this bookie never confirmed that first entry, or that
   * the ledger was deleted.
   */
  read(request: ReadRequest): Promise<EntryRun | 'absent'>;
  /**
   * Refuses ordinary appends from now on, also to a ledger that it has never seen. Resolves, with the highest
   * last add confirmed that it holds or -1, once the fence and every append accepted before it are synced.
   */
  fence(ledgerId: number): Promise<number>;
  /** For each ledger, the synced entries that it holds and does not know to be damaged, in order. */
  holdings(ledgerIds: readonly number[]): Promise<EntryRange[][]>;
  /** Resolves once the deletions are synced. These ledgers refuse every append for good. */
  deleteLedgers(ledgerIds: readonly number[]): Promise<void>;
  census(): Promise<Census>;
}

/** The ids of the ledgers that a bookie has entries of, and of those that it has deleted, as ranges in order. */
export type Census = [held: EntryRange[], deleted: EntryRange[]];

/**
 * A bookie across a network. Every call settles within a bounded time. It connects again by itself, and while
 * it is broken, or over its budget of unanswered bytes, calls fail at once.
 */
export interface BookieLink extends BookieApi {
  /** False while calls would fail at once. */
  readonly isHealthy: boolean;
  close(): void;
}

/** Only the bookie with that id answers, whoever has its address now. */
export type DialBookie = (
  bookieId: string,
  address: string,
  /** Whether it has registered with TLS, which can change when it restarts. */
  hasTls?: () => boolean,
) => BookieLink;

export type EntryRange = readonly [firstEntryId: number, lastEntryId: number];

export interface AppendRequest {
  readonly ledgerId: number;
  readonly run: EntryRun;
  /** The highest entry that the writer has seen confirmed, or -1. */
  readonly lastAddConfirmed: number;
  readonly kind: AppendKind;
  /** The CRC32C of the run's bytes, from a caller that has it already. It is stored without a second look. */
  readonly checksum?: number | undefined;
}

/**
 * - `data` is refused when the disk is down to its reserve.
 * - `state` may use the reserve, because acknowledgements are what frees space.
 * - `recovery` may use the reserve, and passes a fence.
 */
export type AppendKind = 'data' | 'state' | 'recovery';

export interface ReadRequest {
  readonly ledgerId: number;
  readonly firstEntryId: number;
  readonly lastEntryId: number;
  readonly bytesMax: number;
  /** Fences the ledger before looking. Recovery must, or a late write could follow an `absent`. */
  readonly fence: boolean;
}

export interface BookieStatus {
  /** False while the disk is down to its reserve. */
  readonly writable: boolean;
  /** The highest id ever written, fenced or deleted here, or -1. New ids must lie above it. */
  readonly highestLedgerId: number;
  /** Of the data directory's file system. */
  readonly freeBytes: number;
  /** What its files take up. */
  readonly usedBytes: number;
  /** Changes whenever it finds new damage, which calls for an audit of its ledgers. */
  readonly damageCount: number;
  /** The damaged files that it still has. Each goes once what it has lost is repaired or deleted. */
  readonly damagedFileCount?: number | undefined;
  /** When the scrubber last finished a pass, if it ever has. */
  readonly scrubbedAtMs?: number | undefined;
}
