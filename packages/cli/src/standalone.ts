import { join } from 'node:path';
import { Bookie, deviceMetrics } from '@geminga/bookie';
import { startBrokerServer } from '@geminga/broker';
import { localBookies } from '@geminga/ledger';
import { EmbeddedStore } from '@geminga/metadata';
import { Closer, nodeDisk as disk, systemClock as clock } from '@geminga/runtime';
import type { SettingValues } from '@geminga/runtime/settings';
import { describeBroker, servingOptions } from './serving.ts';
import { openTls } from './open-tls.ts';
import type { RunningServer, ServerContext } from './server-command.ts';
import { checkForRestore } from './standalone-restore.ts';
import type { STANDALONE_SETTINGS } from './standalone-settings.ts';
import { tieringOf } from './tiering.ts';

/** Ledger records name it, so it never changes. */
const BOOKIE_ID = 'standalone';

/** Runs a broker and a bookie in this process, on the embedded metadata store. */
export function startStandalone(
  settings: SettingValues<typeof STANDALONE_SETTINGS>,
  { logger, metrics, onFatal }: ServerContext,
): Promise<RunningServer> {
  const directory = settings['data-dir'];
  const world = { disk, clock, logger, onFatal };
  return Closer.assemble(async (parts) => {
    const tls = await openTls(settings, logger, parts);
    const tiering = await tieringOf(settings, directory);
    const serving = await servingOptions(settings, logger, parts);
    await disk.makeDirectory(directory);
    const lock = await disk.lock(directory);
    parts.add({ close: () => lock.release() });
    const metadata = parts.add(
      await EmbeddedStore.open({ ...world, directory: join(directory, 'metadata') }),
    );
    const directories = {
      dataDirectory: join(directory, 'ledgers'),
      journalDirectory: settings['journal-dir'] ?? join(directory, 'journal'),
    };
    const bookie = parts.add(
      await Bookie.open({
        ...world,
        ...directories,
        journalBytesMax: settings['journal-size'],
        reserveBytes: settings['disk-reserve'],
        scrubBytesPerSecond: settings['scrub-rate'],
        scrubIntervalMs: settings['scrub-interval'],
      }),
    );
    parts.add(metrics.register((report) => bookie.report(report)));
    parts.add(metrics.register(await deviceMetrics(directories)));
    parts.add(await checkForRestore({ directory, metadata, bookie, bookieId: BOOKIE_ID, logger }));
    const server = parts.add(
      await startBrokerServer({
        ...serving,
        metrics,
        cluster: settings.cluster,
        advertisedHost: settings.advertise,
        metadata,
        bookies: localBookies(new Map([[BOOKIE_ID, bookie]])),
        defaultPolicies: { persistence: { ensemble: 1, writeQuorum: 1, ackQuorum: 1 } },
        tiering,
        tls,
        labels: {},
        // With one process there is no lease to outlive, and nothing to balance or to repair from.
        leaseTtlSeconds: Infinity,
        balancing: {},
        repair: { graceMs: 0, bytesPerSecondMax: Infinity },
      }),
    );
    return { ...describeBroker(server, { Data: directory }), close: () => parts.close() };
  });
}
