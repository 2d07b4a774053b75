import { execFile } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { type Argv, ServerProcess } from './servers/server-process.ts';

interface Closable {
  close(): unknown;
}

/** Owns one scenario's directories, processes and connections, so that one call removes them all. */
export class Lab {
  readonly root: string;
  private readonly owned: Closable[] = [];
  private isClosed = false;

  constructor(parent: string) {
    this.root = mkdtempSync(join(parent, 'geminga-bench-'));
  }

  newDirectory(): string {
    this.checkOpen();
    return mkdtempSync(join(this.root, 'data-'));
  }

  spawn(name: string, command: Argv): ServerProcess {
    this.checkOpen();
    return this.own(new ServerProcess(name, command));
  }

  own<Owned extends Closable>(resource: Owned): Owned {
    this.owned.push(resource);
    return resource;
  }

  /** Writes out what the last contender left in the page cache, or the next one's syncs would pay for it. */
  async settle(): Promise<void> {
    this.checkOpen();
    await promisify(execFile)('sync', ['--file-system', this.root]);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.allSettled(this.owned.splice(0).map(async (resource) => await resource.close()));
    await rm(this.root, { recursive: true, force: true });
  }

  /** An interrupted scenario runs on until it next needs something. */
  checkOpen(): void {
    if (this.isClosed) throw new Error('the scenario is over');
  }
}
