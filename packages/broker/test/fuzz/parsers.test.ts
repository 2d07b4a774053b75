import { generateKeyPairSync } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { rootCertificates } from 'node:tls';
import { isDeepStrictEqual } from 'node:util';
import { auto, avro } from '@geminga/client/schema';
import * as protocol from '@geminga/protocol';
import { adminService, requestFromJson } from '@geminga/protocol/admin';
import * as grpc from '@geminga/protocol/grpc';
import { ChunkAssembler, openEntry, unopenedMessageOf } from '@geminga/protocol/messages';
import * as pulsar from '@geminga/protocol/pulsar';
import { fuzz, FUZZ_TIMEOUT_MS, type FuzzTarget, mutateBytes, mutateJson } from '@geminga/runtime/testing';
import { parseCertificates } from '@geminga/runtime/tls';
import { parsePosition } from '../../src/admin/positions.ts';
import { secretInHeader, secretOfMethod } from '../../src/auth/sign-in/credentials.ts';
import { parseHtpasswd } from '../../src/auth/sign-in/htpasswd.ts';
import { privateKeyIn, publicKeysIn } from '../../src/auth/sign-in/keys.ts';
import { parseGrpcAddresses } from '../../src/cluster/peer-clusters.ts';
import { decodeOrExplain } from '../../src/grpc/decoded.ts';
import { entryReply } from '../../src/http/entry-reply.ts';
import { encodeText } from '../../src/payloads/encoding.ts';
import { showPage } from '../../src/payloads/page.ts';
import { isChunkEntry } from '../../src/routing/chunk-joiner.ts';
import { relabel } from '../../src/routing/relabel.ts';
import { CompatibilityCheck } from '../../src/schemas/compatibility.ts';
import { fingerprintOf, parseDefinition } from '../../src/schemas/definition.ts';
import { parseTopicPattern } from '../../src/topic-pattern.ts';
import { ackFrame, sendFrame } from '../pulsar-client.ts';
import { CONSUME, PRODUCE, PULSAR_COMMANDS } from './requests.ts';
import { CHUNKS, ENTRIES, messageOf, ORIGIN, repairEntry, SCHEMAS, sealed } from './samples.ts';

const texts = (...all: string[]) => all.map((text) => Buffer.from(text));
const isTyped = (error) => error instanceof protocol.GemingaError && error.code !== 'Internal';
/** Files that an operator gives are refused with a plain error. */
const isPlain = (error) => error.name === 'Error' || isTyped(error);
const ofText = (name, parse, ...samples: string[]): FuzzTarget => ({
  name,
  samples: texts(...samples),
  inputCount: 500,
  parse: (bytes) => parse(bytes.toString()),
});

function decoded(decode, bytes) {
  const request = decodeOrExplain(decode, bytes);
  if (request instanceof protocol.GemingaError) throw request;
  return request;
}

/** The hot decoder must agree with protobufjs on all that either takes. */
function streamed(name, codec, serialize, deserialize, messages): FuzzTarget {
  return {
    name,
    samples: messages.map(serialize),
    parse(bytes) {
      const [hot, plain] = [codec.decode, deserialize].map((decode) => decodeOrExplain(decode, bytes));
      if (isTyped(hot) && isTyped(plain)) throw hot;
      const again = (message) =>
        isTyped(message) ? message.message : deserialize(serialize(deserialize(serialize(message))));
      const [one, other] = [hot, plain].map((message) => again(message));
      if (typeof one === 'string' || typeof other === 'string' || !serialize(one).equals(serialize(other)))
        expect(one).toEqual(other);
    },
  };
}

const { produce, consume } = grpc.messagingService;
const id = { ledgerId: 300, entryId: 2, batchIndex: 1, batchSize: 3, partition: 0, topic: 't' };

