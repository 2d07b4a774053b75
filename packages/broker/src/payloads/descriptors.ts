import { describedType } from '@geminga/client/schema/internal';
import { GemingaError, invalidSchema, quote, type SchemaInfo } from '@geminga/protocol';
import { definitionJson } from '@geminga/protocol/avro';
import protobuf from 'protobufjs';
import descriptor from 'protobufjs/ext/descriptor.js';
import { parseDescriptors } from '../schemas/protobuf-native.ts';
import type { Spend } from './allowance.ts';

/** All that decides how a message is laid out. */
const KEPT = new Set(
  `file package syntax edition messageType nestedType enumType field extension extendee oneofDecl value name number label
   type typeName oneofIndex proto3Optional options packed mapEntry allowAlias features fieldPresence
   repeatedFieldEncoding messageEncoding`.split(/\s+/),
);
const PLAIN_NAME = /^(?!.*__proto__)[\w.]*$/;
/** Of one message type. The time to build it grows with the square of their number. */
const FIELDS_MAX = 2000;

/** The type of a tenant's messages. `spend` hears of each message that is made of it or of a type within it. */
export function guardedType(schema: SchemaInfo, spend: Spend): protobuf.Type {
  const type = describedType(withPlainDescriptors(schema));
  meterTypesIn(type.root, spend);
  return type;
}

/** A message of two bytes gets an empty list or map for each such field of its type. */
function meterTypesIn({ nestedArray }: protobuf.NamespaceBase, spend: Spend): void {
  for (const nested of nestedArray) {
    if (nested instanceof protobuf.Namespace) meterTypesIn(nested, spend);
    if (!(nested instanceof protobuf.Type)) continue;
    // It is called on the type's first use, and makes the type's own `decode` and `fromObject`.
    nested.setup = () => {
      const values = 1 + nested.fieldsArray.filter(({ repeated, map }) => repeated || map).length;
      const metered =
        <Given extends unknown[], Made>(make: (...given: Given) => Made) =>
        (...given: Given): Made => {
          spend(values);
          return make(...given);
        };
      protobuf.Type.prototype.setup.call(nested);
      nested.decode = metered(nested.decode.bind(nested));
      nested.fromObject = metered(nested.fromObject.bind(nested));
      return nested;
    };
  }
}

/**
 * protobufjs writes and runs code for each type. So that none of it is a tenant's, this leaves nothing in the
 * descriptors but numbers and plain names.
 */
function withPlainDescriptors(schema: SchemaInfo): SchemaInfo {
  const { FileDescriptorSet } = descriptor;
  const { files, rootMessage } = parseDescriptors(definitionJson(schema));
  let fileDescriptorSet: string;
  try {
    const set = FileDescriptorSet.toObject(FileDescriptorSet.decode(files)) as { file: object[] };
    // A file's name is a path, and nothing depends on it.
    const file = set.file.map((each, index) => plainPartOf({ ...each, name: `file${index}.proto` }));
    fileDescriptorSet = Buffer.from(FileDescriptorSet.encode({ file }).finish()).toString('base64');
  } catch (error) {
    throw invalidSchema(`the descriptors cannot be used: ${GemingaError.from(error).message}`);
  }
  const definition = { fileDescriptorSet, rootMessageTypeName: plainPartOf(rootMessage) };
  return { ...schema, definition: Buffer.from(JSON.stringify(definition)) };
}

function plainPartOf(part: unknown): unknown {
  if (typeof part === 'string' && !PLAIN_NAME.test(part))
    throw invalidSchema(`${quote(part)} is not a plain name`);
  if (typeof part !== 'object' || part === null) return part;
  if (Array.isArray(part)) return part.map(plainPartOf);
  const { field } = part as { field?: unknown[] };
  if (field && field.length > FIELDS_MAX) throw invalidSchema(`a message has more than ${FIELDS_MAX} fields`);
  const kept = Object.entries(part).filter(([name]) => KEPT.has(name));
  return Object.fromEntries(kept.map(([name, member]) => [name, plainPartOf(member)]));
}
