import { type Chunk, factsOf, isLastChunk, routingHashOf } from '@geminga/protocol';
import { type Clock, invariant } from '@geminga/runtime';
import type { StoredEntry } from '../log/block.ts';
import { OffsetSet } from '../offset-set.ts';
import type { Backlog, Dispatcher, Receiver } from './dispatcher.ts';
import { type BlockedKey, byHolder, type KeySurvey } from './key-survey.ts';
import { OffsetMap } from './offset-map.ts';
import { HASH_RANGE, RangeTable } from './range-table.ts';
import { SlotTable } from './slot-table.ts';

/** Each entry that is waiting or held costs memory, for its hash. */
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
  /** It was able to take more when last seen. */
  isHungry: boolean;
  /** It is hungry, and has a queue. */
  isRunnable: boolean;
}

/** A hash that has unacknowledged entries at one member. */
interface Hold {
  readonly holder: Member;
  count: number;
  /** Entries that wait for the holder to finish, because the hash now belongs to another member. */
  blocked: OffsetSet | undefined;
  /** The chunked messages of which the holder has only a part. It cannot finish without the rest. */
  unfinished: Set<string> | undefined;
}

/**
 * Key_Shared: a key is unacknowledged at one consumer at most, and its entries go out lowest offset first.
 *
 * The waiting entries of a hash are always in one place: its hold, or else its owner's queue. Only the rest of
 * a chunked message follows its beginning instead. An entry's hash is remembered from the first read on, so it
 * is read again only when it can be sent.
 */
export class KeySharedDispatcher implements Dispatcher {
  private readonly members = new Map<Receiver, Member>();
  private readonly owners: SlotTable<Member> | RangeTable<Member>;
  private readonly holds = new Map<number, Hold>();
  /** When an entry first had to wait for each. Few holds ever block one. */
  private readonly blockingSinceMs = new WeakMap<Hold, number>();
  /** The hash of every entry that is waiting or held. */
  private readonly hashes = new OffsetMap();
  private readonly chunks = new Map<number, Chunk>();
  /** Entries whose hash is in no sticky range. */
  private unowned = new OffsetSet();
  private hungryCount = 0;
  private readonly runnable = new Set<Member>();
  private waitingCount = 0;

  constructor(
    private readonly backlog: Backlog,
    isSticky: boolean,
    private readonly clock: Pick<Clock, 'now'>,
    private readonly limits = DEFAULT_LIMITS,
  ) {
    this.owners = isSticky ? new RangeTable(({ receiver }) => receiver.keyRanges ?? []) : new SlotTable();
  }

  get hasWaiting(): boolean {
    return this.waitingCount > 0;
  }

  join(receiver: Receiver): void {
    const member = { receiver, queue: new OffsetSet(), heldCount: 0, isHungry: false, isRunnable: false };
    const waiting = this.takeWaiting();
    this.members.set(receiver, member);
    this.owners.add(member);
    for (const offset of waiting) this.place(offset);
    this.review(member);
  }

  leave(receiver: Receiver): void {
    const member = this.memberOf(receiver);
    const waiting = this.takeWaiting();
    this.members.delete(receiver);
    if (member.isHungry) this.hungryCount--;
    this.runnable.delete(member);
    this.owners.remove(member);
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
    if (to - from === 1) this.forget(from);
    else for (const offset of this.hashes.offsetsIn(from, to)) this.forget(offset);
  }

  dispatch(): void {
    if (this.runnable.size > 0) for (const member of this.runnable) this.drain(member);
    while (this.hungryCount > 0 && this.waitingCount < this.limits.waitingMax) {
      const entry = this.backlog.peek();
      if (!entry) return;
      this.backlog.take(entry.offset);
      this.route(entry);
    }
  }

  survey(): KeySurvey {
    const { owners, limits, waitingCount } = this;
    const members = [...this.members.values()].map(
      ({ receiver, queue, heldCount }) =>
        [receiver, { queuedEntries: queue.size, isFull: heldCount >= limits.heldMax }] as const,
    );
    return {
      members: new Map(members),
      holders: byHolder(this.blockedKeys()),
      unownedEntries: this.unowned.size,
      uncovered: owners instanceof RangeTable ? owners.gaps() : [],
      fullAtEntries: waitingCount >= limits.waitingMax ? waitingCount : undefined,
    };
  }

  private *blockedKeys(): Generator<BlockedKey> {
    for (const [hash, hold] of this.holds) {
      if (!hold.blocked || hold.blocked.isEmpty) continue;
      yield {
        receiver: hold.holder.receiver,
        waitingEntries: hold.blocked.size,
        sinceMs: this.blockingSinceMs.get(hold) ?? this.clock.now(),
        heldEntries: hold.count,
        isOfKey: (offset) => this.hashes.get(offset) === hash,
      };
    }
  }

