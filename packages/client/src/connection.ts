import { GemingaError } from '@geminga/protocol';
import { ERROR_CODE_TRAILER, fromErrorDetail, messagingService } from '@geminga/protocol/grpc';
import type { GetLastMessageIdResponse, Init, MethodDefinition } from '@geminga/protocol/grpc';
import * as grpc from '@grpc/grpc-js';
import { setTimeout as sleep } from 'node:timers/promises';
import { closedError, invalid } from './checks.ts';
import { MessageId } from './message-id.ts';

const ADDRESS = /^(?:[\w.-]+|\[[\da-f:.]+\]):(\d{1,5})$/i;
const RETRY_DELAY_MS_MIN = 50;
const RETRY_DELAY_MS_MAX = 1000;

const CHANNEL_OPTIONS: grpc.ChannelOptions = {
  'grpc.keepalive_time_ms': 10_000,
  'grpc.keepalive_timeout_ms': 10_000,
  'grpc.initial_reconnect_backoff_ms': RETRY_DELAY_MS_MIN,
  'grpc.max_reconnect_backoff_ms': RETRY_DELAY_MS_MAX,
  'grpc.max_receive_message_length': 16 * 1024 * 1024,
  'grpc-node.flow_control_window': 2 * 1024 * 1024,
  // Closing this client must close its socket, whatever other clients there are.
  'grpc.use_local_subchannel_pool': 1,
  // Resending is done here, so grpc-js need not keep copies for it.
  'grpc.enable_retries': 0,
  'grpc.enable_channelz': 0,
  'grpc.enable_http_proxy': 0,
  'grpc.service_config_disable_resolution': 1,
};

/** The channel to one broker. It connects when a call needs it. */
export class Connection {
  private readonly channel: grpc.Client;
  private isClosed = false;

  constructor(
    readonly url: string,
    readonly operationTimeoutMs: number,
  ) {
    const port = Number(ADDRESS.exec(url)?.[1]);
    if (!(port >= 1 && port <= 65535))
      throw invalid('the URL', "HOST:PORT, with the broker's gRPC port", url);
    this.channel = new grpc.Client(`dns:${url}`, grpc.credentials.createInsecure(), CHANNEL_OPTIONS);
  }

  /** Starts a call with its first request. With `waitForReady` it waits for a connection, instead of failing. */
  dial<Request, Response>(
    method: MethodDefinition<Request, Response>,
    first: Init<Request>,
    waitForReady: boolean,
  ): grpc.ClientReadableStream<Response> | grpc.ClientDuplexStream<Init<Request>, Response> {
    const { path, requestSerialize, responseDeserialize } = method;
    const metadata = new grpc.Metadata({ waitForReady });
    if (!method.requestStream) {
      return this.channel.makeServerStreamRequest(
        path,
        requestSerialize,
        responseDeserialize,
        first,
        metadata,
      );
    }
    const call = this.channel.makeBidiStreamRequest(path, requestSerialize, responseDeserialize, metadata);
    call.write(first);
    return call;
  }

  async lastMessageId(topic: string): Promise<MessageId | undefined> {
    const deadline = Date.now() + this.operationTimeoutMs;
    for (let attempt = 0; ; attempt++) {
      if (this.isClosed) throw closedError('client');
      try {
        const { id } = await this.askLastMessageId(topic, deadline);
        return (
          id &&
          new MessageId(Number(id.ledgerId), Number(id.entryId), id.batchIndex, id.batchSize || undefined)
        );
      } catch (error) {
        const delayMs = retryDelayMs(attempt);
        if (!GemingaError.from(error).retryable || Date.now() + delayMs >= deadline) throw error;
        await sleep(delayMs);
      }
    }
  }

  errorOf({ code, details, metadata }: grpc.StatusObject): GemingaError {
    const [ours] = metadata.get(ERROR_CODE_TRAILER);
    if (ours !== undefined) return fromErrorDetail({ code: ours.toString(), message: details });
    if (code === grpc.status.UNIMPLEMENTED) {
      return new GemingaError('NotImplemented', `${this.url} does not serve Geminga's gRPC API`);
    }
    if (code === grpc.status.DEADLINE_EXCEEDED) return this.noAnswer();
    // grpc-js wraps the socket's error in a report on its own state.
    const reason = /Last error: (?:Error: )?(.*?)(?: \(\d{4}-.*\))?(?:\. Resolution note:.*)?$/s.exec(
      details,
    )?.[1];
    const what = reason === undefined ? 'the call to' : 'the connection to';
    return new GemingaError('Unavailable', `${what} ${this.url} failed: ${reason ?? details}`);
  }

  noAnswer(): GemingaError {
    return new GemingaError('Timeout', `${this.url} did not answer within ${this.operationTimeoutMs} ms`);
  }

  close(): void {
    this.isClosed = true;
    this.channel.close();
  }

  private askLastMessageId(topic: string, deadline: number): Promise<GetLastMessageIdResponse> {
    const { path, requestSerialize, responseDeserialize } = messagingService.getLastMessageId;
    return new Promise((resolve, reject) => {
      const settle: grpc.requestCallback<GetLastMessageIdResponse> = (error, response) =>
        error === null ? resolve(response ?? {}) : reject(this.errorOf(error));
      this.channel.makeUnaryRequest(
        path,
        requestSerialize,
        responseDeserialize,
        { topic },
        { deadline },
        settle,
      );
    });
  }
}

/** Doubles with each attempt. The jitter keeps the clients of a restarted broker from coming back as one. */
export function retryDelayMs(attempt: number): number {
  return Math.min(RETRY_DELAY_MS_MIN * 2 ** attempt, RETRY_DELAY_MS_MAX) * (0.5 + Math.random() / 2);
}
