import { LRUCache } from 'lru-cache';
import type { ObjectStore, Register } from './api.ts';
import { BucketStore } from './bucket-store.ts';
import type { Bucket } from './bucket.ts';
import { LocalStore } from './local.ts';
import { placeOf } from './location.ts';
import { gcsService, ossService } from './opendal-options.ts';
import { openDalBucket } from './opendal.ts';
import { silenceMsIn } from './settings.ts';
import { WebHdfsClient } from './webhdfs-client.ts';
import { WebHdfsStore } from './webhdfs.ts';

/** One that is pushed out goes on serving the stores that have it. */
const CLIENTS_MAX = 256;
const SETTING = /^(AWS|GOOGLE|STORAGE_EMULATOR|ALIBABA_CLOUD|OSS|HADOOP|GEMINGA_(S3|HDFS|STORE))_/;

const buckets = new LRUCache<string, Promise<Bucket>>({ max: CLIENTS_MAX });
const nameNodes = new LRUCache<string, WebHdfsClient>({ max: CLIENTS_MAX });

export interface StoreOptions {
  /** This location's own. `create` needs it where the server has no atomic one. */
  readonly register?: Register;
}

/** It sends nothing, and there is nothing to close: the stores of one bucket share their connections. */
export async function openStore(location: string, { register }: StoreOptions = {}): Promise<ObjectStore> {
  const { scheme, authority, names } = placeOf(location);
  if (scheme === 'file') return new LocalStore(`/${names.join('/')}`);

  const settings = Object.entries(process.env).filter(([name]) => SETTING.test(name));
  const env = Object.fromEntries(settings);
  const key = JSON.stringify([scheme, authority, settings]);
  if (scheme === 'webhdfs') {
    return new WebHdfsStore(
      shared(nameNodes, key, () => new WebHdfsClient(authority, env)),
      names,
    );
  }
  return new BucketStore(
    await shared(buckets, key, () => openBucket(scheme, authority, env)),
    names,
    register,
  );
}

async function openBucket(
  scheme: 's3' | 'gs' | 'oss',
  name: string,
  env: NodeJS.ProcessEnv,
): Promise<Bucket> {
  if (scheme === 's3') {
    const { S3Bucket } = await import('./s3.ts');
    return new S3Bucket(name, env);
  }
  const service = scheme === 'gs' ? gcsService(name, env) : ossService(name, env);
  return openDalBucket(`${scheme}://${name}`, service, silenceMsIn(env));
}

function shared<T extends object>(cache: LRUCache<string, T>, key: string, make: () => T): T {
  const client = cache.get(key) ?? make();
  cache.set(key, client);
  return client;
}
