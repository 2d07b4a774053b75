import type { MetadataContext } from '@geminga/metadata';
import type { Metrics } from '@geminga/runtime';
import type { ClusterView } from '../cluster/view.ts';
import type { Locator } from '../ownership/locator.ts';
import type { PeerChannels } from '../peers/channels.ts';
import type { TieringOptions } from './options.ts';
import type { BrokerTables } from './tables.ts';

/** A process that commits to tables: a broker, or `geminga offloader`. */
export interface OffloaderContext extends MetadataContext {
  readonly id: string;
  /** Differs for each process. */
  readonly incarnation: string;
  readonly view: ClusterView;
  readonly locator: Locator;
  readonly peers: PeerChannels;
  readonly tiering: TieringOptions;
  readonly metrics?: Metrics | undefined;
  /** Only a broker has these. */
  readonly ownTables: BrokerTables | undefined;
}
