import { GemingaError } from '@geminga/protocol';
import type { Clock } from '@geminga/runtime';
import type { Change, DataFile, Snapshot, Table } from '../formats/api.ts';
import type { OpenTable } from '../formats/open.ts';
import type { TableSchema } from '../schema.ts';
import { SYSTEM_SCHEMA } from '../system-columns.ts';
import { encodeState, stateOf, type TableState } from './state.ts';
import { Uploads } from './uploads.ts';

/** A sweep lists the whole table. */
const SWEEP_INTERVAL_MS_MIN = 2000;
const SWEEP_MS_PER_FILE = 10;

/** What a commit changes, beside the files that it uploads. */
export interface Edit {
  readonly schema?: TableSchema;
  readonly state?: TableState;
  readonly removed?: readonly DataFile[];
  readonly isRewrite?: boolean;
}

/**
 * One process's hold on a table. Each change is made from the version before it, and lands only on that one. So
 * whatever a crash, a retry or a deposed committer does, the table's positions say exactly which rows it has.
 */
export class Committer {
  readonly table: Table;
  /** The newest version that is known. */
  snapshot: Snapshot | undefined;
  keepVersionsMs = 0;
  /** It never writes, so what it sees has come from the store. */
  private readonly witness: Table;
  /** No draft of an earlier committer, and no commit of this one that went unanswered, can still land. */
  private isAlone = false;
  private sweepAtMs = 0;

  constructor(
    readonly opened: OpenTable,
    private readonly clock: Clock,
    private readonly checkClaim: () => Promise<unknown>,
  ) {
    this.table = opened.open();
    this.witness = opened.open();
  }

  get state(): TableState {
    return stateOf(this.snapshot);
  }

  get schema(): TableSchema {
    return this.snapshot?.schema ?? SYSTEM_SCHEMA;
  }

  async refresh(): Promise<void> {
    const known = this.snapshot?.version;
    this.snapshot = await this.table.load();
    if (this.snapshot?.version !== known) this.isAlone = false;
  }

  /** A table that has lost commits is left as it is. A sweep would take their files, the only copies, for orphans. */
  checkHasReached(recorded: readonly number[]): void {
    const { positions } = this.state;
    if (recorded.every((position, partition) => position <= (positions[partition] ?? 0))) return;
    const fault = this.snapshot ? 'lacks commits that it had' : 'is missing, or has lost its metadata';
    throw new GemingaError('DataDamaged', `the table at ${this.opened.store.url} ${fault}`);
  }

  /**
   * Takes the next version with an empty commit, unless that is needless. It is also a cheap way to find that
   * commits are refused, before files are uploaded that nothing would ever name.
   */
  async fence(): Promise<void> {
    if (!this.isAlone) await this.commit(() => Promise.resolve({}));
  }

  /** `prepare` uploads the new files. If it returns undefined, nothing is committed. */
  async commit(prepare: (uploads: Uploads) => Promise<Edit | undefined>): Promise<void> {
    const draft = this.table.draft(this.snapshot);
    const uploads = new Uploads(this.opened.store, draft);
    let change: Change;
    try {
      const edit = await prepare(uploads);
      if (!edit) {
        await uploads.discard();
        return;
      }
      const { schema = this.schema, state = this.state, removed = [], isRewrite = false } = edit;
      const { keepVersionsMs } = this;
      const added = await uploads.finish();
      change = { schema, state: encodeState(state), added, removed, isRewrite, keepVersionsMs };
      await this.checkClaim();
    } catch (error) {
      await uploads.discard();
      throw error;
    }
    this.isAlone = false;
    this.sweepAtMs = Math.min(this.sweepAtMs, this.nextSweepAtMs());
    const committed = await draft.commit(change);
    await this.verify(committed, change);
    this.snapshot = committed;
    this.isAlone = true;
  }

  /** Lets old versions expire and deletes their files, if it is time. Returns how long it is until next time. */
  async tidy(): Promise<number> {
    if (this.clock.monotonic() >= this.sweepAtMs) {
      // Versions expire only in a commit, and an idle table has none.
      if (this.snapshot?.holdsRemovedFiles) await this.commit(() => Promise.resolve({}));
      if (this.snapshot) await this.table.sweep();
      this.sweepAtMs = this.snapshot?.holdsRemovedFiles ? this.nextSweepAtMs() : Infinity;
    }
    this.sweepAtMs = this.sweepAtMs === Infinity ? Infinity : Math.min(this.sweepAtMs, this.nextSweepAtMs());
    return this.sweepAtMs - this.clock.monotonic();
  }

  private nextSweepAtMs(): number {
    const listingMs = (this.snapshot?.files.length ?? 0) * SWEEP_MS_PER_FILE;
    return this.clock.monotonic() + Math.max(SWEEP_INTERVAL_MS_MIN, listingMs, this.keepVersionsMs);
  }

  private async verify({ version }: Snapshot, { state, added }: Change): Promise<void> {
    const seen = await this.witness.load();
    if (seen && seen.version > version)
      throw new GemingaError('Fenced', `another process is committing to ${this.opened.store.url}`);
    const missing = new Set(added.map(({ path }) => path));
    if (missing.size > 0) for (const { path } of seen?.files ?? []) missing.delete(path);
    if (seen?.version !== version || seen.state !== state || missing.size > 0)
      throw new GemingaError(
        'DataDamaged',
        `version ${version} of ${this.opened.store.url} does not read back`,
      );
  }
}
