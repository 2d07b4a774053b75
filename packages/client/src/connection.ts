import { GemingaError } from '@geminga/protocol';
import { DIRECT_HEADER, ERROR_CODE_TRAILER, fromErrorDetail } from '@geminga/protocol/grpc';
import type { Init, MethodDefinition } from '@geminga/protocol/grpc';
import * as grpc from '@grpc/grpc-js';
import { Channel } from './channel.ts';
import { invalid } from './checks.ts';
import { Turnstile } from './turnstile.ts';

const ADDRESS = /^(?:[\w.-]+|\[[\da-f:.]+\]):(\d{1,5})$/i;
const RETRY_DELAY_MS_MIN = 25;
const RETRY_DELAY_MS_MAX = 1000;
const HEALTH_CHECK_PATH = '/grpc.health.v1.Health/Check';
/**
 * As many as a broker loads topics at once. More would time out in its queue, and a server that gets 1,000
 * cancellations together drops the connection, with all the calls that had opened.
 */
const OPENINGS_AT_ONCE_MAX = 500;

/** A failure to get through to a broker, as opposed to something that the broker said. */
export class LinkError extends GemingaError {}

/** The channel to one broker. It connects when a call needs it. */
export class Connection {
  /** When `ask` last got an answer, on the clock of `performance.now`. */
  answeredAt = -Infinity;
  /** A streaming call is inside from when it is dialled until it is open. */
  readonly openings = new Turnstile(OPENINGS_AT_ONCE_MAX);

  private readonly channel: Channel;

  constructor(
    readonly url: string,
    readonly operationTimeoutMs: number,
  ) {
    checkAddress(url);
    this.channel = new Channel(url);
  }

  /** Starts a call with its first request. The broker does not forward a direct one. */
  dial<Request, Response>(
    method: MethodDefinition<Request, Response>,
    first: Init<Request>,
    isDirect: boolean,
  ): grpc.ClientReadableStream<Response> | grpc.ClientDuplexStream<Init<Request>, Response> {
    const { path, requestSerialize, responseDeserialize } = method;
    const metadata = new grpc.Metadata();
    if (isDirect) metadata.set(DIRECT_HEADER, '1');
    if (!method.requestStream) {
      return this.channel
        .forCall()
        .makeServerStreamRequest(path, requestSerialize, responseDeserialize, first, metadata);
    }
    const call = this.channel
      .forCall()
      .makeBidiStreamRequest(path, requestSerialize, responseDeserialize, metadata);
    call.write(first);
    return call;
  }

  ask<Request, Response>(
    method: MethodDefinition<Request, Response>,
    request: Init<Request>,
    timeoutMs: number,
    settle: (outcome: Response | GemingaError) => void,
  ): void {
    const { path, requestSerialize, responseDeserialize } = method;
    const options = { deadline: Date.now() + timeoutMs };
    this.channel
      .forCall()
      .makeUnaryRequest(path, requestSerialize, responseDeserialize, request, options, (error, response) => {
        if (error === null) this.answeredAt = performance.now();
        settle(error ? this.errorOf(error, timeoutMs) : (response as Response));
      });
  }

  /** Whether the broker's process is running. Any answer shows that, even a refusal. */
  probe(timeoutMs: number): Promise<boolean> {
    const asItIs = (bytes: Buffer): Buffer => bytes;
    const options = { deadline: Date.now() + timeoutMs };
    return new Promise((resolve) => {
      this.channel
        .forCall()
        .makeUnaryRequest(HEALTH_CHECK_PATH, asItIs, asItIs, Buffer.alloc(0), options, (error) =>
          resolve(error === null || !(this.errorOf(error) instanceof LinkError)),
        );
    });
  }

  /** Whether a connection can be made in that time. */
  async connect(timeoutMs: number): Promise<boolean> {
    const { READY, SHUTDOWN, TRANSIENT_FAILURE } = grpc.connectivityState;
    const channel = this.channel.forCall().getChannel();
    const deadline = Date.now() + timeoutMs;
    // A failure from before this call does not count: the broker may have come back since.
    for (let state = channel.getConnectivityState(true); state !== READY;) {
      const late = await new Promise((changed) => channel.watchConnectivityState(state, deadline, changed));
      state = channel.getConnectivityState(false);
      if (late || state === TRANSIENT_FAILURE || state === SHUTDOWN) return state === READY;
    }
    return true;
  }

  errorOf({ code, details, metadata }: grpc.StatusObject, timeoutMs = this.operationTimeoutMs): GemingaError {
    const [ours] = metadata.get(ERROR_CODE_TRAILER);
    if (ours !== undefined) return fromErrorDetail({ code: ours.toString(), message: details });
    if (code === grpc.status.UNIMPLEMENTED) {
      return new GemingaError('NotImplemented', `${this.url} does not serve Geminga's gRPC API`);
    }
    if (code === grpc.status.DEADLINE_EXCEEDED) return noAnswer(this.url, timeoutMs);
    // grpc-js wraps the socket's error in a report on its own state.
    const reason = /Last error: (?:Error: )?(.*?)(?: \(\d{4}-.*\))?(?:\. Resolution note:.*)?$/s.exec(
      details,
    )?.[1];
    const what = reason === undefined ? 'the call to' : 'the connection to';
    return new LinkError('Unavailable', `${what} ${this.url} failed: ${reason ?? details}`);
  }

  noAnswer(): GemingaError {
    return noAnswer(this.url, this.operationTimeoutMs);
  }

  close(): void {
    this.channel.close();
  }
}

export function isAddress(text: string): boolean {
  const port = Number(ADDRESS.exec(text)?.[1]);
  return port >= 1 && port <= 65535;
}

/** The addresses in a client's `url` option. */
export function addressesIn(url = 'localhost:6660'): string[] {
  if (typeof url !== 'string') throw invalid('the URL', 'a string', url);
  return url.split(',').map((address) => checkAddress(address.trim()));
}

function checkAddress(text: string): string {
  if (isAddress(text)) return text;
  throw invalid('the URL', "HOST:PORT, with the broker's gRPC port", text);
}

export function noAnswer(who: string, timeoutMs: number): GemingaError {
  return new LinkError('Timeout', `${who} did not answer within ${timeoutMs} ms`);
}

/**
 * Grows slowly, so that a failover is not outslept by much. The jitter keeps the clients of a restarted
 * broker from coming back as one.
 */
export function retryDelayMs(attempt: number): number {
  return Math.min(RETRY_DELAY_MS_MIN * 1.4 ** attempt, RETRY_DELAY_MS_MAX) * (0.5 + Math.random() / 2);
}
