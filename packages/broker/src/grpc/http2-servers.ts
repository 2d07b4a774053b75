import type { Http2Server, IncomingHttpHeaders, ServerHttp2Stream } from 'node:http2';

export type StreamHandler = (stream: ServerHttp2Stream, headers: IncomingHttpHeaders) => void;

/**
 * Takes the gRPC calls to these paths before grpc-js sees them. It keeps the connections and all other calls, which
 * `passing` is shown first.
 */
export function divertCalls(
  server: Http2Server,
  handlers: ReadonlyMap<string, StreamHandler>,
  passing: StreamHandler,
): void {
  const others = [passing, ...(server.listeners('stream') as StreamHandler[])];
  server.removeAllListeners('stream').on('stream', (stream, headers) => {
    const isGrpc = headers['content-type']?.startsWith('application/grpc');
    const handler = isGrpc ? handlers.get(headers[':path'] ?? '') : undefined;
    if (handler) handler(stream, headers);
    else for (const other of others) other(stream, headers);
  });
}
