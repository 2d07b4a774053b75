import { Pauses, type Service } from '@geminga/runtime';
import type { LedgersOptions } from '../ledgers.ts';
import { tombstones } from '../records.ts';
import { Chore } from './chore.ts';
import { Collector } from './collector.ts';

export interface AuditorOptions extends LedgersOptions {
  /** How long a bookie may be away before its replicas are restored elsewhere. */
  readonly graceMs: number;
  readonly bytesPerSecondMax: number;
}

export function startAuditor(options: AuditorOptions): Service {
  const pauses = new Pauses(options.clock);
  const collector = new Collector({ ...options, pauses });
  const chore = new Chore(options, {
    purpose: 'remove deleted ledgers',
    restMsMax: 0,
    watchedPrefix: tombstones.prefix,
    run: () => collector.run(),
  });
  chore.wake();
  return {
    close() {
      pauses.stop();
      return chore.close();
    },
  };
}
