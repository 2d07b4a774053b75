import type { ServerHttp2Stream } from 'node:http2';
import { type Logger, type Share, SMALL_SHARE_BYTES } from '@geminga/runtime';
import { inputEvicted } from '../door-budgets.ts';
import { streamOf } from './admissions.ts';
import { type Capacity, watchArrivals } from './capacity.ts';
import { turnAway } from './gate.ts';

const requestShares = new WeakMap<ServerHttp2Stream, Share>();

/**
 * Counts the request and the response of a call that grpc-js serves. It reads a request to its end, so there is no
 * waiting for room, only a refusal.
 */
export function weighPlainCall(stream: ServerHttp2Stream, capacity: Capacity, logger: Logger): void {
  const { input, output } = capacity.budgets;
  let isWhole = stream.state.remoteClose === 1;
  const request = input.open({
    roomMade: () => undefined,
    evicted() {
      turnAway(stream, inputEvicted(), logger);
      capacity.clock.defer(() => stream.close());
    },
    isExcused: () => isWhole,
    isPinned: () => isWhole,
  });
  requestShares.set(stream, request);
  request.hold(stream.readableLength);
  watchArrivals(stream, (chunk, push) => {
    // It has had its answer, and grpc-js must not serve it if its end comes in the meantime.
    if (request.isClosed && !stream.closed) return true;
    if (chunk) request.hold(request.bytes + chunk.length);
    else isWhole = true;
    return push(chunk);
  });

  let response: Share | undefined;
  const write = stream.write.bind(stream) as (chunk: Buffer, written?: () => void) => boolean;
  stream.write = ((chunk: Buffer, written?: () => void) => {
    if (chunk.length >= SMALL_SHARE_BYTES && !stream.destroyed) {
      response ??= output.open({ roomMade: () => undefined, evicted: () => capacity.reset(stream) });
      response.hold(chunk.length);
    }
    return write(chunk, written);
  }) as typeof stream.write;

  stream.once('close', () => {
    request.close();
    response?.close();
  });
}

/** For a request that another budget counts from here on. */
export function releaseRequest(call: object): void {
  const stream = streamOf(call);
  if (stream) requestShares.get(stream)?.hold(0);
}
