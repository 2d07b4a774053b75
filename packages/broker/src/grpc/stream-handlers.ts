import {
  defineStream,
  messagingStreams,
  peerService,
  replicationService,
  type StreamDefinition,
} from '@geminga/protocol/grpc';
import { ReplicateCall } from '../geo/replicate-call.ts';
import { ServedConsumer } from '../peers/served-consumer.ts';
import { ServedProducer } from '../peers/served-producer.ts';
import type { CallContext } from './call.ts';
import type { Capacity } from './capacity.ts';
import { ConsumeCall } from './consume-call.ts';
import type { StreamHandler } from './http2-servers.ts';
import { ProduceCall } from './produce-call.ts';
import { ReadCall } from './read-call.ts';
import { ServerStream } from './server-stream.ts';

/** The calls that carry messages, from clients, other clusters and other brokers, by path. */
export function streamHandlers(context: CallContext, capacity: Capacity): Map<string, StreamHandler> {
  const serve = <Request, Response>(
    method: StreamDefinition<Request, Response>,
    Call: new (call: ServerStream<Request, Response>, context: CallContext) => unknown,
  ): [string, StreamHandler] => [
    method.path,
    (stream, headers) => new Call(new ServerStream(stream, headers, method, capacity), context),
  ];
  const { produce, consume, read } = messagingStreams;
  return new Map([
    serve(produce, ProduceCall),
    serve(consume, ConsumeCall),
    serve(read, ReadCall),
    serve(defineStream(replicationService.replicate), ReplicateCall),
    serve(defineStream(peerService.produce), ServedProducer),
    serve(defineStream(peerService.consume), ServedConsumer),
  ]);
}
