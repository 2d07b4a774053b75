import { invalid } from './checks.ts';

const TEXT_FORM = /^(\d{1,15}):(\d{1,15})(?::(\d{1,9})\/(\d{1,9}))?(?:@(\d{1,9}))?$/;

/** A message's place in its topic. */
export class MessageId {
  constructor(
    readonly ledgerId: number,
    readonly entryId: number,
    /** The message's place within its batch, from 0. Undefined if it is not in a batch. */
    readonly batchIndex?: number,
    readonly batchSize?: number,
    /** Undefined unless the id comes from a partitioned topic, used by its own name. */
    readonly partition?: number,
  ) {}

  /** Reads what `toString` wrote. */
  static parse(text: string): MessageId {
    const [, ledgerId, entryId, batchIndex, batchSize, partition] = TEXT_FORM.exec(text) ?? [];
    if (ledgerId === undefined || Number(batchIndex) >= Number(batchSize)) {
      throw invalid(
        'a message id',
        'LEDGER:ENTRY or LEDGER:ENTRY:INDEX/BATCH_SIZE, and then @PARTITION if it has one',
        text,
      );
    }
    const optional = [batchIndex, batchSize, partition].map((digits) =>
      digits ? Number(digits) : undefined,
    );
    return new MessageId(Number(ledgerId), Number(entryId), ...optional);
  }

  /**
   * Negative if `a` comes before `b` in their topic, and 0 if they are the same. Fits `Array.sort`.
   * Ids from different partitions have no order in time, and sort by partition.
   */
  static readonly compare = (a: MessageId, b: MessageId): number =>
    (a.partition ?? -1) - (b.partition ?? -1) ||
    a.ledgerId - b.ledgerId ||
    a.entryId - b.entryId ||
    (a.batchIndex ?? -1) - (b.batchIndex ?? -1);

  equals(other: MessageId): boolean {
    return MessageId.compare(this, other) === 0;
  }

  /** `12:345`, or `12:345:6/10` for index 6 in a batch of 10. In partition 2, `@2` follows. */
  toString(): string {
    const inBatch = this.batchIndex === undefined ? '' : `:${this.batchIndex}/${this.batchSize ?? 0}`;
    return `${entryKeyOf(this)}${inBatch}${this.partition === undefined ? '' : `@${this.partition}`}`;
  }

  toJSON(): string {
    return this.toString();
  }
}

/** The same for all the messages of one entry, within a partition. */
export function entryKeyOf({ ledgerId, entryId }: MessageId): string {
  return `${ledgerId}:${entryId}`;
}

/** The id of the whole entry that holds the message. */
export function entryOf({ ledgerId, entryId, partition }: MessageId): MessageId {
  return new MessageId(ledgerId, entryId, undefined, undefined, partition);
}

/** The id as it is known to a call that names the partition itself. */
export function withoutPartition(id: MessageId): MessageId {
  return id.partition === undefined
    ? id
    : new MessageId(id.ledgerId, id.entryId, id.batchIndex, id.batchSize);
}
