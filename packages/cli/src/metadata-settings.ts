import { ETCD_URL_FORM, parseEtcdUrl } from '@geminga/metadata/etcd-url';
import {
  file,
  duration,
  type SettingTable,
  type SettingType,
  type SettingValues,
  within,
} from '@geminga/runtime/settings';

const etcdUrl: SettingType<string> = {
  placeholder: 'url',
  expected: `of the form ${ETCD_URL_FORM}`,
  parse(text) {
    // The usual complaint would repeat the text, and with it the password.
    if (/@|password=/i.test(text)) {
      throw new Error(
        '--metadata must hold no user or password: use --metadata-user and --metadata-password-file',
      );
    }
    return parseEtcdUrl(text) && text.trim();
  },
};

const user: SettingType<string> = {
  placeholder: 'name',
  expected: 'the name of a user',
  parse(text) {
    if (text.includes(':'))
      throw new Error('--metadata-user must hold no password: use --metadata-password-file');
    return text.trim() || undefined;
  },
};

const ttlRange = within(duration, '2s', '1h');

const ttl: SettingType<number> = {
  placeholder: ttlRange.placeholder,
  expected: 'a whole number of seconds such as 4s, from 2s to 1h',
  parse(text) {
    const ttlMs = ttlRange.parse(text);
    return ttlMs !== undefined && ttlMs % 1000 === 0 ? ttlMs : undefined;
  },
};

/** Shared by brokers and bookies. Like every duration, `lease-ttl` has its value in milliseconds. */
export const METADATA_SETTINGS = {
  metadata: { type: etcdUrl, description: `Where etcd is: ${ETCD_URL_FORM}, or etcds:// for TLS` },
  'metadata-ca-file': { type: file, description: "The CA of etcd's certificate; turns TLS on" },
  'metadata-cert-file': { type: file, description: 'The client certificate to show to etcd' },
  'metadata-key-file': { type: file, description: 'The key of that certificate' },
  'metadata-user': { type: user, description: 'The user to sign in to etcd as' },
  'metadata-password-file': { type: file, description: "A file that holds that user's password" },
  'lease-ttl': {
    type: ttl,
    default: '4s',
    description: 'How long a process may be silent before the cluster goes on without it',
  },
} as const satisfies SettingTable;

export type MetadataSettings = SettingValues<typeof METADATA_SETTINGS>;
