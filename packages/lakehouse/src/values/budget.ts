import { misfit } from './misfit.ts';

const CELLS_MIN = 4096;
const CELLS_PER_BYTE_MAX = 32;
const CELLS_MAX = 8_000_000;
const CHARACTERS_PER_CELL = 8;
const DEPTH_MAX = 200;

/** What one message may grow into. Nulls and defaults take no bytes, so a few bytes can claim any number of them. */
export class Budget {
  private cellsLeft = 0;
  private depth = 0;

  reset(messageBytes: number): void {
    this.cellsLeft = Math.min(CELLS_MIN + CELLS_PER_BYTE_MAX * messageBytes, CELLS_MAX);
    this.depth = 0;
  }

  /** Returns what takes back all that is spent from now on. */
  mark(): () => void {
    const { cellsLeft, depth } = this;
    return () => {
      this.cellsLeft = cellsLeft;
      this.depth = depth;
    };
  }

  spend(cellCount: number): void {
    this.cellsLeft -= cellCount;
    if (this.cellsLeft < 0) throw misfit('it has more values than a message of its size may have');
  }

  /** For text that the message need not spell out, such as an enum's symbol. */
  spendOn(text: string): string {
    this.spend(Math.floor(text.length / CHARACTERS_PER_CELL));
    return text;
  }

  /** Goes into a record, a list or a map. */
  enter(cellCount: number): void {
    if (++this.depth > DEPTH_MAX) throw misfit(`it is nested more than ${DEPTH_MAX} deep`);
    this.spend(cellCount);
  }

  leave(): void {
    this.depth--;
  }
}
