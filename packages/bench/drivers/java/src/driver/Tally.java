package driver;

import java.util.BitSet;

/** What one subscription has received. */
final class Tally {
  private final BitSet seen = new BitSet();
  private final int[] nextInLane;
  private volatile int count;

  /** Messages whose numbers are equal modulo `laneCount` must arrive in order. With 0, none must. */
  Tally(int laneCount) {
    nextInLane = new int[laneCount];
    for (int lane = 0; lane < laneCount; lane++) nextInLane[lane] = lane;
  }

  /** False for a repeat. */
  synchronized boolean add(int number) {
    if (seen.get(number)) return false;
    if (nextInLane.length > 0) {
      int lane = number % nextInLane.length;
      if (number != nextInLane[lane]) {
        throw new IllegalStateException("message " + number + " arrived before " + nextInLane[lane]);
      }
      nextInLane[lane] += nextInLane.length;
    }
    seen.set(number);
    count++;
    return true;
  }

  int count() {
    return count;
  }
}
