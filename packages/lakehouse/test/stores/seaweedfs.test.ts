import { request as forward } from 'node:http';
import { describeWith } from '../../../../e2e/support/tools.ts';
import type { Register } from '../../src/stores/api.ts';
import { BucketStore } from '../../src/stores/bucket-store.ts';
import type { Bucket } from '../../src/stores/bucket.ts';
import { locationUnder } from '../../src/stores/location.ts';
import { openDalBucket } from '../../src/stores/opendal.ts';
import { s3Env } from '../support/s3.ts';
import { type LocalS3, memoryRegister, pathsIn, startS3 } from '../support/stores.ts';
import { bytesOf, expectAllToFail, failure, storeContract } from './contract.ts';
import { httpServers, openWith } from './servers.ts';

describeWith('seaweedfs', 'SeaweedFS', () => {
  const serve = httpServers();
  let s3: LocalS3;
  beforeAll(async () => void (s3 = await startS3()));
  afterAll(() => s3.stop());

  const openS3 = (env = {}, bucket = s3.bucket) => openWith({ ...s3.env, ...env }, `s3://${bucket}/other`);
  const throughOpenDal = (options = {}, silenceMs = 30_000) =>
    openDalBucket(
      's3://bucket',
      {
        name: 's3',
        options: {
          bucket: s3.bucket,
          endpoint: s3.endpoint,
          region: 'us-east-1',
          access_key_id: s3.env.AWS_ACCESS_KEY_ID!,
          secret_access_key: s3.env.AWS_SECRET_ACCESS_KEY!,
          disable_config_load: 'true',
          disable_ec2_metadata: 'true',
          ...options,
        },
      },
      silenceMs,
    );
  const openDal = async (options = {}, silenceMs?: number) =>
    new BucketStore(await throughOpenDal(options, silenceMs), ['other']);

  describe("through AWS's SDK", () => {
    storeContract((name) => openWith(s3.env, locationUnder(`s3://${s3.bucket}/sdk`, name)));
  });

  describe('through OpenDAL', () => {
    let bucket: Bucket;
    beforeAll(async () => void (bucket = await throughOpenDal()));
    storeContract((name) => new BucketStore(bucket, ['opendal', name]));

    test('copies, but not what is gone', async () => {
      await bucket.put('copy/from', bytesOf('copied'));
      await bucket.copy('copy/from', 'copy/to');
      await expect(bucket.copy('copy/gone', 'copy/to')).rejects.toThrow('copy/to');
      expect((await bucket.get('copy/to')).toString()).toBe('copied');
    });
  });

  describe('behind a proxy that refuses conditions', () => {
    const registers: Record<string, Register> = {};
    let env: Record<string, string>;
    beforeAll(async () => {
      const proxy = await serve((request, response) => {
        const { method, headers, url } = request;
        if (headers['if-none-match']) return response.writeHead(501).end();
        const onward = forward(s3.endpoint, { method, headers, path: url }, (answer) =>
          answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
        );
        return request.pipe(onward.on('error', () => response.destroy()));
      });
      env = s3Env(proxy);
    });
    storeContract((name) =>
      openWith(env, locationUnder(`s3://${s3.bucket}/plain`, name), {
        register: (registers[name] ??= memoryRegister()),
      }),
    );
  });

  test('a wrong key is denied', async () => {
    const denied = failure('PermissionDenied', 'access is denied');
    await expectAllToFail(await openS3({ AWS_SECRET_ACCESS_KEY: 'wrong' }), denied);
    await expectAllToFail(await openDal({ secret_access_key: 'wrong' }), denied);
  });

  test('a missing bucket does not look like a missing object', async () => {
    const missing = failure('InvalidArgument', 'the bucket does not exist');
    // SeaweedFS takes a write there for a request to make the bucket, and denies that.
    for (const store of [await openS3({}, 'missing'), await openDal({ bucket: 'missing' })]) {
      await expect(store.read('a')).rejects.toMatchObject(missing);
      await expect(pathsIn(store)).rejects.toMatchObject(missing);
      await expect(store.delete(['a'])).rejects.toMatchObject(missing);
    }
  });

  test('a server that is frozen, and then gone, is unavailable', async () => {
    const stores = [await openS3({ GEMINGA_STORE_TIMEOUT_MS: '100' }), await openDal({}, 100)];
    s3.pause();
    await Promise.all(stores.map((store) => expectAllToFail(store, failure('Unavailable', /time(d )?out/))));
    s3.resume();
    expect(await pathsIn(await openS3(), 'nothing/')).toEqual([]);
    const patient = [await openS3(), await openDal()];
    await s3.kill();
    await Promise.all(
      patient.map((store) => expectAllToFail(store, failure('Unavailable', /refused|sending request/))),
    );
  });
});
