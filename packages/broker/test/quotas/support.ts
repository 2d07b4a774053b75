import { setImmediate as turn } from 'node:timers/promises';
import { ANONYMOUS } from '@geminga/protocol';
import { ManualClock, SeededRandom } from '@geminga/runtime/testing';
import { adminOf, startWorld } from '../admin/support.ts';
import { stubFor } from '../grpc/stub.ts';
import { entryOf } from '../pulsar-client.ts';

export const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);
export const times = (count, make): any[] => Array.from({ length: count }, (_, index) => make(index));

export function forSeeds(count, check: (random: SeededRandom) => void) {
  for (let seed = 1; seed <= count; seed++) {
    try {
      check(new SeededRandom(seed));
    } catch (error: any) {
      error.message = `seed ${seed}: ${error.message}`;
      throw error;
    }
  }
}

/** Three brokers on a manual clock. Each scene is a tenant whose namespaces have one bundle, at a chosen broker. */
export async function startQuotaWorld() {
  const clock = new ManualClock();

  /** Lets time pass, slowly enough for the store and the bookie to keep up. */
  async function pass(durationMs, stepMs = 10) {
    for (let left = durationMs; left > 0; left -= stepMs) {
      clock.advance(Math.min(stepMs, left));
      for (let turns = 0; turns < 4; turns++) await turn();
    }
  }
  async function until(condition) {
    while (!(await condition())) await pass(10);
  }
  /** For what needs time to pass. */
  async function meanwhile<T>(work: Promise<T>): Promise<T> {
    let isDone = false;
    const done = () => (isDone = true);
    work.then(done, done);
    await until(() => isDone);
    return work;
  }

  const balancing = { autoBalance: false, autoSplit: false };
  const world = await meanwhile(startWorld(3, { clock, balancing }));
  const admin = adminOf(world.servers[0]);
  const stubs: any[] = [];
  let tenantCount = 0;
  let isClosing = false;

  async function brokerOf(topic) {
    const owner = await meanwhile(world.ownerOf(topic));
    return owner.broker;
  }

  /** `homes` has the index of a broker for each namespace. */
  async function newTenant(homes: number[], quota?) {
    const tenant = `t${tenantCount++}x`;
    await admin.createTenant({ tenant });
    const namespaces = homes.map((_, index) => `${tenant}/n${index}`);
    for (const [index, namespace] of namespaces.entries()) {
      await admin.createNamespace({ namespace, bundles: 1 });
      await meanwhile(world.move(`${namespace}/any`, world.servers[homes[index]!]));
    }
    const scope = { level: 'tenant', target: tenant };
    const setQuota = (limits) => admin.setQuota({ ...scope, quota: limits });
    if (quota) await setQuota(quota);
    return {
      tenant,
      namespaces,
      setQuota,
      removeQuota: () => admin.removeQuota(scope),
      usage: async (server = world.servers[0]) => (await adminOf(server).getQuota(scope)).usage,
    };
  }

  async function producerOn(topic, request = {}) {
    const client: any = { confirmed: 0, sent: 0, endReason: undefined };
    const listener = {
      confirmed: (_ledger, _first, count) => (client.confirmed += count),
      closed: (reason) => (client.endReason = reason),
    };
    const producer = await (await brokerOf(topic)).openProducer(ANONYMOUS, topic, request, listener);
    let isFlooding = false;
    return Object.assign(client, {
      name: producer.name,
      send(count = 1, bytes = 1) {
        const entry = entryOf('x'.repeat(bytes));
        for (let left = count; left > 0; left--) producer.publish(entry);
        client.sent += count;
      },
      /** Sends as a door does, for as long as there is room. */
      flood(bytes) {
        isFlooding = true;
        const feed = () => {
          while (isFlooding && !isClosing && !producer.paced.exhausted) client.send(1, bytes);
          if (isFlooding) producer.paced.whenRoom(feed);
        };
        feed();
      },
      stop: () => (isFlooding = false),
      close: () => producer.close(),
    });
  }

  async function consumerOn(topic, request = {}) {
    const client: any = { received: [], endReason: undefined };
    const sink = {
      writable: true,
      deliver: ({ ledgerId, entryId }) => client.received.push({ ledgerId, entryId }),
      activeChanged() {},
      closed: (reason) => (client.endReason = reason),
    };
    const asked = {
      subscription: 's',
      consumerName: 'c',
      mode: 'shared',
      durable: true,
      start: 'earliest',
      ...request,
    };
    const consumer = await (await brokerOf(topic)).openConsumer(ANONYMOUS, topic, asked, sink);
    consumer.grant(1e9);
    return Object.assign(client, {
      consumer,
      ackAll() {
        for (const id of client.received.splice(0)) consumer.ack(id);
      },
      close: () => consumer.close(),
    });
  }

  return {
    ...world,
    clock,
    pass,
    until,
    meanwhile,
    newTenant,
    producerOn,
    consumerOn,
    /** At each broker, since it started. */
    throttled: (reason) => world.servers.map(({ broker }) => broker.topicContext.totals.throttled[reason]),
    move: (topic, index) => meanwhile(world.move(topic, world.servers[index])),
    stubAt(index, headers?) {
      stubs.push(stubFor(world.servers[index]!.endpoints.grpcAddress, headers));
      return stubs.at(-1);
    },
    /** Holds up the writes whose key has this text, until the result is called. */
    stall(text) {
      const { metadata } = world;
      const original = metadata.transact.bind(metadata);
      let release;
      const released = new Promise((resolve) => (release = resolve));
      metadata.transact = async (conditions, operations) => {
        if (operations.some(({ key }) => key.includes(text))) await released;
        return original(conditions, operations);
      };
      return () => {
        metadata.transact = original;
        release();
      };
    },
    close() {
      isClosing = true;
      for (const stub of stubs) stub.close();
      return meanwhile(world.close());
    },
  };
}
