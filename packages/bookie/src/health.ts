import { GemingaError } from '@geminga/protocol';
import { isOutOfSpace } from './io.ts';
import type { Settings } from './settings.ts';
import type { Space } from './space.ts';

/** Decides what a failed write means. Everything that changes the disk goes through here. */
export class Health {
  /** Once set, nothing more is written: only recovery can tell what the disk holds. */
  failure: GemingaError | undefined;
  /** Until then, a failure is the failure of `Bookie.open`. */
  started = false;

  constructor(
    private readonly settings: Settings,
    private readonly space: Space,
  ) {}

  /**
   * Throws `StorageFull` if `change` ran out of space, which callers survive by trusting nothing that it
   * wrote. Any other failure is fatal.
   */
  async write<T>(change: () => Promise<T>): Promise<T> {
    if (this.failure) throw this.failure;
    try {
      return await change();
    } catch (cause) {
      if (!isOutOfSpace(cause)) throw this.fail(cause);
      this.space.turnReadOnly();
      throw new GemingaError('StorageFull', "the bookie's disk is full", { cause });
    }
  }

  /** For the failures of work that nobody waits for. A full disk only postpones it. */
  readonly absorb = (error: unknown): void => {
    if (!(error instanceof GemingaError && error.code === 'StorageFull')) this.fail(error);
  };

  private fail(cause: unknown): GemingaError {
    if (this.failure) return this.failure;
    const { message } = GemingaError.from(cause);
    this.failure = new GemingaError('Unavailable', `the bookie's storage has failed: ${message}`, { cause });
    if (this.started) this.settings.onFatal(this.failure);
    return this.failure;
  }
}
