import { avro, json, keyValue, protobuf, schemas } from '@geminga/client/schema';
import { encodeSchemaVersion, writeEntryHeader } from '@geminga/protocol';
import { checkMessage, COMPRESSIONS, EntryDraft, loadCodec, sealChunks } from '@geminga/protocol/messages';
import protobufjs from 'protobufjs';

export const messageOf = (fields = {}): any => ({
  value: Buffer.from('value value value value value value'),
  nullValue: false,
  key: 'key',
  orderingKey: Buffer.of(1),
  properties: { name: 'é' },
  eventTimeMs: 5,
  sequenceId: 1,
  schemaVersion: encodeSchemaVersion(0),
  ...fields,
});

export const ORIGIN = { producerName: 'p', publishTimeMs: 1_700_000_000_000, codec: undefined };

export function sealed(messages, codec?) {
  const draft = new EntryDraft(messages[0], checkMessage(messages[0]));
  for (const other of messages.slice(1)) draft.tryAdd(other, checkMessage(other));
  return draft.seal({ ...ORIGIN, codec });
}

const codecs = await Promise.all(COMPRESSIONS.map(loadCodec));

export const CHUNKS = sealChunks(messageOf({ value: Buffer.alloc(300, 'chunk') }), ORIGIN, 250);
export const ENTRIES = [
  ...codecs.map((codec) =>
    sealed(
      [1, 2, 3].map((sequenceId) => messageOf({ sequenceId })),
      codec,
    ),
  ),
  sealed([messageOf({ key: undefined, binaryKey: Buffer.of(255), deliverAtMs: 9, replicateTo: ['west'] })]),
  ...CHUNKS,
];

export function repairEntry(entry: Buffer) {
  if (entry.length >= 10) writeEntryHeader(entry, 0, entry.length, entry.readUInt32BE(6));
  return entry;
}

export const AVRO = {
  type: 'record',
  name: 'Node',
  namespace: 'a.b',
  fields: [
    { name: 'id', type: 'long', aliases: ['key'], default: 0 },
    { name: 'kind', type: { type: 'enum', name: 'Kind', symbols: ['A', 'B'], default: 'A' } },
    { name: 'hash', type: { type: 'fixed', name: 'Hash', size: 2 } },
    { name: 'price', type: { type: 'bytes', logicalType: 'decimal', precision: 4, scale: 2 } },
    {
      name: 'tags',
      type: { type: 'map', values: { type: 'array', items: 'string' } },
      default: { a: ['b'] },
    },
    { name: 'gaps', type: { type: 'array', items: 'null' }, default: [] },
    { name: 'next', type: ['null', 'Node'], default: null },
  ],
};

const leaf = {
  id: 5n,
  kind: 'B',
  hash: Buffer.of(1, 2),
  price: Buffer.of(9),
  tags: { a: ['b'] },
  gaps: [null],
  next: null,
};
const { root } = protobufjs.parse(`syntax = "proto3"; package a; message M {
  enum E { A = 0; } repeated sint64 n = 1; oneof o { string s = 2; M m = 3; } map<int32, M> d = 4; E e = 5; }`);

/** Each with a value of its kind. */
export const SCHEMAS: [any, unknown][] = [
  [avro(AVRO), { ...leaf, next: leaf }],
  [json(AVRO), { id: 1, next: { tags: { a: ['b'] } } }],
  [protobuf(root.lookupType('a.M')), { n: [-1], m: { s: 'é' }, d: { 1: { e: 0 } } }],
  [keyValue(schemas.int32, avro(AVRO)), { key: 1, value: leaf }],
  [schemas.timestamp, new Date(5)],
];
