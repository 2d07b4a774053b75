import { randomUUID } from 'node:crypto';
import { checkFormatVersion, GemingaError } from '@geminga/protocol';
import type { Register } from './api.ts';
import type { Bucket } from './bucket.ts';
import { checkPath, ignoreNotFound } from './checks.ts';

const FORMAT_VERSION = 1;
/** Holds objects named REVISION-UUID, for the revision of the register that their writers mean to replace. */
const STAGING = '.geminga-staged/';
/** Each lost round is one that another writer has won. */
const ROUNDS_MAX = 100;

/** What the register holds: `path` is to have the bytes of `staged`. */
interface Decision {
  readonly formatVersion: number;
  readonly path: string;
  readonly staged: string;
}

/**
 * Atomic create for a bucket that has none. A writer stages its bytes, and the register decides whose they are to be.
 *
 * Whoever wants the next decision first carries out the last, so a winner may crash. Carrying it out ends with
 * deleting the staged object, so a winner may also pause: when it wakes, there is nothing left for it to copy.
 */
export class Arbiter {
  constructor(
    private readonly bucket: Bucket,
    private readonly prefix: string,
    private readonly register: Register,
  ) {}

  async create(path: string, bytes: Uint8Array): Promise<boolean> {
    for (let round = 0; round < ROUNDS_MAX; round++) {
      const { value, revision } = await this.register.read();
      if (value !== undefined) await this.carryOut(decode(value));
      const found = await this.find(path);
      if (found) return found.equals(bytes);

      const staged = `${STAGING}${revision}-${randomUUID()}`;
      const decision = { formatVersion: FORMAT_VERSION, path, staged };
      await this.bucket.put(this.prefix + staged, bytes);
      if (await this.register.write(JSON.stringify(decision), revision)) {
        await this.carryOut(decision);
        await this.removeStagedUpTo(revision);
        return true;
      }
      await this.bucket.delete([this.prefix + staged]);
    }
    const url = `${this.bucket.url}/${this.prefix}${path}`;
    throw new GemingaError('Unavailable', `Cannot create ${url}: other writers keep coming first`);
  }

  /** A decision that is only half carried out would bring its object back. */
  async beforeDelete(paths: readonly string[]): Promise<void> {
    const { value } = await this.register.read();
    const decision = value === undefined ? undefined : decode(value);
    if (decision && paths.includes(decision.path)) await this.carryOut(decision);
  }

  private async carryOut({ path, staged }: Decision): Promise<void> {
    if (!(await this.exists(staged))) return;
    try {
      await this.bucket.copy(this.prefix + staged, this.prefix + path);
    } catch (error) {
      // Servers differ in how they say that the source is gone.
      if (await this.exists(staged)) throw error;
    }
    await this.bucket.delete([this.prefix + staged]);
  }

  /** These have lost, or have been carried out. */
  private async removeStagedUpTo(revision: number): Promise<void> {
    const directory = this.prefix + STAGING;
    const keys = [];
    for await (const { path: key } of this.bucket.list(directory)) {
      if (Number.parseInt(key.slice(directory.length), 10) <= revision) keys.push(key);
    }
    await this.bucket.delete(keys);
  }

  private find(path: string): Promise<Buffer | undefined> {
    return this.bucket.get(this.prefix + path).catch(ignoreNotFound);
  }

  private async exists(path: string): Promise<boolean> {
    return (
      (await this.bucket.get(this.prefix + path, { start: 0, end: 1 }).catch(ignoreNotFound)) !== undefined
    );
  }
}

function decode(value: string): Decision {
  const decision = JSON.parse(value) as Decision;
  checkFormatVersion("A store's register", decision.formatVersion, FORMAT_VERSION);
  return { ...decision, path: checkPath(decision.path), staged: checkPath(decision.staged) };
}
