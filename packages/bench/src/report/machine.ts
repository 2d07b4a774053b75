import { readFileSync, realpathSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, release, totalmem } from 'node:os';

export interface Machine {
  readonly cpu: string;
  readonly coreCount: number;
  readonly memoryBytes: number;
  readonly kernel: string;
  readonly node: string;
  readonly device: string;
  readonly fileSystem: string;
  /** Over the minute before the run. */
  readonly loadAverage: number;
}

export function describeMachine(directory: string): Machine {
  return {
    cpu: cpus()[0]?.model.trim() ?? 'an unknown CPU',
    coreCount: availableParallelism(),
    memoryBytes: totalmem(),
    kernel: release(),
    node: process.versions.node,
    ...mountOf(realpathSync(directory), readFileSync('/proc/mounts', 'utf8')),
    loadAverage: loadavg()[0] ?? 0,
  };
}

/** The deepest mount that holds the path, and the latest of those. */
export function mountOf(path: string, mounts: string): Pick<Machine, 'device' | 'fileSystem'> {
  let found = { device: 'an unknown device', fileSystem: 'unknown' };
  let foundLength = 0;
  for (const line of mounts.trim().split('\n')) {
    const [device = '', point = '', fileSystem = ''] = line.split(' ');
    const prefix = point.replaceAll('\\040', ' ').replace(/\/?$/, '/');
    if (!`${path}/`.startsWith(prefix) || prefix.length < foundLength) continue;
    found = { device, fileSystem };
    foundLength = prefix.length;
  }
  return found;
}
