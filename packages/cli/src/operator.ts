import { hostname } from 'node:os';
import { startOperator } from '@geminga/operator';
import { Closer, formatAddress, openPort, systemClock, systemRandom } from '@geminga/runtime';
import { openProbes } from '@geminga/runtime/probes';
import type { SettingValues } from '@geminga/runtime/settings';
import { openTls } from './open-tls.ts';
import type { OPERATOR_SETTINGS } from './operator-settings.ts';
import type { RunningServer, ServerContext } from './server-command.ts';
import { VERSION } from './version.ts';

/** It is ready without leading, or a new pod could never replace the leader. */
export function runOperator(
  settings: SettingValues<typeof OPERATOR_SETTINGS>,
  { logger, metrics, onFatal }: ServerContext,
): Promise<RunningServer> {
  const host = settings.bind;
  let isReady = false;
  return Closer.assemble(async (parts) => {
    const tls = await openTls(settings, logger, parts);
    const { port } = parts.add(
      await openPort('--http-port', { host, port: settings['http-port'] }, (address) =>
        openProbes(address, () => isReady, tls, metrics),
      ),
    );
    const { server, namespaces } = parts.add(
      await startOperator({
        namespaces: settings.namespace,
        serviceAccount: settings['service-account'],
        // In a pod this is the same after a crash, so the restarted container need not wait for the lease.
        identity: `${hostname()}_${process.pid}`,
        leaseSeconds: settings['lease-ttl'] / 1000,
        resyncMs: settings['resync-interval'],
        version: VERSION,
        onFatal,
        clock: systemClock,
        random: systemRandom,
        logger,
        metrics,
      }),
    );
    isReady = true;
    const httpUrl = `${tls ? 'https' : 'http'}://${formatAddress({ host, port })}`;
    return {
      facts: { server, namespaces, httpUrl },
      summary: { API: server, Watches: namespaces.join(', '), HTTP: httpUrl },
      close: () => parts.close(),
    };
  });
}
