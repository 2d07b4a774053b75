import { directory, type SettingTable } from '@geminga/runtime/settings';
import { clusterName } from './name-settings.ts';
import { LAKEHOUSE_SETTINGS } from './lakehouse-settings.ts';
import { SCRUB_SETTINGS } from './scrub-settings.ts';
import { SERVER_SETTINGS, SERVING_SETTINGS, STORAGE_SETTINGS } from './server-settings.ts';
import { CLIENT_CA_SETTINGS, TLS_SETTINGS } from './tls-settings.ts';

export const STANDALONE_SETTINGS = {
  'data-dir': { type: directory, default: './data', description: 'Where messages and metadata are kept' },
  'journal-dir': {
    type: directory,
    description: 'Where the journal is kept, if not in the data directory',
  },
  cluster: { type: clusterName, default: 'standalone', description: 'The name of the cluster' },
  ...SERVING_SETTINGS,
  ...STORAGE_SETTINGS,
  ...SCRUB_SETTINGS,
  ...LAKEHOUSE_SETTINGS,
  ...SERVER_SETTINGS,
  ...TLS_SETTINGS,
  ...CLIENT_CA_SETTINGS,
} as const satisfies SettingTable;
