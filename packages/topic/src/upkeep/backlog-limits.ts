import { type BacklogAction, GemingaError, type Policies, quote } from '@geminga/protocol';
import type { Cursor } from '../cursor/cursor.ts';
import type { Replication } from '../geo/replication.ts';
import type { Breach } from '../inquiry/facts.ts';
import { endOffsetOf } from '../log/chain.ts';
import type { OffsetSet } from '../offset-set.ts';
import type { TopicScope } from '../scope.ts';
import { type BacklogOwner, dropBelow, trimmedFrom, unackedStretches } from '../subscribing/backlog.ts';
import type { Subscriptions } from '../subscribing/subscriptions.ts';
import type { Link } from '../topic-record.ts';

/** Eviction goes this far below the limit, as in Pulsar, so that it need not run for each message. */
const EVICT_TO = 0.9;

/** The unacknowledged part of a ledger, from its first unacknowledged entry on. */
interface Remainder {
  readonly link: Link;
  readonly from: number;
  readonly bytesBefore: number;
  /** The part of those entries that is unacknowledged. They count at their average size. */
  readonly share: number;
  readonly bytes: number;
}

/** Applies TTL and the two backlog quotas to a topic's durable subscriptions and to its replicators. */
export class BacklogLimits {
  /** Why producers are to be kept out, as of the last run. */
  refusal: GemingaError | undefined;
  /** Why peers are too. A backlog for a peer never is: two clusters would then wait for each other for ever. */
  refusalOfPeers: GemingaError | undefined;
  /** How much more can be published before the size quota is worth another look. */
  headroomBytes = Infinity;

  constructor(
    private readonly scope: TopicScope,
    private readonly subscriptions: Subscriptions,
    private readonly replication: Replication,
  ) {}

  get areSet(): boolean {
    const { messageTtl, backlogQuota, backlogAgeQuota } = this.scope.policies;
    return messageTtl.seconds > 0 || backlogQuota.limitBytes >= 0 || backlogAgeQuota.limitSeconds >= 0;
  }

  get mayRefuse(): boolean {
    const { backlogQuota: size, backlogAgeQuota: age } = this.scope.policies;
    const evicts = 'consumer_backlog_eviction';
    return (
      (size.limitBytes >= 0 && size.action !== evicts) || (age.limitSeconds >= 0 && age.action !== evicts)
    );
  }

  /** Policies can change while the log is being read. What was found under the old ones is then void. */
  async apply(): Promise<void> {
    for (let applied; applied !== this.scope.policies;)
      await this.applyUnder((applied = this.scope.policies));
  }

  /** The backlogs that would keep out a producer who came now. Unlike `apply`, it removes nothing. */
  async breaches(): Promise<Breach[]> {
    const { backlogQuota: size, backlogAgeQuota: age } = this.scope.policies;
    const owners = [
      ...this.subscriptions.durable.map(
        ({ name, cursor }) => ({ kind: 'subscription', name, cursor }) as const,
      ),
      ...this.replication.replicators.map(
        ({ cluster: name, cursor }) => ({ kind: 'replication', name, cursor }) as const,
      ),
    ];
    const breaches: Breach[] = [];
    for (const { cursor, ...owner } of owners) {
      if (size.limitBytes >= 0 && size.action !== 'consumer_backlog_eviction') {
        const bytes = (await this.remaindersOf(cursor)).reduce((sum, remainder) => sum + remainder.bytes, 0);
        if (bytes > size.limitBytes)
          breaches.push({ owner, policy: 'backlogQuota', amount: Math.ceil(bytes) });
      }
      const limitsAge = age.limitSeconds >= 0 && age.action !== 'consumer_backlog_eviction';
      if (limitsAge && (await this.hasOlder(cursor, age.limitSeconds)))
        breaches.push({ owner, policy: 'backlogAgeQuota', amount: await this.ageSecondsOf(cursor) });
    }
    return breaches;
  }

  private async ageSecondsOf(cursor: Cursor): Promise<number> {
    const { chain, reader, context } = this.scope;
    const [oldest] = unackedStretches(cursor, chain.end, this.ageless);
    const found = oldest && (await reader.probe(oldest[0]));
    return found ? Math.ceil((context.clock.now() - found.storedAtMs) / 1000) : 0;
  }

  private async applyUnder(policies: Policies): Promise<void> {
    const { limitBytes } = policies.backlogQuota;
    let refusal: GemingaError | undefined;
    let largestBytes = 0;
    const limit = async (owner: BacklogOwner, title: string): Promise<void> => {
      const found = await this.applyTo(owner, title, policies);
      refusal ??= found.refusal;
      largestBytes = Math.max(largestBytes, found.bytes);
    };
    for (const each of this.subscriptions.durable) await limit(each, `of subscription ${quote(each.name)}`);
    const refusalOfPeers = refusal;
    for (const each of this.replication.replicators) await limit(each, `for cluster ${quote(each.cluster)}`);
    if (policies !== this.scope.policies) return;
    this.refusal = refusal;
    this.refusalOfPeers = refusalOfPeers;
    this.headroomBytes = limitBytes < 0 ? Infinity : Math.max(limitBytes - largestBytes, limitBytes / 20);
  }