const WIRE: FuzzTarget[] = [
  {
    name: 'Pulsar frames and commands',
    samples: [
      ...PULSAR_COMMANDS.map(([name, body]) => pulsar.encodeCommand(name, body)),
      sendFrame(1, 2, ENTRIES[0]),
      ackFrame(1, id, { requestId: 4 }),
    ],
    inputCount: 4000,
    mutate(frame, random, frames) {
      const mutated = mutateBytes(frame, random, frames);
      if (mutated.length > 4 && random.chance(0.8)) mutated.writeUInt32BE(mutated.length - 4);
      return mutated;
    },
    parse(bytes) {
      const hot = {
        [pulsar.SEND]: pulsar.decodeSend,
        [pulsar.ACK]: pulsar.decodeAck,
        [pulsar.FLOW]: pulsar.decodeFlow,
      };
      const reader = new pulsar.FrameReader((frame) =>
        hot[frame.type]
          ? hot[frame.type](frame)
          : pulsar.decodeCommand(frame.type, frame.bytes.subarray(frame.commandStart, frame.commandEnd)),
      );
      reader.push(bytes.subarray(0, 7));
      reader.push(bytes.subarray(7));
    },
  },
  {
    name: 'gRPC frames',
    samples: [Buffer.concat(['one', '', 'three'].map((text) => grpc.frameOf(Buffer.from(text))))],
    parse(bytes) {
      const stream = Object.assign(new EventEmitter(), { resume: () => undefined });
      let [readBytes, endCount] = [0, 0];
      new grpc.FrameReader(stream as never, 1000, {
        message: ({ length }) => (readBytes += 5 + length),
        tooLarge: () => endCount++,
        ended: (isCutShort) => (endCount += Number(isCutShort === readBytes < bytes.length)),
      });
      for (let at = 0; at < bytes.length; at += 4) stream.emit('data', bytes.subarray(at, at + 4));
      stream.emit('end');
      if (endCount !== 1) throw new Error('it has not said once, and truly, how the stream ended');
    },
  },
  streamed(
    'Produce requests',
    grpc.messagingStreams.produce.requests,
    produce.requestSerialize,
    produce.requestDeserialize,
    PRODUCE,
  ),
  streamed(
    'Consume requests',
    grpc.messagingStreams.consume.requests,
    consume.requestSerialize,
    consume.requestDeserialize,
    CONSUME,
  ),
  streamed(
    'Produce responses',
    grpc.messagingStreams.produce.responses,
    produce.responseSerialize,
    produce.responseDeserialize,
    [
      {
        receipts: [
          { id, sequenceId: 2n ** 60n },
          { sequenceId: 3, duplicate: true },
        ],
      },
    ],
  ),
  streamed(
    'Consume responses',
    grpc.messagingStreams.consume.responses,
    consume.responseSerialize,
    consume.responseDeserialize,
    [
      {
        entries: [{ ledgerId: 1, entryId: 2, entry: Buffer.of(1), batchMask: Buffer.of(6) }],
        receipts: [{ requestId: 1 }],
      },
    ],
  ),
  {
    name: 'admin requests',
    samples: [
      adminService.setPolicy.requestSerialize({ level: 'topic', target: 't', name: 'n', value: { a: [1] } }),
    ],
    parse: (bytes) => decoded(adminService.setPolicy.requestDeserialize, bytes),
  },
];

const stamper = new protocol.Stamper({ cluster: 'west', logId: 7 });
const contentsOf = (entry) => [...openEntry(entry).messages];

/** All that reads the metadata of an entry that was admitted, none of which may fail. */
function useAdmitted(entry) {
  const { factsOf, routingHashOf, partitionKeyOf, mayGoTo, schemaVersionOf, originOf, verifyChecksum } =
    protocol;
  for (const use of [factsOf, routingHashOf, partitionKeyOf, schemaVersionOf, unopenedMessageOf]) use(entry);
  mayGoTo(entry, 'west');
  expect(isChunkEntry(entry)).toBe(factsOf(entry).chunk !== undefined);
  expect(protocol.admitEntry(relabel(entry, ORIGIN, 1, { a: 'b' })) & 0xfffffff).toBe(
    protocol.batchSizeOf(entry) ?? 1,
  );
  const copy = stamper.stamp(entry, 1, 2, 3);
  verifyChecksum(copy);
  expect([originOf(copy)?.entryId, schemaVersionOf(copy)]).toEqual([2, 3]);
}

