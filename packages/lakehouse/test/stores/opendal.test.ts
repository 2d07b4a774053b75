import { gcsService, ossService } from '../../src/stores/opendal-options.ts';
import { openDalBucket } from '../../src/stores/opendal.ts';
import { pathsIn } from '../support/stores.ts';
import { bytesOf, expectAllToFail, failure } from './contract.ts';
import { httpServers, openWith } from './servers.ts';

const serve = httpServers();

test('its absence is explained', async () => {
  const load = () => Promise.reject(new Error("Cannot find package 'opendal'"));
  await expect(openDalBucket('gs://bucket', gcsService('bucket', {}), 1000, load)).rejects.toMatchObject(
    failure('NotImplemented', 'gs://bucket needs the optional package opendal'),
  );
});

test("Google's metadata server is not asked when there is a key file or an emulator", () => {
  expect(gcsService('bucket', { GOOGLE_APPLICATION_CREDENTIALS: '/key.json' }).options).toEqual({
    bucket: 'bucket',
    credential_path: '/key.json',
    disable_vm_metadata: 'true',
  });
  expect(gcsService('bucket', { STORAGE_EMULATOR_HOST: '127.0.0.1:4443' }).options).toMatchObject({
    endpoint: 'http://127.0.0.1:4443',
    disable_vm_metadata: 'true',
  });
});

test('a bucket for which everything is 404 is missing', async () => {
  const emulator = await serve((_, response) => response.writeHead(404).end('Not Found'));
  const store = await openWith({ STORAGE_EMULATOR_HOST: emulator }, 'gs://bucket/t');
  await expectAllToFail(store, failure('InvalidArgument', 'the bucket does not exist'));
});

test('Google gets the names that were meant', async () => {
  const names: (string | null)[] = [];
  const emulator = await serve((request, response) => {
    const query = new URL(request.url!, 'http://127.0.0.1').searchParams;
    names.push(query.get('name') ?? query.get('prefix'));
    const item = (name: string) => ({ name, size: '1', updated: '2026-01-01T00:00:00Z' });
    const items = ['t/my table/day=1/a', 't/my other/b'].map(item);
    response.end(JSON.stringify({ ...items[0], items }));
  });
  const store = await openWith({ STORAGE_EMULATOR_HOST: emulator }, 'gs://bucket/t/my table');
  await store.write('day=1/a', bytesOf('a'));
  expect(await pathsIn(store)).toEqual(['day=1/a']);
  expect(names).toEqual(['t/my table/day=1/a', 't/my']);
});

test('OSS needs an endpoint or a region', async () => {
  expect(ossService('bucket', { ALIBABA_CLOUD_REGION_ID: 'cn-hangzhou' }).options.endpoint).toBe(
    'https://oss-cn-hangzhou.aliyuncs.com',
  );
  expect((await openWith({ OSS_ENDPOINT: 'localhost' }, 'oss://bucket/t')).url).toBe('oss://bucket/t');
  await expect(openWith({}, 'oss://bucket/t')).rejects.toMatchObject(
    failure('InvalidArgument', 'OSS_ENDPOINT'),
  );
});
