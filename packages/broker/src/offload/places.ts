import { directoryOf, locationUnder, parseLocation, type TablePlace } from '@geminga/lakehouse';
import {
  GemingaError,
  type LakehousePolicy,
  lakehouseSettingsOf,
  parseTopicName,
  type TopicName,
} from '@geminga/protocol';
import type { TieringOptions } from './options.ts';
import { resolvedPlace } from './records.ts';

export type Site = Pick<TablePlace, 'format' | 'location' | 'catalog'>;

/** Where the policy wants the table. Undefined if it wants none. Throws if it names no place that can be used. */
export function siteUnder(
  policy: LakehousePolicy,
  topic: TopicName,
  tableId: string,
  tiering: TieringOptions,
): Site | undefined {
  const { format, catalog } = lakehouseSettingsOf(policy);
  if (format === 'none') return undefined;
  const [base, directory] = [baseLocationOf(policy, tiering), directoryOf(topic, tableId)];
  const location = base.includes('://') ? locationUnder(base, directory) : `${base}/${directory}`;
  return { format, location, catalog };
}

export function baseLocationOf({ location }: LakehousePolicy, { defaultLocation }: TieringOptions): string {
  if (location) return parseLocation(location);
  if (defaultLocation !== undefined) return defaultLocation;
  throw new GemingaError(
    'InvalidArgument',
    'the lakehouse policy needs a location, since the brokers have no --lakehouse-location',
  );
}

/** One that wants no table does not mind where it is. */
export function fitsPolicy(table: TablePlace, policy: LakehousePolicy, tiering: TieringOptions): boolean {
  const wanted = siteUnder(policy, parseTopicName(table.topic), table.id, tiering);
  const resolved = (site: Site): Site => resolvedPlace({ ...table, ...site }, tiering.dataDirectory);
  return !wanted || isSameSite(resolved(wanted), resolved(table));
}

export function isSameSite(one: Site, other: Site): boolean {
  return one.format === other.format && one.location === other.location && one.catalog === other.catalog;
}
