import { GemingaError } from '@geminga/protocol';
import { Pauses, Signal } from '@geminga/runtime';
import { closedError, isOutage } from './failures.ts';
import { Member, type MemberOptions } from './member.ts';
import { type Method, RANGE, type Reply } from './wire.ts';

export const CALL_TIMEOUT_MS = 5000;
/** A member that has been quiet this long is asked for a sign of life, and has as long again to give one. */
const QUIET_MS = 500;
const PROBE_TIMEOUT_MS = 3000;
const RETRY_MS = 100;
/** Each try of a password costs etcd a bcrypt hash. */
const REFUSED_RETRY_MS = 2000;
const WARN_AFTER_MS = 2000;

/** Sends calls to one member that is known to work, and looks for another as soon as that is in doubt. */
export class Members {
  /** Another member is in use now. */
  readonly moved = new Signal();
  readonly all: readonly Member[];
  private current: Member | undefined;
  private readonly settled = new Signal();
  private readonly pauses: Pauses;
  private readonly failures = new Map<Member, GemingaError>();
  private answers = 0;
  private highestRevision = 0;

  /** `probeKey` is any key that we may read. */
  constructor(
    endpoints: readonly string[],
    private readonly probeKey: Buffer,
    private readonly options: MemberOptions,
    private readonly onWentBack?: (reason: GemingaError) => void,
  ) {
    this.all = endpoints.map((endpoint) => new Member(endpoint, options));
    this.pauses = new Pauses(options.clock);
  }

  /** Asks every member once, and takes the first that answers. */
  async connect(): Promise<void> {
    try {
      this.current = await Promise.any(this.all.map((member) => this.probe(member).then(() => member)));
    } catch {
      throw this.unreachable();
    }
    void this.supervise();
  }

  /** The member in use, unless one is being looked for. */
  get inUse(): Member | undefined {
    return this.current;
  }

  deadline(): number {
    return this.options.clock.monotonic() + CALL_TIMEOUT_MS;
  }

  async ready(deadlineMs: number): Promise<Member> {
    const { clock } = this.options;
    if (this.current?.isConnected === false) this.doubt(this.current);
    const look = (): Member | null | undefined => (this.pauses.isStopped() ? null : this.current);
    const member = await this.settled.until(look, clock, Math.max(0, deadlineMs - clock.monotonic()));
    if (member === null) throw closedError();
    if (!member) throw this.unreachable('Unavailable');
    return member;
  }

  /** For writes. It waits for a member that works, and is never sent to a second. */
  async once<Request, Response extends Reply>(
    method: Method<Request, Response>,
    request: Request,
    deadlineMs = this.deadline(),
  ): Promise<Response> {
    const member = await this.ready(deadlineMs);
    try {
      const response = await member.call(method, request, deadlineMs);
      if (member === this.current) this.answers++;
      this.highestRevision = Math.max(this.highestRevision, response.header.revision.toNumber());
      return response;
    } catch (error) {
      if (isOutage(error)) this.doubt(member);
      throw error;
    }
  }

  /** For what does no harm when it happens twice. */
  async repeating<Request, Response extends Reply>(
    method: Method<Request, Response>,
    request: Request,
  ): Promise<Response> {
    const deadlineMs = this.deadline();
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.once(method, request, deadlineMs);
      } catch (error) {
        if (!isOutage(error) || this.options.clock.monotonic() + RETRY_MS >= deadlineMs) throw error;
        if (attempt > 0) await this.pauses.wait(RETRY_MS);
      }
    }
  }

  /** Holds calls back until some member, which may be this one, has shown that it works. */
  doubt(suspect: Member): void {
    if (suspect !== this.current || this.pauses.isStopped()) return;
    this.current = undefined;
    const search = new Pauses(this.options.clock);
    const ending = this.settled.subscribe(() => {
      ending.cancel();
      search.stop();
    });
    for (const member of new Set([suspect, ...this.all])) void this.court(member, suspect, search);
    void this.reportIfLong(search);
  }

  close(): void {
    this.pauses.stop();
    this.settled.emit();
    for (const member of this.all) member.close();
  }

  private async court(member: Member, suspect: Member, search: Pauses): Promise<void> {
    // Moving fails the calls under way, so a member that is merely busy gets a head start.
    if (member !== suspect && suspect.isConnected) await search.wait(RETRY_MS);
    while (!search.isStopped()) {
      const works = await succeeds(this.probe(member));
      const isRefused = this.failures.get(member)?.retryable === false;
      if (!works) await search.wait(isRefused ? REFUSED_RETRY_MS : RETRY_MS);
      else if (!search.isStopped()) this.settle(member, suspect);
    }
  }

  private async reportIfLong(search: Pauses): Promise<void> {
    const { logger } = this.options;
    await search.wait(WARN_AFTER_MS);
    if (search.isStopped()) return;
    logger.warn({ reason: this.unreachable().message }, 'etcd is away');
    const ending = this.settled.subscribe(() => {
      ending.cancel();
      if (this.current) logger.info({}, 'etcd is back');
    });
  }

  private settle(member: Member, suspect: Member): void {
    this.current = member;
    this.settled.emit();
    if (member === suspect) return;
    this.options.logger.info({ from: suspect.endpoint, to: member.endpoint }, 'moved to another etcd member');
    this.moved.emit();
    suspect.reset();
  }

  /** A frozen member closes no connection, and a watch on it would stay silent for ever. */
  private async supervise(): Promise<void> {
    while (!this.pauses.isStopped()) {
      const { current, answers } = this;
      await this.pauses.wait(QUIET_MS);
      if (!current || current !== this.current || answers !== this.answers) continue;
      const works = await succeeds(this.probe(current, QUIET_MS));
      if (!works && answers === this.answers) this.doubt(current);
    }
  }

  /** A linearizable read, which only a member in touch with a quorum can answer. */
  private async probe(member: Member, timeoutMs = PROBE_TIMEOUT_MS): Promise<void> {
    const deadlineMs = this.options.clock.monotonic() + timeoutMs;
    const { highestRevision } = this;
    try {
      const { header } = await member.call(RANGE, { key: this.probeKey, countOnly: true }, deadlineMs);
      this.checkNotBehind(header.revision.toNumber(), highestRevision);
      this.failures.delete(member);
    } catch (error) {
      const failure = GemingaError.from(error);
      this.failures.set(member, failure);
      member.redialIfUnconnected();
      throw failure;
    }
  }

  /** Revisions are what fences, and what is in memory is known by them. None of that holds once they repeat. */
  private checkNotBehind(revision: number, seenBefore: number): void {
    this.highestRevision = Math.max(this.highestRevision, revision);
    if (revision >= seenBefore || !this.onWentBack || this.pauses.isStopped()) return;
    const reason = new GemingaError(
      'NotAllowed',
      `etcd has gone back from revision ${seenBefore} to ${revision}: it was restored from a backup, ` +
        'or is that of a different cluster, and this process has to start afresh',
    );
    this.close();
    this.onWentBack(reason);
    throw reason;
  }

  private unreachable(code?: 'Unavailable'): GemingaError {
    const refusal = [...this.failures.values()].find((failure) => !failure.retryable);
    const reasons = this.all.map(
      (member) => this.failures.get(member)?.message ?? `etcd at ${member.endpoint}: no answer in time`,
    );
    return new GemingaError(code ?? refusal?.code ?? 'Unavailable', `cannot use ${reasons.join('; ')}`);
  }
}

function succeeds(attempt: Promise<void>): Promise<boolean> {
  return attempt.then(
    () => true,
    () => false,
  );
}
