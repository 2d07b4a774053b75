import { choice, integer, limit, type PolicyDefinition, single } from './definition.ts';

export const TABLE_FORMATS = ['iceberg', 'delta', 'hudi'] as const;
export type TableFormat = (typeof TABLE_FORMATS)[number];

const MiB = 1024 * 1024;
const DAY_SECONDS = 86_400;
const URL_LENGTH_MAX = 1024;
const CATALOG_URL = /^https?:\/\/[^\s/@?#]+(\/[^\s?#]*)?(\?warehouse=[^\s&#]+)?$/;
const ONLY_ICEBERG = 'only an iceberg table can be in a catalog';

export interface LakehouseSettings {
  readonly format: TableFormat | 'none';
  /** Empty for the server's own. */
  readonly location: string;
  /** Empty for none. */
  readonly catalog: string;
  readonly commitIntervalMs: number;
  readonly commitBytes: number;
  readonly bookieSeconds: number;
  readonly bookieBytes: number;
  readonly retentionSeconds: number;
  readonly retentionBytes: number;
  readonly snapshotSeconds: number;
  readonly upsert: boolean;
}

export type LakehousePolicy = Pick<LakehouseSettings, 'format'> & Partial<LakehouseSettings>;

const DEFAULTS: LakehouseSettings = {
  format: 'none',
  location: '',
  catalog: '',
  commitIntervalMs: 10_000,
  commitBytes: 32 * MiB,
  bookieSeconds: 4 * 3600,
  bookieBytes: -1,
  retentionSeconds: -1,
  retentionBytes: -1,
  snapshotSeconds: 600,
  upsert: false,
};

const url = (description: string): object => ({ type: 'string', maxLength: URL_LENGTH_MAX, description });

const FIELDS: Record<keyof LakehouseSettings, object> = {
  format: choice("The table's format", ['none', ...TABLE_FORMATS]),
  location: url('The URL under which each topic gets a directory'),
  catalog: url('The URL of an Iceberg REST catalog'),
  commitIntervalMs: integer('How long a message waits for its commit', 100, DAY_SECONDS * 1000),
  commitBytes: integer('How much is committed at once, without waiting', 1024, 1024 * MiB),
  bookieSeconds: limit('For how long what is in the table also stays on the bookies'),
  bookieBytes: limit('Up to what size it also stays on the bookies'),
  retentionSeconds: limit('For how long the table keeps a message'),
  retentionBytes: limit('Up to what size the table keeps messages'),
  snapshotSeconds: integer('For how long a replaced version of the table can be read', 0, DAY_SECONDS),
  upsert: { type: 'boolean', description: "Whether a second table holds each key's latest message" },
};

export const LAKEHOUSE: PolicyDefinition<LakehousePolicy> = {
  ...single<LakehousePolicy>(
    'The table that messages are offloaded to',
    { type: 'object', required: ['format'], additionalProperties: false, properties: FIELDS },
    DEFAULTS,
  ),
  faultIn(policy) {
    const { format, catalog } = policy;
    if (format === 'none') return faultInOptingOut(policy);
    if (!catalog) return undefined;
    if (format !== 'iceberg') return ONLY_ICEBERG;
    return CATALOG_URL.test(catalog)
      ? undefined
      : 'a catalog is an http(s) URL with no user, and no query but warehouse';
  },
  // There is none for opting out, since a released CRD cannot gain a rule. A resource's status reports the refusal.
  rules: [
    { rule: "!has(self.catalog) || self.catalog == '' || self.format == 'iceberg'", message: ONLY_ICEBERG },
  ],
};

/** Defaults pass, so that the policy can be set as it was read. */
function faultInOptingOut(policy: LakehousePolicy): string | undefined {
  const fields = Object.keys(policy) as (keyof LakehouseSettings)[];
  const idle = fields.filter((field) => policy[field] !== DEFAULTS[field]);
  return idle.length === 0
    ? undefined
    : `the format none stops offloading, so ${idle.join(' and ')} would do nothing: give only the format`;
}

/** With the defaults of the fields that it leaves out. A stored one may have others beside `none`, which do not count. */
export function lakehouseSettingsOf(policy: LakehousePolicy): LakehouseSettings {
  return policy.format === 'none' ? DEFAULTS : { ...DEFAULTS, ...policy };
}
