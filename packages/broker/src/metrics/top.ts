/** The items with the highest scores above zero, among any number that are offered. */
export class Top<Item> {
  private scored: { readonly item: Item; readonly score: number }[] = [];
  private threshold = 0;

  constructor(private readonly countMax: number) {}

  /** Highest first. */
  get items(): Item[] {
    this.cut();
    return this.scored.map(({ item }) => item);
  }

  offer(item: Item, score: number): void {
    if (score > this.threshold && this.scored.push({ item, score }) > 2 * this.countMax) this.cut();
  }

  private cut(): void {
    this.scored = this.scored.sort((one, other) => other.score - one.score).slice(0, this.countMax);
    if (this.scored.length === this.countMax) this.threshold = this.scored.at(-1)?.score ?? Infinity;
  }
}
