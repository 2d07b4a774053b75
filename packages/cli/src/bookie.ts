import { join } from 'node:path';
import { BookieMember, deviceMetrics } from '@geminga/bookie';
import { openControlPort } from '@geminga/bookie/control';
import { serveLink } from '@geminga/bookie/link';
import { type MemberKey, StoredMemberKey } from '@geminga/metadata';
import { GemingaError } from '@geminga/protocol';
import { Closer, formatAddress, nodeDisk as disk, openPort, systemClock as clock } from '@geminga/runtime';
import { openProbes } from '@geminga/runtime/probes';
import type { SettingValues } from '@geminga/runtime/settings';
import type { BOOKIE_SETTINGS } from './bookie-settings.ts';
import { advertisedHost } from './listening.ts';
import { openMetadata, waitForEtcd } from './open-metadata.ts';
import { openTls } from './open-tls.ts';
import type { RunningServer, ServerContext } from './server-command.ts';

/** Runs a bookie on etcd. Its ports are bound first: it registers them, and answers probes while it waits. */
export function startBookie(
  settings: SettingValues<typeof BOOKIE_SETTINGS>,
  { logger, metrics, onFatal, stopping }: ServerContext,
): Promise<RunningServer> {
  const host = settings.bind;
  const advertised = ({ port }: { port: number }): string =>
    formatAddress({ host: advertisedHost(settings), port });
  let memberKey: MemberKey | undefined;
  let member: BookieMember | undefined;

  return Closer.assemble(async (parts) => {
    const dataDirectory = settings['data-dir'];
    if (dataDirectory === undefined) {
      throw new GemingaError(
        'InvalidArgument',
        '--data-dir is required: each bookie needs a directory of its own',
      );
    }
    const journalDirectory = settings['journal-dir'] ?? join(dataDirectory, 'journal');
    const tls = await openTls(settings, logger, parts);
    const probes = parts.add(
      await openPort('--http-port', { host, port: settings['http-port'] }, (address) =>
        openProbes(address, () => member?.isReady ?? false, tls, metrics),
      ),
    );
    const link = parts.add(
      await openPort('--port', { host, port: settings.port }, (address) =>
        serveLink({
          address,
          find: (id) => member?.apiFor(id),
          memberKey: () => memberKey,
          tls,
          clock,
          logger,
        }),
      ),
    );
    const control = parts.add(
      await openPort('--grpc-port', { host, port: settings['grpc-port'] }, (address) =>
        openControlPort(address, logger, tls),
      ),
    );
    const address = advertised(link);
    const grpcAddress = `${tls ? 'grpcs://' : ''}${advertised(control)}`;
    const httpUrl = `${tls ? 'https' : 'http'}://${advertised(probes)}`;

    const metadata = parts.add(await openMetadata(settings, logger, stopping, onFatal));
    parts.add(metrics.register((report) => metadata.report(report)));
    const openKey = (): Promise<StoredMemberKey> => StoredMemberKey.open({ metadata, clock, logger });
    memberKey = parts.add(await waitForEtcd(openKey, logger, stopping));
    const startMember = (): Promise<BookieMember> =>
      BookieMember.start({
        disk,
        clock,
        logger,
        onFatal,
        metadata,
        dataDirectory,
        journalDirectory,
        journalBytesMax: settings['journal-size'],
        reserveBytes: settings['disk-reserve'],
        scrubBytesPerSecond: settings['scrub-rate'],
        scrubIntervalMs: settings['scrub-interval'],
        address,
        grpcAddress,
        zone: settings.zone ?? '',
        leaseTtlSeconds: settings['lease-ttl'] / 1000,
      });
    const joined = parts.add(await waitForEtcd(startMember, logger, stopping));
    parts.add(metrics.register((report) => joined.report(report)));
    parts.add(metrics.register((report) => link.report(report)));
    parts.add(metrics.register(await deviceMetrics({ dataDirectory, journalDirectory })));
    member = joined;
    control.health.startServing();

    return {
      facts: { id: joined.id, address, grpcAddress, httpUrl },
      summary: { Bookie: joined.id, Ledgers: address, gRPC: grpcAddress, HTTP: httpUrl, Data: dataDirectory },
      async close() {
        control.health.stopServing();
        // In this order, brokers stop choosing it first, and then hear the outcome of all that it accepted.
        await joined.leave();
        await link.close();
        await parts.close();
      },
    };
  });
}
