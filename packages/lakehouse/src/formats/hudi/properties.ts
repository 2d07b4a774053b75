/* `hoodie.properties` makes the directory a Hudi table, and says whose it is. It comes first and goes last. */
import { crc32 } from '@node-rs/crc32';
import { GemingaError } from '@geminga/protocol';
import { SYSTEM } from '../../system-columns.ts';
import type { TableOptions } from '../api.ts';
import { readIfPresent } from '../objects.ts';
import { PROPERTIES_PATH } from './layout.ts';

const ID_KEY = 'geminga.table.id';

/** Rejects if the store holds a Hudi table that is not this one. Properties that are garbled name no owner. */
export async function checkOwner({ store, id }: TableOptions): Promise<void> {
  const lines = (await readIfPresent(store, PROPERTIES_PATH))?.toString().split('\n') ?? [];
  const isClaimed = lines.some((line) => line.startsWith(ID_KEY) || line.startsWith('hoodie.'));
  if (isClaimed && !lines.includes(`${ID_KEY}=${id}`)) throw anotherTable(store.url);
}

export function anotherTable(url: string): GemingaError {
  return new GemingaError('AlreadyExists', `${url} holds another table`);
}

export async function writeProperties(options: TableOptions): Promise<void> {
  const bytes = format({ ...hudiPropertiesOf(options), [ID_KEY]: options.id });
  if (await options.store.create(PROPERTIES_PATH, bytes)) return;
  await checkOwner(options);
  await options.store.write(PROPERTIES_PATH, bytes);
}

/** After this no engine takes the directory for a table, and it is still known to be ours. */
export function withdrawProperties({ store, id }: TableOptions): Promise<void> {
  return store.write(PROPERTIES_PATH, format({ [ID_KEY]: id }));
}

function hudiPropertiesOf({ namespace, name, isPartitioned }: TableOptions): Record<string, string> {
  const database = namespace.join('_');
  const keyGenerator = isPartitioned ? 'SimpleKeyGenerator' : 'NonpartitionedKeyGenerator';
  return {
    'hoodie.database.name': database,
    'hoodie.table.name': name,
    'hoodie.table.checksum': String(crc32(`${database}.${name}`)),
    'hoodie.table.type': 'COPY_ON_WRITE',
    // Hudi 1 reads this version too, whereas Hudi 0.x reads none that is newer.
    'hoodie.table.version': '6',
    'hoodie.table.base.file.format': 'PARQUET',
    'hoodie.table.timeline.timezone': 'UTC',
    'hoodie.timeline.layout.version': '1',
    'hoodie.archivelog.folder': 'archived',
    // Files have the table's columns and none of Hudi's. Spark then wants a key of just one column.
    'hoodie.populate.meta.fields': 'false',
    'hoodie.table.recordkey.fields': SYSTEM.messageId.name,
    'hoodie.table.keygenerator.class': `org.apache.hudi.keygen.${keyGenerator}`,
    ...(isPartitioned && { 'hoodie.table.partition.fields': SYSTEM.publishDay.name }),
    'hoodie.datasource.write.drop.partition.columns': 'false',
    'hoodie.datasource.write.hive_style_partitioning': 'false',
    'hoodie.datasource.write.partitionpath.urlencode': 'false',
  };
}

function format(properties: Record<string, string>): Buffer {
  const lines = Object.entries(properties).map(([key, value]) => `${key}=${value}\n`);
  return Buffer.from(lines.join(''));
}
