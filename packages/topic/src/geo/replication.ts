import { GemingaError, type OriginLog, type Principal, quote } from '@geminga/protocol';
import { invariant } from '@geminga/runtime';
import type { Judge } from '../api.ts';
import { Cursor } from '../cursor/cursor.ts';
import type { CursorStore } from '../cursor/cursor-store.ts';
import type { Block } from '../log/block.ts';
import type { TopicScope } from '../scope.ts';
import type { Meter } from '../stats.ts';
import type { Geo, Inlet, InletListener, PeerStream, ReplicationStats } from './api.ts';
import { cursorNameOf, peerOfCursor } from './cursor-names.ts';
import { type InletParts, TopicInlet } from './inlet.ts';
import { replicatedIdFloor } from './ledger-id-range.ts';
import { Replicator, type ReplicatorHome } from './replicator.ts';
import type { Replicas } from './subscriptions/replicas.ts';
import { Reporter } from './subscriptions/reporter.ts';

const NONE: readonly never[] = [];

export interface ReplicationParts extends InletParts {
  readonly cursors: CursorStore;
  readonly replicas: Replicas;
  readonly producers: { readonly meter: Meter };
  readonly upkeep: { release(): void };
}

/** A topic's dealings with other clusters: a replicator for each that its policy lists, and their inlets. */
export class Replication implements ReplicatorHome {
  /** Those of peers that have left the policy stay until the store has confirmed that. */
  replicators: readonly Replicator[] = NONE;
  /** The other clusters of the policy. */
  peers: readonly string[] = NONE;
  /** Why no entry of a peer is taken for now. */
  private barrier: GemingaError | undefined;
  private inlets: readonly TopicInlet[] = NONE;
  /** How many cursors have been made, how many of those are durable, and for how many the log is waiting. */
  private madeCount = 0;
  private savedCount = 0;
  private awaitedCount = 0;
  private isNamingLog = false;
  private isRetiring = false;
  private isStopped = false;
  private hasLostCursors: boolean;

  constructor(
    readonly scope: TopicScope,
    private readonly parts: ReplicationParts,
  ) {
    const { digestFrom, stateLedgerIds } = scope.store.record;
    this.hasLostCursors = digestFrom !== undefined && stateLedgerIds.length === 0;
    for (const [name, cursor] of parts.cursors.all()) {
      const peer = peerOfCursor(name);
      if (peer !== undefined) this.add(peer, cursor);
    }
  }

  get firstUnsent(): number {
    let lowest = Infinity;
    for (const { firstUnsent } of this.replicators) lowest = Math.min(lowest, firstUnsent);
    return lowest;
  }

  get stats(): ReplicationStats[] {
    return this.replicators.map(({ stats }) => ({
      ...stats,
      isReceiving: this.inlets.some(({ cluster }) => cluster === stats.cluster),
    }));
  }

  policiesChanged(): void {
    const { name, policies, context } = this.scope;
    const { clusters } = policies.replication;
    const { geo } = context;
    if (!geo || !name.isPersistent || clusters.length + this.replicators.length === 0) return;
    this.peers = clusters.filter((cluster) => cluster !== geo.cluster);
    this.parts.digest.isReplicated = this.peers.length > 0;
    for (const inlet of this.inlets)
      if (this.peers.includes(inlet.cluster)) inlet.reports?.stored();
      else inlet.failed(this.unlisted(inlet.cluster));
    for (const peer of this.peers) {
      if (this.replicatorOf(peer)) continue;
      const cursor = new Cursor();
      cursor.ack(0, this.startOfNewCursor());
      this.parts.cursors.add(cursorNameOf(peer), cursor);
      this.madeCount++;
      this.add(peer, cursor);
    }
    this.hasLostCursors = false;
    this.parts.replicas.peersChanged();
    this.startAndStop();
    void this.retireUnlisted();
  }

  /**
   * An entry is about to be appended. It must not leave before what this returns has resolved: after a crash, a
   * cursor that was not saved would be made again behind it.
   */
  expect(): Promise<void> | undefined {
    const { madeCount } = this;
    if (this.awaitedCount === madeCount) return undefined;
    this.awaitedCount = madeCount;
    return this.parts.cursors.flush().then(() => {
      this.savedCount = Math.max(this.savedCount, madeCount);
    });
  }

  /** Nothing that was in flight will be confirmed, which may be because a cursor could not be saved. */
  failed(): void {
    this.awaitedCount = this.savedCount;
  }

  /** Offers a block that was just confirmed to all, and says whether any that is sending will want it later. */
  dispatch(block: Block): boolean {
    for (const replicator of this.replicators) replicator.offer(block);
    for (const { reports } of this.inlets) reports?.stored();
    return this.firstUnsent < block.endOffset;
  }

  openInlet(log: OriginLog, principal: Principal, listener: InletListener): Inlet {
    const { scope, parts } = this;
    scope.checkOpen();
    const replicator = this.peers.includes(log.cluster) ? this.replicatorOf(log.cluster) : undefined;
    if (!replicator) throw this.unlisted(log.cluster);
    replicator.heardFromPeer();
    if (this.barrier && !this.takesReports) throw this.barrier;
    const meters = [replicator.received, parts.producers.meter];
    const inlet = new TopicInlet(parts.digest.markOf(log), principal, listener, parts, meters, (left) => {
      this.inlets = this.inlets.filter((each) => each !== left);
    });
    inlet.refusal = this.barrier;
    this.inlets = [...this.inlets, inlet];
    return inlet;
  }

