import { constants, type IncomingHttpHeaders, type ServerHttp2Stream } from 'node:http2';
import type { Clock } from '@geminga/runtime';
import { WaitingCalls } from './waiting-calls.ts';

/** Reflection tells only what the published .proto files do. */
const OPEN_PATHS = /^\/grpc\.(health\.v1\.Health|reflection\.v1(alpha)?\.ServerReflection)\//;
/** Of all of one call's requests. Each is a name. */
export const OPEN_REQUEST_BYTES_MAX = 16 * 1024;
const HELD_BYTES_MAX = 8 * 1024 * 1024;

/** Whether it needs no sign-in. A compressed request does, since a small one can inflate to megabytes. */
export function isOpenToAll(headers: IncomingHttpHeaders): boolean {
  const { ':path': path = '', 'grpc-encoding': encoding = 'identity' } = headers;
  return OPEN_PATHS.test(path) && encoding === 'identity';
}

/** The calls that anybody can make, and that must therefore cost little. */
export class OpenCalls {
  private readonly held: WaitingCalls;

  constructor(private readonly clock: Clock) {
    this.held = new WaitingCalls(clock, HELD_BYTES_MAX);
  }

  /** Call it once the handler has the stream, whose reading it would otherwise start. */
  limit(stream: ServerHttp2Stream): void {
    // A reset sends at once, which nghttp2 does not allow while it is reading a frame.
    const end = (): void => this.clock.defer(() => stream.close(constants.NGHTTP2_ENHANCE_YOUR_CALM));
    let bytes = 0;
    this.held.add(stream, end);
    stream
      .on('error', () => undefined)
      .on('close', () => this.held.remove(stream))
      .on('data', (chunk: Buffer) => {
        if ((bytes += chunk.length) > OPEN_REQUEST_BYTES_MAX) end();
      });
  }
}
