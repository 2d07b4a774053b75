import { createHash, createHmac, randomBytes } from 'node:crypto';
import { GemingaError } from '@geminga/protocol';
import type { ReloadContext, ReloadedFiles } from '@geminga/runtime';
import { LRUCache } from 'lru-cache';
import { type Identity, unauthenticated } from './authenticator.ts';
import { FairLine } from './fair-line.ts';
import { matchesHash, parseHtpasswd } from './htpasswd.ts';
import { openSettingFile } from './setting-file.ts';

/** The most that `htpasswd` takes. The work of MD5 grows with it. */
const PASSWORD_BYTES_MAX = 255;
export const WAITING_CHECKS_MAX = 256;
/** Each is about 100 bytes. */
const REMEMBERED_MAX = 10_000;
const WRONG = 'the user or the password is wrong';

interface Users {
  readonly hashes: ReadonlyMap<string, string>;
  readonly decoys: readonly string[];
  /** Known only to those who can read the file, and the same at every broker. */
  readonly decoyKey: Buffer;
}

/** Checks passwords against an htpasswd file, and remembers the right ones. */
export class Passwords {
  private readonly digestKey = randomBytes(32);
  private readonly right = new LRUCache<string, true>({ max: REMEMBERED_MAX });
  private readonly waiting = new Map<string, Promise<boolean>>();
  /** One at a time, since the disk needs the same pool of threads. */
  private readonly checks = new FairLine(
    WAITING_CHECKS_MAX,
    () => new GemingaError('Unavailable', 'too many passwords are waiting to be checked'),
  );
  private isClosed = false;

  private constructor(private readonly file: ReloadedFiles<Users>) {}

  static async open(path: string, context: ReloadContext): Promise<Passwords> {
    return new Passwords(await openSettingFile('password-file', path, usersIn, context));
  }

  identify(user: string, password: string, host = ''): Identity | Promise<Identity> {
    const users = this.file.value;
    const own = users.hashes.get(user);
    const hash = own ?? decoyFor(user, users);
    if (hash === undefined || Buffer.byteLength(password) > PASSWORD_BYTES_MAX) throw unauthenticated(WRONG);
    const identity = { role: user, expiresAt: Infinity };
    // With the hash in it, it says nothing of a password that has been changed since.
    const digest = createHmac('sha256', this.digestKey)
      .update(`${user}:${hash}:${password}`)
      .digest('base64');
    // Behind a host's other checks it waits too, or that host could guess as fast as it is refused.
    if (own !== undefined && this.right.get(digest) && !this.checks.isWaiting(host)) return identity;
    return this.check(digest, password, hash, host).then((matches) => {
      if (!matches || own === undefined) throw unauthenticated(WRONG);
      this.right.set(digest, true);
      return identity;
    });
  }

  close(): void {
    this.isClosed = true;
    this.file.close();
  }

  /** The many connections of one client share a check. */
  private check(digest: string, password: string, hash: string, host: string): Promise<boolean> {
    let checking = this.waiting.get(digest);
    if (checking) return checking;
    checking = this.checks
      .run(host, async () => {
        if (this.isClosed) throw new GemingaError('Unavailable', 'the server is stopping');
        return this.right.has(digest) || matchesHash(password, hash);
      })
      .finally(() => this.waiting.delete(digest));
    this.waiting.set(digest, checking);
    return checking;
  }
}

function usersIn(bytes: Buffer): Users {
  const hashes = parseHtpasswd(bytes);
  return { hashes, decoys: [...hashes.values()], decoyKey: createHash('sha256').update(bytes).digest() };
}

/** An unknown user always costs what one of the real ones does, however their hashes differ. */
function decoyFor(user: string, { decoys, decoyKey }: Users): string | undefined {
  return decoys[createHmac('sha256', decoyKey).update(user).digest().readUInt32BE() % decoys.length];
}
