import { fileURLToPath } from 'node:url';
import type { BrokerServer, BrokerServerOptions } from '@geminga/broker';
import { type Closer, type Logger, systemClock, systemRandom } from '@geminga/runtime';
import type { SettingValues } from '@geminga/runtime/settings';
import { type Rights, rightsOf } from './rights.ts';
import type { RunningServer } from './server-command.ts';
import type { SERVER_SETTINGS, SERVING_SETTINGS } from './server-settings.ts';
import { authenticatorOf } from './sign-in.ts';
import type { CLIENT_CA_SETTINGS } from './tls-settings.ts';
import { VERSION } from './version.ts';

type ServingOptions = Rights &
  Pick<
    BrokerServerOptions,
    | 'bind'
    | 'pulsarPort'
    | 'grpcPort'
    | 'httpPort'
    | 'ledgerBytesMax'
    | 'keepAliveIntervalMs'
    | 'connectionsMax'
    | 'listedTopicsMax'
    | 'compactsInThread'
    | 'decodesInThread'
    | 'peerCredentialsDirectory'
    | 'authenticator'
    | 'version'
    | 'consoleDirectory'
    | 'clock'
    | 'random'
    | 'logger'
  >;

/** What a broker is given alike in standalone and in a cluster. */
export async function servingOptions(
  settings: SettingValues<typeof SERVER_SETTINGS & typeof SERVING_SETTINGS & typeof CLIENT_CA_SETTINGS>,
  logger: Logger,
  parts: Closer,
): Promise<ServingOptions> {
  const authenticator = await authenticatorOf(settings, logger, parts);
  return {
    bind: settings.bind,
    pulsarPort: settings['pulsar-port'],
    grpcPort: settings['grpc-port'],
    httpPort: settings['http-port'],
    ledgerBytesMax: settings['ledger-size'],
    keepAliveIntervalMs: settings['keep-alive-interval'],
    connectionsMax: settings['max-connections'],
    listedTopicsMax: settings['metrics-max-topics'],
    compactsInThread: true,
    decodesInThread: true,
    peerCredentialsDirectory: settings['peer-credentials-dir'],
    authenticator,
    ...(await rightsOf(settings, authenticator !== undefined, logger)),
    version: VERSION,
    // Beside lib/, in a checkout's dist/, in the package and in the image.
    consoleDirectory: fileURLToPath(new URL('../console/', import.meta.url)),
    clock: systemClock,
    random: systemRandom,
    logger,
  };
}

export function describeBroker(
  { broker, endpoints, pulsarRelayUrl }: BrokerServer,
  more: RunningServer['summary'] = {},
): Omit<RunningServer, 'close'> {
  return {
    facts: { id: broker.id, ...endpoints, pulsarRelayUrl },
    summary: {
      Pulsar: endpoints.pulsarUrl,
      gRPC: endpoints.grpcAddress,
      HTTP: endpoints.httpUrl,
      ...(pulsarRelayUrl !== undefined && { Relay: pulsarRelayUrl }),
      ...more,
      Console: `${endpoints.httpUrl}/`,
    },
  };
}
