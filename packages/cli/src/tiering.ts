import { access, constants } from 'node:fs/promises';
import type { TieringOptions } from '@geminga/broker';
import { type Lakehouse, parseLocation, threadedLakehouse } from '@geminga/lakehouse';
import { GemingaError } from '@geminga/protocol';
import type { SettingValues } from '@geminga/runtime/settings';
import type { LAKEHOUSE_SETTINGS } from './lakehouse-settings.ts';

type Settings = SettingValues<typeof LAKEHOUSE_SETTINGS>;

export async function lakehouseOf(settings: Omit<Settings, 'lakehouse-location'>): Promise<Lakehouse> {
  const catalogCredentialsFile = settings['catalog-credentials-file'];
  if (catalogCredentialsFile !== undefined)
    await access(catalogCredentialsFile, constants.R_OK).catch(refuse('--catalog-credentials-file'));
  // A broker that leaves offloading to others may still have a table to delete.
  return threadedLakehouse(Math.max(1, settings['offload-threads']), { catalogCredentialsFile });
}

/** Standalone has a `dataDirectory`, and keeps its tables there unless it is told otherwise. */
export async function tieringOf(settings: Settings, dataDirectory?: string): Promise<TieringOptions> {
  const given = settings['lakehouse-location'];
  const location =
    given && (await Promise.resolve(given).then(parseLocation).catch(refuse('--lakehouse-location')));
  return {
    lakehouse: await lakehouseOf(settings),
    offloads: settings['offload-threads'] > 0,
    defaultLocation: location ?? (dataDirectory && 'lakehouse'),
    dataDirectory,
  };
}

function refuse(flag: string): (error: unknown) => never {
  return (error) => {
    throw new GemingaError('InvalidArgument', `${flag} cannot be used: ${GemingaError.from(error).message}`);
  };
}
