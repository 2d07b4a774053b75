import type { BatchMask } from '@geminga/protocol';
import type { ByteBudget } from '@geminga/runtime';
import type { AckedRun, EntryId } from '@geminga/topic';
import type { OwnerConsumer } from './owner.ts';

const ID_BYTES = 100;

export type Ack =
  | { readonly runs: readonly AckedRun[] }
  | { readonly through: EntryId; readonly unacked: BatchMask | undefined };

/** How much had been logged at some moment. */
interface Mark {
  count: number;
  bytes: number;
}

/** The acknowledgements that are not known to be durable, and so have to be repeated to a new owner. */
export class AckLog {
  private readonly acks: Ack[] = [];
  private readonly logged: Mark = { count: 0, bytes: 0 };
  private forgotten: Mark = { count: 0, bytes: 0 };

  constructor(private readonly budget: ByteBudget) {}

  get length(): number {
    return this.acks.length;
  }

  get bytes(): number {
    return this.logged.bytes - this.forgotten.bytes;
  }

  get mark(): Mark {
    return { ...this.logged };
  }

  add(ack: Ack): void {
    this.acks.push(ack);
    this.logged.count++;
    if ('through' in ack) this.charge(ID_BYTES + (ack.unacked?.length ?? 0));
    // On its way to another broker, a run is an id for each entry.
    else for (const { count, unacked } of ack.runs) this.charge(count * ID_BYTES + (unacked?.length ?? 0));
  }

  /** These are not repeated, but they too take room for as long as the owner does not take them. */
  countNegative(count: number): void {
    this.charge(count * ID_BYTES);
  }

  replay(link: OwnerConsumer): void {
    for (const ack of this.acks) sendAck(link, ack);
  }

  forgetThrough(mark: Mark): void {
    const { count, bytes } = this.forgotten;
    if (mark.bytes <= bytes) return;
    this.forgotten = mark;
    this.acks.splice(0, mark.count - count);
    this.budget.release(mark.bytes - bytes);
  }

  private charge(bytes: number): void {
    this.logged.bytes += bytes;
    this.budget.take(bytes);
  }
}

export function sendAck(link: OwnerConsumer, ack: Ack): void {
  if ('through' in ack) link.ackThrough(ack.through, ack.unacked);
  else link.ackRuns(ack.runs);
}
