import { dialBookie } from '@geminga/bookie/link';
import { startBrokerServer } from '@geminga/broker';
import { RegisteredBookies } from '@geminga/ledger';
import { StoredMemberKey } from '@geminga/metadata';
import { Closer, systemClock as clock } from '@geminga/runtime';
import type { SettingValues } from '@geminga/runtime/settings';
import { balancingOptions } from './balancing-settings.ts';
import type { BROKER_SETTINGS } from './broker-settings.ts';
import { advertisedHost } from './listening.ts';
import { openMetadata, waitForEtcd } from './open-metadata.ts';
import { openTls } from './open-tls.ts';
import type { RunningServer, ServerContext } from './server-command.ts';
import { describeBroker, servingOptions } from './serving.ts';
import { tieringOf } from './tiering.ts';

/** Runs a broker on etcd and on the bookies that are registered there. */
export function startBroker(
  settings: SettingValues<typeof BROKER_SETTINGS>,
  { logger, metrics, onFatal, stopping }: ServerContext,
): Promise<RunningServer> {
  return Closer.assemble(async (parts) => {
    const tls = await openTls(settings, logger, parts);
    const tiering = await tieringOf(settings);
    const serving = await servingOptions(settings, logger, parts);
    const metadata = parts.add(await openMetadata(settings, logger, stopping, onFatal));
    parts.add(metrics.register((report) => metadata.report(report)));
    const add = async <Part extends Parameters<Closer['add']>[0]>(open: () => Promise<Part>): Promise<Part> =>
      parts.add(await waitForEtcd(open, logger, stopping));
    const memberKey = await add(() => StoredMemberKey.open({ metadata, clock, logger }));
    const dial = dialBookie({ memberKey, tls, clock, logger, metrics });
    const bookies = await add(() => RegisteredBookies.open({ metadata, clock, logger, dial }));
    const server = await add(() =>
      startBrokerServer({
        ...serving,
        metrics,
        cluster: settings.cluster,
        advertisedHost: advertisedHost(settings),
        pulsarRelay: { port: settings['pulsar-relay-port'] },
        metadata,
        bookies,
        defaultPolicies: {},
        tiering,
        tls,
        memberKey,
        labels: settings.label ?? {},
        leaseTtlSeconds: settings['lease-ttl'] / 1000,
        balancing: balancingOptions(settings),
        repair: { graceMs: settings['repair-delay'], bytesPerSecondMax: settings['repair-rate'] },
      }),
    );
    return { ...describeBroker(server), close: () => parts.close() };
  });
}
