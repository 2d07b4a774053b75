import {
  directory,
  duration,
  host,
  oneOf,
  port,
  size,
  within,
  type SettingTable,
  type SettingType,
} from '@geminga/runtime/settings';
import { RIGHTS_SETTINGS } from './rights-settings.ts';
import { SIGN_IN_SETTINGS } from './sign-in-settings.ts';

const count: SettingType<number> = {
  placeholder: 'count',
  expected: 'a whole number, 1 or more',
  parse: (text) => (/^\s*[1-9]\d{0,8}\s*$/.test(text) ? Number(text) : undefined),
};

const countFromZero: SettingType<number> = {
  placeholder: 'count',
  expected: 'a whole number',
  parse: (text) => (text.trim() === '0' ? 0 : count.parse(text)),
};

export const SERVER_SETTINGS = {
  bind: { type: host, default: '127.0.0.1', description: 'The address to listen on' },
  advertise: { type: host, description: 'The host that others are told to connect to' },
  'log-level': {
    type: oneOf('level', ['debug', 'info', 'warn', 'error', 'silent']),
    default: 'info',
    description: 'The least that is logged: debug, info, warn, error or silent',
  },
  'log-format': {
    type: oneOf('format', ['auto', 'json', 'text']),
    default: 'auto',
    description: 'json, text, or auto: text on a terminal and otherwise json',
  },
} as const satisfies SettingTable;

export const METRICS_PORT_SETTINGS = {
  'metrics-port': {
    type: port,
    description: 'A further port that serves only /metrics, without sign-in or TLS; 0 picks a free one',
  },
} as const satisfies SettingTable;

/** Of a process that has a bookie. They repeat its defaults, so that --help need not load it. */
export const STORAGE_SETTINGS = {
  'journal-size': {
    type: size,
    default: '8Gi',
    description: "The journal's budget; beyond it, live entries move to the data directory",
  },
  'disk-reserve': {
    type: size,
    default: '256Mi',
    description: 'The free space at which publishing is refused',
  },
} as const satisfies SettingTable;

/** Of a process that has a broker. */
export const SERVING_SETTINGS = {
  'pulsar-port': {
    type: port,
    default: '6650',
    description: 'The port for Pulsar clients; 0 picks a free one',
  },
  'grpc-port': { type: port, default: '6660', description: 'The port for gRPC clients; 0 picks a free one' },
  'http-port': { type: port, default: '8080', description: 'The port for HTTP; 0 picks a free one' },
  ...METRICS_PORT_SETTINGS,
  'metrics-max-topics': {
    type: within(countFromZero, '0', '5000'),
    default: '200',
    description:
      'How many topics, and how many subscriptions, have metrics of their own; the rest are summed',
  },
  'ledger-size': {
    type: within(size, '1Ki'),
    default: '128Mi',
    description: 'The size at which a topic starts a new ledger',
  },
  'keep-alive-interval': {
    type: within(duration, '10ms', '1d'),
    default: '30s',
    description: 'How often connections are checked for life',
  },
  'max-connections': {
    type: count,
    description: 'The most connections of Pulsar and gRPC clients; by default, one for each 64 KiB of memory',
  },
  ...SIGN_IN_SETTINGS,
  ...RIGHTS_SETTINGS,
  'peer-credentials-dir': {
    type: directory,
    description:
      'Has CLUSTER/token, ca.crt, tls.crt and tls.key, for the clusters that this one replicates to',
  },
} as const satisfies SettingTable;
