import { nodeMemory, serveUntilSignal, systemClock, tendMemory, type Service } from '@geminga/runtime';
import type { SettingValues } from '@geminga/runtime/settings';
import type { Command } from 'commander';
import { addSettingFlags } from '../setting-flags.ts';
import { STANDALONE_SETTINGS } from '../standalone-settings.ts';
import { VERSION } from '../version.ts';

/** Inside the 30 s that Kubernetes allows by default, so that we get to say why we are leaving. */
const SHUTDOWN_DEADLINE_MS = 25_000;

export function register(program: Command): void {
  const command = program.command('standalone').description('Run a whole cluster in one process');
  const loadSettings = addSettingFlags(command, STANDALONE_SETTINGS);
  command.action(async () => {
    await serveUntilSignal(async (onFatal) => start(await loadSettings(), onFatal), {
      signals: process,
      clock: systemClock,
      deadlineMs: SHUTDOWN_DEADLINE_MS,
    });
    process.exit(0);
  });
}

async function start(
  settings: SettingValues<typeof STANDALONE_SETTINGS>,
  onFatal: (error: Error) => void,
): Promise<Service> {
  const { createJsonLogger } = await import('@geminga/runtime/json-logger');
  const { startStandalone } = await import('../standalone.ts');
  const logger = createJsonLogger(settings['log-level']);
  // The last line says only what went wrong. The log keeps the stack.
  const logFatal = (err: Error): void => logger.error({ err }, 'stopping on a fatal error');
  process.on('uncaughtExceptionMonitor', logFatal);

  const server = await startStandalone({
    dataDirectory: settings['data-dir'],
    journalDirectory: settings['journal-dir'],
    bind: settings.bind,
    advertise: settings.advertise,
    pulsarPort: settings['pulsar-port'],
    grpcPort: settings['grpc-port'],
    httpPort: settings['http-port'],
    cluster: settings.cluster,
    journalBytesMax: settings['journal-size'],
    reserveBytes: settings['disk-reserve'],
    ledgerBytesMax: settings['ledger-size'],
    keepAliveIntervalMs: settings['keep-alive-interval'],
    version: VERSION,
    logger,
    onFatal(error: Error) {
      logFatal(error);
      onFatal(error);
    },
  });
  const tending = tendMemory(nodeMemory, systemClock, logger);
  const { pulsarUrl, grpcAddress, httpUrl } = server;
  logger.info({ version: VERSION, pulsarUrl, grpcAddress, httpUrl, settings }, 'ready');
  console.log(`Geminga ${VERSION} is ready
  Pulsar  ${pulsarUrl}
  gRPC    ${grpcAddress}
  HTTP    ${httpUrl}
  Data    ${settings['data-dir']}`);
  return {
    close() {
      logger.info({}, 'stopping');
      tending.cancel();
      return server.close();
    },
  };
}
