import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Lab } from '../../lab.ts';
import type { Plan } from '../../scenarios/scenario.ts';
import { deviceUsage } from '../../servers/device.ts';
import type { ProcessUsage } from '../../servers/process-usage.ts';
import { LOOPBACK } from '../../servers/server-process.ts';

export type Replicas = 1 | 3;

/** A running messaging system, on one node or on three. */
export interface System {
  /** With its version. */
  readonly title: string;
  /** Metadata servers too. */
  readonly processes: readonly ProcessUsage[];
  /** Holds all that it stores. */
  readonly directory: string;
  readonly addresses: Partial<Record<Protocol, readonly string[]>>;
  /** Where Pulsar's admin API is, if it has that. */
  readonly adminUrl?: string;
}

export type Protocol = 'pulsar' | 'grpc' | 'kafka' | 'nats';

export type StartSystem = (lab: Lab, replicas: Replicas, plan: Plan) => Promise<System>;

/** By the disk's own count or, where a directory is on no one disk, by that of the processes. */
export function bytesWrittenBy({ directory, processes }: System): number {
  return (
    deviceUsage(directory)?.writtenBytes ?? processes.reduce((sum, { writtenBytes }) => sum + writtenBytes, 0)
  );
}

/** Writes settings as Java's properties, and returns the file's path. */
export function writeProperties(
  directory: string,
  name: string,
  settings: Record<string, string | number | boolean>,
): string {
  const path = join(directory, name);
  const lines = Object.entries(settings).map(([key, value]) => `${key}=${String(value)}\n`);
  writeFileSync(path, lines.join(''));
  return path;
}

export async function listensOn(port: number): Promise<boolean> {
  const socket = connect(port, LOOPBACK);
  await once(socket, 'connect').finally(() => socket.destroy());
  return true;
}