  setBarrier(reason: GemingaError | undefined): void {
    this.barrier = reason;
    for (const inlet of this.inlets) inlet.refusal = reason;
    if (reason && !this.isStopped && !this.takesReports) this.dismissInlets(reason);
  }

  /** Returns whether any entry has come or gone in the `seconds` since the last call. */
  maintain(seconds: number): boolean {
    if (this.replicators.length === 0) return false;
    const meters = this.replicators.flatMap(({ sent, received }) => [sent, received]);
    for (const meter of meters) meter.sample(seconds);
    void this.retireUnlisted();
    return meters.some(({ traffic }) => traffic.messagesPerSecond > 0);
  }

  /** Sends and takes no more. What the inlets have in the log can still be confirmed. */
  stop(): void {
    this.isStopped = true;
    for (const replicator of this.replicators) replicator.stop();
    for (const inlet of this.inlets) inlet.stopTaking();
  }

  dismissInlets(reason: GemingaError): void {
    for (const inlet of this.inlets) inlet.failed(reason);
  }

  dismissSome(judge: Judge): void {
    for (const inlet of this.inlets) {
      const reason = judge({ principal: inlet.principal, action: 'replicate' });
      if (reason) inlet.failed(reason);
    }
  }

  connect(replicator: Replicator): PeerStream {
    const { name, store } = this.scope;
    const { logId } = store.record;
    invariant(logId !== undefined, 'a log has its id before it is sent');
    return this.geo.connect(name, replicator.cluster, logId, replicator);
  }

  reporterFor({ cluster, cursor }: Replicator, stream: PeerStream): Reporter {
    const { replicas } = this.parts;
    const { ownLog } = replicas;
    invariant(ownLog, 'a log has its id before it is sent');
    return new Reporter(replicas, { ownLog, peer: cluster, cursor, stream });
  }

  changed({ cluster }: Replicator): void {
    this.parts.cursors.touch(cursorNameOf(cluster));
  }

  /** Even behind a barrier, since the peers' acknowledgements may be all that can lift it. */
  private get takesReports(): boolean {
    return this.parts.replicas.all.length > 0;
  }

  private get geo(): Geo {
    const { geo } = this.scope.context;
    invariant(geo, 'a topic with peers can reach them');
    return geo;
  }

  private replicatorOf(peer: string): Replicator | undefined {
    return this.replicators.find(({ cluster }) => cluster === peer);
  }

  /** One that a restore has lost starts again with all that was replicated. The peer drops what it has. */
  private startOfNewCursor(): number {
    const { name, context, chain, store } = this.scope;
    const mayBeLost = this.hasLostCursors || context.isDeletionHeld?.();
    if (store.record.logId === undefined || !mayBeLost) return chain.end;
    return chain.offsetFrom({ ledgerId: replicatedIdFloor(context, name), entryId: 0 });
  }

  private add(peer: string, cursor: Cursor): void {
    this.replicators = [...this.replicators, new Replicator(peer, cursor, this)];
  }

  private startAndStop(): void {
    const { store } = this.scope;
    if (this.isStopped) return;
    for (const replicator of this.replicators) {
      if (!this.peers.includes(replicator.cluster)) replicator.stop();
      else if (store.record.logId !== undefined) replicator.start();
      else if (!this.isNamingLog) {
        this.isNamingLog = true;
        // If this fails, the topic closes.
        store.update({ logId: this.geo.newLogId() }, []).then(
          () => this.startAndStop(),
          () => undefined,
        );
      }
    }
  }

  /** A new owner's mirror may not show the policy yet, and a cursor that is deleted takes its backlog with it. */
  private async retireUnlisted(): Promise<void> {
    const isUnlisted = ({ cluster }: Replicator): boolean => !this.peers.includes(cluster) && !this.isStopped;
    const unlisted = this.replicators.filter(isUnlisted);
    if (unlisted.length === 0 || this.isRetiring || this.scope.context.isDeletionHeld?.()) return;
    this.isRetiring = true;
    // The next round of upkeep asks again.
    const stored = await this.geo.storedClustersOf(this.scope.name).catch(() => undefined);
    this.isRetiring = false;
    const gone = unlisted.filter((each) => isUnlisted(each) && stored?.includes(each.cluster) === false);
    for (const { cluster } of gone) this.parts.cursors.delete(cursorNameOf(cluster));
    this.replicators = this.replicators.filter((replicator) => !gone.includes(replicator));
    this.parts.replicas.peersChanged();
    if (gone.length > 0) this.parts.upkeep.release();
  }

  private unlisted(cluster: string): GemingaError {
    return notListed(this.scope.name.full, cluster, this.scope.context.geo?.cluster ?? 'this cluster');
  }
}

export function notListed(topic: string, sender: string, receiver: string): GemingaError {
  return new GemingaError(
    'NotAllowed',
    `the replication policy of ${topic} in ${receiver} does not list ${quote(sender)}`,
  );
}
