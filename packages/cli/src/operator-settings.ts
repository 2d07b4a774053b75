import { duration, port, type SettingTable, type SettingType, within } from '@geminga/runtime/settings';
import { METADATA_SETTINGS } from './metadata-settings.ts';
import { SERVER_SETTINGS } from './server-settings.ts';
import { TLS_SETTINGS } from './tls-settings.ts';

const namespaces: SettingType<readonly string[]> = {
  placeholder: 'name',
  expected: 'the names of Kubernetes namespaces, or *',
  hasParts: true,
  parse(text) {
    const names = [...new Set(text.split(',').map((each) => each.trim()))];
    return names.every((each) => /^(\*|[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?)$/.test(each)) ? names : undefined;
  },
};

const serviceAccount: SettingType<string> = {
  placeholder: 'name',
  expected: 'made of small letters, digits, dashes and dots',
  parse: (text) => /^[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?$/.exec(text.trim())?.[0],
};

export const OPERATOR_SETTINGS = {
  namespace: {
    type: namespaces,
    description:
      'A Kubernetes namespace whose Clusters it runs, or * for all; by default its own; can be repeated',
  },
  'service-account': {
    type: serviceAccount,
    default: 'geminga-operator',
    description: 'The service account in its own Kubernetes namespace that it signs in to clusters as',
  },
  'resync-interval': {
    type: within(duration, '1s', '1d'),
    default: '1m',
    description: 'How often each Tenant, Namespace and Topic is checked for drift',
  },
  'lease-ttl': {
    type: METADATA_SETTINGS['lease-ttl'].type,
    default: '15s',
    description: 'How long the leader may be silent before another operator takes over',
  },
  'http-port': {
    type: port,
    default: '8080',
    description: 'The port for probes and metrics; 0 picks a free one',
  },
  // It calls no other process by the rest.
  'tls-cert-file': TLS_SETTINGS['tls-cert-file'],
  'tls-key-file': TLS_SETTINGS['tls-key-file'],
  bind: SERVER_SETTINGS.bind,
  'log-level': SERVER_SETTINGS['log-level'],
  'log-format': SERVER_SETTINGS['log-format'],
} as const satisfies SettingTable;
