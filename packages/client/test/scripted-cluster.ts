import { createServer } from 'node:net';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { DIRECT_HEADER, ERROR_CODE_TRAILER, messagingService, STATUS_NAMES } from '@geminga/protocol/grpc';
import { Metadata, Server, ServerCredentials, status } from '@grpc/grpc-js';
import { Client } from '../src/index.ts';

const asItIs = (bytes) => bytes;
const healthService = {
  check: {
    path: '/grpc.health.v1.Health/Check',
    requestStream: false,
    responseStream: false,
    requestSerialize: asItIs,
    requestDeserialize: asItIs,
    responseSerialize: asItIs,
    responseDeserialize: asItIs,
  },
};

export const full = (topic) => (topic.includes('/') ? topic : `persistent://public/default/${topic}`);
export const range = (count) => Array.from({ length: count }, (_, n) => n);

export async function until(condition) {
  while (!condition()) await sleep(2);
}

function statusOf(code, details) {
  const metadata = new Metadata();
  metadata.set(ERROR_CODE_TRAILER, code);
  return { code: status[STATUS_NAMES[code]], details, metadata };
}

/** A gRPC door that does just what a test tells it to. Topics are lists that all brokers share. */
class ScriptedBroker {
  address = '';
  advertised = '';
  /** Answers nothing, and closes nothing. */
  isFrozen = false;
  /** Answers lookups and probes, and keeps its receipts back until `catchUp`. */
  isSlow = false;
  /** The code and text with which publishes and acknowledgements fail. */
  refusal;
  readonly calls = [];
  readonly sockets = new Set();
  lookupCount = 0;
  probeCount = 0;

  private readonly owed = [];
  private readonly server = new Server();
  private listener;

  constructor(private readonly cluster: ScriptedCluster) {}

  async start(hasLookup) {
    const unary = (answer) => (call, callback) => {
      const response = answer(call.request);
      if (!this.isFrozen) callback(null, response);
    };
    this.server.addService(healthService, { check: unary(() => (this.probeCount++, Buffer.alloc(0))) });
    this.server.addService(messagingService, {
      ...(hasLookup && { lookup: unary(({ topic }) => (this.lookupCount++, this.cluster.lookUp(topic))) }),
      produce: (call) => this.serve(call, (request, state) => this.produce(request, state)),
      consume: (call) => this.serve(call, (request, state) => this.consume(request, state)),
    });
    const injector = this.server.createConnectionInjector(ServerCredentials.createInsecure());
    this.listener = createServer({ noDelay: true }, (socket) => {
      this.sockets.add(socket.once('close', () => this.sockets.delete(socket)));
      injector.injectConnection(socket);
    });
    await once(this.listener.listen(0, '127.0.0.1'), 'listening');
    this.address = this.advertised = `127.0.0.1:${this.listener.address().port}`;
    return this;
  }

  catchUp() {
    this.isSlow = false;
    for (const work of this.owed.splice(0)) work();
  }

  kill() {
    this.listener.close();
    for (const socket of this.sockets) socket.destroy();
    this.server.forceShutdown();
  }

  private serve(call, handle) {
    const state = {
      isDirect: call.metadata.get(DIRECT_HEADER)[0] === '1',
      isEnded: false,
      requests: [],
      write: (response) => state.isEnded || this.isFrozen || call.write(response),
      fail: (code, text) => {
        if (!state.isEnded) call.emit('error', statusOf(code, text));
        state.isEnded = true;
      },
    };
    call.on('cancelled', () => (state.isEnded = true));
    call.on('end', () => this.isFrozen || state.isEnded || call.end());
    call.on('data', (request) => {
      if (this.isFrozen || state.isEnded) return;
      state.requests.push(request);
      const topic = (request.open ?? request.subscribe)?.topic;
      if (topic === undefined)
        return this.isSlow ? this.owed.push(() => handle(request, state)) : handle(request, state);
      this.calls.push(Object.assign(state, { topic }));
      if (state.isDirect && this.cluster.ownerOf(topic) !== this)
        state.fail('NotOwner', `${topic} is elsewhere`);
      else handle(request, state);
    });
  }

  private produce({ open, entries }, state) {
    if (open) return state.write({ opened: { producerName: open.producerName || 'made-up' } });
    if (this.refusal) return state.fail(...this.refusal);
    const log = this.cluster.log(state.topic);
    state.write({
      receipts: entries.map((entry) => ({ id: { ledgerId: 1, entryId: log.push(entry) - 1 } })),
    });
    for (const deliver of this.cluster.deliverers) deliver();
  }

  /** Every call starts at the first entry, and an entry costs one permit. */
  private consume({ subscribe, permits, requestId }, state) {
    if (subscribe) {
      Object.assign(state, { permits: 0, sentCount: 0 });
      state.deliver = () => {
        const entries = [];
        const log = this.cluster.log(state.topic);
        for (; state.permits > 0 && state.sentCount < log.length; state.permits--) {
          entries.push({ ledgerId: 1, entryId: state.sentCount, entry: log[state.sentCount++] });
        }
        if (entries.length > 0) state.write({ entries });
      };
      this.cluster.deliverers.push(state.deliver);
      state.write({ subscribed: {} });
    }
    state.permits += permits;
    state.deliver();
    const error = this.refusal && { code: this.refusal[0], message: this.refusal[1] };
    if (requestId !== undefined) state.write({ receipts: [{ requestId, error }] });
  }
}

class ScriptedCluster {
  brokers: ScriptedBroker[] = [];
  /** Has every topic that was not given to another. */
  defaultOwner;
  readonly owners = new Map();
  readonly partitionCounts = new Map();
  readonly clients: Client[] = [];
  readonly deliverers = [];
  private readonly logs = new Map();

  connect(options = {}) {
    this.clients.push(new Client({ url: this.brokers[0].address, operationTimeoutMs: 30_000, ...options }));
    return this.clients.at(-1);
  }

  ownerOf(topic) {
    return this.owners.get(topic) ?? this.defaultOwner;
  }

  log(topic) {
    if (!this.logs.has(full(topic))) this.logs.set(full(topic), []);
    return this.logs.get(full(topic));
  }

  lookUp(topic) {
    const partitions = this.partitionCounts.get(topic) ?? 0;
    const owner = partitions > 0 ? '' : this.ownerOf(topic).advertised;
    return { topic, partitions, owner, brokers: this.brokers.map(({ advertised }) => advertised) };
  }

  /** Hands the topic over, and tells its calls. */
  move(topic, to) {
    const { calls } = this.ownerOf(full(topic));
    this.owners.set(full(topic), to);
    for (const call of calls) if (call.topic === full(topic)) call.fail('NotOwner', `${topic} has moved`);
  }

  /** One partition on each of these brokers. */
  partition(topic, owners) {
    this.partitionCounts.set(full(topic), owners.length);
    owners.forEach((owner, index) => this.owners.set(full(`${topic}-partition-${index}`), owner));
  }
}

/** Runs `work` with three brokers, of which the first is the clients' seed and the second has the topics. */
export function withCluster(work, { hasLookup = true } = {}) {
  return async () => {
    const cluster = new ScriptedCluster();
    cluster.brokers = await Promise.all(range(3).map(() => new ScriptedBroker(cluster).start(hasLookup)));
    cluster.defaultOwner = cluster.brokers[hasLookup ? 1 : 0];
    try {
      await work(cluster, ...cluster.brokers);
      await Promise.all(cluster.clients.map((client) => client.close()));
    } finally {
      for (const client of cluster.clients) client.close().catch(() => undefined);
      for (const broker of cluster.brokers) broker.kill();
    }
  };
}
