import { parseTopicName } from '@geminga/protocol';
import type { Clock } from '@geminga/runtime';
import type { LakehouseOptions, TablePlace } from '../api.ts';
import { catalogCredentials } from '../catalog-credentials.ts';
import { identifierOf } from '../names.ts';
import type { ObjectStore } from '../stores/api.ts';
import { openStore, type StoreOptions } from '../stores/open.ts';
import type { Table, TableOptions } from './api.ts';

export interface OpenTable {
  readonly store: ObjectStore;
  /** Each instance knows only what it has read or written itself. */
  open(): Table;
}

export interface OpeningOptions extends LakehouseOptions {
  readonly clock: Clock;
  /** Tests inject faults through it. */
  readonly openStore?: typeof openStore;
}

/** It loads the code of that format only, and does no I/O. */
export async function openTable(
  place: TablePlace,
  { clock, catalogCredentialsFile, openStore: open = openStore }: OpeningOptions,
  storeOptions?: StoreOptions,
): Promise<OpenTable> {
  const store = await open(place.location, storeOptions);
  const { tenant, namespace, local } = parseTopicName(place.topic);
  const options: TableOptions = {
    store,
    clock,
    id: place.id,
    namespace: [tenant, namespace].map(identifierOf),
    name: identifierOf(local) + (place.isUpsert ? '__latest' : ''),
    isPartitioned: !place.isUpsert,
  };
  switch (place.format) {
    case 'iceberg': {
      const { openIceberg } = await import('./iceberg/index.ts');
      const url = place.catalog;
      const catalog = url
        ? { url, credentials: () => catalogCredentials(catalogCredentialsFile, url) }
        : undefined;
      return { store, open: () => openIceberg(options, catalog) };
    }
    case 'delta': {
      const { openDelta } = await import('./delta/index.ts');
      return { store, open: () => openDelta(options) };
    }
    case 'hudi': {
      const { openHudi } = await import('./hudi/index.ts');
      return { store, open: () => openHudi(options) };
    }
  }
}