const CONTENTS: FuzzTarget[] = [
  {
    name: 'entries, batches and codecs',
    samples: ENTRIES,
    inputCount: 4000,
    repair: repairEntry,
    parse: contentsOf,
  },
  {
    name: 'admitted entries',
    samples: ENTRIES,
    inputCount: 1500,
    async parse(entry) {
      protocol.admitEntry(repairEntry(entry));
      try {
        useAdmitted(entry);
      } catch (cause) {
        throw new Error(`it was admitted, and then ${cause}`, { cause });
      }
      await entryReply({ position: id, storedTimeMs: 0 }, entry, '');
    },
  },
  {
    name: 'origin stamps',
    samples: [Buffer.from(stamper.stamp(ENTRIES[0]!, 300, 2))],
    parse: (entry) => protocol.originOf(entry),
  },
  {
    name: 'chunks',
    samples: CHUNKS,
    parse(changed, changedAt) {
      protocol.admitEntry(repairEntry(changed));
      const assembler = new ChunkAssembler(1000, changed.length % 2 === 0);
      return [...CHUNKS.with(changedAt, changed), changed].map((entry, entryId) => {
        const assembly = assembler.add(entry, { ledgerId: 1, entryId });
        return assembly.kind === 'whole' ? contentsOf(assembly.entry) : assembly.kind;
      });
    },
  },
];

const stored = (value) => ({
  value: Buffer.from(value),
  nullValue: false,
  key: undefined,
  binaryKey: undefined,
});
const valueOf = ([schema, value]) => Buffer.from(schema.encode(value).value);
const decoders = SCHEMAS.map(([{ info }]) => auto().decoder(info));

function definitions(name, [schema, value]: (typeof SCHEMAS)[number], mutate): FuzzTarget {
  const original = parseDefinition(schema.info);
  return {
    name,
    samples: [Buffer.from(schema.info.definition)],
    inputCount: 500,
    mutate,
    parse(definition) {
      const info = { ...schema.info, definition };
      const parsed = parseDefinition(info);
      fingerprintOf(parsed);
      protocol.definitionFromText(info.type, protocol.definitionToText(info));
      new CompatibilityCheck(parsed, { versions: 'all', reads: true, isReadBy: true }).faultAgainst(
        0,
        original,
      );
      if (info.type === 'AVRO')
        avro(definition.toString()).decoder(schema.info)(stored(valueOf([schema, value])));
      return auto().decoder(info)(stored(valueOf([schema, value])));
    },
  };
}

function mutateDescriptors(definition, random) {
  const json = JSON.parse(definition.toString());
  json.fileDescriptorSet = mutateBytes(Buffer.from(json.fileDescriptorSet, 'base64'), random).toString(
    'base64',
  );
  return Buffer.from(JSON.stringify(json));
}

const SCHEMA_TARGETS: FuzzTarget[] = [
  definitions('Avro definitions and their resolution', SCHEMAS[0]!, mutateJson),
  definitions('protobuf descriptors', SCHEMAS[2]!, mutateDescriptors),
  definitions('key-value definitions', SCHEMAS[3]!, mutateBytes),
  {
    name: "the client's values",
    samples: SCHEMAS.map(valueOf),
    inputCount: 1500,
    parse: (value, sampleAt) => decoders[sampleAt]!(stored(value)),
  },
];

const ADMIN_JSON: [any, object][] = [
  [
    'createNamespace',
    {
      namespace: 'a/b',
      bundles: 4,
      policies: { a: [1] },
      permissions: [{ role: 'r', actions: ['consume'] }],
    },
  ],
  ['publishMessage', { topic: 't', value: 'v', key: null, properties: { a: 'b' } }],
  ['deleteUnknownLedgers', { ledgerIds: [1], all: false }],
];

