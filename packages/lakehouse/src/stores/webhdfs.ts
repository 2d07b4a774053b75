import { posix } from 'node:path';
import type { ByteRange, ObjectStore, StoredObject } from './api.ts';
import { checkDirectory, checkPath, createOrCompare, readExactly } from './checks.ts';
import { ABANDONED_AFTER_MS, isTemporary, temporaryName } from './temporary.ts';
import { ignoring, type Send, type WebHdfsClient } from './webhdfs-client.ts';

const DELETES_AT_ONCE = 16;
/** A delete can take an empty directory from under a writer, who then makes it again. */
const RENAMES_MAX = 10;

interface FileStatus {
  readonly pathSuffix: string;
  readonly type: 'FILE' | 'DIRECTORY' | 'SYMLINK';
  readonly length: number;
  readonly modificationTime: number;
}

/**
 * A directory in HDFS, where a file is seen while it is written. So each is renamed into place, which is atomic and
 * can refuse to replace. OpenDAL's WebHDFS service cannot rename, and would leave half a commit after a crash.
 */
export class WebHdfsStore implements ObjectStore {
  readonly url: string;
  private readonly root: string;
  private tidiedAtMs = -Infinity;

  constructor(
    private readonly client: WebHdfsClient,
    names: readonly string[],
  ) {
    this.root = `/${names.join('/')}`;
    this.url = `webhdfs://${[client.authority, ...names].join('/')}`;
  }

  async read(path: string, range?: ByteRange): Promise<Buffer> {
    const file = this.fileOf(path);
    return readExactly(`${this.url}/${path}`, range, (asked) =>
      this.client.run('read', file, async (send) => {
        const part = asked && { offset: String(asked.start), length: String(asked.end - asked.start) };
        try {
          return await send({ method: 'GET', path: file, query: { op: 'OPEN', ...part } });
        } catch (error) {
          if (/out of the range|after EOF/.test((error as Error).message)) return Buffer.alloc(0);
          throw error;
        }
      }),
    );
  }

  async write(path: string, bytes: Uint8Array): Promise<void> {
    await this.publish(this.fileOf(path), bytes, 'OVERWRITE');
  }

  async create(path: string, bytes: Uint8Array): Promise<boolean> {
    const file = this.fileOf(path);
    return createOrCompare(this, path, bytes, () => this.publish(file, bytes, 'NONE'));
  }

  async *list(directory: string): AsyncIterable<StoredObject> {
    for (const { pathSuffix, type, length } of await this.statuses(checkDirectory(directory))) {
      const path = directory + pathSuffix;
      if (type === 'DIRECTORY') yield* this.list(`${path}/`);
      else yield { path, byteCount: length };
    }
  }

  async delete(paths: readonly string[]): Promise<void> {
    const files = paths.map((path) => this.fileOf(path));
    for (let start = 0; start < files.length; start += DELETES_AT_ONCE) {
      await Promise.all(files.slice(start, start + DELETES_AT_ONCE).map((file) => this.remove(file)));
    }
    const top = posix.dirname(this.root);
    for (let directory of new Set(files.map((file) => posix.dirname(file)))) {
      // Others may not be allowed to change the directory that holds ours.
      while (directory !== top && (await this.remove(directory).catch(() => false))) {
        directory = posix.dirname(directory);
      }
    }
  }

  private fileOf(path: string): string {
    return posix.join(this.root, checkPath(path));
  }

  /** False if the file is in the way. */
  private async publish(file: string, bytes: Uint8Array, option: 'NONE' | 'OVERWRITE'): Promise<boolean> {
    await this.removeAbandoned();
    return this.client.run('write', file, async (send) => {
      const path = this.fileOf(temporaryName());
      let isPlaced = false;
      try {
        await send({
          method: 'PUT',
          path,
          query: { op: 'CREATE', createflag: 'create,sync_block' },
          body: bytes,
        });
        isPlaced = await rename(send, path, file, option);
        return isPlaced;
      } finally {
        if (!isPlaced) await send({ method: 'DELETE', path, query: { op: 'DELETE' } }).catch(() => undefined);
      }
    });
  }

  private async removeAbandoned(): Promise<void> {
    const nowMs = Date.now();
    if (nowMs - this.tidiedAtMs < ABANDONED_AFTER_MS) return;
    this.tidiedAtMs = nowMs;
    for (const { pathSuffix, modificationTime } of await this.statuses('')) {
      if (isTemporary(pathSuffix) && nowMs - modificationTime > ABANDONED_AFTER_MS) {
        await this.remove(this.fileOf(pathSuffix));
      }
    }
  }

  private statuses(directory: string): Promise<FileStatus[]> {
    const path = posix.join(this.root, directory);
    return this.client.run('list', path, async (send) => {
      const answer = await send({ method: 'GET', path, query: { op: 'LISTSTATUS' } }).catch(
        ignoring('FileNotFoundException'),
      );
      if (answer === undefined) return [];
      const { FileStatuses } = JSON.parse(answer.toString()) as {
        FileStatuses: { FileStatus: FileStatus[] };
      };
      // A file lists as itself, with no name.
      return FileStatuses.FileStatus.filter(({ pathSuffix }) => pathSuffix !== '');
    });
  }

  /** False for a directory that is not empty. */
  private remove(path: string): Promise<boolean> {
    return this.client.run('delete', path, async (send) => {
      const answer = await send({
        method: 'DELETE',
        path,
        query: { op: 'DELETE', recursive: 'false' },
      }).catch(ignoring('PathIsNotEmptyDirectoryException'));
      return answer !== undefined;
    });
  }
}

async function rename(
  send: Send,
  path: string,
  destination: string,
  renameoptions: string,
): Promise<boolean> {
  for (let attempt = 0; attempt < RENAMES_MAX; attempt++) {
    try {
      await send({ method: 'PUT', path, query: { op: 'RENAME', destination, renameoptions } });
      return true;
    } catch (error) {
      const { name } = error as Error;
      if (name === 'FileAlreadyExistsException' && renameoptions === 'NONE') return false;
      if (name !== 'FileNotFoundException') throw error;
      await send({ method: 'PUT', path: posix.dirname(destination), query: { op: 'MKDIRS' } });
    }
  }
  throw new Error('another program keeps deleting its directory');
}
