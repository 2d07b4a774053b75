import type { ByteBudget, SharedBudget } from '@geminga/runtime';

/**
 * What a door has taken since the publish budget ran out. A connection is paused only once it has been read, so
 * each can add one read, and very many of them would add too much.
 */
export class Overdraft {
  private bytes = 0;
  private readonly clear = (): void => void (this.bytes = 0);

  /** Its limit follows from that of `input`, and so from the memory, as the number of connections does. */
  constructor(
    private readonly budget: ByteBudget,
    private readonly input: SharedBudget,
  ) {}

  get isSpent(): boolean {
    return this.bytes >= this.input.fullBytes;
  }

  add(bytes: number): void {
    if (this.bytes === 0) this.budget.whenRoom(this.clear);
    this.bytes += bytes;
  }
}
