import { readFileSync } from 'node:fs';
import { checkName, hashKey, LABEL_PATTERN, parseTopicId, parseTopicName, topicIdOf } from '../src/index.ts';
import { NAME_BYTES_MAX, PRODUCER_NAME_BYTES_MAX } from '../src/index.ts';

test.each([
  ['orders', 'persistent://public/default/orders'],
  ['shop/eu/orders', 'persistent://shop/eu/orders'],
  ['persistent://shop/eu/订单 "50%"', 'persistent://shop/eu/订单 "50%"'],
])('%s is %s', (text, full) => {
  expect(parseTopicName(text).full).toBe(full);
});

test.each([
  ['', 'is empty'],
  ['persistent://orders', 'expected TOPIC'],
  ['shop/orders', 'expected TOPIC'],
  ['persistent://shop/cluster/eu/orders', 'expected TOPIC'],
  ['kafka://orders', 'the namespace is empty'],
  ['shop/e u/orders', 'letters, digits'],
  ['shop/../orders', 'only dots'],
  ['line\nbreak', 'control character'],
  ['half \ud800', 'not UTF-8'],
  ['é'.repeat(128), 'longer than 255 bytes'],
  ['..-partition-0', 'only dots'],
  ['non-persistent://orders', 'expected TOPIC'],
])('%j is refused: %s', (text, reason) => {
  expect(() => parseTopicName(text)).toThrow(reason);
});

test('the two kinds of topic have different ids, which lead back to them', () => {
  const names = ['persistent://shop/eu/orders', 'non-persistent://shop/eu/orders'].map(parseTopicName);
  expect(names.map(topicIdOf)).toEqual(['shop/eu/orders', 'shop/eu//orders']);
  expect(names.map(topicIdOf).map(parseTopicId)).toEqual(names);
});

test('a subscription name is any printable text', () => {
  expect(() => checkName('subscription', 'team/search index')).not.toThrow();
  expect(() => checkName('subscription', ' ')).toThrow('the subscription name " " is empty');
});

test('the docs give the lengths', () => {
  const isLabel = (length) => new RegExp(LABEL_PATTERN).test('n'.repeat(length));
  const label = Array.from({ length: 300 }).findLastIndex((_, length) => isLabel(length));
  const [name, producer] = [NAME_BYTES_MAX, PRODUCER_NAME_BYTES_MAX];
  const figuresIn = (page) => {
    const text = readFileSync(new URL(`../../../docs/${page}.md`, import.meta.url), 'utf8');
    const section = /^#+ Names\n[^#]*/m.exec(text)![0];
    return section.match(/(?<=\| )\d+/g)!.map(Number);
  };
  expect(figuresIn('limits')).toEqual([name, name, producer, label]);
  expect(figuresIn('names')).toEqual([name, name, name, name, producer, label]);
});

test('keys hash as they do in Pulsar', () => {
  expect(['', 'k1', 'key1'].map((key) => hashKey(Buffer.from(key)))).toEqual([0, 2110152746, 462881061]);
  expect(hashKey(Buffer.from('The quick brown fox jumps over the lazy dog'))).toBe(0x2e4ff723);
});
