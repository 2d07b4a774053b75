import type { SeededRandom } from '@geminga/runtime/testing';
import { entryOf, type Rig } from './harness.ts';

/** `maybe` is a request that was made and never answered. */
type Fact = 'no' | 'maybe' | 'yes';

class ModelLedger {
  readonly confirmed = new Set<number>();
  nextEntryId = 0;
  lastAddConfirmed = -1;
  fenced: Fact = 'no';
  deleted: Fact = 'no';

  constructor(
    readonly id: number,
    readonly entryBytes: number,
  ) {}
}

/** Drives a bookie, remembers what it promised, and holds it to that. */
export class Model {
  readonly ledgers: ModelLedger[] = [];
  private highestConfirmedId = -1;

  constructor(private readonly rig: Rig) {}

  create(entryBytes: number, skippedIds = 0) {
    const ledger = new ModelLedger((this.ledgers.at(-1)?.id ?? -1) + 1 + skippedIds, entryBytes);
    this.ledgers.push(ledger);
    return ledger;
  }

  async append(ledger: ModelLedger, count = 1, firstEntryId = ledger.nextEntryId) {
    ledger.nextEntryId = Math.max(ledger.nextEntryId, firstEntryId + count);
    const kind = ledger.fenced === 'no' ? 'data' : 'recovery';
    await this.rig.append(ledger.id, firstEntryId, count, ledger.entryBytes, kind);
    for (let at = 0; at < count; at++) ledger.confirmed.add(firstEntryId + at);
    ledger.lastAddConfirmed = Math.max(ledger.lastAddConfirmed, firstEntryId - 1);
    this.highestConfirmedId = Math.max(this.highestConfirmedId, ledger.id);
  }

  async fence(ledger: ModelLedger) {
    if (ledger.fenced === 'no') ledger.fenced = 'maybe';
    const known = ledger.lastAddConfirmed;
    const answer = await this.rig.bookie.fence(ledger.id);
    ledger.fenced = 'yes';
    if (ledger.deleted === 'no') expect(answer).toBeGreaterThanOrEqual(known);
  }

  async delete(ledger: ModelLedger) {
    ledger.deleted = 'maybe';
    await this.rig.bookie.deleteLedgers([ledger.id]);
    ledger.deleted = 'yes';
    this.highestConfirmedId = Math.max(this.highestConfirmedId, ledger.id);
  }

  /** Reads from one entry on, and gives how many came. */
  async check(ledger: ModelLedger, entryId: number, bytesMax?: number) {
    const promised = ledger.confirmed.has(entryId);
    const deleted = ledger.deleted === 'yes';
    const entries = await this.rig.read(ledger.id, entryId, Number.MAX_SAFE_INTEGER, bytesMax);
    const what = `entry ${entryId} of ledger ${ledger.id}`;
    if (entries === 'absent') {
      if (promised && ledger.deleted === 'no') throw new Error(`${what} was confirmed, and is absent`);
      return 0;
    }
    if (deleted || entryId + entries.length > ledger.nextEntryId) throw new Error(`${what} should not exist`);
    if (!entries.every((entry, at) => entry.equals(entryOf(ledger.id, entryId + at, ledger.entryBytes)))) {
      throw new Error(`a read from ${what} gave wrong bytes`);
    }
    return entries.length;
  }

  /** Any limbo shows here, as a read past the end that fails. */
  async verify() {
    const { rig } = this;
    for (const ledger of this.ledgers) {
      for (let entryId = 0; entryId <= ledger.nextEntryId;)
        entryId += (await this.check(ledger, entryId)) || 1;
      if (ledger.deleted !== 'yes' && ledger.fenced !== 'yes') continue;
      const kind = ledger.deleted === 'yes' ? 'recovery' : 'state';
      await expect(rig.append(ledger.id, 0, 1, 1, kind)).rejects.toMatchObject({ code: 'Fenced' });
      if (ledger.deleted === 'no') await this.fence(ledger);
    }
    expect(rig.bookie.status().highestLedgerId).toBeGreaterThanOrEqual(this.highestConfirmedId);
    expect(rig.errors).toEqual([]);
  }

  /** One request, or a moment for the mover. */
  async step(random: SeededRandom) {
    const alive = this.ledgers.filter(({ deleted }) => deleted === 'no');
    if (alive.length < 4) {
      this.create(random.pick([8, 150, 2000, 7000]), random.chance(0.2) ? 5000 : 0);
      return;
    }
    const ledger = random.pick(alive);
    const dice = random.integer(0, 99);
    if (dice < 50) await this.append(ledger, random.integer(1, 4));
    else if (dice < 56)
      await this.append(ledger, random.integer(1, 4), random.integer(0, ledger.nextEntryId + 2));
    else if (dice < 85)
      await this.check(ledger, random.integer(0, ledger.nextEntryId), random.integer(1, 20_000));
    else if (dice < 87) await this.fence(ledger);
    else if (dice < 91) await this.delete(ledger);
    else await this.rig.rest(random.integer(1, 6));
  }
}
