import { spawnSync } from 'node:child_process';
import type { Lab } from '../lab.ts';
import { LOOPBACK, type ServerProcess } from './server-process.ts';

const PROGRAM = 'nats-server';
const BANNER = /Listening for client connections on \S+:(\d+)\n.*Server is ready/s;

export interface Nats {
  readonly process: ServerProcess;
  readonly version: string;
  readonly port: number;
}

/** Runs nats-server with JetStream at its defaults. Undefined if there is none on PATH. */
export async function startNats(lab: Lab): Promise<Nats | undefined> {
  const probe = spawnSync(PROGRAM, ['--version'], { encoding: 'utf8' });
  if (probe.status !== 0) return undefined;
  const version = probe.stdout.trim().replace(/^.*\sv?/, '');
  // Port -1 is a free one.
  const server = lab.spawn(PROGRAM, [
    PROGRAM,
    '--jetstream',
    `--store_dir=${lab.newDirectory()}`,
    `--addr=${LOOPBACK}`,
    '--port=-1',
  ]);
  const [, port] = await server.printed(BANNER);
  return { process: server, version, port: Number(port) };
}
