import { EventEmitter } from 'node:events';
import type { Socket } from 'node:net';

export const HTTP2_PREFACE = 'PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n';
const [DATA, HEADERS, RESET, SETTINGS, PING, WINDOW_UPDATE] = [0, 1, 3, 4, 6, 8];
const [END_STREAM, ACK, END_HEADERS] = [1, 1, 4];
const INITIAL_WINDOW_SIZE = 4;
const DEFAULT_WINDOW = 65_535;
const FRAME_BYTES_MAX = 16_384;
const HEAD_BYTES = 9;

const u32 = (value) => Buffer.of(value >>> 24, value >>> 16, value >>> 8, value);
const literal = (text) => Buffer.concat([Buffer.of(text.length), Buffer.from(text)]);

/**
 * One gRPC call on a connection of its own, which keeps to flow control and never opens its own window again.
 * `node:http2` could not be made to stop reading its socket. It emits `answered`, `drain` and `close`.
 */
export class BareCall extends EventEmitter {
  destroyed = false;
  private unread = Buffer.alloc(0);
  private unsent: Buffer = Buffer.alloc(0);
  private initialWindow = DEFAULT_WINDOW;
  /** The connection's, and the stream's. */
  private readonly windows: [number, number] = [DEFAULT_WINDOW, DEFAULT_WINDOW];

  constructor(
    readonly socket: Socket,
    path: string,
    ownWindow = DEFAULT_WINDOW,
  ) {
    super();
    const headers = {
      ':method': 'POST',
      ':scheme': 'http',
      ':authority': 'broker',
      ':path': path,
      'content-type': 'application/grpc',
    };
    const fields = Object.entries(headers).flatMap(([name, value]) => [
      Buffer.of(0),
      literal(name),
      literal(value),
    ]);
    socket.write(HTTP2_PREFACE);
    this.send(SETTINGS, 0, 0, Buffer.concat([Buffer.of(0, INITIAL_WINDOW_SIZE), u32(ownWindow)]));
    this.send(WINDOW_UPDATE, 0, 0, u32(ownWindow));
    this.send(HEADERS, END_HEADERS, 1, Buffer.concat(fields));
    socket.on('data', (chunk) => this.read(chunk));
    socket.on('close', () => {
      this.destroyed = true;
      this.emit('close');
    });
  }

  /** False if some of it has to wait, until `drain`. */
  write(bytes: Buffer) {
    this.unsent = bytes;
    return this.flush();
  }

  private flush() {
    this.socket.cork();
    for (let count; (count = Math.min(...this.windows, this.unsent.length, FRAME_BYTES_MAX)) > 0;) {
      this.send(DATA, 0, 1, this.unsent.subarray(0, count));
      this.unsent = this.unsent.subarray(count);
      this.windows[0] -= count;
      this.windows[1] -= count;
    }
    this.socket.uncork();
    return this.unsent.length === 0;
  }

  private send(type, flags, streamId, payload: Buffer) {
    this.socket.write(Buffer.concat([u32(payload.length * 256 + type), Buffer.of(flags), u32(streamId)]));
    this.socket.write(payload);
  }

  private read(chunk: Buffer) {
    let bytes = Buffer.concat([this.unread, chunk]);
    for (
      let end;
      bytes.length >= HEAD_BYTES && bytes.length >= (end = HEAD_BYTES + bytes.readUIntBE(0, 3));
    ) {
      this.take(bytes[3], bytes[4], bytes.readUInt32BE(5), bytes.subarray(HEAD_BYTES, end));
      bytes = bytes.subarray(end);
    }
    this.unread = bytes;
    if (this.unsent.length > 0 && this.flush()) this.emit('drain');
  }

  private take(type, flags, streamId: number, payload: Buffer) {
    if (type === RESET || (type === HEADERS && flags & END_STREAM)) this.socket.destroy();
    else if (type === HEADERS) this.emit('answered');
    else if (type === PING) this.send(PING, ACK, 0, payload);
    else if (type === WINDOW_UPDATE) this.windows[streamId as 0 | 1] += payload.readUInt32BE();
    if (type !== SETTINGS || flags & ACK) return;
    for (let at = 0; at < payload.length; at += 6) {
      if (payload.readUInt16BE(at) !== INITIAL_WINDOW_SIZE) continue;
      this.windows[1] += payload.readUInt32BE(at + 2) - this.initialWindow;
      this.initialWindow = payload.readUInt32BE(at + 2);
    }
    this.send(SETTINGS, ACK, 0, Buffer.alloc(0));
  }
}
