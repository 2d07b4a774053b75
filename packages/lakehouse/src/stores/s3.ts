import type { Readable } from 'node:stream';
import {
  CopyObjectCommand,
  DeleteObjectsCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  type S3Client,
} from '@aws-sdk/client-s3';
import type { ByteRange, StoredObject } from './api.ts';
import type { Bucket } from './bucket.ts';
import { Requests } from './requests.ts';
import { s3Client } from './s3-client.ts';
import { diagnoseS3, refusesCondition, statusOf } from './s3-failures.ts';

const DELETES_PER_REQUEST = 1000;
const PRECONDITION_FAILED = 412;
const RANGE_NOT_SATISFIABLE = 416;

export class S3Bucket implements Bucket {
  readonly url: string;
  private readonly client: S3Client;
  private readonly requests = new Requests(diagnoseS3);

  constructor(
    private readonly name: string,
    env: NodeJS.ProcessEnv,
  ) {
    this.url = `s3://${name}`;
    this.client = s3Client(env);
  }

  get(key: string, range?: ByteRange): Promise<Buffer> {
    const input = { Bucket: this.name, Key: key, Range: range && `bytes=${range.start}-${range.end - 1}` };
    return this.requests.run(`read ${this.url}/${key}`, async (abortSignal) => {
      try {
        const { Body } = await this.client.send(new GetObjectCommand(input), { abortSignal });
        return Buffer.concat((await (Body as Readable).toArray()) as Buffer[]);
      } catch (error) {
        if (statusOf(error) === RANGE_NOT_SATISFIABLE) return Buffer.alloc(0);
        throw error;
      }
    });
  }

  async put(key: string, bytes: Uint8Array): Promise<void> {
    await this.requests.run(`write ${this.url}/${key}`, (abortSignal) =>
      this.client.send(new PutObjectCommand({ Bucket: this.name, Key: key, Body: bytes }), { abortSignal }),
    );
  }

  /** Status 409 says that a rival's write is under way, which may yet fail. So that is tried again. */
  putIfAbsent(key: string, bytes: Uint8Array): ReturnType<Bucket['putIfAbsent']> {
    const input = { Bucket: this.name, Key: key, Body: bytes, IfNoneMatch: '*' };
    return this.requests.run(`create ${this.url}/${key}`, async (abortSignal) => {
      try {
        await this.client.send(new PutObjectCommand(input), { abortSignal });
        return 'created';
      } catch (error) {
        if (statusOf(error) === PRECONDITION_FAILED) return 'exists';
        if (refusesCondition(error as Error)) return 'refused';
        throw error;
      }
    });
  }

  async copy(fromKey: string, toKey: string): Promise<void> {
    const source = [this.name, ...fromKey.split('/')].map(encodeURIComponent).join('/');
    const input = { Bucket: this.name, Key: toKey, CopySource: source };
    await this.requests.run(`write ${this.url}/${toKey}`, (abortSignal) =>
      this.client.send(new CopyObjectCommand(input), { abortSignal }),
    );
  }

  async *list(prefix: string): AsyncIterable<StoredObject> {
    let token: string | undefined;
    do {
      const input = { Bucket: this.name, Prefix: prefix, ContinuationToken: token };
      const page = await this.requests.run(`list ${this.url}/${prefix}`, async (abortSignal) => {
        const answer = await this.client.send(new ListObjectsV2Command(input), { abortSignal });
        if (answer.IsTruncated && !answer.NextContinuationToken) throw new Error('the listing breaks off');
        return answer;
      });
      for (const { Key, Size = 0 } of page.Contents ?? []) if (Key) yield { path: Key, byteCount: Size };
      token = page.IsTruncated ? page.NextContinuationToken : undefined;
    } while (token !== undefined);
  }

  async delete(keys: readonly string[]): Promise<void> {
    for (let start = 0; start < keys.length; start += DELETES_PER_REQUEST) {
      const batch = keys.slice(start, start + DELETES_PER_REQUEST);
      const input = { Bucket: this.name, Delete: { Objects: batch.map((Key) => ({ Key })), Quiet: true } };
      const others = batch.length > 1 ? ` and ${batch.length - 1} more` : '';
      await this.requests.run(`delete ${this.url}/${String(batch[0])}${others}`, async (abortSignal) => {
        const { Errors } = await this.client.send(new DeleteObjectsCommand(input), { abortSignal });
        // A batch succeeds as a whole even if every delete in it fails.
        const failed = Errors?.find(({ Code }) => Code !== 'NoSuchKey');
        if (failed) {
          throw Object.assign(new Error(`${String(failed.Key)}: ${String(failed.Message)}`), {
            name: failed.Code,
          });
        }
      });
    }
  }
}
