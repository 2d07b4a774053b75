import { GemingaError, type Uint64 } from '@geminga/protocol';

interface Closable {
  /** Why the broker ended it, if it has. */
  readonly endReason: GemingaError | undefined;
  close(): Promise<void>;
}

/** A connection's producers, or its consumers, by the ids that the client chose. Repeats are harmless. */
export class Handles<Handle extends Closable> {
  private readonly open = new Map<Uint64, Handle>();
  /** One token for each attempt, so that an attempt can tell that it was cancelled. */
  private readonly attempts = new Map<Uint64, object>();

  get(id: Uint64): Handle | undefined {
    return this.open.get(id);
  }

  all(): Iterable<Handle> {
    return this.open.values();
  }

  async getOrOpen(id: Uint64, create: () => Promise<Handle>): Promise<Handle> {
    const existing = this.open.get(id);
    if (existing) return existing;
    if (this.attempts.has(id)) throw new GemingaError('Unavailable', `handle ${id} is still being opened`);

    const attempt = {};
    this.attempts.set(id, attempt);
    try {
      const handle = await create();
      if (handle.endReason) throw handle.endReason;
      if (this.attempts.get(id) === attempt) {
        this.open.set(id, handle);
        return handle;
      }
      await handle.close();
      throw new GemingaError('Unavailable', `handle ${id} was closed while it was being opened`);
    } finally {
      if (this.attempts.get(id) === attempt) this.attempts.delete(id);
    }
  }

  /** Drops a handle that has ended. Returns false if the id does not stand for it any more. */
  forget(id: Uint64, handle: Handle): boolean {
    return this.open.get(id) === handle && this.open.delete(id);
  }

  /** Closes the handle, or cancels its opening. An unknown id is no error. */
  async close(id: Uint64): Promise<void> {
    const handle = this.open.get(id);
    this.open.delete(id);
    this.attempts.delete(id);
    await handle?.close();
  }

  async closeAll(): Promise<void> {
    this.attempts.clear();
    await Promise.allSettled([...this.open.keys()].map((id) => this.close(id)));
  }
}
