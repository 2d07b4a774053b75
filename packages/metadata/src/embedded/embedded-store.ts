import { GemingaError } from '@geminga/protocol';
import type { Clock, DirectoryLock, Disk, Logger } from '@geminga/runtime';
import type {
  Condition,
  Item,
  Lease,
  Listing,
  MetadataStore,
  Operation,
  Outcome,
  Page,
  Watch,
  Watcher,
} from '../store.ts';
import { checkTransaction } from '../transaction.ts';
import { Draft } from './draft.ts';
import { Keyspace } from './keyspace.ts';
import { Log, type Recovery } from './log.ts';
import { Watches } from './watches.ts';

const QUEUED_BYTES_MAX = 64 * 1024 * 1024;
const GARBAGE_BYTES_DEFAULT = 1024 * 1024;

export interface EmbeddedStoreOptions {
  readonly disk: Disk;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly directory: string;
  /** Called once if the disk fails. From then on every call fails, and only a restart helps. */
  readonly onFatal: (error: Error) => void;
  /** The log is compacted when its dead records outweigh both this and the live ones. */
  readonly garbageBytes?: number;
}

interface Write {
  readonly decide: (draft: Draft) => Outcome;
  readonly resolve: (outcome: Outcome) => void;
  readonly reject: (error: unknown) => void;
}

/** The metadata store of a single process: all of it in memory, behind a log on disk. */
export class EmbeddedStore implements MetadataStore {
  private readonly log: Log;
  private readonly keyspace: Keyspace;
  private readonly watches: Watches;
  /** For each live lease, what announces its loss. */
  private readonly leases = new Map<string, () => void>();
  private leasesGranted = 0;
  private queue: Write[] = [];
  private queuedBytes = 0;
  private committing: Promise<void> | undefined;
  /** The log size below which compaction is not tried again, after it found no room. */
  private compactionRetryBytes = 0;
  /** Why calls are refused, once the store has been closed or has failed. */
  private refusal: GemingaError | undefined;
  private closing: Promise<void> | undefined;

  private constructor(
    private readonly options: EmbeddedStoreOptions,
    private readonly lock: DirectoryLock,
    recovery: Recovery,
  ) {
    this.log = recovery.log;
    // The loss of the last process's leased keys is a change too, and takes a revision.
    this.keyspace = new Keyspace(recovery.revision + 1, recovery.changes);
    this.watches = new Watches(options.clock, this.keyspace.revision);
  }

  static async open(options: EmbeddedStoreOptions): Promise<EmbeddedStore> {
    const { disk, directory, logger } = options;
    await disk.makeDirectory(directory);
    const lock = await disk.lock(directory);
    try {
      return new EmbeddedStore(options, lock, await Log.open({ disk, directory }, logger));
    } catch (error) {
      await lock.release();
      throw error;
    }
  }

  get(key: string): Promise<Item | undefined> {
    return this.answer(() => this.keyspace.get(key));
  }

  list(prefix: string, page: Page = {}): Promise<Listing> {
    return this.answer(() => ({ items: this.keyspace.list(prefix, page), revision: this.keyspace.revision }));
  }

  compareAndSwap(key: string, revision: number, value: Uint8Array): Promise<Outcome> {
    return this.transact([{ key, revision }], [{ kind: 'put', key, value }]);
  }

  async transact(conditions: readonly Condition[], operations: readonly Operation[]): Promise<Outcome> {
    const bytes = checkTransaction(conditions, operations);
    // Values are copied, since the caller may reuse its buffers.
    const owned = operations.map((each) =>
      each.kind === 'put' ? { ...each, value: new Uint8Array(each.value) } : each,
    );
    return this.enqueue(bytes, (draft) => draft.transact(conditions, owned));
  }

  watch(prefix: string, afterRevision: number, watcher: Watcher): Watch {
    if (this.refusal) throw this.refusal;
    return this.watches.add(prefix, afterRevision, watcher);
  }

  /** The holder is this very process, so its lease needs no time to live. */
  grantLease(): Promise<Lease> {
    return this.answer(() => {
      const id = `${this.keyspace.revision}.${++this.leasesGranted}`;
      return { id, lost: new Promise<void>((resolve) => this.leases.set(id, resolve)) };
    });
  }

