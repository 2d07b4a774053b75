import { memoryBytesMax, nodeMemory } from '@geminga/runtime';

export interface ProcessProbe {
  /** How long the event loop has worked since the process started. */
  busyMs(): number;
  residentBytes(): number;
  memoryBytesMax(): number;
}

export const nodeProcess: ProcessProbe = {
  busyMs: () => nodeMemory.busyMs(),
  residentBytes: () => nodeMemory.residentBytes(),
  memoryBytesMax,
};
