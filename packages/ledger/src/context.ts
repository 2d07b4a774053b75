import type { MetadataContext } from '@geminga/metadata';
import type { BookieDirectory } from './bookies.ts';
import type { Placement } from './placement.ts';
import type { Watchdog } from './watchdog.ts';

/** What the writers, readers and recoveries of one process work with. */
export interface LedgerContext extends MetadataContext {
  readonly bookies: BookieDirectory;
  readonly placement: Placement;
  readonly watchdog: Watchdog;
  readonly totals: { ensembleChanges: number };
}
