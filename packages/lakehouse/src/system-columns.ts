import type { Field, ScalarKind, TableSchema } from './schema.ts';

const scalar = (id: number, name: string, kind: ScalarKind): Field => ({ id, name, type: { kind } });

/**
 * The columns that every table starts with. Ids are numbered as an Iceberg catalog numbers those of a new table:
 * the top level first. The columns of the messages' schemas follow.
 */
export const SYSTEM = {
  messageId: scalar(1, '_message_id', 'string'),
  // Iceberg reserves `_partition`, and Spark refuses to read a column of that name.
  partition: scalar(2, '_partition_index', 'int'),
  offset: scalar(3, '_offset', 'long'),
  batchIndex: scalar(4, '_batch_index', 'int'),
  key: scalar(5, '_key', 'string'),
  binaryKey: scalar(6, '_binary_key', 'binary'),
  orderingKey: scalar(7, '_ordering_key', 'binary'),
  properties: {
    id: 8,
    name: '_properties',
    type: { kind: 'map', key: scalar(20, 'key', 'string'), value: scalar(21, 'value', 'string') },
  },
  publishTime: scalar(9, '_publish_time', 'timestamp'),
  publishDay: scalar(10, '_publish_day', 'date'),
  eventTime: scalar(11, '_event_time', 'timestamp'),
  storedTime: scalar(12, '_stored_time', 'timestamp'),
  deliverTime: scalar(13, '_deliver_time', 'timestamp'),
  producer: scalar(14, '_producer', 'string'),
  sequenceId: scalar(15, '_sequence_id', 'long'),
  schemaVersion: scalar(16, '_schema_version', 'long'),
  undecoded: scalar(17, '_undecoded', 'string'),
  value: scalar(18, '_value', 'binary'),
  raw: scalar(19, '_raw', 'binary'),
} as const satisfies Record<string, Field>;

export const SYSTEM_SCHEMA: TableSchema = { fields: Object.values(SYSTEM) };
