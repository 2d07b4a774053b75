import type { MetadataContext } from '@geminga/metadata';
import type { ClusterView } from '../cluster/view.ts';
import type { Attempts } from './attempts.ts';
import type { Departures } from './departures.ts';
import type { Estimates } from './estimates.ts';
import type { Holdings } from './holdings.ts';
import type { BalancingSettings } from './options.ts';
import type { Rules } from './rules.ts';

/** What one term of a leader knows. None of it is stored: the next leader starts from the view. */
export interface Leadership extends MetadataContext {
  readonly view: ClusterView;
  readonly settings: BalancingSettings;
  readonly rules: Rules;
  readonly holdings: Holdings;
  readonly estimates: Estimates;
  readonly departures: Departures;
  readonly attempts: Attempts;
}
