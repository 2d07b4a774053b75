import type { ByteBudget } from '@geminga/runtime';

export const OVERDRAFT_BYTES_MAX = 32 * 1024 * 1024;

/**
 * What a door has taken since the publish budget ran out. A connection is paused only once it has been read, so
 * each can add one read, and very many of them would add too much.
 */
export class Overdraft {
  private bytes = 0;
  private readonly clear = (): void => void (this.bytes = 0);

  constructor(private readonly budget: ByteBudget) {}

  get isSpent(): boolean {
    return this.bytes >= OVERDRAFT_BYTES_MAX;
  }

  add(bytes: number): void {
    if (this.bytes === 0) this.budget.whenRoom(this.clear);
    this.bytes += bytes;
  }
}
