import { type EntryShape, factsOf, GemingaError, SHAPE_DELAYED, type Uint64 } from '@geminga/protocol';
import type { Digest } from '../derived/digest.ts';
import type { Replication } from '../geo/replication.ts';
import type { LogWriter } from '../log/log-writer.ts';
import type { Author } from '../log/queued-run.ts';
import type { TopicScope } from '../scope.ts';

/** Each costs 4 to 20 bytes of memory. */
const DELAYED_ENTRIES_MAX = 5_000_000;

/** Where a topic's producers put their entries. */
export interface Intake {
  /** Throws, saying why, if nothing could be stored now. */
  checkWritable(): void;
  /** Throws if an entry of this shape is refused. */
  check(shape: EntryShape): void;
  /** Copies the entry. The author hears of it in a later step. `arrivedAtMs` is for one that has waited. */
  append(entry: Buffer, shape: EntryShape, author: Author, arrivedAtMs?: number): void;
  /** Undefined unless the name's last sequence id depends on entries that are in flight. */
  settling(producerName: string): Promise<void> | undefined;
  lastSequenceIdOf(producerName: string): Uint64 | undefined;
  /** Settles all that was appended. */
  close(): Promise<void>;
}

/** A persistent topic's: it drops duplicates, and keeps the digest and the peers' cursors ahead of the log. */
export class DurableIntake implements Intake {
  duplicateCount = 0;

  constructor(
    private readonly scope: TopicScope,
    private readonly writer: LogWriter,
    private readonly digest: Digest,
    private readonly replication: Pick<Replication, 'expect'>,
  ) {}

  checkWritable(): void {
    const { context, name } = this.scope;
    context.ledgers.checkWritable(context.quorumsOf(name));
  }

  check(shape: EntryShape): void {
    if (shape & SHAPE_DELAYED && this.digest.delayedCount >= DELAYED_ENTRIES_MAX) {
      throw new GemingaError(
        'NotAllowed',
        `${this.scope.name.full} has ${DELAYED_ENTRIES_MAX} delayed messages, which is the limit`,
      );
    }
  }

  append(entry: Buffer, shape: EntryShape, author: Author, arrivedAtMs?: number): void {
    const { digest, writer } = this;
    if (digest.isDeduplicating && !digest.marks?.accept(factsOf(entry))) {
      this.duplicateCount++;
      writer.appendDuplicate(author);
      return;
    }
    const isDelayed = (shape & SHAPE_DELAYED) !== 0;
    const announcing = isDelayed || digest.isDeduplicating ? digest.expect(isDelayed) : undefined;
    if (announcing) writer.holdUntil(announcing);
    const saving = this.replication.expect();
    if (saving) writer.holdUntil(saving);
    writer.append(entry, shape, author, arrivedAtMs);
  }

  settling(producerName: string): Promise<void> | undefined {
    return this.digest.marks?.hasInFlight(producerName) ? this.writer.settled() : undefined;
  }

  lastSequenceIdOf(producerName: string): Uint64 | undefined {
    return this.digest.marks?.lastStoredBy(producerName);
  }

  close(): Promise<void> {
    return this.writer.close();
  }
}
