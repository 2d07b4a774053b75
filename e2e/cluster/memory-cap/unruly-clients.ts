import { connect, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildEntry } from '@geminga/protocol';
import { FORMATS, frameOf, messagingService, POSITIONS } from '@geminga/protocol/grpc';
import { encodeCommand, SEND } from '@geminga/protocol/pulsar';
import { BareCall, HTTP2_PREFACE } from './bare-call.ts';

const MiB = 1024 * 1024;
const CONNECT = encodeCommand('connect', { clientVersion: 'unruly', protocolVersion: 21 });
const METADATA = Buffer.of(0x0a, 1, 0x70, 0x10, 0, 0x18, 1);
const RETURNS_MAX = 20;
const RETURN_MS = 500;
/** Of all producers together, which keeps a fast machine from filling its disk. */
const SENT_BYTES_MAX = 6000 * MiB;

const entryOf = (bytes) => buildEntry(METADATA, Buffer.alloc(bytes, 1));
const requestOf = (method, request) => frameOf(messagingService[method].requestSerialize(request));

/** As many copies as make a worthwhile write. */
const repeated = (bytes: Buffer) => Buffer.concat(Array(Math.ceil(2 ** 18 / bytes.length)).fill(bytes));

function sendFrameOf(messageBytes) {
  const envelope = Buffer.of(0x08, SEND, SEND * 8 + 2, 4, 0x08, 1, 0x10, 0);
  const frame = Buffer.concat([Buffer.alloc(8), envelope, entryOf(messageBytes)]);
  frame.writeUInt32BE(frame.length - 4);
  frame.writeUInt32BE(envelope.length, 4);
  return frame;
}

/** Clients of one broker that do what no client should. Everything ends at `stop`. */
export class UnrulyClients {
  /** Those that the broker has said yes to. */
  readonly opened = { pulsarConsumers: 0, grpcConsumers: 0, pulsarProducers: 0, grpcProducers: 0 };
  sentBytes = 0;
  connectionCount = 0;
  private readonly sockets = new Set<Socket>();
  private readonly urls: Record<'pulsar' | 'grpc' | 'http', URL>;
  private isStopped = false;
  /** Has the producers begin. Until then they only open, which a flood would make slow. */
  startSending!: () => void;
  private readonly sending = new Promise<void>((resolve) => (this.startSending = resolve));

  constructor({ pulsarUrl, grpcAddress, httpUrl }) {
    this.urls = {
      pulsar: new URL(pulsarUrl),
      grpc: new URL(`http://${grpcAddress}`),
      http: new URL(httpUrl),
    };
  }

  stop() {
    this.isStopped = true;
    for (const socket of this.sockets) socket.resetAndDestroy();
  }

  /** Each asks for a million messages and reads none. */
  async pulsarConsumers(count, topic) {
    await this.times(count, async () => {
      const subscription = `deaf-${this.connectionCount}`;
      const subscribe = { topic, subscription, mode: 'exclusive', initialPosition: 'earliest' } as const;
      const socket = await this.pulsar('subscribe', { ...subscribe, consumerId: 1, requestId: 1 });
      if (!socket) return;
      this.opened.pulsarConsumers++;
      socket.write(encodeCommand('flow', { consumerId: 1, permits: 1_000_000 }));
    });
  }

  /** Half of them never open their window. The others open their windows wide, and leave their socket unread. */
  async grpcConsumers(count, topic, formats: (typeof FORMATS)[number][] = ['packed', 'bytes']) {
    await this.times(count, async (index) => {
      const isWide = index % 2 === 1;
      const call = this.call('consume', isWide ? 2 ** 30 : undefined);
      const format = FORMATS.indexOf(formats[Math.floor(index / 2) % formats.length]!);
      const subscription = `deaf-${this.connectionCount}`;
      const subscribe = { topic, subscription, initialPosition: POSITIONS.indexOf('earliest'), format };
      call.write(requestOf('consume', { subscribe }));
      if (!(await first(call, 'answered'))) return;
      this.opened.grpcConsumers++;
      call.write(requestOf('consume', { permits: 1_000_000 }));
      if (isWide) call.socket.pause();
    });
  }