  async revokeLease(id: string): Promise<void> {
    await this.enqueue(id.length, (draft) => draft.revokeLease(id));
  }

  /** Finishes the writes that were already asked for. */
  close(): Promise<void> {
    this.refusal ??= new GemingaError('Closed', 'the metadata store is closed');
    return (this.closing ??= this.release());
  }

  private async release(): Promise<void> {
    await this.committing;
    this.endWatchesAndLeases();
    try {
      await this.log.close();
    } finally {
      await this.lock.release();
    }
  }

  private answer<T>(read: () => T): Promise<T> {
    return this.refusal ? Promise.reject(this.refusal) : Promise.resolve(read());
  }

  private enqueue(bytes: number, decide: Write['decide']): Promise<Outcome> {
    return new Promise((resolve, reject) => {
      if (this.refusal) throw this.refusal;
      if (this.queuedBytes + bytes > QUEUED_BYTES_MAX) {
        throw new GemingaError('QueueFull', 'too many metadata writes are waiting for the disk');
      }
      this.queue.push({ decide, resolve, reject });
      this.queuedBytes += bytes;
      this.committing ??= this.commitQueue();
    });
  }

  private async commitQueue(): Promise<void> {
    await new Promise<void>((resolve) => this.options.clock.defer(resolve));
    while (this.queue.length > 0) {
      const group = this.takeQueue();
      try {
        await this.commit(group);
        await this.compactIfDue();
      } catch (error) {
        this.fail(error, group);
      }
    }
    this.committing = undefined;
  }

  private takeQueue(): Write[] {
    const writes = this.queue;
    this.queue = [];
    this.queuedBytes = 0;
    return writes;
  }

  private async commit(group: readonly Write[]): Promise<void> {
    const draft = new Draft(this.keyspace, this.leases);
    // Even a refusal waits for the disk, since it may rest on an earlier write of this group.
    const replies = group.map(({ decide, resolve, reject }) => {
      try {
        const outcome = decide(draft);
        return () => resolve(outcome);
      } catch (error) {
        return () => reject(error);
      }
    });
    if (
      draft.changes.length > 0 &&
      (await this.log.append(draft.lastingChanges, draft.revision)) === 'noRoom'
    ) {
      const error = new GemingaError('StorageFull', `the disk has no room to write ${this.log.path}`);
      for (const { reject } of group) reject(error);
      return;
    }
    this.keyspace.apply(draft.changes, draft.revision);
    for (const id of draft.revokedLeases) this.endLease(id);
    for (const reply of replies) reply();
    this.watches.publish(draft.changes);
  }

  private async compactIfDue(): Promise<void> {
    const { garbageBytes = GARBAGE_BYTES_DEFAULT, logger } = this.options;
    const { liveBytes, all, revision } = this.keyspace;
    const dueBytes = liveBytes + Math.max(liveBytes, garbageBytes);
    if (this.log.sizeBytes <= Math.max(dueBytes, this.compactionRetryBytes)) return;
    this.compactionRetryBytes = 0;
    if ((await this.log.compact(all, revision)) === 'noRoom') {
      logger.warn({ path: this.log.path }, 'the disk has no room to compact the metadata log');
      this.compactionRetryBytes = this.log.sizeBytes + garbageBytes;
    }
  }

  private fail(cause: unknown, group: readonly Write[]): void {
    const message = `the metadata store in ${this.options.directory} has stopped: ${GemingaError.from(cause).message}`;
    const error = new GemingaError('Unavailable', message, { cause });
    this.refusal = error;
    for (const { reject } of [...group, ...this.takeQueue()]) reject(error);
    this.endWatchesAndLeases();
    this.options.onFatal(error);
  }

  private endWatchesAndLeases(): void {
    this.watches.cancelAll();
    for (const id of this.leases.keys()) this.endLease(id);
  }

  private endLease(id: string): void {
    this.leases.get(id)?.();
    this.leases.delete(id);
  }
}
