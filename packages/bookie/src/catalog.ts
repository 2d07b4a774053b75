import { SerialQueue } from '@geminga/runtime';
import type { Holding } from './file-index.ts';
import type { Health } from './health.ts';
import { IdSet } from './id-set.ts';
import type { Manifest, ManifestStore, ScrubProgress } from './manifest.ts';
import type { Settings } from './settings.ts';
import { StoredFile, type FileKind } from './stored-file.ts';

/** How many new ledgers can start before the manifest must be saved for them. */
const LEDGER_IDS_AHEAD = 1024;

/** What the bookie holds: the manifest, brought up to date with the synced records of the open segments. */
export class Catalog {
  readonly stamp: string;
  readonly files: Set<StoredFile>;
  readonly fenced: IdSet;
  readonly deleted: IdSet;
  /** Ledgers that may have lost something, and so can never call an entry absent. */
  readonly limbo: IdSet;
  highestLedgerId: number;
  nextGeneration: number;
  damageCount: number;
  scrub: ScrubProgress;
  /** As last saved. */
  ledgerIdCeiling: number;
  private readonly saves = new SerialQueue();

  constructor(
    private readonly settings: Settings,
    private readonly health: Health,
    private readonly store: ManifestStore,
    manifest: Manifest,
  ) {
    this.stamp = manifest.stamp;
    this.files = new Set(manifest.files.map((entry) => new StoredFile(settings, entry)));
    this.fenced = IdSet.decode(manifest.fenced);
    this.deleted = IdSet.decode(manifest.deleted);
    this.limbo = IdSet.decode(manifest.limbo);
    this.highestLedgerId = manifest.highestLedgerId;
    this.nextGeneration = manifest.nextGeneration;
    this.ledgerIdCeiling = manifest.ledgerIdCeiling;
    this.damageCount = manifest.damageCount ?? 0;
    this.scrub = manifest.scrub ?? { startedAtMs: settings.clock.now() };
  }

  get usedBytes(): number {
    let bytes = 0;
    for (const file of this.files) bytes += file.usedBytes;
    return bytes;
  }

  get damagedFileCount(): number {
    let count = 0;
    if (this.damageCount > 0) for (const file of this.files) if (file.damaged) count++;
    return count;
  }

  /** Names a new file, which is not listed yet. */
  nameFile(kind: FileKind, sizeBytes: number): StoredFile {
    return new StoredFile(this.settings, {
      kind,
      generation: this.nextGeneration++,
      sizeBytes,
      damaged: false,
    });
  }

  noteLedger(ledgerId: number): void {
    this.highestLedgerId = Math.max(this.highestLedgerId, ledgerId);
  }

  fence(ledgerId: number): void {
    if (!this.deleted.has(ledgerId)) this.fenced.add(ledgerId);
  }

  delete(ledgerId: number): void {
    if (this.deleted.has(ledgerId)) return;
    this.deleted.add(ledgerId);
    this.fenced.delete(ledgerId);
    this.limbo.delete(ledgerId);
    for (const file of this.files) file.liveBytes -= file.index.holding(ledgerId)?.bytes ?? 0;
  }

  /** The files that have entries of a ledger. Taken in one step, so that the mover cannot carry one past us. */
  holdersOf(ledgerId: number): [StoredFile, Holding][] {
    const holders: [StoredFile, Holding][] = [];
    if (this.deleted.has(ledgerId)) return holders;
    for (const file of this.files) {
      const holding = file.index.holding(ledgerId);
      if (holding) holders.push([file, holding]);
    }
    return holders;
  }

  lastAddConfirmed(ledgerId: number): number {
    return this.holdersOf(ledgerId).reduce(
      (highest, [, held]) => Math.max(highest, held.lastAddConfirmed),
      -1,
    );
  }

  /** Puts `ledgers` in limbo. Returns whether that is news, which then must be saved. */
  reportDamage(file: StoredFile, ledgers: IdSet, problem: string): boolean {
    const news = !file.damaged || !this.limbo.hasAll(ledgers);
    if (news) {
      this.settings.logger.error(
        { file: file.path, ledgers: ledgers.toString() },
        `${file.path} ${problem}${ledgers.isEmpty ? '' : '; the ledgers that may have lost entries are in limbo'}`,
      );
    }
    file.damaged = true;
    this.limbo.addAll(ledgers);
    this.damageCount++;
    this.settings.onStatusChange();
    return news;
  }

  /** A save must follow. */
  reopenDamagedManifests(): Promise<void> {
    return this.saves.run(() => this.health.write(() => this.store.reopenDamaged()));
  }

  /** Resolves once all that was true at the call is durable. */
  save(): Promise<void> {
    return this.saves.run(async () => {
      const ledgerIdCeiling = Math.min(this.highestLedgerId + LEDGER_IDS_AHEAD, Number.MAX_SAFE_INTEGER);
      await this.health.write(() =>
        this.store.save({
          stamp: this.stamp,
          journalDirectory: this.settings.journalDirectory,
          nextGeneration: this.nextGeneration,
          highestLedgerId: this.highestLedgerId,
          ledgerIdCeiling,
          fenced: this.fenced.encode(),
          deleted: this.deleted.encode(),
          limbo: this.limbo.encode(),
          damageCount: this.damageCount,
          scrub: this.scrub,
          files: [...this.files].map((file) => file.entry),
        }),
      );
      this.ledgerIdCeiling = ledgerIdCeiling;
    });
  }
}