  /** The backlog's size is measured only if it has a limit. */
  private async applyTo(
    owner: BacklogOwner,
    title: string,
    policies: Policies,
  ): Promise<{ refusal: GemingaError | undefined; bytes: number }> {
    const { messageTtl, backlogQuota, backlogAgeQuota } = policies;
    const { limitBytes } = backlogQuota;
    let refusal: GemingaError | undefined;
    if (messageTtl.seconds > 0) await this.expire(owner, messageTtl.seconds, policies);
    if (backlogAgeQuota.limitSeconds >= 0) {
      const { limitSeconds, action } = backlogAgeQuota;
      if (action === 'consumer_backlog_eviction') await this.expire(owner, limitSeconds, policies);
      else if (await this.hasOlder(owner.cursor, limitSeconds))
        refusal = this.overQuota(title, action, `older than its quota of ${limitSeconds} s`);
    }
    if (limitBytes < 0) return { refusal, bytes: 0 };
    const bytes = await this.limitSize(owner, policies);
    if (bytes > limitBytes && backlogQuota.action !== 'consumer_backlog_eviction')
      refusal ??= this.overQuota(title, backlogQuota.action, `larger than its quota of ${limitBytes} bytes`);
    return { refusal, bytes };
  }

  private async expire(owner: BacklogOwner, ageSeconds: number, policies: Policies): Promise<void> {
    const { cursor } = owner;
    if (this.scope.context.isDeletionHeld?.()) return;
    const end = await this.endOfOlder(cursor, ageSeconds);
    if (this.isCurrent(owner, cursor, policies)) owner.droppedEntries += dropBelow(owner, end, this.ageless);
  }

  private get ageless(): OffsetSet[] {
    return [...this.scope.delays.young, trimmedFrom(this.scope.chain)];
  }

  private async hasOlder(cursor: Cursor, ageSeconds: number): Promise<boolean> {
    const [oldest] = unackedStretches(cursor, await this.endOfOlder(cursor, ageSeconds), this.ageless);
    return oldest !== undefined;
  }

  private async endOfOlder(cursor: Cursor, ageSeconds: number): Promise<number> {
    const { search, chain, context } = this.scope;
    const [oldest] = unackedStretches(cursor, chain.end, this.ageless);
    if (!oldest) return 0;
    const timeMs = context.clock.now() - ageSeconds * 1000;
    return search.firstStoredAfter(timeMs, oldest[0]).catch((error: unknown) => {
      // Without the table's store, only whole ledgers are known to be older.
      const link = chain.all.find((each) => endOffsetOf(each) > oldest[0] && each.lastTimeMs > timeMs);
      if (link?.offloaded) return Math.max(link.firstOffset, oldest[0]);
      throw error;
    });
  }

  /** Evicts if that is the policy, and returns the size of the backlog. */
  private async limitSize(owner: BacklogOwner, policies: Policies): Promise<number> {
    const { cursor } = owner;
    const { limitBytes, action } = policies.backlogQuota;
    const remainders = await this.remaindersOf(cursor);
    const bytes = remainders.reduce((sum, remainder) => sum + remainder.bytes, 0);
    if (bytes <= limitBytes || action !== 'consumer_backlog_eviction') return bytes;

    if (this.scope.context.isDeletionHeld?.()) return 0;
    let excessBytes = bytes - EVICT_TO * limitBytes;
    let end = 0;
    for (const { link, from, bytesBefore, share, bytes: own } of remainders) {
      end = endOffsetOf(link);
      if (own > excessBytes && link.offloaded) end = from + Math.ceil(((end - from) * excessBytes) / own);
      else if (own > excessBytes) {
        const isEnough = (ledgerBytes: number): boolean => (ledgerBytes - bytesBefore) * share >= excessBytes;
        end = Math.min(
          end,
          1 + (await this.scope.search.first(from, end, (entry) => isEnough(entry.ledgerBytes))),
        );
      }
      if ((excessBytes -= own) <= 0) break;
    }
    if (this.isCurrent(owner, cursor, policies))
      owner.droppedEntries += dropBelow(owner, end, [trimmedFrom(this.scope.chain)]);
    return EVICT_TO * limitBytes;
  }

  private async remaindersOf(cursor: Cursor): Promise<Remainder[]> {
    const remainders: Remainder[] = [];
    for (const link of [...this.scope.chain.all]) {
      const [from, to] = [cursor.nextUnacked(link.firstOffset), endOffsetOf(link)];
      if (from >= to) continue;
      const bytesBefore = await this.bytesBefore(link, from);
      const share = cursor.countUnacked(from, to) / (to - from);
      remainders.push({ link, from, bytesBefore, share, bytes: (link.byteCount - bytesBefore) * share });
    }
    return remainders;
  }

  /** It does not ask the table, whose store must never keep producers out. */
  private async bytesBefore(link: Link, offset: number): Promise<number> {
    if (offset === link.firstOffset) return 0;
    if (link.offloaded) return ((offset - link.firstOffset) / link.entryCount) * link.byteCount;
    const first = await this.scope.reader.probe(offset);
    return first ? first.ledgerBytes - first.entry.length : 0;
  }

  /** While the log was being read, it may have been moved or deleted, or its limits lifted. */
  private isCurrent(owner: BacklogOwner, cursor: Cursor, policies: Policies): boolean {
    this.scope.checkOpen();
    return (
      policies === this.scope.policies &&
      owner.cursor === cursor &&
      [...this.subscriptions.durable, ...this.replication.replicators].some((each) => each === owner)
    );
  }

  private overQuota(title: string, action: BacklogAction, how: string): GemingaError {
    return new GemingaError(
      action === 'producer_exception' ? 'BacklogQuotaExceeded' : 'BacklogQuotaHeld',
      `the backlog ${title} on ${this.scope.name.full} is ${how}`,
    );
  }
}
