import { type Frame, frameOf } from './frames.ts';
import type { Init, MethodDefinition } from './service-definition.ts';

/** One direction of a call. */
export interface MessageCodec<Message> {
  readonly frame: (message: Init<Message>) => Frame;
  readonly decode: (bytes: Buffer) => Message;
}

export interface StreamDefinition<Request, Response> {
  readonly path: string;
  readonly requestStream: boolean;
  readonly requests: MessageCodec<Request>;
  readonly responses: MessageCodec<Response>;
}

interface HotCodec<Message> {
  readonly frame?: (message: Init<Message>) => Frame | undefined;
  readonly decode?: (bytes: Buffer) => Message;
}

/** Whatever the hot codecs do not take is left to the method's own. */
export function defineStream<Request, Response>(
  method: MethodDefinition<Request, Response>,
  requests: HotCodec<NoInfer<Request>> = {},
  responses: HotCodec<NoInfer<Response>> = {},
): StreamDefinition<Request, Response> {
  return {
    path: method.path,
    requestStream: method.requestStream,
    requests: withFallback(requests, method.requestSerialize, method.requestDeserialize),
    responses: withFallback(responses, method.responseSerialize, method.responseDeserialize),
  };
}

function withFallback<Message>(
  { frame, decode }: HotCodec<Message>,
  serialize: (message: Init<Message>) => Buffer,
  deserialize: (bytes: Buffer) => Message,
): MessageCodec<Message> {
  return {
    frame: (message) => frame?.(message) ?? frameOf(serialize(message)),
    decode(bytes) {
      try {
        if (decode) return decode(bytes);
      } catch {
        // It has a rare field, or is malformed.
      }
      return deserialize(bytes);
    },
  };
}
