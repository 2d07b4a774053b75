import { invariant } from '@geminga/runtime';

const SLOTS = 4096;

/** Divides key hashes evenly among members. A join or a departure moves only that member's share. */
export class SlotTable<Member> {
  private readonly owners: Member[] = [];
  private readonly slotsOf = new Map<Member, number[]>();

  ownerOf(hash: number): Member {
    const owner = this.owners[hash % SLOTS];
    invariant(owner, 'keys are routed only while there are members');
    return owner;
  }

  add(member: Member): void {
    const slots = this.slotsOf.size === 0 ? Array.from({ length: SLOTS }, (_, slot) => slot) : [];
    const share = Math.floor(SLOTS / (this.slotsOf.size + 1));
    while (slots.length < share) {
      const [, richest] = this.best((a, b) => a > b);
      slots.push(...richest.splice(-1));
    }
    for (const slot of slots) this.owners[slot] = member;
    this.slotsOf.set(member, slots);
  }

  remove(member: Member): void {
    const slots = this.slotsOf.get(member) ?? [];
    this.slotsOf.delete(member);
    if (this.slotsOf.size === 0) return;
    for (const slot of slots) {
      const [poorest, itsSlots] = this.best((a, b) => a < b);
      itsSlots.push(slot);
      this.owners[slot] = poorest;
    }
  }

  private best(beats: (slotCount: number, other: number) => boolean): [Member, number[]] {
    return [...this.slotsOf].reduce((best, next) => (beats(next[1].length, best[1].length) ? next : best));
  }
}
