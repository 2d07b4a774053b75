import { GUARDS as SIMULATED } from '../../packages/broker/test/simulation/guards.js';

/** Code that a chaos run must fail without, and what each piece becomes when it is taken out. */
export const GUARDS = {
  sync: {
    file: 'packages/bookie/src/segment-pool.ts',
    code: 'syncWrites: true',
    without: 'syncWrites: false',
  },
  'ack-receipts': {
    file: 'packages/topic/src/subscribing/consumer.ts',
    code: 'async flushAcks(): Promise<void> {',
    without: 'async flushAcks(): Promise<void> { return;',
  },
  'log-replay': SIMULATED['log-replay'],
};
