import { hashKey, routingKeyOf } from '@geminga/protocol';
import { invariant } from '@geminga/runtime';
import type { StoredEntry } from '../log/block.ts';
import { OffsetSet } from '../offset-set.ts';
import type { Backlog, Dispatcher, Receiver } from './dispatcher.ts';
import { SlotTable } from './slot-table.ts';

const HASH_RANGE = 65536;

/** Each entry that is waiting or held costs about 50 bytes, for its hash. */
export interface KeySharedLimits {
  /** How many entries may wait for their consumer before reading ahead for the others stops. */
  readonly waitingMax: number;
  /** How many unacknowledged entries one consumer may hold. */
  readonly heldMax: number;
}

const DEFAULT_LIMITS: KeySharedLimits = { waitingMax: 50_000, heldMax: 200_000 };

interface Member {
  readonly receiver: Receiver;
  /** Entries that only wait for it to be ready. */
  queue: OffsetSet;
  heldCount: number;
}

/** A hash that has unacknowledged entries at one member. */
interface Hold {
  readonly holder: Member;
  count: number;
  /** Entries that wait for the holder to finish, because the hash now belongs to another member. */
  blocked: OffsetSet | undefined;
}

/**
 * Key_Shared: a key is unacknowledged at one consumer at most, and its entries go out lowest offset first.
 *
 * The waiting entries of a hash are always in one place: its hold, or else its owner's queue. An entry's hash
 * is remembered from the first read on, so it is read again only when it can be sent.
 */
export class KeySharedDispatcher implements Dispatcher {
  private readonly members = new Map<Receiver, Member>();
  private readonly slots = new SlotTable<Member>();
  private readonly holds = new Map<number, Hold>();
  /** The hash of every entry that is waiting or held. */
  private readonly hashes = new Map<number, number>();
  /** Members that were able to take more when last seen, and those of them that have a queue. */
  private readonly hungry = new Set<Member>();
  private readonly runnable = new Set<Member>();
  private waitingCount = 0;
  private firstUnread = 0;

  constructor(
    private readonly backlog: Backlog,
    private readonly limits = DEFAULT_LIMITS,
  ) {}

  join(receiver: Receiver): void {
    const member = { receiver, queue: new OffsetSet(), heldCount: 0 };
    const waiting = this.takeWaiting();
    this.members.set(receiver, member);
    this.slots.add(member);
    for (const offset of waiting) this.place(offset);
    this.review(member);
  }

  leave(receiver: Receiver): void {
    const member = this.memberOf(receiver);
    const waiting = this.takeWaiting();
    this.members.delete(receiver);
    this.hungry.delete(member);
    this.runnable.delete(member);
    this.slots.remove(member);
    if (this.members.size > 0) for (const offset of waiting) this.place(offset);
  }

  offer(receiver: Receiver): void {
    this.review(this.memberOf(receiver));
  }

  giveBack(offsets: OffsetSet): void {
    for (const offset of offsets) {
      this.release(this.hashOf(offset));
      this.waitingCount++;
      this.place(offset);
    }
  }

  settle(from: number, to: number): void {
    for (let offset = from; offset < to; offset++) {
      const hash = this.hashes.get(offset);
      if (hash === undefined) continue;
      const place = [this.holds.get(hash)?.blocked, this.slots.ownerOf(hash).queue].find((set) =>
        set?.has(offset),
      );
      if (place) {
        place.delete(offset);
        this.waitingCount--;
      } else {
        this.release(hash);
      }
      this.hashes.delete(offset);
    }
  }

  dispatch(): void {
    for (const member of this.runnable) this.drain(member);
    while (this.hungry.size > 0 && this.waitingCount < this.limits.waitingMax) {
      const offset = this.backlog.next(this.firstUnread);
      const entry = offset === undefined ? undefined : this.backlog.entryAt(offset);
      if (!entry) return;
      this.firstUnread = entry.offset + 1;
      this.hashes.set(entry.offset, hashKey(routingKeyOf(entry.entry)) % HASH_RANGE);
      this.waitingCount++;
      this.drain(this.place(entry.offset), entry);
    }
  }

  /** Puts a waiting entry where it belongs, and returns the owner of its hash. */
  private place(offset: number): Member {
    const hash = this.hashOf(offset);
    const owner = this.slots.ownerOf(hash);
    const hold = this.holds.get(hash);
    if (hold && hold.holder !== owner) {
      (hold.blocked ??= new OffsetSet()).add(offset);
    } else {
      owner.queue.add(offset);
      this.review(owner);
    }
    return owner;
  }

  private drain(member: Member, justRead?: StoredEntry): void {
    for (
      let offset = member.queue.first;
      offset !== undefined && this.canTake(member);
      offset = member.queue.first
    ) {
      const entry = offset === justRead?.offset ? justRead : this.backlog.entryAt(offset);
      if (!entry) break;
      const hash = this.hashOf(offset);
      const hold = this.holds.get(hash);
      if (hold) hold.count++;
      else this.holds.set(hash, { holder: member, count: 1, blocked: undefined });
      member.queue.delete(offset);
      member.heldCount++;
      this.waitingCount--;
      member.receiver.send(entry);
    }
    this.review(member);
  }

  /** One entry of the hash is no longer held. With the last one, the hash passes to its owner. */
  private release(hash: number): void {
    const hold = this.holds.get(hash);
    invariant(hold, 'an entry that was sent has a hold');
    hold.holder.heldCount--;
    this.review(hold.holder);
    if (--hold.count > 0) return;
    this.holds.delete(hash);
    for (const offset of hold.blocked ?? []) this.place(offset);
  }

  private takeWaiting(): number[] {
    const sets: OffsetSet[] = [];
    for (const member of this.members.values()) {
      sets.push(member.queue);
      member.queue = new OffsetSet();
    }
    for (const hold of this.holds.values()) {
      if (hold.blocked) sets.push(hold.blocked);
      hold.blocked = undefined;
    }
    return sets.flatMap((set) => [...set]);
  }

  private review(member: Member): void {
    const canTake = this.canTake(member);
    if (canTake) this.hungry.add(member);
    else this.hungry.delete(member);
    if (canTake && member.queue.first !== undefined) this.runnable.add(member);
    else this.runnable.delete(member);
  }

  private canTake(member: Member): boolean {
    return member.receiver.ready && member.heldCount < this.limits.heldMax;
  }

  private hashOf(offset: number): number {
    const hash = this.hashes.get(offset);
    invariant(hash !== undefined, 'an entry that is waiting or held has a hash');
    return hash;
  }

  private memberOf(receiver: Receiver): Member {
    const member = this.members.get(receiver);
    invariant(member, 'the receiver has joined');
    return member;
  }
}