async function shownBy(schema, value) {
  const entries = [{ offset: 0, ledgerId: 1, entryId: 0, entry: sealed([messageOf({ value })]) }];
  const from = { offset: 0, index: 0 };
  const { messages } = await showPage({
    from,
    isBackwards: false,
    entries,
    size: 1,
    schemas: new Map([[0, schema]]),
  });
  if (messages[0]!.format === 'json' && !messages[0]!.truncated) JSON.parse(messages[0]!.value);
  return messages[0]!.value;
}

const ADMIN_TARGETS: FuzzTarget[] = [
  {
    name: 'admin requests as JSON',
    samples: texts(...ADMIN_JSON.map(([, request]) => JSON.stringify(request))),
    inputCount: 500,
    mutate: mutateJson,
    isRefusal: (error: any) => isTyped(error) || error.name === 'SyntaxError',
    parse: (bytes, sampleAt) => requestFromJson(ADMIN_JSON[sampleAt]![0], JSON.parse(bytes.toString())),
  },
  {
    name: 'browsed values',
    samples: SCHEMAS.map(valueOf),
    inputCount: 250,
    parse: (value, sampleAt) => shownBy(SCHEMAS[sampleAt]![0].info, value),
  },
  {
    name: 'values to publish',
    samples: texts(
      ...(await Promise.all(SCHEMAS.map((each) => shownBy(each[0].info, valueOf(each))))).with(
        1,
        '{"id":1,"kind":"A","hash":"","price":1}',
      ),
    ),
    inputCount: 250,
    mutate: mutateJson,
    parse: (text, sampleAt) => encodeText(SCHEMAS[sampleAt]![0].info, text.toString()),
  },
];

const keys = generateKeyPairSync('ed25519');
const names = ['orders-1', 'a'.repeat(200)].map(protocol.parseTopicName);

const TEXTS: FuzzTarget[] = [
  ofText(
    'topic names',
    (text) => {
      const name = protocol.parseTopicName(text);
      const again = protocol.parseTopicId(protocol.topicIdOf(name));
      if (!isDeepStrictEqual(name, again)) throw new Error(`its id reads as ${again.full}`);
      return protocol.partitionOf(name);
    },
    'persistent://a/b/c-partition-12',
    'non-persistent://a/b/名',
  ),
  ofText('namespaces', protocol.parseNamespaceName, 'tenant/namespace'),
  ofText('bundles', protocol.parseRange, '0x00000000_0x40000000'),
  ofText('positions', parsePosition, '12:34'),
  ofText("peers' addresses", (text) => parseGrpcAddresses(text), 'a.example:6660,[::1]:6660'),
  ofText(
    'patterns',
    (text) => parseTopicPattern(text).compile()(names),
    'public/default/(?i)(orders|\\pL+)-[0-9]{1,3}.*',
  ),
  ofText('authorization headers', secretInHeader, 'Basic dXNlcjpwYXNz', 'Bearer a.b.c'),
  ofText("Pulsar's credentials", (text) => secretOfMethod('basic', Buffer.from(text)), 'user:pass'),
  ofText("a peer's token", (text) => protocol.tokenOfPlugin('token', text), '{"token":"abc"}'),
  {
    name: 'htpasswd',
    samples: texts(`# users\na:$2y$05$${'x'.repeat(53)}\nb:$apr1$salt$${'y'.repeat(22)}\n`),
    isRefusal: isPlain,
    parse: parseHtpasswd,
  },
  {
    name: 'PEM',
    samples: texts(
      rootCertificates[0]!,
      String(keys.publicKey.export({ type: 'spki', format: 'pem' })),
      String(keys.privateKey.export({ type: 'pkcs8', format: 'pem' })),
    ),
    inputCount: 150,
    isRefusal: isPlain,
    parse: (pem, sampleAt) =>
      [(bytes) => parseCertificates(bytes, 'a file'), publicKeysIn, privateKeyIn][sampleAt]!(pem),
  },
];

test.each([...WIRE, ...CONTENTS, ...SCHEMA_TARGETS, ...ADMIN_TARGETS, ...TEXTS])(
  '$name',
  fuzz,
  FUZZ_TIMEOUT_MS,
);
