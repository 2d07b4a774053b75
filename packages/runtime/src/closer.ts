import type { Service } from './shutdown.ts';

interface Closable {
  close(): unknown;
}

/** The parts of a service, which close in the reverse of the order that they were added in. */
export class Closer implements Service {
  private readonly parts: Closable[] = [];
  private closing: Promise<void> | undefined;

  /** Runs `start`. If it fails halfway, what it had added is closed. */
  static async assemble<T>(start: (parts: Closer) => Promise<T>): Promise<T> {
    const parts = new Closer();
    try {
      return await start(parts);
    } catch (error) {
      // The failure to start is the one worth reporting.
      await parts.close().catch(() => undefined);
      throw error;
    }
  }

  add<Part extends Closable>(part: Part): Part {
    this.parts.push(part);
    return part;
  }

  /** Closes every part even if one fails, and then throws the first failure. */
  close(): Promise<void> {
    return (this.closing ??= this.closeInTurn());
  }

  private async closeInTurn(): Promise<void> {
    const failures: unknown[] = [];
    for (const part of this.parts.toReversed()) {
      try {
        await part.close();
      } catch (error) {
        failures.push(error);
      }
    }
    if (failures.length > 0) throw failures[0];
  }
}
