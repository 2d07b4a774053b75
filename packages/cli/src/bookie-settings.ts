import { directory, port, type SettingTable } from '@geminga/runtime/settings';
import { zoneName } from './name-settings.ts';
import { METADATA_SETTINGS } from './metadata-settings.ts';
import { SCRUB_SETTINGS } from './scrub-settings.ts';
import { METRICS_PORT_SETTINGS, SERVER_SETTINGS, STORAGE_SETTINGS } from './server-settings.ts';
import { TLS_SETTINGS } from './tls-settings.ts';

export const BOOKIE_SETTINGS = {
  ...METADATA_SETTINGS,
  'data-dir': { type: directory, description: 'Where ledgers are kept; each bookie needs its own' },
  'journal-dir': { type: directory, description: 'Where the journal is kept, if not in the data directory' },
  zone: { type: zoneName, description: "The failure zone; a ledger's replicas are spread over zones" },
  port: { type: port, default: '3181', description: 'The port for brokers; 0 picks a free one' },
  'http-port': {
    type: port,
    default: '8000',
    description: 'The port for probes and metrics; 0 picks a free one',
  },
  'grpc-port': {
    type: port,
    default: '0',
    description: 'The port for gRPC health checks; 0 picks a free one',
  },
  ...METRICS_PORT_SETTINGS,
  ...STORAGE_SETTINGS,
  ...SCRUB_SETTINGS,
  ...SERVER_SETTINGS,
  ...TLS_SETTINGS,
} as const satisfies SettingTable;
