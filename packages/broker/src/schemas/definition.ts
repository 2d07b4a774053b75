import {
  invalidSchema,
  PROPERTIES_MAX,
  splitKeyValueSchema,
  type KeyValueEncoding,
  type SchemaInfo,
  type SchemaType,
} from '@geminga/protocol';
import { canonicalForm, definitionJson, parseAvro, type AvroType } from '@geminga/protocol/avro';
import { createHash } from 'node:crypto';
import { parseDescriptors, type Descriptors } from './protobuf-native.ts';

/** With its properties. In base64, it still fits into one transaction of the metadata store. */
export const SCHEMA_BYTES_MAX = 1024 * 1024;

const PAIR_DEPTH_MAX = 8;

/** A schema that was found valid, in the form in which it is compared. */
export type Definition = { readonly type: SchemaType } & (
  | { readonly form: 'primitive' }
  | { readonly form: 'avro'; readonly root: AvroType }
  | ({ readonly form: 'descriptors' } & Descriptors)
  | {
      readonly form: 'pair';
      readonly key: Definition;
      readonly value: Definition;
      readonly encoding: KeyValueEncoding;
    }
);

export function sizeOf({ definition, properties }: SchemaInfo): number {
  return definition.length + Buffer.byteLength(JSON.stringify(properties));
}

/** Throws `InvalidSchema`, saying what is wrong. */
export function parseDefinition(schema: SchemaInfo): Definition {
  const { length } = Object.keys(schema.properties);
  if (length > PROPERTIES_MAX)
    throw invalidSchema(`the schema has ${length} properties, over the limit of ${PROPERTIES_MAX}`);
  const bytes = sizeOf(schema);
  if (bytes > SCHEMA_BYTES_MAX) {
    throw invalidSchema(`the schema has ${bytes} bytes, over the limit of ${SCHEMA_BYTES_MAX}`);
  }
  return parseNested(schema, 0);
}

/** Equal for two schemas that are one version. It is stored, so what goes into it must never change. */
export function fingerprintOf(definition: Definition): string {
  return createHash('sha256')
    .update(`${definition.type} ${essenceOf(definition)}`)
    .digest('base64url');
}

function essenceOf(definition: Definition): string {
  switch (definition.form) {
    case 'primitive':
      return '';
    case 'avro':
      return canonicalForm(definition.root);
    case 'descriptors':
      return `${definition.files.toString('base64')} ${definition.rootMessage}`;
    case 'pair':
      return `${definition.encoding} ${fingerprintOf(definition.key)} ${fingerprintOf(definition.value)}`;
  }
}

function parseNested(schema: SchemaInfo, pairDepth: number): Definition {
  const { type, definition } = schema;
  switch (type) {
    case 'AVRO':
    case 'JSON':
    case 'PROTOBUF':
      return { type, form: 'avro', root: parseAvro(schema) };
    case 'PROTOBUF_NATIVE':
      return { type, form: 'descriptors', ...parseDescriptors(definitionJson(schema)) };
    case 'KEY_VALUE': {
      if (pairDepth === PAIR_DEPTH_MAX) {
        throw invalidSchema(`key-value schemas are nested more than ${PAIR_DEPTH_MAX} deep`);
      }
      const { key, value, encoding } = splitKeyValueSchema(schema);
      const parseHalf = (half: SchemaInfo): Definition => parseNested(half, pairDepth + 1);
      return { type, form: 'pair', key: parseHalf(key), value: parseHalf(value), encoding };
    }
    default:
      // The Python client sends the JSON for "no definition".
      if (definition.length > 0 && Buffer.from(definition).toString() !== 'null') {
        throw invalidSchema(`a schema of type ${type} has no definition`);
      }
      return { type, form: 'primitive' };
  }
}
