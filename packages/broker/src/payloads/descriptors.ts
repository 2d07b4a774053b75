import { GemingaError, invalidSchema, quote, type SchemaInfo } from '@geminga/protocol';
import { definitionJson } from '@geminga/protocol/avro';
import descriptor from 'protobufjs/ext/descriptor.js';
import { parseDescriptors } from '../schemas/protobuf-native.ts';

/** All that decides how a message is laid out. */
const KEPT = new Set(
  `file package syntax edition messageType nestedType enumType field extension extendee oneofDecl value name number label
   type typeName oneofIndex proto3Optional options packed mapEntry allowAlias features fieldPresence
   repeatedFieldEncoding messageEncoding`.split(/\s+/),
);
const PLAIN_NAME = /^(?!.*__proto__)[\w.]*$/;

/**
 * protobufjs writes and runs code for each type. So that none of it is a tenant's, this leaves nothing in the
 * descriptors but numbers and plain names.
 */
export function withPlainDescriptors(schema: SchemaInfo): SchemaInfo {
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
  const kept = Object.entries(part).filter(([name]) => KEPT.has(name));
  return Object.fromEntries(kept.map(([name, member]) => [name, plainPartOf(member)]));
}
