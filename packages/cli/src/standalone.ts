import { join } from 'node:path';
import { Bookie, BOOKIE_DEFAULTS } from '@geminga/bookie';
import {
  Broker,
  type Door,
  formatAddress,
  type ListenAddress,
  openGrpcDoor,
  openHttpDoor,
  openPulsarDoor,
} from '@geminga/broker';
import { localBookies } from '@geminga/ledger';
import { EmbeddedStore } from '@geminga/metadata';
import { allowEverything, GemingaError } from '@geminga/protocol';
import { type Logger, nodeDisk as disk, systemClock as clock } from '@geminga/runtime';

/** Ledger records name it, so it never changes. */
const BOOKIE_ID = 'standalone';

export interface StandaloneOptions {
  readonly dataDirectory: string;
  readonly journalDirectory: string | undefined;
  readonly bind: string;
  readonly advertise: string | undefined;
  readonly pulsarPort: number;
  readonly grpcPort: number;
  readonly httpPort: number;
  readonly cluster: string;
  readonly journalBytesMax: number | undefined;
  readonly reserveBytes: number | undefined;
  readonly ledgerBytesMax: number;
  readonly keepAliveIntervalMs: number;
  readonly version: string;
  readonly logger: Logger;
  readonly onFatal: (error: Error) => void;
}

export interface Standalone {
  readonly pulsarUrl: string;
  readonly grpcAddress: string;
  readonly httpUrl: string;
  close(): Promise<void>;
}

interface Closable {
  close(): Promise<unknown>;
}

/** Runs a broker and a bookie in this process, on the embedded metadata store. */
export async function startStandalone(options: StandaloneOptions): Promise<Standalone> {
  const { bind, advertise, keepAliveIntervalMs, version, logger } = options;
  const storage: Closable[] = [];
  const doors: Door[] = [];
  let broker: Broker | undefined;
  let isReady = false;

  // The doors outlast the broker, so that clients still get the confirmations of what was in flight.
  const close = (): Promise<void> => {
    isReady = false;
    const allDoors = { close: () => Promise.all(doors.map((door) => door.close())) };
    return closeInTurn([...(broker ? [broker] : []), allDoors, ...storage.toReversed()]);
  };
  const openDoor = async (
    flag: string,
    port: number,
    open: (at: ListenAddress) => Promise<Door>,
  ): Promise<string> => {
    const address = { host: bind, port };
    const door = await open(address).catch((error: unknown) => {
      throw listenFailure(flag, address, error);
    });
    doors.push(door);
    return formatAddress({ host: advertise ?? bind, port: door.port });
  };

  try {
    broker = await openBroker(options, storage);
    const common = { service: broker, keepAliveIntervalMs, clock, logger };
    const pulsar = await openDoor('--pulsar-port', options.pulsarPort, (address) =>
      openPulsarDoor({ ...common, address, advertisedHost: advertise, version }),
    );
    const grpc = await openDoor('--grpc-port', options.grpcPort, (address) =>
      openGrpcDoor({ ...common, address }),
    );
    const http = await openDoor('--http-port', options.httpPort, (address) =>
      openHttpDoor({ address, isReady: () => isReady }),
    );
    isReady = true;
    return { pulsarUrl: `pulsar://${pulsar}`, grpcAddress: grpc, httpUrl: `http://${http}`, close };
  } catch (error) {
    await close().catch((cause: unknown) => logger.error({ err: cause }, 'cleaning up after a failed start'));
    throw error;
  }
}

/** Adds each part to `storage` as it opens, so that a failure halfway can close the rest. */
async function openBroker(options: StandaloneOptions, storage: Closable[]): Promise<Broker> {
  const { dataDirectory, cluster, ledgerBytesMax, logger, onFatal } = options;
  await disk.makeDirectory(dataDirectory);
  const lock = await disk.lock(dataDirectory);
  storage.push({ close: () => lock.release() });

  const world = { disk, clock, logger, onFatal };
  const metadata = await EmbeddedStore.open({ ...world, directory: join(dataDirectory, 'metadata') });
  storage.push(metadata);
  const bookie = await Bookie.open({
    ...world,
    dataDirectory: join(dataDirectory, 'ledgers'),
    journalDirectory: options.journalDirectory ?? join(dataDirectory, 'journal'),
    journalBytesMax: options.journalBytesMax ?? BOOKIE_DEFAULTS.journalBytesMax,
    reserveBytes: options.reserveBytes ?? BOOKIE_DEFAULTS.reserveBytes,
  });
  storage.push(bookie);

  return Broker.open({
    cluster,
    metadata,
    bookies: localBookies(new Map([[BOOKIE_ID, bookie]])),
    quorums: { ensemble: 1, write: 1, ack: 1 },
    ledgerBytesMax,
    authorizer: allowEverything,
    clock,
    logger,
  });
}

/** Closes every part even if one fails, and then throws the first failure. */
async function closeInTurn(parts: readonly Closable[]): Promise<void> {
  const failures: unknown[] = [];
  for (const part of parts) await part.close().catch((error: unknown) => failures.push(error));
  if (failures.length > 0) throw GemingaError.from(failures[0]);
}

function listenFailure(flag: string, address: ListenAddress, error: unknown): GemingaError {
  const isTaken = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
  const reason = isTaken
    ? `the port is in use; choose another with ${flag}`
    : GemingaError.from(error).message;
  return new GemingaError('Unavailable', `cannot listen on ${formatAddress(address)}: ${reason}`, {
    cause: error,
  });
}
