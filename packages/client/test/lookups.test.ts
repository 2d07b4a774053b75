import { GemingaError } from '@geminga/protocol';
import { Lookups } from '../src/cluster/lookups.ts';

const topics = Array.from({ length: 1000 }, (_, index) => `t${index}`);

function lookupsOn(answer) {
  const requests: any[] = [];
  const ask = async (_, request) => {
    requests.push(request);
    await new Promise((resolve) => setImmediate(resolve));
    return { address: 'seed:1', response: { partitions: 0, brokers: [], ...answer(request) } };
  };
  const lookups = new Lookups({ ask } as never, false);
  return { requests, findAll: () => Promise.allSettled(topics.map((topic) => lookups.find(topic))) };
}

const ownersIn = (outcomes) => outcomes.map(({ value, reason }) => value?.owner ?? reason.code);

test('lookups that have to wait share calls, and one that gets no answer there has its own', async () => {
  const { requests, findAll } = lookupsOn(({ topic, otherTopics }) => ({
    owner: `of ${topic}`,
    otherOwners: otherTopics.map((other) => (other === 't999' ? '' : `of ${other}`)),
  }));
  expect(ownersIn(await findAll())).toEqual(topics.map((topic) => `of ${topic}`));
  expect(requests.length).toBeLessThan(300);
  expect(requests.at(-1).topic).toBe('t999');
});

test('a broker that ignores the other topics is asked for each', async () => {
  const { requests, findAll } = lookupsOn(({ topic }) => ({ owner: `of ${topic}`, otherOwners: [] }));
  expect(ownersIn(await findAll())).toEqual(topics.map((topic) => `of ${topic}`));
  expect(requests).toHaveLength(topics.length);
});

test('a refusal fails only the topic that it is about', async () => {
  const { findAll } = lookupsOn(({ topic, otherTopics }) => {
    if (topic === 't256') throw new GemingaError('NotAllowed', 'no');
    return { owner: 'b', otherOwners: otherTopics.map(() => 'b') };
  });
  expect(ownersIn(await findAll())).toEqual(topics.map((topic) => (topic === 't256' ? 'NotAllowed' : 'b')));
});
