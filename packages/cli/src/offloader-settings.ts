import { port, type SettingTable } from '@geminga/runtime/settings';
import { CATALOG_SETTINGS, LAKEHOUSE_SETTINGS } from './lakehouse-settings.ts';
import { METADATA_SETTINGS } from './metadata-settings.ts';
import { METRICS_PORT_SETTINGS, SERVER_SETTINGS } from './server-settings.ts';
import { TLS_SETTINGS } from './tls-settings.ts';

export const OFFLOADER_SETTINGS = {
  ...METADATA_SETTINGS,
  'offload-threads': LAKEHOUSE_SETTINGS['offload-threads'],
  ...CATALOG_SETTINGS,
  'http-port': {
    type: port,
    default: '8081',
    description: 'The port for probes and metrics; 0 picks a free one',
  },
  ...METRICS_PORT_SETTINGS,
  bind: SERVER_SETTINGS.bind,
  'log-level': SERVER_SETTINGS['log-level'],
  'log-format': SERVER_SETTINGS['log-format'],
  ...TLS_SETTINGS,
} as const satisfies SettingTable;
