import { type Clock, type Logger, Pauses, Signal } from '@geminga/runtime';
import type { RecordKind, Stored } from './record.ts';
import type { Change, Item, MetadataStore, Watch } from './store.ts';

const RELIST_RETRY_MS = 250;

/** What the parts that follow metadata in the background need. */
export interface MetadataContext {
  readonly metadata: MetadataStore;
  readonly clock: Clock;
  readonly logger: Logger;
}

/**
 * All records of one kind, in memory and kept up to date by a watch. It can lag by any amount, so use it to
 * choose what to try, and compare revisions to make that safe.
 */
export class Mirror<T extends object> {
  /** One record came, changed or went. `records` shows that already. */
  readonly changed = new Signal<[id: string, now: Stored<T> | undefined, before: Stored<T> | undefined]>();
  private readonly byId = new Map<string, Stored<T>>();
  private readonly pauses: Pauses;
  private watch: Watch | undefined;

  private constructor(
    private readonly kind: RecordKind<T>,
    private readonly context: MetadataContext,
  ) {
    this.pauses = new Pauses(context.clock);
  }

  static async open<T extends object>(kind: RecordKind<T>, context: MetadataContext): Promise<Mirror<T>> {
    const mirror = new Mirror(kind, context);
    await mirror.list();
    return mirror;
  }

  get records(): ReadonlyMap<string, Stored<T>> {
    return this.byId;
  }

  close(): void {
    this.pauses.stop();
    this.watch?.cancel();
  }

  private async list(): Promise<void> {
    const { items, revision } = await this.context.metadata.list(this.kind.prefix);
    if (this.pauses.isStopped()) return;
    const listed = new Set(items.map(({ key }) => this.kind.idOf(key)));
    for (const id of [...this.byId.keys()]) if (!listed.has(id)) this.set(id, undefined);
    for (const item of items) this.put(item);
    // A listener may have closed us.
    if (this.pauses.isStopped()) return;
    this.watch = this.context.metadata.watch(this.kind.prefix, revision, {
      changed: (changes) => this.apply(changes),
      compacted: () => void this.listAgain(),
    });
  }

  private async listAgain(): Promise<void> {
    while (!this.pauses.isStopped()) {
      try {
        await this.list();
        return;
      } catch (err) {
        this.context.logger.debug({ err, prefix: this.kind.prefix }, 'cannot list metadata again yet');
        await this.pauses.wait(RELIST_RETRY_MS);
      }
    }
  }

  private apply(changes: readonly Change[]): void {
    for (const change of changes) {
      if (change.kind === 'put') this.put(change.item);
      else this.set(this.kind.idOf(change.key), undefined);
    }
  }

  private put(item: Item): void {
    const id = this.kind.idOf(item.key);
    const held = this.byId.get(id);
    if (held?.revision === item.revision) return;
    const now = this.decode(item);
    // Users are prepared for a record that lags, and would act on one that seems to be deleted.
    if (now || held?.createRevision !== item.createRevision) this.set(id, now);
  }

  private decode(item: Item): Stored<T> | undefined {
    try {
      return this.kind.decode(item);
    } catch (err) {
      this.context.logger.error({ err }, 'a metadata record cannot be read, and its change is ignored');
      return undefined;
    }
  }

  private set(id: string, now: Stored<T> | undefined): void {
    const before = this.byId.get(id);
    if (now) this.byId.set(id, now);
    else this.byId.delete(id);
    if (now ?? before) this.changed.emit(id, now, before);
  }
}
