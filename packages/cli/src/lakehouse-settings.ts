import { file, type SettingTable, type SettingType, within } from '@geminga/runtime/settings';

const location: SettingType<string> = {
  placeholder: 'url',
  expected: 'a URL such as s3://bucket/directory, or an absolute path',
  parse: (text) => text.trim() || undefined,
};

export const threads: SettingType<number> = {
  placeholder: 'count',
  expected: 'a whole number',
  parse: (text) => (/^\s*\d+\s*$/.test(text) ? Number(text) : undefined),
};

export const CATALOG_SETTINGS = {
  'catalog-credentials-file': {
    type: file,
    description: 'A YAML file with the credentials for each Iceberg REST catalog',
  },
} as const satisfies SettingTable;

/** Of a process that has a broker. */
export const LAKEHOUSE_SETTINGS = {
  'lakehouse-location': { type: location, description: 'Where tables go whose policy names no location' },
  'offload-threads': {
    type: within(threads, '1', '64'),
    default: '1',
    description: 'How many threads write tables',
  },
  ...CATALOG_SETTINGS,
} as const satisfies SettingTable;
