import { GemingaError, invalidSchema, type SchemaInfo } from '@geminga/protocol';
import { definitionJson } from '@geminga/protocol/avro';
import protobufjs, { type Type } from 'protobufjs';
import descriptor from 'protobufjs/ext/descriptor.js';
import type { Schema } from './api.ts';
import { infoOf, malformed, misfit, schemaOf } from './codec.ts';
import { describeFiles } from './protobuf-files.ts';

/** Messages of a protobufjs type, registered as PROTOBUF_NATIVE. */
export function protobuf<T extends object = Record<string, unknown>>(type: Type): Schema<T> {
  const { files, rootFile } = describeFiles(type);
  const { FileDescriptorSet } = descriptor;
  const set = FileDescriptorSet.encode(FileDescriptorSet.fromObject({ file: files })).finish();
  return schemaOf<T>({
    info: infoOf('PROTOBUF_NATIVE', {
      fileDescriptorSet: Buffer.from(set).toString('base64'),
      rootMessageTypeName: type.fullName.slice(1),
      rootFileDescriptorName: rootFile,
    }),
    encode(value) {
      const problem = type.verify(value);
      if (problem !== null) throw misfit(problem);
      return type.encode(value).finish();
    },
    decoder: () => (bytes) => decode(type, bytes) as T,
  });
}

/** Reads by the descriptors in `writer`, into plain objects with the names that the .proto file has. */
export function describedDecoder(writer: SchemaInfo): (bytes: Buffer) => object {
  return plainDecoder(describedType(writer));
}

export function plainDecoder(type: Type): (bytes: Buffer) => object {
  return (bytes) => type.toObject(decode(type, bytes), { longs: String, enums: String });
}

export function describedType(writer: SchemaInfo): Type {
  const json = definitionJson(writer) as { fileDescriptorSet: string; rootMessageTypeName: string };
  try {
    const root = protobufjs.Root.fromDescriptor(Buffer.from(json.fileDescriptorSet, 'base64'), {
      keepCase: true,
    });
    return root.lookupType(`.${json.rootMessageTypeName}`);
  } catch (error) {
    throw invalidSchema(`the descriptors cannot be used: ${GemingaError.from(error).message}`);
  }
}

function decode(type: Type, bytes: Buffer): protobufjs.Message {
  try {
    return type.decode(bytes);
  } catch (error) {
    throw malformed(`it is no ${type.name}: ${GemingaError.from(error).message}`);
  }
}
