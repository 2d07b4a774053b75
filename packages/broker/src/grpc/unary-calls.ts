import { decodeSchemaVersion, encodeSchemaVersion, GemingaError } from '@geminga/protocol';
import { parseTopicName, partitionOf, type Principal } from '@geminga/protocol';
import type * as wire from '@geminga/protocol/grpc';
import { toWireSchema } from '@geminga/protocol/grpc';
import { ByteBudget } from '@geminga/runtime';
import type { handleUnaryCall } from '@grpc/grpc-js';
import type { Broker } from '../broker.ts';
import type { Caller } from '../routing/api.ts';
import type { Router } from '../routing/router.ts';
import { parseTopicPattern } from '../topic-pattern.ts';
import { answer, type CallContext, callerOf } from './call.ts';
import { requestOf, type Decoded } from './decoded.ts';
import { lookUp } from './lookup.ts';
import { PublishCall } from './publish-call.ts';
import { invalid, toMessageId } from './wire.ts';

/** This much of `Publish` requests may wait for room; the rest are refused. */
const WAITING_BYTES_MAX = 32 * 1024 * 1024;

type Unary<Request, Response> = handleUnaryCall<Decoded<Request>, wire.Init<Response>>;

interface UnaryCalls {
  readonly publish: Unary<wire.PublishRequest, wire.PublishResponse>;
  readonly getLastMessageId: Unary<wire.GetLastMessageIdRequest, wire.GetLastMessageIdResponse>;
  readonly lookup: Unary<wire.LookupRequest, wire.LookupResponse>;
  readonly listTopics: Unary<wire.TopicPattern, wire.MatchingTopics>;
  readonly getSchema: Unary<wire.TopicSchemaRequest, wire.TopicSchemaResponse>;
}

export function unaryCalls(context: CallContext, isAdvertised: boolean): UnaryCalls {
  const { service, router, clock, logger } = context;
  const waiting = new ByteBudget(WAITING_BYTES_MAX);
  return {
    publish: answer(logger, (call) => new PublishCall(call, context, waiting).run()),
    getLastMessageId: answer(logger, async (call) => lastMessageIds(router, callerOf(call), requestOf(call))),
    lookup: answer(logger, async (call) => {
      const timeoutMs = Number(call.getDeadline()) - clock.now();
      return lookUp(service, isAdvertised, callerOf(call).principal, requestOf(call), timeoutMs);
    }),
    listTopics: answer(logger, async (call) =>
      listTopics(service, callerOf(call).principal, requestOf(call)),
    ),
    getSchema: answer(logger, async (call) => getSchema(service, callerOf(call).principal, requestOf(call))),
  };
}

async function lastMessageIds(
  router: Router,
  caller: Caller,
  { topic, readCompacted }: wire.GetLastMessageIdRequest,
): Promise<wire.Init<wire.GetLastMessageIdResponse>> {
  const lasts = await router.lastMessages(caller, topic, readCompacted);
  const ids = lasts.map((last) =>
    toMessageId(last, last.batchIndex ?? (last.batchSize ?? 1) - 1, last.batchSize),
  );
  return ids[0]?.partition === undefined ? { id: ids[0] } : { partitionIds: ids };
}

async function listTopics(
  broker: Broker,
  principal: Principal,
  request: wire.TopicPattern,
): Promise<wire.MatchingTopics> {
  const pattern = parseTopicPattern(request.pattern);
  const listed = await broker.listTopics(principal, pattern.namespace);
  const counts = new Map<string, number>();
  for (const name of await pattern.compile()(listed)) {
    const parent = partitionOf(name)?.parent.full;
    if (parent === undefined) counts.set(name.full, 0);
    else counts.set(parent, (counts.get(parent) ?? 0) + 1);
  }
  return {
    topics: [...counts.keys()].sort().map((topic) => ({ topic, partitions: counts.get(topic) ?? 0 })),
  };
}

async function getSchema(
  broker: Broker,
  principal: Principal,
  { topic, schemaVersion }: wire.TopicSchemaRequest,
): Promise<wire.TopicSchemaResponse> {
  const version = schemaVersion && decodeSchemaVersion(schemaVersion);
  if (schemaVersion && version === undefined)
    throw invalid(`a schema_version has 8 bytes, and this one has ${schemaVersion.length}`);
  const schema = await broker.getSchema(principal, topic, version);
  if (schema) return { schema: toWireSchema(schema), schemaVersion: encodeSchemaVersion(schema.version) };
  const what = version === undefined ? 'no schema' : `no version ${version} of its schema`;
  throw new GemingaError('NotFound', `${parseTopicName(topic).full} has ${what}`);
}
