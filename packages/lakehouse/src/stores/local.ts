import { link, lstat, mkdir, open, readdir, readFile, rename, rmdir, unlink } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { GemingaError } from '@geminga/protocol';
import type { ByteRange, ObjectStore, StoredObject } from './api.ts';
import { checkDirectory, checkPath, checkRange, notFound, tooShort } from './checks.ts';
import { ABANDONED_AFTER_MS, isTemporary, temporaryName } from './temporary.ts';

/** A delete can take an empty directory from under a writer, who then makes it again. */
const ATTEMPTS_MAX = 20;
const STATS_AT_ONCE = 64;

/**
 * By a store's directory, the sync of a directory that failed in it. Names stay visible that may not be on the
 * disk, and a second sync would not say so. So a commit there can be neither repeated nor looked up.
 */
const failedSyncs = new Map<string, GemingaError>();

/** A directory on a file system that has hard links. It exists only while it holds something. */
export class LocalStore implements ObjectStore {
  readonly url: string;
  readonly directory: string;
  private tidiedAtMs = -Infinity;

  constructor(directory: string) {
    this.directory = resolve(directory);
    this.url = `file://${this.directory}`;
  }

  async read(path: string, range?: ByteRange): Promise<Buffer> {
    const file = this.fileOf(path);
    checkRange(range);
    try {
      return await (range ? readRange(file, range) : readFile(file));
    } catch (error) {
      throw hasCode(error, 'ENOENT', 'EISDIR') ? notFound(`file://${file}`) : failure('read', file, error);
    }
  }

  async write(path: string, bytes: Uint8Array): Promise<void> {
    await this.publish(this.fileOf(path), bytes, rename);
  }

  async create(path: string, bytes: Uint8Array): Promise<boolean> {
    return this.publish(this.fileOf(path), bytes, async (temporary, file) => {
      try {
        await link(temporary, file);
        return true;
      } catch (error) {
        if (!hasCode(error, 'EEXIST')) throw error;
        return (await readFile(file)).equals(bytes);
      }
    });
  }

  async *list(directory: string): AsyncIterable<StoredObject> {
    const parent = join(this.directory, checkDirectory(directory));
    this.checkTrusted();
    try {
      const names = (await readdir(parent).catch(ignoreMissing)) ?? [];
      while (names.length > 0) {
        const paths = names.splice(-STATS_AT_ONCE).map((name) => directory + name);
        const found = await Promise.all(
          paths.map(async (path) => ({ path, stats: await lstat(this.fileOf(path)).catch(ignoreMissing) })),
        );
        for (const { path, stats } of found) {
          if (stats?.isDirectory()) yield* this.list(`${path}/`);
          else if (stats) yield { path, byteCount: stats.size };
        }
      }
    } catch (error) {
      throw failure('list', parent, error);
    }
  }

  async delete(paths: readonly string[]): Promise<void> {
    const files = paths.map((path) => this.fileOf(path));
    try {
      for (const file of files) await unlink(file).catch(ignoreMissing);
      for (const directory of new Set(files.map((file) => dirname(file)))) await this.prune(directory);
    } catch (error) {
      throw failure('delete from', this.directory, error);
    }
  }

  private fileOf(path: string): string {
    this.checkTrusted();
    return join(this.directory, checkPath(path));
  }

  private checkTrusted(): void {
    const failure = failedSyncs.get(this.directory);
    if (failure) throw failure;
  }

  private async syncDirectory(directory: string): Promise<void> {
    const handle = await open(directory, 'r').catch(ignoreMissing);
    try {
      await handle?.sync();
    } catch (cause) {
      const message = `Cannot use ${this.url} until its disk is checked and this server restarted: syncing ${directory} failed: ${(cause as Error).message}`;
      failedSyncs.set(this.directory, new GemingaError('Unavailable', message, { cause }));
    } finally {
      await handle?.close();
    }
    this.checkTrusted();
  }

