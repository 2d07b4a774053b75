import { isDeepStrictEqual } from 'node:util';
import { checkFormatVersion, GemingaError } from '@geminga/protocol';
import { TABLE_FORMAT_VERSION, type TableOptions } from '../api.ts';
import { type Action, type MetaData, noteOf } from './actions.ts';
import { decodeSchema, encodeSchema } from './schema-string.ts';

/** Whether these actions say whose table it is. Throws if it is another's, or a later release's. */
export function checkOwner({ id, store }: TableOptions, actions: readonly Action[]): boolean {
  const note = noteOf(actions);
  const metaData = actions.find((action) => action.metaData)?.metaData;
  const formatVersion = note?.formatVersion ?? metaData?.configuration['geminga.format-version'] ?? 0;
  checkFormatVersion(`The table at ${store.url}`, Number(formatVersion), TABLE_FORMAT_VERSION);
  const found = note?.tableId ?? metaData?.id;
  if (found !== undefined && found !== id) {
    throw new GemingaError(
      'AlreadyExists',
      `${store.url} holds another table, whose id is ${found} and not ${id}`,
    );
  }
  return found !== undefined;
}

/** Lets another program record a VACUUM, or set comments and properties. */
export function checkHarmless(entry: readonly Action[], number: number, before: MetaData | undefined): void {
  const harmful = entry.find((action) =>
    action.metaData ? !isAlike(action.metaData, before) : !action.commitInfo && !('txn' in action),
  );
  if (!harmful) return;
  const operation = entry.find((action) => action.commitInfo)?.commitInfo?.operation;
  const what = typeof operation === 'string' ? operation : Object.keys(harmful).join();
  throw new Error(
    `another program has changed it (${what}) in Delta version ${number}, and only Geminga may`,
  );
}

function isAlike(after: MetaData, before: MetaData | undefined): boolean {
  const essence = ({ schemaString, partitionColumns }: MetaData): unknown => [
    encodeSchema(decodeSchema(schemaString)),
    partitionColumns,
  ];
  try {
    return before !== undefined && isDeepStrictEqual(essence(after), essence(before));
  } catch {
    return false;
  }
}
