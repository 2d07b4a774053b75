import type { Topic } from '@geminga/topic';

/** Tells a bundle's topics that are in use from those that rest, so that periodic work need not walk them all. */
export class Roster {
  /** How many topics have come or gone. */
  changeCount = 0;
  private readonly inUse = new Set<Topic>();
  /** The one that has waited longest for a visit comes first. */
  private readonly resting = new Set<Topic>();

  /** No other has had traffic since its last visit. */
  get awake(): Iterable<Topic> {
    return this.inUse;
  }

  get size(): number {
    return this.inUse.size + this.resting.size;
  }

  get restingCount(): number {
    return this.resting.size;
  }

  add(topic: Topic): void {
    this.inUse.add(topic);
    this.changeCount++;
  }

  delete(topic: Topic): void {
    if (this.inUse.delete(topic) || this.resting.delete(topic)) this.changeCount++;
  }

  wake(topic: Topic): void {
    if (this.resting.delete(topic)) this.inUse.add(topic);
  }

  /** Visits all that are awake, and the next `restingMax` of the others. */
  visit(restingMax: number, maintain: (topic: Topic) => void): void {
    let left = restingMax;
    for (const topic of this.resting) {
      if (left-- <= 0) break;
      this.wake(topic);
    }
    for (const topic of this.inUse) {
      maintain(topic);
      if (topic.isResting && this.inUse.delete(topic)) this.resting.add(topic);
    }
  }
}
