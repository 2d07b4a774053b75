import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { GEMINGA, Program, type RunOptions } from './cli.ts';

/**
 * While a server restarts, its ports are free for any other process to take. On Linux all of 127/8 is
 * loopback, so each test process keeps out of the others' way on an address of its own.
 */
export const HOST =
  process.platform === 'linux'
    ? [127, 1 + (process.pid >> 16), (process.pid >> 8) & 255, process.pid & 255].join('.')
    : '127.0.0.1';

const BANNER = /Pulsar +(\S+)\n +gRPC +(\S+)\n +HTTP +(\S+)\n +Data +(.+)\n/;

export interface ServerOptions extends Omit<RunOptions, 'input'> {
  /** Further flags of `geminga standalone`. */
  readonly args?: readonly string[];
  /** Left in place by `dispose`, unlike the temporary directory that is the default. */
  readonly dataDir?: string;
  /** What starts standalone, if not this checkout's build. */
  readonly command?: readonly string[];
}

export interface Server {
  readonly pulsarUrl: string;
  readonly grpcAddress: string;
  readonly httpUrl: string;
  readonly dataDir: string;
  readonly pid: number;
  /** The stdout and then the stderr of the latest process. */
  readonly output: string;
  /** SIGKILL. */
  kill(): Promise<void>;
  /** SIGTERM. Resolves to the exit code. */
  stop(): Promise<number | null>;
  /** Starts again on the same ports and directory, after `stop` if it is still running. */
  restart(): Promise<void>;
  dispose(): Promise<void>;
}

export async function temporaryDirectory(): Promise<string> {
  return mkdtemp(join(await realpath(tmpdir()), 'geminga-'));
}

export function removeDirectory(directory: string): Promise<void> {
  return rm(directory, { recursive: true, force: true });
}

export function portOf(address: string): number {
  return Number(address.slice(address.lastIndexOf(':') + 1));
}

export function addressFlags([pulsar, grpc, http]: readonly number[] = [0, 0, 0]): string[] {
  return [`--bind=${HOST}`, `--pulsar-port=${pulsar}`, `--grpc-port=${grpc}`, `--http-port=${http}`];
}

/** Waits until standalone is ready, and reads what it says of itself. */
export async function readBanner(program: Program) {
  const [, pulsarUrl = '', grpcAddress = '', httpUrl = '', dataDir = ''] = await program.printed(BANNER);
  return { pulsarUrl, grpcAddress, httpUrl, dataDir };
}

/** Starts `geminga standalone` on free loopback ports. */
export async function startServer(options: ServerOptions = {}): Promise<Server> {
  const { args = [], command = [...GEMINGA, 'standalone'] } = options;
  const dataDir = options.dataDir ?? (await temporaryDirectory());
  const launch = (ports?: number[]) =>
    new Program([...command, `--data-dir=${dataDir}`, ...addressFlags(ports), ...args], options);

  let program = launch();
  const kill = async () => {
    await program.signal('SIGKILL');
  };
  const stop = async () => (await program.signal('SIGTERM')).code;
  const dispose = async () => {
    await kill();
    if (options.dataDir === undefined) await removeDirectory(dataDir);
  };
  const banner = await readBanner(program).catch(async (error: unknown) => {
    await dispose();
    throw error;
  });

  return {
    ...banner,
    get pid() {
      return program.child.pid!;
    },
    get output() {
      return program.stdout + program.stderr;
    },
    kill,
    stop,
    async restart() {
      await stop();
      program = launch([banner.pulsarUrl, banner.grpcAddress, banner.httpUrl].map(portOf));
      await readBanner(program);
    },
    dispose,
  };
}
