import {
  type ClosedLedger,
  isSameQuorums,
  type LedgerWriter,
  type MetadataChange,
  type Quorums,
} from '@geminga/ledger';
import { checkFormatVersion, GemingaError, packRun, unpackRun } from '@geminga/protocol';
import { invariant } from '@geminga/runtime';
import type { TopicContext } from '../context.ts';
import type { TopicRecordStore } from '../topic-record.ts';

/*
 * A record of any size is cut into entries of the form
 *
 *   u8 format version | u8 1 on the record's last entry, else 0 | part of the record
 */
const FORMAT_VERSION = 1;
const HEADER_BYTES = 2;
const PART_BYTES_MAX = 1024 * 1024;

/** Deltas may add up to this, or to the size of their checkpoint if that is more. It bounds a reload. */
const DELTA_BYTES_MAX = 256 * 1024;
/** Each delta is a separate read at reload, so a small one counts for more than its bytes. */
const DELTA_OVERHEAD_BYTES = 64;

/** A topic's state ledger: one checkpoint, then deltas. Each new checkpoint starts a new ledger. */
export class StateLog {
  private writer: LedgerWriter | undefined;
  private quorums: Quorums | undefined;
  private deltaBytesLeft = 0;

  private constructor(
    private readonly context: TopicContext,
    private readonly store: TopicRecordStore,
    /** The newest ledger that is known to hold a whole checkpoint. */
    private baseLedgerId: number | undefined,
  ) {}

  /** Fences the last owner's ledger, and returns its checkpoint and deltas. */
  static async recover(context: TopicContext, store: TopicRecordStore): Promise<[StateLog, Buffer[]]> {
    for (const ledgerId of store.record.stateLedgerIds.toReversed()) {
      const records = await readRecords(await context.ledgers.recover(ledgerId));
      if (records.length > 0) return [new StateLog(context, store, ledgerId), records];
    }
    return [new StateLog(context, store, undefined), []];
  }

  /** True at first, after any failure, and when the deltas have grown too long. */
  get needsCheckpoint(): boolean {
    return this.writer === undefined || this.deltaBytesLeft <= 0;
  }

  /** Whether the open ledger awaits repair, or was made under another policy. */
  get isWorthClosing(): boolean {
    if (!this.writer || !this.quorums) return false;
    return (
      this.writer.isWorthClosing || !isSameQuorums(this.quorums, this.context.quorumsOf(this.store.name))
    );
  }

  async appendDelta(record: Uint8Array): Promise<void> {
    invariant(this.writer, 'a delta follows a checkpoint');
    this.deltaBytesLeft -= record.length + DELTA_OVERHEAD_BYTES;
    try {
      await writeRecord(this.writer, record);
    } catch (error) {
      this.writer = undefined;
      throw error;
    }
  }

  async writeCheckpoint(record: Uint8Array): Promise<void> {
    this.writer = undefined;
    const { ledgers } = this.context;
    const quorums = this.context.quorumsOf(this.store.name);
    const draft = await ledgers.draft({ topic: this.store.name.full, kind: 'state', quorums });
    const both = [this.baseLedgerId, draft.ledgerId].filter((ledgerId) => ledgerId !== undefined);
    const writer = draft.open(await this.keepOnly(both, [draft.change]));
    await writeRecord(writer, record);
    this.baseLedgerId = draft.ledgerId;
    if (both.length > 1) await this.keepOnly([draft.ledgerId], []);
    this.writer = writer;
    this.quorums = quorums;
    this.deltaBytesLeft = Math.max(DELTA_BYTES_MAX, record.length);
  }

  /** Closes the ledger, which spares the next owner its recovery. */
  async close(): Promise<void> {
    const { writer } = this;
    this.writer = undefined;
    if (writer) await this.store.update({}, [await writer.closure()]);
  }

  private keepOnly(stateLedgerIds: readonly number[], changes: readonly MetadataChange[]): Promise<number> {
    const { ledgers } = this.context;
    const dropped = this.store.record.stateLedgerIds.filter((ledgerId) => !stateLedgerIds.includes(ledgerId));
    const deletions = dropped.map((ledgerId) => ledgers.deletion(ledgerId));
    return this.store.update({ stateLedgerIds }, [...changes, ...deletions]);
  }
}

async function writeRecord(writer: LedgerWriter, record: Uint8Array): Promise<void> {
  let at = 0;
  do {
    const part = record.subarray(at, at + PART_BYTES_MAX);
    at += part.length;
    const entry = Buffer.concat([Uint8Array.of(FORMAT_VERSION, at === record.length ? 1 : 0), part]);
    await writer.append(packRun(writer.nextEntryId, [entry]));
  } while (at < record.length);
}

/** A last record that lacks its end was never confirmed, and is left out. */
async function readRecords({ reader, readFrom, lastEntryId }: ClosedLedger): Promise<Buffer[]> {
  const records: Buffer[] = [];
  const parts: Buffer[] = [];
  for (let entryId = 0; entryId <= lastEntryId;) {
    const run = await readFrom(entryId, PART_BYTES_MAX);
    for (const entry of unpackRun(run)) {
      if (entry.length < HEADER_BYTES)
        throw new GemingaError('DataDamaged', `an entry of state ledger ${reader.ledgerId} is cut short`);
      checkFormatVersion(`state ledger ${reader.ledgerId}`, entry.readUInt8(0), FORMAT_VERSION);
      parts.push(entry.subarray(HEADER_BYTES));
      if (entry.readUInt8(1) === 1) records.push(Buffer.concat(parts.splice(0)));
    }
    entryId += run.count;
  }
  return records;
}
