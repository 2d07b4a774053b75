import type { IncomingHttpHeaders, ServerHttp2Stream } from 'node:http2';
import { gunzipSync, inflateSync } from 'node:zlib';
import { FrameReader, REQUEST_BYTES_MAX, toTrailers } from '@geminga/protocol/grpc';
import type { Init, Outcome, StreamDefinition } from '@geminga/protocol/grpc';
import { type Clock, sharedBuffers, type Timer } from '@geminga/runtime';
import type { Capacity } from './capacity.ts';
import { decodeOrExplain, type Decoded } from './decoded.ts';
import { StreamInput } from './stream-input.ts';
import { StreamOutput } from './stream-output.ts';

const RESPONSE_HEADERS = {
  ':status': 200,
  'content-type': 'application/grpc+proto',
  'grpc-accept-encoding': 'identity,deflate,gzip',
};
const DECOMPRESSORS = new Map([
  ['gzip', gunzipSync],
  ['deflate', inflateSync],
]);
const TIMEOUT = /^(\d{1,8})([HMSmun])$/;
const UNIT_MS: Partial<Record<string, number>> = { H: 3_600_000, M: 60_000, S: 1000, m: 1, u: 1e-3, n: 1e-6 };
/** A timer cannot wait longer. The client ends such a call by itself. */
const TIMEOUT_MS_MAX = 2 ** 31 - 1;

export interface StreamListener<Request> {
  received(request: Decoded<Request>): void;
  /** More is about to be read, unless the call is paused now. */
  arriving(): void;
  halfClosed(): void;
  /** The output had no room, and may have now. */
  roomMade(): void;
  /** Others need the room that its requests took. No more are reported. */
  crowdedOut(): void;
  /** The call is over, whichever side ended it. Nothing is reported after this. */
  gone(): void;
}

/**
 * The broker's end of one streaming gRPC call, straight on its HTTP/2 stream. grpc-js passes each message through
 * promises, an object stream and further copies, which doubles the cost of a small one.
 */
export class ServerStream<Request, Response> {
  readonly metadata = { get: (name: string): string[] => [this.headers[name] ?? []].flat() };
  readonly output: StreamOutput;
  private readonly peer: string;
  private readonly input: StreamInput;
  private readonly clock: Clock;
  private listener: StreamListener<Request> | undefined;
  private deadline: Timer | undefined;
  private isOver = false;
  private isLending = false;

  constructor(
    readonly stream: ServerHttp2Stream,
    private readonly headers: IncomingHttpHeaders,
    private readonly method: StreamDefinition<Request, Response>,
    capacity: Capacity,
  ) {
    this.clock = capacity.clock;
    const socket = stream.session?.socket;
    this.peer =
      socket?.remoteAddress === undefined ? 'unknown' : `${socket.remoteAddress}:${socket.remotePort ?? 0}`;
    const reader = new FrameReader(stream, REQUEST_BYTES_MAX, {
      allocate: (bytes) => (this.isLending ? sharedBuffers.take(bytes) : Buffer.allocUnsafe(bytes)),
      message: (bytes, isCompressed) => {
        const isLent = this.isLending;
        this.receive(bytes, isCompressed);
        this.input.taken(bytes.length);
        if (isLent) sharedBuffers.give(bytes);
      },
      tooLarge: (bytes) => this.end(tooLarge(`has ${bytes} bytes`)),
      ended: (isCutShort) => {
        if (isCutShort) this.end({ status: 'INTERNAL', details: 'the requests end within a message' });
        else this.listener?.halfClosed();
      },
    });
    this.input = new StreamInput(stream, reader, capacity, {
      arriving: () => this.listener?.arriving(),
      evicted: () => this.listener?.crowdedOut(),
    });
    this.output = new StreamOutput(stream, capacity, {
      roomMade: () => this.listener?.roomMade(),
      evicted: () => this.leave(),
    });
    // Whatever the error, the stream then closes.
    stream.on('error', () => undefined).on('close', () => this.leave());
  }

  /** To be called at once. */
  listen(listener: StreamListener<Request>): void {
    this.listener = listener;
    const timeout = this.headers['grpc-timeout']?.toString();
    if (timeout !== undefined) this.limitTo(timeout);
  }

  /** From the next request on, its bytes are valid only until `received` returns. */
  lendRequests(): void {
    this.isLending = true;
  }

  getPeer(): string {
    return this.peer;
  }

  pause(): void {
    this.input.pause();
  }

  /** No request is reported before this returns. */
  resume(): void {
    this.input.resume();
  }

  sendHeaders(): void {
    if (!this.stream.headersSent && this.isOpen)
      this.stream.respond(RESPONSE_HEADERS, { waitForTrailers: true });
  }

  /** `written` is called when the socket has taken it, and may not be once the call is over. */
  write(response: Init<Response>, written: () => void): void {
    if (!this.isOpen) return;
    const frame = this.method.responses.frame(response);
    this.sendHeaders();
    this.output.write(frame, written);
  }

  /** The status follows what has been written. */
  end(outcome: Outcome): void {
    const { stream } = this;
    if (!this.isOpen) return this.leave();
    const trailers = toTrailers(outcome);
    if (stream.headersSent) stream.once('wantTrailers', () => stream.sendTrailers(trailers)).end();
    else stream.respond({ ...RESPONSE_HEADERS, ...trailers }, { endStream: true });
    this.leave();
  }

  private get isOpen(): boolean {
    return !this.isOver && !this.stream.destroyed && !this.stream.closed;
  }

  private leave(): void {
    if (this.isOver) return;
    this.isOver = true;
    this.deadline?.cancel();
    this.input.close();
    process.nextTick(() => this.listener?.gone());
  }

  private limitTo(timeout: string): void {
    const [, count, unit = ''] = TIMEOUT.exec(timeout) ?? [];
    const timeoutMs = Number(count) * (UNIT_MS[unit] ?? NaN);
    const expire = (): void => this.end({ status: 'DEADLINE_EXCEEDED', details: 'Deadline exceeded' });
    if (Number.isNaN(timeoutMs)) this.end({ status: 'INTERNAL', details: 'grpc-timeout is malformed' });
    else if (timeoutMs <= TIMEOUT_MS_MAX) this.deadline = this.clock.after(Math.ceil(timeoutMs), expire);
  }

  private receive(bytes: Buffer, isCompressed: boolean): void {
    if (!this.isOpen) return this.leave();
    const plain = isCompressed ? this.decompress(bytes) : bytes;
    if (Buffer.isBuffer(plain)) this.listener?.received(decodeOrExplain(this.method.requests.decode, plain));
    else this.end(plain);
  }

  private decompress(bytes: Buffer): Buffer | Outcome {
    const encoding = this.headers['grpc-encoding']?.toString() ?? 'identity';
    if (encoding === 'identity') return bytes;
    const decompress = DECOMPRESSORS.get(encoding);
    if (!decompress) return { status: 'UNIMPLEMENTED', details: `the encoding ${encoding} is not supported` };
    try {
      return decompress(bytes, { maxOutputLength: REQUEST_BYTES_MAX });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE')
        return tooLarge('is too large once decompressed');
      return { status: 'INTERNAL', details: 'the request cannot be decompressed' };
    }
  }
}

function tooLarge(finding: string): Outcome {
  return {
    status: 'RESOURCE_EXHAUSTED',
    details: `the request ${finding}, and the limit is ${REQUEST_BYTES_MAX}`,
  };
}
