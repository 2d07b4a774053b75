import { setTimeout as sleep } from 'node:timers/promises';
import type { Lab } from '../lab.ts';
import type { Turn } from '../report/standings.ts';
import { deviceUsage } from '../servers/device.ts';
import type { Outcome } from './driver-protocol.ts';
import type { Entrant } from './entrants.ts';
import { bytesWrittenBy, type System } from './systems/system.ts';

const LOOK_MS = 100;
const LOOKS_MAX = 20;
const QUIET_CORES = 0.25;

/** Work that a system puts off, such as writing out its caches, is waited for and charged to it. */
export async function takeTurn(
  lab: Lab,
  { system, driver }: Entrant,
  messageBytes: number,
  work: () => Promise<Outcome>,
): Promise<Turn> {
  const diskBusyMs = (): number => deviceUsage(system.directory)?.busyMs ?? 0;
  const before = {
    serverUs: cpuUsOf(system),
    clientUs: driver.process.cpuUs,
    writtenBytes: bytesWrittenBy(system),
    busyMs: diskBusyMs(),
  };
  const { messageCount, seconds, repeatCount, confirmation, receipt } = await work();
  const clientUs = driver.process.cpuUs - before.clientUs;
  const busyMs = diskBusyMs() - before.busyMs;
  const residentBytes = system.processes.reduce((sum, { residentBytes }) => sum + residentBytes, 0);
  await untilQuiet(system);
  await lab.settle();
  return {
    rate: messageCount / seconds,
    serverUs: (cpuUsOf(system) - before.serverUs) / messageCount,
    clientUs: clientUs / messageCount,
    residentBytes,
    diskBytesPerByte: (bytesWrittenBy(system) - before.writtenBytes) / (messageCount * messageBytes),
    diskBusyShare: busyMs / 1000 / seconds,
    repeatCount,
    confirmation,
    receipt,
  };
}

export async function untilQuiet(system: Pick<System, 'processes'>): Promise<void> {
  for (let look = 0; look < LOOKS_MAX; look++) {
    const beforeUs = cpuUsOf(system);
    await sleep(LOOK_MS);
    if (cpuUsOf(system) - beforeUs < QUIET_CORES * LOOK_MS * 1000) return;
  }
}

function cpuUsOf({ processes }: Pick<System, 'processes'>): number {
  return processes.reduce((sum, { cpuUs }) => sum + cpuUs, 0);
}
