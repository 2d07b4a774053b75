import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { locationUnder, parseLocation } from '../../src/stores/location.ts';
import { openStore } from '../../src/stores/open.ts';
import { failure } from './contract.ts';

test.each([
  ['/data//lake/./', 'file:///data/lake'],
  ['/my lake/100%/é', 'file:///my lake/100%/é'],
  ['/a%20b', 'file:///a%2520b'],
  ['file:///my%20lake/%C3%A9', 'file:///my lake/é'],
  ['S3://bucket/', 's3://bucket'],
  ['gs://my_bucket/a@b/', 'gs://my_bucket/a@b'],
  ['oss://bucket/a', 'oss://bucket/a'],
  ['webhdfs://NameNode:9870/a', 'webhdfs://namenode:9870/a'],
  ['webhdfs://[::1]:9870/a', 'webhdfs://[::1]:9870/a'],
])('%s is %s', (text, location) => {
  expect(parseLocation(text)).toBe(location);
  expect(parseLocation(location)).toBe(location);
});

test.each([
  ['', 'absolute path'],
  ['data/lake', 'absolute path'],
  ['/', 'root directory'],
  ['file://data/lake', 'three slashes'],
  ['ftp://host/a', 'cannot start with ftp://'],
  ['s3://key:secret@bucket/a', 'user or a key'],
  ['s3://key:sec/secret@bucket/a', 'needs a bucket'],
  ['s3://bucket/a?key=secret', 'query'],
  ['s3://bucket:9000/a', 'needs a bucket'],
  ['s3:///a', 'needs a bucket'],
  ['s3://bucket/a/../b', '"\\.\\."'],
  ['file:///a/%2e%2e%2fb', '"\\.\\."'],
  ['file:///a%ff', 'not UTF-8'],
  ['/a#b', 'engines misread'],
  ['/a\nb', 'control character'],
  [`/${'a'.repeat(256)}`, 'over 255 bytes'],
  [`/${'a/'.repeat(400)}`, 'over 700 bytes'],
  ['webhdfs://namenode/a', 'port'],
  ['webhdfs://namenode:70000/a', 'port'],
])('%j is refused', async (text, message) => {
  const error = await openStore(text).catch((error) => error);
  expect(error).toMatchObject(failure('InvalidArgument', message));
  expect(error.message).not.toContain('secret');
});

test('a location under another stays under it', () => {
  expect(locationUnder('s3://bucket', 'tenant/a%2Fb/')).toBe('s3://bucket/tenant/a%252Fb');
  expect(() => locationUnder('s3://bucket/a', '../b')).toThrow('".."');
});

test('a directory is the same whether it is given as a path, as a URL or under its parent', async () => {
  const names = fc.string({
    unit: fc.constantFrom('%', '2', '5', 'f', ' ', 'é', '+', '@', '𝄞'),
    minLength: 1,
  });
  const isSame = fc.asyncProperty(names, async (name) => {
    const location = parseLocation(`/lake/${name}`);
    expect(parseLocation(pathToFileURL(`/lake/${name}`).href)).toBe(location);
    expect(locationUnder('/lake', name)).toBe(location);
    expect((await openStore(location)).url).toBe(`file:///lake/${name}`);
  });
  await fc.assert(isSame, { seed: 7, numRuns: 300 });
});
