import { Catalog } from './catalog.ts';
import type { Directories } from './directories.ts';
import { Fetcher } from './fetcher.ts';
import { Health } from './health.ts';
import { Inventory } from './inventory.ts';
import { Journal } from './journal.ts';
import { LedgerCount } from './ledger-count.ts';
import { Meters } from './meters.ts';
import { Reader } from './reader.ts';
import { Recovery } from './recovery.ts';
import { SegmentChain } from './segment-chain.ts';
import { SegmentPool } from './segment-pool.ts';
import type { Settings } from './settings.ts';
import { Shredder } from './shredder.ts';
import { Space } from './space.ts';

export interface Parts {
  readonly settings: Settings;
  readonly space: Space;
  readonly health: Health;
  readonly catalog: Catalog;
  readonly shredder: Shredder;
  readonly pool: SegmentPool;
  readonly chain: SegmentChain;
  readonly journal: Journal;
  readonly fetcher: Fetcher;
  readonly reader: Reader;
  readonly inventory: Inventory;
  readonly meters: Meters;
  readonly ledgerCount: LedgerCount;
}

/** Recovers what the directories hold, and wires a bookie's parts around it. */
export async function openParts(settings: Settings, directories: Directories): Promise<Parts> {
  const manifest = await directories.open();
  const space = new Space(settings);
  const health = new Health(settings, space);
  const catalog = new Catalog(settings, health, directories.manifests, manifest);
  const shredder = new Shredder(settings, health);
  const pool = new SegmentPool(settings, health, catalog, shredder);
  const chain = new SegmentChain(
    health,
    catalog,
    pool,
    await new Recovery(settings, health, catalog, pool).run(),
  );
  try {
    // A full disk does not stop the start: reads and deletions are the way out of it.
    if (chain.current) await chain.current.mark().catch(health.absorb);
    else await chain.advance().catch(health.absorb);
    await chain.sealFinished().catch(health.absorb);
    const hasMoved = manifest.journalDirectory !== settings.journalDirectory;
    if (hasMoved || catalog.damageCount > (manifest.damageCount ?? 0))
      await catalog.save().catch(health.absorb);
    await space.measure();
    if (health.failure) throw health.failure;
  } catch (error) {
    await chain.close();
    throw error;
  }
  health.started = true;
  const meters = new Meters(settings.clock);
  const journal = new Journal(settings, health, space, catalog, chain, meters.syncs);
  const fetcher = new Fetcher(settings, health, catalog);
  const reader = new Reader(catalog, fetcher);
  return {
    settings,
    space,
    health,
    catalog,
    shredder,
    pool,
    chain,
    journal,
    fetcher,
    reader,
    inventory: new Inventory(settings, catalog, fetcher, reader),
    meters,
    ledgerCount: new LedgerCount(catalog, settings.clock),
  };
}
