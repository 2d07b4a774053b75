/* What decoding needs to know of a Protobuf type, whichever kind of schema it came from. */

/** In the order of their numbers in descriptor.proto, which start at 1. */
export const FIELD_TYPES = [
  'DOUBLE',
  'FLOAT',
  'INT64',
  'UINT64',
  'INT32',
  'FIXED64',
  'FIXED32',
  'BOOL',
  'STRING',
  'GROUP',
  'MESSAGE',
  'BYTES',
  'UINT32',
  'ENUM',
  'SFIXED32',
  'SFIXED64',
  'SINT32',
  'SINT64',
] as const;

export type ProtoScalar = Exclude<(typeof FIELD_TYPES)[number], 'GROUP' | 'MESSAGE' | 'ENUM'>;

export interface ProtoEnum {
  readonly symbols: ReadonlyMap<number, string>;
}

export interface ProtoMessage {
  /** A wrapper stands for its one field, and an entry is a map's key and value. */
  readonly role: 'record' | 'timestamp' | 'wrapper' | 'entry';
  readonly fields: readonly ProtoField[];
}

export type ProtoType = ProtoScalar | ProtoEnum | ProtoMessage;

export interface ProtoField {
  readonly name: string;
  readonly number: number;
  readonly type: ProtoType;
  /** If it is absent, an optional field is null, and an implicit one is its type's zero. */
  readonly label: 'optional' | 'implicit' | 'repeated';
  /** The same for all fields of one `oneof`. */
  readonly oneof?: number | undefined;
}

export function isMessage(type: ProtoType): type is ProtoMessage {
  return typeof type === 'object' && 'fields' in type;
}

export function entryOf(key: ProtoType, value: ProtoType): ProtoMessage {
  return { role: 'entry', fields: [implicit('key', 1, key), implicit('value', 2, value)] };
}

function implicit(name: string, number: number, type: ProtoType): ProtoField {
  return { name, number, type, label: 'implicit' };
}

const wrapperOf = (type: ProtoScalar): ProtoMessage => ({
  role: 'wrapper',
  fields: [implicit('value', 1, type)],
});
const SECONDS_AND_NANOS = [implicit('seconds', 1, 'INT64'), implicit('nanos', 2, 'INT32')];

/** By their full names. */
export const WELL_KNOWN: ReadonlyMap<string, ProtoMessage> = new Map([
  ['google.protobuf.Timestamp', { role: 'timestamp', fields: SECONDS_AND_NANOS }],
  ['google.protobuf.Duration', { role: 'record', fields: SECONDS_AND_NANOS }],
  ['google.protobuf.DoubleValue', wrapperOf('DOUBLE')],
  ['google.protobuf.FloatValue', wrapperOf('FLOAT')],
  ['google.protobuf.Int64Value', wrapperOf('INT64')],
  ['google.protobuf.UInt64Value', wrapperOf('UINT64')],
  ['google.protobuf.Int32Value', wrapperOf('INT32')],
  ['google.protobuf.UInt32Value', wrapperOf('UINT32')],
  ['google.protobuf.BoolValue', wrapperOf('BOOL')],
  ['google.protobuf.StringValue', wrapperOf('STRING')],
  ['google.protobuf.BytesValue', wrapperOf('BYTES')],
]);
