import { credentials, type ChannelCredentials } from '@grpc/grpc-js';
import { connect, type Socket } from 'node:net';

/*
 * grpc-js cannot give up on a socket. It waits for the kernel while connecting, and for the peer while closing,
 * and either keeps the process from exiting. These two work around that.
 */

/** Whether anything takes a TCP connection at `HOST:PORT` in that time. Nothing is left pending. */
export function acceptsConnections(address: string, timeoutMs: number): Promise<boolean> {
  const colon = address.lastIndexOf(':');
  const host = address.slice(0, colon).replace(/^\[|\]$/g, '');
  return new Promise((resolve) => {
    const socket = connect({ host, port: Number(address.slice(colon + 1)) });
    const settle = (accepts: boolean): void => {
      clearTimeout(timer);
      socket.destroy();
      resolve(accepts);
    };
    // Timers run before I/O, so a busy process gives the socket one more turn.
    const timer = setTimeout(() => setImmediate(settle, false), timeoutMs);
    socket.on('connect', () => settle(true)).on('error', () => settle(false));
  });
}

/** Plain-text credentials that show `track` each socket that their channel opens. */
export function trackingSockets(track: (socket: Socket) => void): ChannelCredentials {
  const plain = credentials.createInsecure();
  const createConnector = plain._createSecureConnector.bind(plain);
  plain._createSecureConnector = (...parameters) => {
    const connector = createConnector(...parameters);
    return {
      ...connector,
      connect(socket) {
        track(socket);
        return connector.connect(socket);
      },
    };
  };
  return plain;
}
