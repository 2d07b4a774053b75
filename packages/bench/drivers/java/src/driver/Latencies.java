package driver;

import java.util.Arrays;

final class Latencies {
  record Percentiles(double p50Ms, double p99Ms) {}

  private float[] samplesMs = new float[1 << 20];
  private int count;

  synchronized void addSince(long dueNs) {
    if (count == samplesMs.length) samplesMs = Arrays.copyOf(samplesMs, 2 * count);
    samplesMs[count++] = (System.nanoTime() - dueNs) / 1e6f;
  }

  /** Starts afresh. Null without samples. */
  synchronized Percentiles take() {
    if (count == 0) return null;
    Arrays.sort(samplesMs, 0, count);
    var percentiles = new Percentiles(samplesMs[(int) (count * 0.5)], samplesMs[(int) (count * 0.99)]);
    count = 0;
    return percentiles;
  }
}
