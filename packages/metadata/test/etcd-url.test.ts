import { parseEtcdUrl } from '../src/etcd/url.ts';

test.each([
  ['etcd://a:1', ['a:1'], '/geminga', false],
  [' etcd://a:1/ ', ['a:1'], '/geminga', false],
  ['etcds://a.b:1,[::1]:2,a.b:1/x/y-z/', ['a.b:1', '[::1]:2'], '/x/y-z', true],
])('%j is understood', (text, endpoints, prefix, isSecure) => {
  expect(parseEtcdUrl(text)).toEqual({ endpoints, prefix, isSecure });
});

test.each([
  '',
  'a:1',
  'http://a:1',
  'etcd://a',
  'etcd://a:0',
  'etcd://a:65536',
  'etcd://a:1,',
  'etcd://[x]:1',
  'etcd://u:p@a:1',
  'etcd://a:1//x',
  'etcd://a:1/x?y=z',
])('%j is refused', (text) => {
  expect(parseEtcdUrl(text)).toBeUndefined();
});
