import type { Table, TableOptions } from '../api.ts';
import { CatalogKeeper } from './catalog-keeper.ts';
import { type CatalogOptions, RestClient } from './rest-client.ts';
import { StoreKeeper } from './store-keeper.ts';
import { IcebergTable } from './table.ts';

export type { CatalogOptions } from './rest-client.ts';
export type { CatalogCredentials } from './tokens.ts';

/** An Iceberg table of format version 2. Its commits are decided by a REST catalog, or else by its store. */
export function openIceberg(options: TableOptions, catalog?: CatalogOptions): Table {
  const keeper = catalog
    ? new CatalogKeeper(options, new RestClient(catalog, options.clock))
    : new StoreKeeper(options);
  return new IcebergTable(options, keeper);
}
