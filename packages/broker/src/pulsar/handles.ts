import { GemingaError, type Uint64 } from '@geminga/protocol';
import type { Clock, Timer } from '@geminga/runtime';

/** Longer than a lookup waits, and shorter than the 30 s after which clients give up without a reason. */
const OPEN_TIMEOUT_MS = 20_000;
export const HANDLES_MAX = 50_000;

interface Closable {
  /** Why the broker ended it, if it has. */
  readonly endReason: GemingaError | undefined;
  close(hasVanished?: boolean): Promise<void>;
}

export interface Opening {
  /** It now waits for its turn, with no time limit. `giveUp` ends that. Returns false if it is cancelled already. */
  waitInLine(giveUp: () => void): boolean;
}

/** A connection's producers, or its consumers, by the ids that the client chose. Repeats are harmless. */
export class Handles<Handle extends Closable> {
  private readonly open = new Map<Uint64, Handle>();
  /** The latest attempt to open each id, until it has settled. */
  private readonly attempts = new Map<Uint64, Attempt>();

  constructor(
    private readonly clock: Clock,
    private readonly kind: 'producers' | 'consumers',
  ) {}

  get(id: Uint64): Handle | undefined {
    return this.open.get(id);
  }

  all(): Iterable<Handle> {
    return this.open.values();
  }

  /** `announce` runs in the same step that opens the handle, so that news of its end cannot come first. */
  async getOrOpen(
    id: Uint64,
    create: (opening: Opening) => Promise<Handle>,
    announce: (handle: Handle) => void,
  ): Promise<void> {
    const existing = this.open.get(id);
    if (existing) {
      announce(existing);
      return;
    }
    const earlier = this.attempts.get(id);
    if (earlier && !earlier.isCancelled) {
      throw new GemingaError('Unavailable', `handle ${id} is still being opened`);
    }
    if (this.open.size + this.attempts.size >= HANDLES_MAX)
      throw new GemingaError('Throttled', `a connection has at most ${HANDLES_MAX} ${this.kind}`);

    const attempt = new Attempt(this.clock, earlier, async (opening) => {
      const handle = await create(opening);
      if (handle.endReason) throw handle.endReason;
      if (attempt.isCancelled) return handle.close();
      this.attempts.delete(id);
      this.open.set(id, handle);
      announce(handle);
    });
    this.attempts.set(id, attempt);
    void attempt.settled.then(() => this.attempts.get(id) === attempt && this.attempts.delete(id));
    return attempt.outcome;
  }

  /** Drops a handle that has ended. Returns false if the id does not stand for it any more. */
  forget(id: Uint64, handle: Handle): boolean {
    return this.open.get(id) === handle && this.open.delete(id);
  }

  /** Closes the handle, or cancels its opening. An unknown id is no error. */
  async close(id: Uint64, hasVanished = false): Promise<void> {
    const handle = this.open.get(id);
    this.open.delete(id);
    this.attempts.get(id)?.cancel(`handle ${id} was closed while it was being opened`);
    await handle?.close(hasVanished);
  }

  async clientLeft(): Promise<void> {
    await Promise.allSettled(
      [...this.open.keys(), ...this.attempts.keys()].map((id) => this.close(id, true)),
    );
  }
}

/** One try at opening a handle. Its client is answered when it is cancelled, though its work may go on. */
class Attempt implements Opening {
  isCancelled = false;
  readonly outcome: Promise<void>;
  readonly settled: Promise<void>;
  private readonly timeout: Timer;
  private reject!: (reason: unknown) => void;
  private giveUp: (() => void) | undefined;

  /** It waits for an `earlier` one, which would otherwise hold the name or subscription that it wants. */
  constructor(
    private readonly clock: Clock,
    earlier: Attempt | undefined,
    work: (opening: Opening) => Promise<void>,
  ) {
    this.timeout = clock.after(OPEN_TIMEOUT_MS, () => {
      this.cancel(`the topic was not ready within ${OPEN_TIMEOUT_MS / 1000} s`);
    });
    const working = earlier
      ? earlier.settled.then(() => (this.isCancelled ? undefined : work(this)))
      : work(this);
    this.settled = working.catch(() => undefined);
    this.outcome = new Promise<void>((resolve, reject) => {
      this.reject = reject;
      working.then(resolve, reject);
    }).finally(() => this.timeout.cancel());
  }

  waitInLine(giveUp: () => void): boolean {
    this.timeout.cancel();
    // The topic is calling us, and must not be called back yet.
    if (this.isCancelled) this.clock.defer(giveUp);
    else this.giveUp = giveUp;
    return !this.isCancelled;
  }

  cancel(why: string): void {
    this.isCancelled = true;
    this.reject(new GemingaError('Unavailable', why));
    this.giveUp?.();
  }
}
