import { GemingaError } from '@geminga/protocol';
import { ByteBudget, type Clock, type Logger, type Report, Signal } from '@geminga/runtime';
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
import { Batcher } from './batcher.ts';
import { securityOf, type ChangingEtcdTls, type EtcdTls } from './credentials.ts';
import { closedError, EtcdFailure } from './failures.ts';
import { type KeyRange, Keyspace } from './keyspace.ts';
import { EtcdLease, isLeaseId } from './lease.ts';
import type { EtcdAuth } from './member.ts';
import { Members } from './members.ts';
import { RequestMeter } from './meters.ts';
import { type Found, readBatching } from './reads.ts';
import { ETCD_URL_FORM, parseEtcdUrl } from './url.ts';
import { EtcdWatch } from './watch.ts';
import { LEASE_GRANT, LEASE_REVOKE, type RangeRequest } from './wire.ts';
import { prepareWrite, type Write, writeBatching } from './writes.ts';

const PENDING_BYTES_MAX = 64 * 2 ** 20;
/** What a waiting call holds beside its keys and values. */
const CALL_OVERHEAD_BYTES = 512;
/** A first page shares its response with others. For each later one, etcd walks all the remaining keys. */
const FIRST_PAGE_KEYS = 256;
const PAGE_KEYS = 4096;
const CLOSE_GRACE_MS = 1000;

export interface EtcdStoreOptions {
  readonly url: string;
  readonly tls?: EtcdTls | ChangingEtcdTls | undefined;
  readonly auth?: EtcdAuth | undefined;
  readonly clock: Clock;
  readonly logger: Logger;
  /** With this, the store stops for good when it finds etcd behind a revision that it has seen. */
  readonly onWentBack?: ((reason: GemingaError) => void) | undefined;
}

/** The metadata of a cluster. Transactions that run at the same time may share a revision. */
export class EtcdStore implements MetadataStore {
  private readonly reads: Batcher<RangeRequest, Found>;
  private readonly writes: Batcher<Write, Outcome>;
  private readonly budget = new ByteBudget(PENDING_BYTES_MAX);
  private readonly watches = new Set<EtcdWatch>();
  private readonly leases = new Map<string, EtcdLease>();
  private readonly idle = new Signal();
  private readonly meters = { read: new RequestMeter('read'), write: new RequestMeter('write') };
  private pendingCalls = 0;
  private closing: Promise<void> | undefined;

  private constructor(
    private readonly members: Members,
    private readonly keys: Keyspace,
    private readonly tls: EtcdStoreOptions['tls'],
    private readonly clock: Clock,
    private readonly logger: Logger,
  ) {
    this.reads = new Batcher(readBatching(members), clock);
    this.writes = new Batcher(writeBatching(members), clock);
  }

  /** Its error is retryable if etcd cannot be reached, and not if etcd or its certificate was refused. */
  static async open({ url, tls, auth, clock, logger, onWentBack }: EtcdStoreOptions): Promise<EtcdStore> {
    const parsed = parseEtcdUrl(url);
    if (!parsed) throw new GemingaError('InvalidArgument', `the URL of etcd must be ${ETCD_URL_FORM}`);
    const keys = new Keyspace(parsed.prefix);
    const security = securityOf(parsed.isSecure, tls);
    const members = new Members(
      parsed.endpoints,
      keys.encode('/'),
      { security, auth, clock, logger },
      onWentBack,
    );
    await members.connect().catch((error: unknown) => {
      members.close();
      throw error;
    });
    return new EtcdStore(members, keys, tls, clock, logger);
  }

  async get(key: string): Promise<Item | undefined> {
    const [found] = (await this.read(key, { key: this.keys.encode(key) })).kvs;
    return found && this.keys.itemOf(found);
  }

  async list(prefix: string, { afterKey, limit = Infinity }: Page = {}): Promise<Listing> {
    const whole = this.keys.range(prefix);
    const range = afterKey === undefined ? whole : this.keys.rangeAfter(whole, afterKey);
    return this.listPages(prefix, range, limit).catch((error: unknown) => {
      if (!EtcdFailure.is(error, 'compacted')) throw error;
      return this.listPages(prefix, range, limit);
    });
  }

  compareAndSwap(key: string, revision: number, value: Uint8Array): Promise<Outcome> {
    return this.transact([{ key, revision }], [{ kind: 'put', key, value }]);
  }

