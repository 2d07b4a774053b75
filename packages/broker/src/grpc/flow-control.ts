import type { Http2Server } from 'node:http2';
import type { Server } from '@grpc/grpc-js';

/** What a peer can send ahead on one call, and so what a call that is not being read can hold. */
const CALL_WINDOW_BYTES = 1024 * 1024;
const CONNECTION_WINDOW_BYTES = 8 * 1024 * 1024;
const FRAME_BYTES_MAX = 256 * 1024;

/**
 * HTTP/2's defaults let a producer send only 64 KiB per round trip, in frames of 16 KiB. grpc-js has an option
 * for that on clients only, so this reaches for the HTTP/2 servers behind the connection injectors made so far.
 */
export function widenWindows(server: Server): void {
  const { http2Servers } = server as unknown as { http2Servers: Map<Http2Server, unknown> };
  for (const http2Server of http2Servers.keys()) {
    http2Server.updateSettings({ initialWindowSize: CALL_WINDOW_BYTES, maxFrameSize: FRAME_BYTES_MAX });
    http2Server.on('session', (session) => session.setLocalWindowSize(CONNECTION_WINDOW_BYTES));
  }
}
