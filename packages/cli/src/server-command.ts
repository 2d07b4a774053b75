import {
  formatAddress,
  guardMemory,
  type Logger,
  memoryBytesMax,
  Metrics,
  nodeMemory,
  openPort,
  serveUntilSignal,
  type Service,
  systemClock,
  tendMemory,
  watchProcess,
} from '@geminga/runtime';
import type { SettingTable, SettingValues } from '@geminga/runtime/settings';
import type { Command } from 'commander';
import { type ExposureSettings, exposuresOf } from './exposure.ts';
import type { SERVER_SETTINGS } from './server-settings.ts';
import { addSettingFlags } from './setting-flags.ts';
import { VERSION } from './version.ts';

/** Inside the 30 s that Kubernetes allows by default, so that we get to say why we are leaving. */
const SHUTDOWN_DEADLINE_MS = 25_000;

type LogSettings = Pick<typeof SERVER_SETTINGS, 'log-level' | 'log-format'>;

interface MetricsPortSettings {
  readonly bind?: string;
  readonly 'metrics-port'?: number | undefined;
}

export interface ServerContext {
  readonly logger: Logger;
  readonly metrics: Metrics;
  /** Ends the process without closing anything. */
  readonly onFatal: (error: Error) => void;
  /** Aborted by SIGTERM or SIGINT. A start that is waiting for something should then throw an `AbortError`. */
  readonly stopping: AbortSignal;
}

export interface RunningServer extends Service {
  /** The fields of the log line "ready". */
  readonly facts: Readonly<Record<string, unknown>>;
  /** What a person at a terminal wants to know, by label. */
  readonly summary: Readonly<Record<string, string>>;
}

/** Makes `command` a server: it takes its settings, logs, and closes on a signal. */
export function runAsServer<Table extends SettingTable & LogSettings>(
  command: Command,
  table: Table,
  start: (settings: SettingValues<Table>, context: ServerContext) => Promise<RunningServer>,
): void {
  const loadSettings = addSettingFlags(command, table);

  async function serve(onFatal: (error: Error) => void, stopping: AbortSignal): Promise<Service> {
    const settings = await loadSettings();
    const { 'log-level': level, 'log-format': format } = settings as SettingValues<LogSettings>;
    const { openLog } = await import('./logs/open-log.ts');
    const logger = await openLog(level, format);
    // The last line says only what went wrong. The log keeps the stack.
    const logFatal = (err: Error): void => logger.error({ err }, 'stopping on a fatal error');
    process.on('uncaughtExceptionMonitor', logFatal);

    const metrics = new Metrics(logger);
    const watching = watchProcess(
      metrics,
      { version: VERSION, role: command.name() },
      nodeMemory,
      systemClock,
    );
    const exposed = await exposeMetrics(settings as MetricsPortSettings, metrics);
    const server = await start(settings, {
      logger,
      metrics,
      stopping,
      onFatal(error) {
        logFatal(error);
        onFatal(error);
      },
    });
    const tending = tendMemory(nodeMemory, systemClock, logger);
    const guarding = guardMemory(nodeMemory, memoryBytesMax(), systemClock, logger);
    logger.info({ version: VERSION, ...server.facts, metricsUrl: exposed?.url, settings }, 'ready');
    const summary = { ...server.summary, ...(exposed && { Metrics: exposed.url }) };
    const lines = Object.entries(summary).map(([label, value]) => `\n  ${label.padEnd(7)} ${value}`);
    for (const warning of exposuresOf(settings as ExposureSettings)) {
      logger.warn({}, warning);
      lines.push(`\n\n  WARNING: ${warning}.`);
    }
    console.log(`Geminga ${VERSION} is ready${lines.join('')}`);
    return {
      async close() {
        logger.info({}, 'stopping');
        tending.cancel();
        guarding.cancel();
        await server.close();
        watching.cancel();
        await exposed?.close();
      },
    };
  }

  command.action(async () => {
    await serveUntilSignal(serve, { signals: process, clock: systemClock, deadlineMs: SHUTDOWN_DEADLINE_MS });
    process.exit(0);
  });
}

async function exposeMetrics(
  { bind: host, 'metrics-port': wanted }: MetricsPortSettings,
  metrics: Metrics,
): Promise<(Service & { readonly url: string }) | undefined> {
  if (host === undefined || wanted === undefined) return undefined;
  const { openMetricsPort } = await import('@geminga/runtime/probes');
  const server = await openPort('--metrics-port', { host, port: wanted }, (at) =>
    openMetricsPort(at, metrics),
  );
  return { url: `http://${formatAddress({ host, port: server.port })}/metrics`, close: () => server.close() };
}
