import * as decoders from './hot-decoders.ts';
import * as encoders from './hot-encoders.ts';
import { messagingService } from './messaging-service.ts';
import { defineStream } from './stream-definition.ts';
import { CONSUME_RESPONSE, READ_RESPONSE } from './stream-tags.ts';

/** The streaming methods of `messagingService`. On the wire they are the same, and they cost less. */
export const messagingStreams = {
  produce: defineStream(
    messagingService.produce,
    { decode: decoders.decodeProduceRequest },
    { frame: encoders.frameProduceResponse, decode: decoders.decodeProduceResponse },
  ),
  consume: defineStream(
    messagingService.consume,
    { frame: encoders.frameConsumeRequest, decode: decoders.decodeConsumeRequest },
    {
      frame: (response) => encoders.frameDeliveries(response, CONSUME_RESPONSE),
      decode: (bytes) => decoders.decodeDeliveries(bytes, CONSUME_RESPONSE),
    },
  ),
  read: defineStream(
    messagingService.read,
    {},
    {
      frame: (response) => encoders.frameDeliveries(response, READ_RESPONSE),
      decode: (bytes) => decoders.decodeDeliveries(bytes, READ_RESPONSE),
    },
  ),
};
