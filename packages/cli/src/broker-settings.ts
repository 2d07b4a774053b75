import { duration, port, size, within, type SettingTable } from '@geminga/runtime/settings';
import { clusterName, labels } from './name-settings.ts';
import { BALANCING_SETTINGS } from './balancing-settings.ts';
import { LAKEHOUSE_SETTINGS, threads } from './lakehouse-settings.ts';
import { METADATA_SETTINGS } from './metadata-settings.ts';
import { SERVER_SETTINGS, SERVING_SETTINGS } from './server-settings.ts';
import { CLIENT_CA_SETTINGS, TLS_SETTINGS } from './tls-settings.ts';

export const BROKER_SETTINGS = {
  ...METADATA_SETTINGS,
  cluster: {
    type: clusterName,
    description: 'The name of the cluster; by default the one that is stored, or geminga for a new one',
  },
  label: { type: labels, description: 'A label that isolation policies can ask for; can be repeated' },
  ...SERVING_SETTINGS,
  'pulsar-relay-port': {
    type: port,
    description:
      'A further port, for Pulsar clients that reach the cluster through one address; 0 picks a free one',
  },
  ...LAKEHOUSE_SETTINGS,
  'offload-threads': {
    type: within(threads, '0', '64'),
    default: '1',
    description: 'How many threads write tables; 0 leaves that to geminga offloader',
  },
  ...SERVER_SETTINGS,
  ...TLS_SETTINGS,
  ...CLIENT_CA_SETTINGS,
  ...BALANCING_SETTINGS,
  'repair-delay': {
    type: within(duration, '0s', '7d'),
    default: '5m',
    description: 'How long a bookie may be away before its replicas are restored elsewhere',
  },
  'repair-rate': {
    type: within(size, '1Ki'),
    default: '64Mi',
    description: 'The most that repair copies in a second',
  },
} as const satisfies SettingTable;
