import { invalid } from './checks.ts';

const TEXT_FORM = /^(\d{1,15}):(\d{1,15})(?::(\d{1,9})\/(\d{1,9}))?$/;

/** A message's place in its topic. */
export class MessageId {
  constructor(
    readonly ledgerId: number,
    readonly entryId: number,
    /** The message's place within its batch, from 0. Undefined if it is not in a batch. */
    readonly batchIndex?: number,
    readonly batchSize?: number,
  ) {}

  /** Reads what `toString` wrote. */
  static parse(text: string): MessageId {
    const [, ledgerId, entryId, batchIndex, batchSize] = TEXT_FORM.exec(text) ?? [];
    if (ledgerId === undefined || Number(batchIndex) >= Number(batchSize)) {
      throw invalid('a message id', 'LEDGER:ENTRY or LEDGER:ENTRY:INDEX/BATCH_SIZE', text);
    }
    return batchIndex === undefined
      ? new MessageId(Number(ledgerId), Number(entryId))
      : new MessageId(Number(ledgerId), Number(entryId), Number(batchIndex), Number(batchSize));
  }

  /** Negative if `a` comes before `b` in their topic, and 0 if they are the same. Fits `Array.sort`. */
  static readonly compare = (a: MessageId, b: MessageId): number =>
    a.ledgerId - b.ledgerId || a.entryId - b.entryId || (a.batchIndex ?? -1) - (b.batchIndex ?? -1);

  equals(other: MessageId): boolean {
    return MessageId.compare(this, other) === 0;
  }

  /** `12:345`, or `12:345:6/10` for index 6 in a batch of 10. */
  toString(): string {
    const entry = entryKeyOf(this);
    return this.batchIndex === undefined ? entry : `${entry}:${this.batchIndex}/${this.batchSize ?? 0}`;
  }

  toJSON(): string {
    return this.toString();
  }
}

/** The same for all the messages of one entry. */
export function entryKeyOf({ ledgerId, entryId }: MessageId): string {
  return `${ledgerId}:${entryId}`;
}

/** The id of the whole entry that holds the message. */
export function entryOf({ ledgerId, entryId }: MessageId): MessageId {
  return new MessageId(ledgerId, entryId);
}
