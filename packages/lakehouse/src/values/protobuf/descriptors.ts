import { GemingaError, invalidSchema, quote, type SchemaInfo } from '@geminga/protocol';
import { definitionJson, isJsonObject } from '@geminga/protocol/avro';
import descriptor from 'protobufjs/ext/descriptor.js';
import {
  FIELD_TYPES,
  isMessage,
  WELL_KNOWN,
  type ProtoField,
  type ProtoMessage,
  type ProtoType,
} from './model.ts';

/* The parts of google/protobuf/descriptor.proto that matter here. */

interface Options {
  readonly mapEntry?: boolean;
  readonly features?: { readonly fieldPresence?: number };
}

interface FieldProto {
  readonly name?: string;
  readonly number?: number;
  readonly label?: number;
  readonly type?: number;
  readonly typeName?: string;
  readonly oneofIndex?: number;
  readonly proto3Optional?: boolean;
  readonly options?: Options;
}

interface EnumProto {
  readonly name?: string;
  readonly value?: readonly { readonly name?: string; readonly number?: number }[];
}

interface MessageProto {
  readonly name?: string;
  readonly field?: readonly FieldProto[];
  readonly nestedType?: readonly MessageProto[];
  readonly enumType?: readonly EnumProto[];
  readonly options?: Options;
}

interface FileProto {
  readonly package?: string;
  readonly syntax?: string;
  readonly messageType?: readonly MessageProto[];
  readonly enumType?: readonly EnumProto[];
  readonly options?: Options;
}

const LABEL_REPEATED = 3;
const PRESENCE_IMPLICIT = 2;
const NAME_LENGTH_MAX = 1000;

/** The root message of a PROTOBUF_NATIVE schema. */
export function messageOfDescriptors(info: SchemaInfo): ProtoMessage {
  const json = definitionJson(info);
  const { fileDescriptorSet, rootMessageTypeName } = isJsonObject(json) ? json : {};
  if (typeof fileDescriptorSet !== 'string' || typeof rootMessageTypeName !== 'string') {
    throw invalidSchema('a PROTOBUF_NATIVE definition needs a fileDescriptorSet and a rootMessageTypeName');
  }
  const root = new Linker(decodeFiles(fileDescriptorSet)).link(rootMessageTypeName);
  if (!isMessage(root)) throw invalidSchema(`${quote(rootMessageTypeName)} is not a message`);
  return root;
}

function decodeFiles(base64: string): readonly FileProto[] {
  const { FileDescriptorSet } = descriptor;
  try {
    const set = FileDescriptorSet.toObject(FileDescriptorSet.decode(Buffer.from(base64, 'base64')));
    return (set as { file?: FileProto[] }).file ?? [];
  } catch (error) {
    throw invalidSchema(`the fileDescriptorSet cannot be read: ${GemingaError.from(error).message}`);
  }
}

/** Follows the names of types. Those that the root does not lead to may be missing or unsound. */
class Linker {
  private readonly types = new Map<string, ProtoType>(WELL_KNOWN);
  /** For each message that nothing has referred to yet, what fills in its fields. */
  private readonly unreached = new Map<ProtoType, () => void>();
  private readonly pending: (() => void)[] = [];

  constructor(files: readonly FileProto[]) {
    for (const file of files) this.declare(file, file.package ?? '', file.messageType, file.enumType);
  }

  link(fullName: string): ProtoType {
    const root = this.resolve(fullName, '');
    for (const fillIn of this.pending) fillIn();
    return root;
  }

  private declare(
    file: FileProto,
    scope: string,
    messages: readonly MessageProto[] = [],
    enums: readonly EnumProto[] = [],
  ): void {
    for (const { name, value = [] } of enums) {
      // Of several names for one number, the first counts.
      const symbols = new Map(value.toReversed().map((symbol) => [symbol.number ?? 0, symbol.name ?? '']));
      this.types.set(qualify(scope, name), { symbols });
    }
    for (const { name, field = [], nestedType, enumType, options } of messages) {
      const fullName = qualify(scope, name);
      if (WELL_KNOWN.has(fullName)) continue;
      const fields: ProtoField[] = [];
      const message: ProtoMessage = { role: options?.mapEntry ? 'entry' : 'record', fields };
      this.types.set(fullName, message);
      this.unreached.set(message, () => {
        for (const proto of field) fields.push(this.fieldOf(proto, fullName, file));
      });
      this.declare(file, fullName, nestedType, enumType);
    }
  }

  private fieldOf(proto: FieldProto, scope: string, file: FileProto): ProtoField {
    const { name = '', number = 0, oneofIndex, proto3Optional, options } = proto;
    const kind = FIELD_TYPES[(proto.type ?? 0) - 1];
    const isNamed = kind === undefined || kind === 'MESSAGE' || kind === 'GROUP' || kind === 'ENUM';
    const type = isNamed ? this.resolve(proto.typeName ?? '', scope) : kind;
    if (proto.label === LABEL_REPEATED) return { name, number, type, label: 'repeated' };
    const presence = options?.features?.fieldPresence ?? file.options?.features?.fieldPresence;
    const isImplicit = presence === undefined ? file.syntax === 'proto3' : presence === PRESENCE_IMPLICIT;
    const hasZero = isImplicit && oneofIndex === undefined && !proto3Optional;
    return { name, number, type, label: hasZero ? 'implicit' : 'optional', oneof: oneofIndex };
  }

  /** A name that does not start with a dot is looked for from the innermost scope outwards. */
  private resolve(name: string, scope: string): ProtoType {
    let type = name.startsWith('.') ? this.types.get(name.slice(1)) : this.types.get(qualify(scope, name));
    for (let outer = name.startsWith('.') ? '' : scope; !type && outer !== '';) {
      outer = outer.slice(0, Math.max(outer.lastIndexOf('.'), 0));
      type = this.types.get(qualify(outer, name));
    }
    if (!type) throw invalidSchema(`the fileDescriptorSet has no type ${quote(name)}`);
    const fillIn = this.unreached.get(type);
    if (fillIn) this.pending.push(fillIn);
    this.unreached.delete(type);
    return type;
  }
}

function qualify(scope: string, name = ''): string {
  const fullName = scope === '' ? name : `${scope}.${name}`;
  if (fullName.length <= NAME_LENGTH_MAX) return fullName;
  throw invalidSchema(`the name ${quote(fullName)} is longer than ${NAME_LENGTH_MAX} characters`);
}
