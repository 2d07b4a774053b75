export type * from './api.ts';
export { deviceMetrics } from './block-device.ts';
export { Bookie } from './bookie.ts';
export { BOOKIE_DEFAULTS, type BookieOptions } from './settings.ts';
export * from './registry.ts';
export { BookieMember } from './member/member.ts';
export type { MemberOptions } from './member/options.ts';
export { keepStandaloneEpochs } from './member/standalone-epochs.ts';
export * from './restores.ts';