  /** Syncs the bytes under another name, has `place` give them theirs, and syncs the way to it. */
  private async publish<T>(
    file: string,
    bytes: Uint8Array,
    place: (temporary: string, file: string) => Promise<T>,
  ): Promise<T> {
    const temporary = join(this.directory, temporaryName());
    try {
      await this.removeAbandoned();
      const top = await inDirectory(this.directory, async (firstMade = this.directory) => {
        await writeSynced(temporary, bytes);
        return dirname(firstMade);
      });
      const result = await inDirectory(dirname(file), () => place(temporary, file));
      // Also those that were there already: whoever made them may not have synced them yet.
      await Promise.all(directoriesUpTo(top, dirname(file)).map((each) => this.syncDirectory(each)));
      return result;
    } catch (error) {
      throw failure('write', file, error);
    } finally {
      await unlink(temporary).catch(() => undefined);
    }
  }

  private async removeAbandoned(): Promise<void> {
    const nowMs = Date.now();
    if (nowMs - this.tidiedAtMs < ABANDONED_AFTER_MS) return;
    this.tidiedAtMs = nowMs;
    const names = (await readdir(this.directory).catch(ignoreMissing)) ?? [];
    for (const file of names.filter(isTemporary).map((name) => this.fileOf(name))) {
      const stats = await lstat(file).catch(ignoreMissing);
      if (stats && nowMs - stats.mtimeMs > ABANDONED_AFTER_MS) await unlink(file).catch(ignoreMissing);
    }
  }

  /** Removes the directories that are now empty, and syncs the first that stays. */
  private async prune(directory: string): Promise<void> {
    let survivor = directory;
    const top = dirname(this.directory);
    while (survivor !== top && (await removeIfEmpty(survivor))) survivor = dirname(survivor);
    await this.syncDirectory(survivor);
  }
}

async function inDirectory<T>(directory: string, act: (firstMade?: string) => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await act(await mkdir(directory, { recursive: true }));
    } catch (error) {
      if (!hasCode(error, 'ENOENT') || attempt === ATTEMPTS_MAX) throw error;
    }
  }
}

function directoriesUpTo(top: string, directory: string): string[] {
  return directory === top ? [top] : [directory, ...directoriesUpTo(top, dirname(directory))];
}

function removeIfEmpty(directory: string): Promise<boolean> {
  return rmdir(directory).then(
    () => true,
    (error: unknown) => hasCode(error, 'ENOENT'),
  );
}

async function writeSynced(file: string, bytes: Uint8Array): Promise<void> {
  const handle = await open(file, 'wx');
  try {
    await handle.writeFile(bytes);
    await handle.sync();
  } finally {
    await handle.close();
  }
}

async function readRange(file: string, range: ByteRange): Promise<Buffer> {
  const handle = await open(file, 'r');
  try {
    if ((await handle.stat()).size < range.end) throw tooShort(`file://${file}`, range);
    const bytes = Buffer.allocUnsafeSlow(range.end - range.start);
    for (let filled = 0; filled < bytes.length;) {
      const { bytesRead } = await handle.read(bytes, filled, bytes.length - filled, range.start + filled);
      if (bytesRead === 0) throw tooShort(`file://${file}`, range);
      filled += bytesRead;
    }
    return bytes;
  } finally {
    await handle.close();
  }
}

function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException).code ?? '');
}

function ignoreMissing(error: unknown): undefined {
  if (!hasCode(error, 'ENOENT')) throw error;
}

function failure(action: string, file: string, cause: unknown): GemingaError {
  if (cause instanceof GemingaError) return cause;
  let code: GemingaError['code'] = 'Unavailable';
  if (hasCode(cause, 'EACCES', 'EPERM', 'EROFS')) code = 'PermissionDenied';
  if (hasCode(cause, 'ENOTDIR', 'EEXIST', 'ENAMETOOLONG')) code = 'InvalidArgument';
  return new GemingaError(code, `Cannot ${action} file://${file}: ${(cause as Error).message}`, { cause });
}
