import type { MetadataContext } from '@geminga/metadata';
import { Closer, type Service } from '@geminga/runtime';
import type { ClusterView } from '../cluster/view.ts';
import type { BrokerCounts } from '../metrics/counts.ts';
import { Attempts } from './attempts.ts';
import { Departures } from './departures.ts';
import { Estimates } from './estimates.ts';
import { Holdings } from './holdings.ts';
import type { Leadership } from './leadership.ts';
import { BALANCING_DEFAULTS, type BalancingOptions } from './options.ts';
import { Placer } from './placer.ts';
import { Rounds } from './rounds.ts';
import { Rules } from './rules.ts';

export interface BalancerContext extends MetadataContext {
  readonly view: ClusterView;
  readonly balancing: BalancingOptions;
  readonly counts?: BrokerCounts;
}

/** The leader's work. Closing waits for nothing: each step that is still in flight compares all that it relies on. */
export function startBalancer(context: BalancerContext): Service {
  const parts = new Closer();
  const settings = { ...BALANCING_DEFAULTS, ...context.balancing };
  const holdings = new Holdings();
  const estimates = new Estimates(holdings);
  const leadership: Leadership = {
    ...context,
    settings,
    holdings,
    estimates,
    rules: parts.add(new Rules(context.view)),
    departures: new Departures(context.clock, settings, estimates),
    attempts: new Attempts(context, holdings),
  };
  const placer = parts.add(new Placer(leadership));
  parts.add(new Rounds(leadership, placer));
  return parts;
}
