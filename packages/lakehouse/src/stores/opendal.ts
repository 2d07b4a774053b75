import { GemingaError } from '@geminga/protocol';
import type { Operator } from 'opendal';
import type { ByteRange, StoredObject } from './api.ts';
import type { Bucket } from './bucket.ts';
import type { Service } from './opendal-options.ts';
import { DEADLINE_MS, type Diagnosis, Requests } from './requests.ts';

const DELETES_AT_ONCE = 16;
/** OpenDAL times a whole transfer, not its silences. So an upload gets more time, as if it went at this rate. */
const UPLOAD_BYTES_PER_MS = 1000;
const NO_BUCKET: Diagnosis = { code: 'InvalidArgument', reason: 'the bucket does not exist' };

type Library = typeof import('opendal');

export async function openDalBucket(
  url: string,
  service: Service,
  silenceMs: number,
  load = (): Promise<Library> => import('opendal'),
): Promise<Bucket> {
  const library = await load().catch((cause: unknown) => {
    const reason = (cause as Error).message.split('\n')[0] ?? '';
    const message = `${url} needs the optional package opendal, which is missing or cannot be loaded: ${reason}`;
    throw new GemingaError('NotImplemented', message, { cause });
  });
  try {
    return new OpenDalBucket(url, library, new library.Operator(service.name, service.options), silenceMs);
  } catch (error) {
    throw new GemingaError('InvalidArgument', `Cannot open ${url}: ${diagnose(error as Error).reason}`);
  }
}

class OpenDalBucket implements Bucket {
  private readonly requests = new Requests(diagnose);
  private readonly operator: Operator;
  private isKnownToExist = false;

  constructor(
    readonly url: string,
    private readonly library: Library,
    private readonly untimed: Operator,
    private readonly silenceMs: number,
  ) {
    this.operator = this.timed(0);
  }

  get(key: string, range?: ByteRange): Promise<Buffer> {
    return this.requests.run(`read ${this.url}/${key}`, async () => {
      try {
        const size = range && { offset: BigInt(range.start), size: BigInt(range.end - range.start) };
        return await this.operator.read(key, size);
      } catch (error) {
        if (kindOf(error) === 'NotFound') await this.checkBucket(key);
        else if (range && (await this.endsBefore(key, range.end, error))) return Buffer.alloc(0);
        throw error;
      }
    });
  }

  async put(key: string, bytes: Uint8Array): Promise<void> {
    await this.requests.run(`write ${this.url}/${key}`, () => this.upload(key, bytes, false));
  }

  putIfAbsent(key: string, bytes: Uint8Array): ReturnType<Bucket['putIfAbsent']> {
    return this.requests.run(`create ${this.url}/${key}`, async () => {
      try {
        await this.upload(key, bytes, true);
        return 'created';
      } catch (error) {
        if (kindOf(error) === 'ConditionNotMatch') return 'exists';
        if (kindOf(error) === 'Unsupported') return 'refused';
        throw error;
      }
    });
  }

  copy(fromKey: string, toKey: string): Promise<void> {
    return this.requests.run(`write ${this.url}/${toKey}`, () => this.operator.copy(fromKey, toKey));
  }

  /** All at once, because OpenDAL's lister cannot go on after a failure. */
  async *list(prefix: string): AsyncIterable<StoredObject> {
    const entries = await this.requests.run(`list ${this.url}/${prefix}`, () =>
      this.operator.list(plainStartOf(prefix) || '/', { recursive: true }).catch(blameBucket),
    );
    for (const entry of entries) {
      const metadata = entry.metadata();
      const path = entry.path();
      if (metadata.isFile() && path.startsWith(prefix))
        yield { path, byteCount: Number(metadata.contentLength) };
    }
  }

  async delete(keys: readonly string[]): Promise<void> {
    for (let start = 0; start < keys.length; start += DELETES_AT_ONCE) {
      const batch = keys.slice(start, start + DELETES_AT_ONCE);
      const deletes = batch.map((key) =>
        this.requests.run(`delete ${this.url}/${key}`, async () => {
          await this.checkBucket(key);
          await this.operator.delete(key);
        }),
      );
      await Promise.all(deletes);
    }
  }

  private async upload(key: string, bytes: Uint8Array, ifNotExists: boolean): Promise<void> {
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    await this.timed(bytes.length)
      .write(key, buffer, { ifNotExists, contentType: 'application/octet-stream' })
      .catch(blameBucket);
  }

  /** Google answers 404 alike for an object and for its bucket, but a listing misses only a bucket. */
  private async checkBucket(key: string): Promise<void> {
    if (this.isKnownToExist) return;
    await this.operator.list(`${plainStartOf(key)}.geminga-nothing/`).catch(blameBucket);
    this.isKnownToExist = true;
  }

  private async endsBefore(key: string, end: number, error: unknown): Promise<boolean> {
    if (kindOf(error) !== 'RangeNotSatisfied' && !/too little data|status: 416/.test(String(error)))
      return false;
    return Number((await this.operator.stat(key)).contentLength) < end;
  }

  private timed(uploadBytes: number): Operator {
    const layer = new this.library.TimeoutLayer();
    layer.timeout = this.silenceMs;
    layer.ioTimeout = Math.min(DEADLINE_MS, this.silenceMs + Math.floor(uploadBytes / UPLOAD_BYTES_PER_MS));
    return this.untimed.layer(layer.build());
  }
}

/** In signing for Google, OpenDAL undoes the escapes of a listing's prefix. So it is given one that needs none. */
function plainStartOf(prefix: string): string {
  return prefix.replace(/[^\w./=-].*/s, '');
}

/** OpenDAL's errors are only text: `KIND (permanent) at OPERATION, context: { ... } => MESSAGE`. */
function kindOf(error: unknown): string | undefined {
  return /^\w+/.exec((error as Error).message)?.[0];
}

function blameBucket(error: unknown): never {
  throw kindOf(error) === 'NotFound' ? new Error('NoSuchBucket') : error;
}

function diagnose(error: Error): Diagnosis {
  const said = /=> (.*)/s.exec(error.message)?.[1] ?? error.message;
  const reason = said.replace(/\s+/g, ' ').slice(0, 400);
  const kind = kindOf(error);
  if (/NoSuchBucket|bucket does not exist/.test(said)) return NO_BUCKET;
  if (kind === 'NotFound') return { code: 'NotFound', reason: 'it does not exist' };
  if (kind === 'PermissionDenied' || error.message.includes('status: 401')) {
    return { code: 'PermissionDenied', reason: `access is denied (${reason})` };
  }
  if (said.includes('no valid credential')) {
    return { code: 'PermissionDenied', reason: `there are no credentials (${reason})` };
  }
  return { code: kind === 'ConfigInvalid' ? 'InvalidArgument' : 'Unavailable', reason };
}
