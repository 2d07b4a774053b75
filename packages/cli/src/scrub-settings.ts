import { duration, size, within, type SettingTable } from '@geminga/runtime/settings';

/** Of a process that has a bookie. They repeat its defaults, so that --help need not load it. */
export const SCRUB_SETTINGS = {
  'scrub-rate': {
    type: size,
    default: '8Mi',
    description: 'How much is read back in a second to look for damage; 0 turns that off',
  },
  'scrub-interval': {
    type: within(duration, '1s'),
    default: '7d',
    description: 'The time between the starts of two passes over all that is stored',
  },
} as const satisfies SettingTable;
