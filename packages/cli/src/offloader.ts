import { hostname } from 'node:os';
import { startOffloader } from '@geminga/broker';
import { Closer, formatAddress, openPort, systemClock, systemRandom } from '@geminga/runtime';
import { openProbes } from '@geminga/runtime/probes';
import type { SettingValues } from '@geminga/runtime/settings';
import type { OFFLOADER_SETTINGS } from './offloader-settings.ts';
import { openMetadata, waitForEtcd } from './open-metadata.ts';
import { openTls } from './open-tls.ts';
import type { RunningServer, ServerContext } from './server-command.ts';
import { lakehouseOf } from './tiering.ts';

export function runOffloader(
  settings: SettingValues<typeof OFFLOADER_SETTINGS>,
  { logger, metrics, onFatal, stopping }: ServerContext,
): Promise<RunningServer> {
  const host = settings.bind;
  let isReady = (): boolean => false;
  return Closer.assemble(async (parts) => {
    const tls = await openTls(settings, logger, parts);
    const { port } = parts.add(
      await openPort('--http-port', { host, port: settings['http-port'] }, (address) =>
        openProbes(address, () => isReady(), tls, metrics),
      ),
    );
    const lakehouse = await lakehouseOf(settings);
    const metadata = parts.add(await openMetadata(settings, logger, stopping, onFatal));
    parts.add(metrics.register((report) => metadata.report(report)));
    const start = (): ReturnType<typeof startOffloader> =>
      startOffloader({
        name: hostname(),
        metadata,
        lakehouse,
        tls,
        leaseTtlSeconds: settings['lease-ttl'] / 1000,
        clock: systemClock,
        random: systemRandom,
        logger,
        metrics,
      });
    const offloader = parts.add(await waitForEtcd(start, logger, stopping));
    isReady = () => offloader.isReady;
    const httpUrl = `${tls ? 'https' : 'http'}://${formatAddress({ host, port })}`;
    return { facts: { id: offloader.id, httpUrl }, summary: { HTTP: httpUrl }, close: () => parts.close() };
  });
}
