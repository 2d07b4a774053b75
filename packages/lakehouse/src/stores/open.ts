import { notImplemented } from '@geminga/protocol';
import type { ObjectStore, Register } from './api.ts';
import { LocalStore } from './local.ts';
import { placeOf } from './location.ts';

export interface StoreOptions {
  /** Needed for `create` where the store has no atomic one. */
  readonly register?: Register;
}

export async function openStore(location: string, _options: StoreOptions = {}): Promise<ObjectStore> {
  const place = placeOf(location);
  if (place.scheme !== 'file') throw notImplemented(`${place.scheme}:// locations`);
  return Promise.resolve(new LocalStore(`/${place.names.join('/')}`));
}
