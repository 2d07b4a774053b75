export * from './control-port.ts';
export * from './probes.ts';
