import { type Clock, type Logger, Pauses } from '@geminga/runtime';
import { type ClientDuplexStream, type ServiceError, status } from '@grpc/grpc-js';
import type { Change, Watch, Watcher } from '../store.ts';
import { EtcdFailure } from './failures.ts';
import type { KeyRange, Keyspace } from './keyspace.ts';
import type { Member } from './member.ts';
import type { Members } from './members.ts';
import { EVENT_DELETE, WATCH, type WatchRequest, type WatchResponse } from './wire.ts';

const RETRY_MS = 100;
const REFUSED_RETRY_MS = 2000;

export interface WatchContext {
  readonly members: Members;
  readonly keys: Keyspace;
  readonly clock: Clock;
  readonly logger: Logger;
}

/** A watch on a stream of its own, which it opens again after the last revision that it delivered. */
export class EtcdWatch implements Watch {
  private readonly pauses: Pauses;
  private stream: ClientDuplexStream<WatchRequest, WatchResponse> | undefined;
  private wasCreated = false;

  constructor(
    private readonly range: KeyRange,
    private deliveredRevision: number,
    private readonly watcher: Watcher,
    private readonly context: WatchContext,
  ) {
    this.pauses = new Pauses(context.clock);
  }

  /** Resolves when the watch has ended. */
  async run(): Promise<void> {
    const { members, logger } = this.context;
    const moves = members.moved.subscribe(() => this.stream?.cancel());
    for (let refusals = 0; !this.pauses.isStopped();) {
      const refusal = await this.attempt().catch((err: unknown) => {
        logger.debug({ err }, 'a watch cannot reach etcd yet');
      });
      // The first refusal is most likely of a token that has expired.
      refusals = refusal ? refusals + 1 : 0;
      if (refusals === 2) logger.warn({ err: refusal }, 'etcd refuses a watch; will keep trying');
      await this.pauses.wait(refusals < 2 ? RETRY_MS : REFUSED_RETRY_MS);
    }
    moves.cancel();
  }

  cancel(): void {
    this.pauses.stop();
    this.stream?.cancel();
  }

  /** Follows one stream to its end. Resolves with etcd's reason, if it cancelled the watch. */
  private async attempt(): Promise<EtcdFailure | undefined> {
    const { members } = this.context;
    const member = await members.ready(members.deadline());
    const stream = await member.stream(WATCH, members.deadline());
    const ended = this.follow(member, stream);
    if (this.pauses.isStopped() || (members.inUse ?? member) !== member) stream.cancel();
    return ended;
  }

  private follow(
    member: Member,
    stream: ClientDuplexStream<WatchRequest, WatchResponse>,
  ): Promise<EtcdFailure | undefined> {
    this.stream = stream;
    return new Promise((resolve) => {
      stream.on('end', () => resolve(undefined));
      stream.on('error', (error: ServiceError) => {
        if (error.code !== status.CANCELLED) this.context.members.doubt(member);
        resolve(undefined);
      });
      stream.on('data', (response: WatchResponse) => {
        if (this.pauses.isStopped() || stream !== this.stream) return;
        if (this.isHistoryGone(response)) {
          this.cancel();
          this.watcher.compacted();
        } else if (response.canceled) {
          member.signOut();
          resolve(EtcdFailure.of(member.endpoint, { code: status.UNKNOWN, details: response.cancelReason }));
          stream.cancel();
        } else {
          this.deliver(response);
        }
      });
      // One revision early: in older releases, a watch that starts right at a compaction misses the deletes of
      // that revision (etcd issue 18089). This way it is told of the compaction instead.
      stream.write({ createRequest: { ...this.range, startRevision: Math.max(1, this.deliveredRevision) } });
    });
  }

  private isHistoryGone({ compactRevision, created, header }: WatchResponse): boolean {
    // An etcd that is behind what it told us before was restored from a backup.
    const wentBack = created && this.wasCreated && header.revision.toNumber() < this.deliveredRevision;
    return wentBack || !compactRevision.isZero();
  }

  /** A response holds whole revisions, since we do not ask for fragments. */
  private deliver({ created, events }: WatchResponse): void {
    const { keys } = this.context;
    this.wasCreated ||= created;
    const fresh = events.filter(({ kv }) => kv.modRevision.toNumber() > this.deliveredRevision);
    const last = fresh.at(-1);
    if (!last) return;
    this.deliveredRevision = last.kv.modRevision.toNumber();
    this.watcher.changed(
      fresh.map(({ type, kv }): Change => {
        if (type !== EVENT_DELETE) return { kind: 'put', item: keys.itemOf(kv) };
        return { kind: 'delete', key: keys.decode(kv.key), revision: kv.modRevision.toNumber() };
      }),
    );
  }
}
