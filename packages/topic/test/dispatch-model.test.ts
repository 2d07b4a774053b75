import { SeededRandom } from '@geminga/runtime/testing';
import { entryOf, numberOf, openProducer, range, settle, startWorld, turn } from './world.ts';

/*
 * Random publishes, joins, departures, permits, acks and negative acks, on a topic whose cache is too small and
 * whose ledgers roll often. The model knows only who holds what, and checks each delivery as it happens.
 */
describe.each(['exclusive', 'failover', 'shared', 'key_shared'] as const)('%s', (mode) => {
  test.each(range(0, 25))('keeps its promises (seed %i)', async (seed) => {
    const random = new SeededRandom(seed);
    const world = await startWorld({ ledgerBytesMax: 2000, cacheBytes: random.pick([100, 3000, 100_000]) });
    const topic = await world.open();
    const { producer, ids } = await openProducer(topic);

    const messages: { key; size; holder; acked; nacks }[] = [];
    const members: { consumer; sink; permits }[] = [];
    const violations: string[] = [];

    function check(member, delivery) {
      const number = numberOf(delivery);
      const message = messages[number]!;
      const must = (holds, promise) => holds || violations.push(`message ${number}: ${promise}`);
      const peers = messages.filter(({ key }) => mode !== 'key_shared' || key === message.key);
      must(!message.acked && !message.holder, 'is sent only while neither acknowledged nor held');
      must(member.permits > 0 && member.sink.writable, 'is sent only to a consumer that is ready');
      must(delivery.redeliveryCount === message.nacks, 'counts its redeliveries');
      must(peers.find(({ acked, holder }) => !acked && !holder) === message, 'comes after all earlier ones');
      if (mode !== 'shared')
        must(
          peers.every(({ holder }) => !holder || holder === member),
          'has one holder',
        );
      if (mode === 'failover') must(member === members[0], 'goes to the oldest consumer');
      message.holder = member;
      member.permits -= message.size;
    }

    const heldBy = (member) =>
      range(0, messages.length).filter((number) => messages[number]!.holder === member);
    const ack = (member, number) => {
      Object.assign(messages[number]!, { acked: true, holder: undefined });
      member.consumer.ack(ids[number]);
    };
    const grant = (member, permits) => {
      member.permits += permits;
      member.consumer.grant(permits);
    };
    const takeBack = (numbers, nacks) => {
      for (const message of numbers.map((number) => messages[number])) {
        message.holder = undefined;
        message.nacks += nacks;
      }
    };
    async function join() {
      const sink = {
        writable: true,
        deliver: (d) => check(member, d),
        activeChanged: () => 0,
        closed: () => 0,
      };
      const member = { consumer: undefined as unknown, sink, permits: 0 };
      const request = {
        subscription: 's',
        consumerName: undefined,
        mode,
        durable: true,
        start: 'earliest' as const,
      };
      member.consumer = await topic.openConsumer(request, sink);
      members.push(member);
    }

    for (let step = 0; step < 400; step++) {
      if (members.length === 0 || (mode !== 'exclusive' && members.length < 5 && random.chance(0.06)))
        await join();
      const member = random.pick(members);
      const held = heldBy(member);
      const roll = random.integer(0, 99);
      if (roll < 30) {
        const message = { key: `k${random.integer(0, 12)}`, size: random.pick([1, 1, 4]) };
        producer.publish(entryOf(messages.length, { key: message.key, batchSize: message.size }));
        messages.push({ ...message, holder: undefined, acked: false, nacks: 0 });
      } else if (roll < 50) {
        grant(member, random.integer(1, 6));
      } else if (roll < 54 && ids.length > 0) {
        // A run may cover what others hold, and go past the end of its ledger.
        const first = ids[held[0] ?? random.integer(0, ids.length - 1)]!;
        const count = random.integer(1, 5);
        ids.forEach(({ ledgerId, entryId }, number) => {
          if (ledgerId === first.ledgerId && entryId >= first.entryId && entryId < first.entryId + count)
            Object.assign(messages[number]!, { acked: true, holder: undefined });
        });
        member.consumer.ackRuns([{ ...first, count, unacked: undefined }]);
      } else if (roll < 72 && held.length > 0) {
        ack(member, random.pick(held));
      } else if (roll < 76 && ids.length > 0) {
        // Anyone may acknowledge anything: what another holds, what was not sent yet, what is long gone.
        ack(member, random.integer(0, ids.length - 1));
      } else if (roll < 79 && held.length > 0 && !mode.endsWith('shared')) {
        const last = random.pick(held);
        for (const message of messages.slice(0, last + 1))
          Object.assign(message, { acked: true, holder: undefined });
        member.consumer.ackThrough(ids[last]);
      } else if (roll < 86) {
        const named = range(0, ids.length).filter(() => random.chance(0.3));
        takeBack(
          named.filter((number) => held.includes(number)),
          1,
        );
        member.consumer.redeliver(named.map((number) => ids[number]));
      } else if (roll < 88) {
        takeBack(held, 1);
        member.consumer.redeliverAll();
      } else if (roll < 92) {
        takeBack(held, 0);
        members.splice(members.indexOf(member), 1);
        await member.consumer.close();
      } else {
        member.sink.writable = !member.sink.writable;
        if (member.sink.writable) member.consumer.resume();
      }
      if (random.chance(0.4)) await turn();
      if (random.chance(0.02)) world.clock.advance(200);
    }

    // With willing consumers, the rest must drain with no further prodding.
    if (members.length === 0) await join();
    for (const member of members) {
      member.sink.writable = true;
      grant(member, 10_000);
    }
    do {
      for (const member of members) for (const number of heldBy(member)) ack(member, number);
      await settle();
    } while (messages.some(({ holder }) => holder));

    expect(violations).toEqual([]);
    expect(messages.filter(({ acked }) => !acked)).toEqual([]);
  });
});
