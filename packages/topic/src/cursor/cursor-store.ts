import { GemingaError } from '@geminga/protocol';
import { CoalescedTask, type Timer } from '@geminga/runtime';
import type { TopicContext } from '../context.ts';
import type { Digest, DigestRecord } from '../derived/digest.ts';
import type { TopicRecordStore } from '../topic-record.ts';
import { type Acks, Cursor } from './cursor.ts';
import { decodeStateRecord, encodeStateRecord } from './state-codec.ts';
import { StateLog } from './state-log.ts';

/** Leaves most of the promised second for the write itself. */
const SAVE_DELAY_MS = 200;

export interface CursorStoreEvents {
  saved(): void;
  fenced(reason: GemingaError): void;
}

export interface RecoveredState {
  readonly log: StateLog;
  readonly cursors: Map<string, Cursor>;
  /** The checkpoint's, and then each delta's. */
  readonly digests: readonly DigestRecord[];
}

/** A topic's durable cursors, and with them its digest. Changes apply in memory at once, and are saved in groups. */
export class CursorStore {
  /** The names that the next save is to cover. Undefined while there are none. */
  private changed: Set<string> | undefined;
  private deleted: Set<string> | undefined;
  private readonly saving = new CoalescedTask(() => this.save());
  /** A write has taken changes to cursors, and none has succeeded since. */
  private areAcksInDoubt = false;
  private lastSaveFailed = false;
  private isClosureDue = false;
  private timer: Timer | undefined;
  private closed = false;

  constructor(
    private readonly context: TopicContext,
    private readonly log: StateLog,
    private readonly cursors: Map<string, Cursor>,
    private readonly digest: Pick<Digest, 'isSaved' | 'takeUnsaved' | 'takeAll'>,
    private readonly events: CursorStoreEvents,
  ) {}

  static async recover(context: TopicContext, store: TopicRecordStore): Promise<RecoveredState> {
    const [log, records] = await StateLog.recover(context, store);
    const cursors = new Map<string, Cursor>();
    const digests: DigestRecord[] = [];
    for (const bytes of records) {
      const record = decodeStateRecord(bytes);
      if (record.digest) digests.push(record.digest);
      for (const name of record.deleted) cursors.delete(name);
      for (const [name, acks] of record.cursors) {
        const cursor = cursors.get(name) ?? new Cursor();
        cursor.apply(acks);
        cursor.takeUnsaved();
        cursors.set(name, cursor);
      }
    }
    const { digestFrom: replayFrom } = store.record;
    if (records.length === 0 && replayFrom !== undefined)
      digests.push({ replayFrom, marks: [], delays: [], origins: [] });
    return { log, cursors, digests };
  }

  get hasUnsavedAcks(): boolean {
    return this.changed !== undefined || this.deleted !== undefined || this.areAcksInDoubt;
  }

  all(): ReadonlyMap<string, Cursor> {
    return this.cursors;
  }

  add(name: string, cursor: Cursor): void {
    this.cursors.set(name, cursor);
    this.touch(name);
  }

  delete(name: string): void {
    this.cursors.delete(name);
    (this.deleted ??= new Set()).add(name);
    this.saveSoon();
  }

  /** One record has the deletion and the new cursor, so a crash leaves one cursor or the other. */
  replace(name: string, cursor: Cursor): void {
    this.delete(name);
    this.add(name, cursor);
  }

  /** Notes that a cursor has changed. */
  touch(name: string): void {
    (this.changed ??= new Set()).add(name);
    this.saveSoon();
  }

  /** Resolves when every change so far is durable. */
  flush(): Promise<void> {
    return this.saving.run();
  }

  /** Lets go of a state ledger that should be replaced. The next save starts another. */
  maintain(): void {
    if (!this.log.isWorthClosing) return;
    this.isClosureDue = true;
    this.saveSoon();
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.flush().catch((error: unknown) => {
      // The digest alone can be made again from the log.
      if (this.hasUnsavedAcks) throw error;
    });
    await this.log.close().catch((err: unknown) => {
      this.context.logger.warn({ err }, 'the state ledger is left open, for the next owner to recover');
    });
  }

  private saveSoon(): void {
    if (this.closed) return;
    // `save` reports its own failures.
    this.timer ??= this.context.clock.after(SAVE_DELAY_MS, () => void this.flush().catch(() => undefined));
  }

  private async save(): Promise<void> {
    this.timer?.cancel();
    this.timer = undefined;
    if (this.isClosureDue) {
      this.isClosureDue = false;
      await this.log.close();
    }
    if (!this.hasUnsavedAcks && this.digest.isSaved && !this.lastSaveFailed) return;
    this.areAcksInDoubt = this.hasUnsavedAcks;
    try {
      // A failed delta is never sent again: the log then asks for a checkpoint, which covers it.
      await (this.log.needsCheckpoint
        ? this.log.writeCheckpoint(this.takeCheckpoint())
        : this.log.appendDelta(this.takeDelta()));
      this.lastSaveFailed = this.areAcksInDoubt = false;
    } catch (error) {
      const reason = GemingaError.from(error);
      if (!this.lastSaveFailed)
        this.context.logger.error({ err: reason }, 'acknowledgements could not be saved');
      this.lastSaveFailed = true;
      if (reason.code === 'Fenced') this.events.fenced(reason);
      else this.saveSoon();
      throw reason;
    }
    this.events.saved();
  }

  private takeDelta(): Uint8Array {
    const cursors = new Map<string, Acks>();
    for (const name of this.changed ?? []) {
      const cursor = this.cursors.get(name);
      if (cursor) cursors.set(name, cursor.takeUnsaved());
    }
    const deleted = [...(this.deleted ?? [])];
    this.changed = this.deleted = undefined;
    return encodeStateRecord({ deleted, cursors, digest: this.digest.takeUnsaved() });
  }

  private takeCheckpoint(): Uint8Array {
    const cursors = new Map<string, Acks>();
    for (const [name, cursor] of this.cursors) {
      cursor.takeUnsaved();
      cursors.set(name, cursor.all());
    }
    this.changed = this.deleted = undefined;
    return encodeStateRecord({ deleted: [], cursors, digest: this.digest.takeAll() });
  }
}
