import { totalmem } from 'node:os';
import { nodeMemory } from '@geminga/runtime';

export interface ProcessProbe {
  /** How long the event loop has worked since the process started. */
  busyMs(): number;
  residentBytes(): number;
  memoryBytesMax(): number;
}

export const nodeProcess: ProcessProbe = {
  busyMs: () => nodeMemory.busyMs(),
  residentBytes: () => nodeMemory.residentBytes(),
  // With no limit, Node answers 0 or a number far above the machine's memory.
  memoryBytesMax: () => Math.min(process.constrainedMemory() || Infinity, totalmem()),
};