  async transact(conditions: readonly Condition[], operations: readonly Operation[]): Promise<Outcome> {
    const write = prepareWrite(this.keys, conditions, operations);
    // An ended lease would fail a whole batch, and who owns what must not wait behind a flood.
    if (write.usesLease)
      return this.counted('write', write.bytes, () => writeBatching(this.members).sendAlone(write));
    return this.queued('write', write.bytes, () =>
      this.writes.submit(laneOf(write.writtenKeys[0] ?? ''), write),
    );
  }

  watch(prefix: string, afterRevision: number, watcher: Watcher): Watch {
    if (this.closing) throw closedError();
    const { members, keys, clock, logger } = this;
    const watch = new EtcdWatch(keys.range(prefix), afterRevision, watcher, { members, keys, clock, logger });
    this.watches.add(watch);
    void watch.run().then(() => this.watches.delete(watch));
    return watch;
  }

  grantLease(ttlSeconds: number): Promise<Lease> {
    const { members, clock } = this;
    return this.counted('write', 0, async () => {
      const deadlineMs = members.deadline();
      await members.ready(deadlineMs);
      const requestedAtMs = clock.monotonic();
      const { ID, TTL } = await members.once(LEASE_GRANT, { TTL: Math.ceil(ttlSeconds) }, deadlineMs);
      const lease = new EtcdLease(ID.toString(), TTL.toNumber() * 1000, requestedAtMs, members, clock);
      this.leases.set(lease.id, lease);
      void lease.lost.then(() => this.leases.delete(lease.id));
      if (this.closing) lease.lose();
      return lease;
    });
  }

  revokeLease(id: string): Promise<void> {
    return this.counted('write', 0, async () => {
      if (!isLeaseId(id)) return;
      this.leases.get(id)?.lose();
      await this.members.repeating(LEASE_REVOKE, { ID: id }).catch((error: unknown) => {
        if (!EtcdFailure.is(error, 'leaseEnded')) throw error;
      });
    });
  }

  report(report: Report): void {
    for (const meter of Object.values(this.meters)) meter.report(report);
  }

  /** Gives the calls under way a moment to finish. Leases are left to expire. */
  close(): Promise<void> {
    if (this.tls && 'close' in this.tls) this.tls.close();
    return (this.closing ??= this.release());
  }

  private async release(): Promise<void> {
    for (const lease of this.leases.values()) lease.lose();
    for (const watch of this.watches) watch.cancel();
    await this.idle.until(() => this.pendingCalls === 0 || undefined, this.clock, CLOSE_GRACE_MS);
    this.members.close();
  }

  private async listPages(prefix: string, range: KeyRange, limit: number): Promise<Listing> {
    // To etcd, a limit of 0 is none.
    const { key, rangeEnd } = range;
    let page = await this.read(prefix, {
      key,
      rangeEnd,
      limit: Math.max(1, Math.min(limit, FIRST_PAGE_KEYS)),
    });
    const { revision } = page;
    const items: Item[] = [];
    for (;;) {
      for (const found of page.kvs) if (items.length < limit) items.push(this.keys.itemOf(found));
      const last = items.at(-1);
      if (!page.more || !last || items.length >= limit) return { items, revision };
      const rest = this.keys.rangeAfter(range, last.key);
      page = await this.read(prefix, { ...rest, revision, limit: Math.min(limit - items.length, PAGE_KEYS) });
    }
  }

  private read(key: string, range: RangeRequest): Promise<Found> {
    return this.queued('read', range.key.length, () => this.reads.submit(laneOf(key), range));
  }

  private queued<T>(kind: 'read' | 'write', bytes: number, call: () => Promise<T>): Promise<T> {
    if (!this.budget.exhausted) return this.counted(kind, bytes, call);
    this.meters[kind].failures++;
    return Promise.reject(new GemingaError('QueueFull', 'too many calls are waiting for etcd'));
  }

  private async counted<T>(kind: 'read' | 'write', bytes: number, call: () => Promise<T>): Promise<T> {
    if (this.closing) throw closedError();
    this.budget.take(bytes + CALL_OVERHEAD_BYTES);
    this.pendingCalls++;
    const [meter, startMs] = [this.meters[kind], this.clock.monotonic()];
    try {
      return await call();
    } catch (error) {
      meter.failures++;
      throw error;
    } finally {
      meter.durations.observe(this.clock.monotonic() - startMs);
      this.budget.release(bytes + CALL_OVERHEAD_BYTES);
      if (--this.pendingCalls === 0) this.idle.emit();
    }
  }
}

/** The kind of record, which is the first segment of its key. */
function laneOf(key: string): string {
  return key.slice(0, key.indexOf('/', 1) + 1);
}