  /** Each sends as fast as it is let, reads no receipt, and comes back if it is dropped. */
  async pulsarProducers(count, topic, messageBytes) {
    const bytes = repeated(sendFrameOf(messageBytes));
    await this.returning(count, async () => {
      const socket = await this.pulsar('producer', { topic, producerId: 1, requestId: 1 });
      if (!socket) return;
      this.opened.pulsarProducers++;
      await this.flood(socket, bytes);
    });
  }

  async grpcProducers(count, topic, messageBytes) {
    const entries = Array(Math.ceil(2 ** 14 / messageBytes)).fill(entryOf(messageBytes));
    const bytes = repeated(requestOf('produce', { entries }));
    await this.returning(count, async () => {
      const call = this.call('produce');
      call.write(requestOf('produce', { open: { topic } }));
      if (!(await first(call, 'answered'))) return;
      this.opened.grpcProducers++;
      await this.flood(call, bytes);
    });
  }

  /** At each door, `count` say nothing and `count` stop within their first words. */
  async halfOpen(count) {
    const beginnings = {
      pulsar: CONNECT.subarray(0, 9),
      grpc: HTTP2_PREFACE,
      http: 'GET /healthz HTTP/1.1\r\nho',
    };
    for (const [door, beginning] of Object.entries(beginnings)) {
      await this.times(2 * count, async (index) => {
        const socket = this.dial(door);
        if (index % 2 === 1) socket.write(beginning);
        await first(socket, 'connect');
      });
    }
  }

  /** Of each of four kinds, `count` sign in and stop in the middle of something large. */
  async unfinished(count, topic) {
    const frame = sendFrameOf(5 * MiB - 100).subarray(0, 2 * MiB);
    const request = frameOf(Buffer.alloc(15 * MiB)).subarray(0, 2 * MiB);
    const head = 'PUT /admin/v2/tenants/t HTTP/1.1\r\nhost: h\r\ncontent-length: 262144\r\n\r\n';
    const body = Buffer.alloc(250_000, ' ');
    await this.times(count, async () => {
      this.call('produce').write(request);
      this.call('publish').write(request);
      const socket = this.dial('http');
      socket.write(head);
      socket.write(body);
      (await this.pulsar('lookup', { topic, requestId: 1 }))?.write(frame);
    });
  }

  private async times(count, start) {
    for (let from = 0; from < count && !this.isStopped; from += 50)
      await Promise.all(
        Array.from({ length: Math.min(50, count - from) }, (_, index) => start(from + index)),
      );
  }

  private async returning(count, run) {
    const keepRunning = async () => {
      for (let left = RETURNS_MAX; left > 0 && !this.isStopped; left--) {
        await run();
        await sleep(RETURN_MS);
      }
    };
    await Promise.all(Array.from({ length: count }, keepRunning));
  }

  private async flood(target, bytes: Buffer) {
    await this.sending;
    while (!target.destroyed && !this.isStopped && this.sentBytes < SENT_BYTES_MAX) {
      this.sentBytes += bytes.length;
      if (!target.write(bytes) && !(await first(target, 'drain'))) return;
    }
  }

  private dial(door) {
    const { hostname, port } = this.urls[door];
    const socket = connect(Number(port), hostname).on('error', () => undefined);
    this.connectionCount++;
    this.sockets.add(socket.on('close', () => this.sockets.delete(socket)));
    if (this.isStopped) socket.destroy();
    return socket;
  }

  /** Connects, has one command answered, and reads no more. Undefined if the broker hangs up first. */
  private async pulsar(name, body) {
    const socket = this.dial('pulsar');
    for (const frame of [CONNECT, encodeCommand(name, body)]) {
      socket.write(frame);
      if (!(await first(socket, 'data'))) return undefined;
    }
    return socket.pause();
  }

  private call(method, ownWindow?) {
    return new BareCall(this.dial('grpc'), messagingService[method].path, ownWindow);
  }
}

/** The event's argument, or true. False if the emitter closes first. */
function first(emitter, event) {
  return new Promise<never>((resolve) => {
    const settle = (value) => {
      emitter.off(event, happened).off('close', closed);
      resolve(value);
    };
    const happened = (value = true) => settle(value);
    const closed = () => settle(false);
    emitter.on(event, happened).on('close', closed);
  });
}