  /** Sends an entry that has just been read, or else has it wait. */
  private route(entry: StoredEntry): void {
    const { offset } = entry;
    const hash = routingHashOf(entry.entry) % HASH_RANGE;
    this.hashes.set(offset, hash);
    const chunk = entry.isChunk ? factsOf(entry.entry).chunk : undefined;
    if (chunk) this.chunks.set(offset, chunk);
    const hold = this.holds.get(hash);
    const member = this.recipientOf(hash, hold, chunk);
    if (member?.queue.isEmpty && this.canTake(member)) {
      this.send(member, entry, hash, hold, chunk);
      this.review(member);
    } else {
      this.waitingCount++;
      this.enqueue(offset, member, hold);
      if (member?.isHungry) this.drain(member, entry);
    }
  }

  private forget(offset: number): void {
    const hash = this.hashes.get(offset);
    if (hash === undefined) return;
    const place = this.waitingCount > 0 ? this.placeOf(offset, hash) : undefined;
    this.hashes.delete(offset);
    if (this.chunks.size > 0) this.chunks.delete(offset);
    if (!place) return this.release(hash);
    place.delete(offset);
    this.waitingCount--;
  }

  /** Where the entry waits. Undefined if it has been sent. */
  private placeOf(offset: number, hash: number): OffsetSet | undefined {
    const queue = this.owners.ownerOf(hash)?.queue ?? this.unowned;
    if (queue.has(offset)) return queue;
    const blocked = this.holds.get(hash)?.blocked;
    if (blocked?.has(offset)) return blocked;
    if (!this.chunkAt(offset)) return undefined;
    return [...this.members.values()].find((member) => member.queue.has(offset))?.queue;
  }

  /** Puts a waiting entry where it belongs. */
  private place(offset: number): void {
    const hash = this.hashOf(offset);
    const hold = this.holds.get(hash);
    this.enqueue(offset, this.recipientOf(hash, hold, this.chunkAt(offset)), hold);
  }

  private enqueue(offset: number, recipient: Member | undefined, hold: Hold | undefined): void {
    if (recipient) {
      recipient.queue.add(offset);
      this.review(recipient);
    } else if (hold) {
      if (!hold.blocked && !this.blockingSinceMs.has(hold)) this.blockingSinceMs.set(hold, this.clock.now());
      (hold.blocked ??= new OffsetSet()).add(offset);
    } else {
      this.unowned.add(offset);
    }
  }

  /** Who could be sent the entry now. */
  private recipientOf(hash: number, hold: Hold | undefined, chunk: Chunk | undefined): Member | undefined {
    const owner = this.owners.ownerOf(hash);
    if (!hold || hold.holder === owner) return owner;
    return chunk && hold.unfinished?.has(chunk.uuid) ? hold.holder : undefined;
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
      const chunk = this.chunkAt(offset);
      member.queue.delete(offset);
      // The hold that a chunk followed here may have ended since.
      if (chunk && this.recipientOf(hash, hold, chunk) !== member) {
        this.place(offset);
        continue;
      }
      this.waitingCount--;
      this.send(member, entry, hash, hold, chunk);
    }
    this.review(member);
  }

  private send(
    member: Member,
    entry: StoredEntry,
    hash: number,
    existing: Hold | undefined,
    chunk: Chunk | undefined,
  ): void {
    const hold = existing ?? { holder: member, count: 0, blocked: undefined, unfinished: undefined };
    if (!existing) this.holds.set(hash, hold);
    hold.count++;
    if (chunk && isLastChunk(chunk)) hold.unfinished?.delete(chunk.uuid);
    else if (chunk) (hold.unfinished ??= new Set()).add(chunk.uuid);
    member.heldCount++;
    member.receiver.send(entry);
  }

  /** One entry of the hash is no longer held. With the last one, the hash passes to its owner. */
  private release(hash: number): void {
    const hold = this.holds.get(hash);
    invariant(hold, 'an entry that was sent has a hold');
    hold.holder.heldCount--;
    this.review(hold.holder);
    if (--hold.count > 0) return;
    this.holds.delete(hash);
    if (hold.blocked) for (const offset of hold.blocked) this.place(offset);
    // Chunks that followed the hold go to the owner now, where they come before what was blocked behind them.
    if (!hold.unfinished?.size) return;
    const { queue } = hold.holder;
    for (const offset of this.chunks.keys()) {
      if (!queue.has(offset)) continue;
      queue.delete(offset);
      this.place(offset);
    }
  }

  private takeWaiting(): number[] {
    const sets = [this.unowned];
    this.unowned = new OffsetSet();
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
    const isHungry = this.canTake(member);
    this.hungryCount += Number(isHungry) - Number(member.isHungry);
    member.isHungry = isHungry;
    const isRunnable = isHungry && !member.queue.isEmpty;
    if (isRunnable === member.isRunnable) return;
    member.isRunnable = isRunnable;
    if (isRunnable) this.runnable.add(member);
    else this.runnable.delete(member);
  }

  private canTake(member: Member): boolean {
    return member.receiver.ready && member.heldCount < this.limits.heldMax;
  }

  private chunkAt(offset: number): Chunk | undefined {
    return this.chunks.size > 0 ? this.chunks.get(offset) : undefined;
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
