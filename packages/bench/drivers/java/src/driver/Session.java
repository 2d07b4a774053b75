package driver;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Paces one workload's messages, and checks and times their arrival. */
final class Session {
  record Outcome(
      int messageCount,
      double seconds,
      int repeatCount,
      Latencies.Percentiles confirmation,
      Latencies.Percentiles receipt) {}

  private static final long TICK_NS = 1_000_000;
  private static final long PATIENCE_NS = 60_000_000_000L;
  private static final int LAG_WINDOWS = 4;
  private static final int LAG_MIN = 1000;

  private final Setup setup;
  private final Client client;
  private final Payloads payloads;
  private final String[] keys;
  private final Tally[] tallies;
  private final Latencies confirmations = new Latencies();
  private final Latencies receipts = new Latencies();
  private final AtomicInteger confirmedCount = new AtomicInteger();
  private final AtomicInteger repeatCount = new AtomicInteger();
  private final Thread sender = Thread.currentThread();
  private final Runnable untimedConfirmation = this::confirmed;
  private volatile BooleanSupplier awaited;
  private volatile boolean isTimed;
  private boolean isConsuming;
  private int sentCount;

  Session(Setup setup, Client client) {
    this.setup = setup;
    this.client = client;
    payloads = new Payloads(setup.messageBytes());
    keys = IntStream.range(0, setup.keyCount()).mapToObj(key -> "key-" + key).toArray(String[]::new);
    int laneCount = setup.mode().equals("shared") ? 0 : Math.max(keys.length, setup.topics().size());
    tallies =
        IntStream.range(0, setup.subscriptionCount()).mapToObj(i -> new Tally(laneCount)).toArray(Tally[]::new);
  }

  Outcome consume() throws Exception {
    long startNs = System.nanoTime();
    isConsuming = true;
    client.consume(this::received);
    return finish(0, startNs);
  }

  Outcome publish(Load load) {
    int first = sentCount;
    long startNs = System.nanoTime();
    isTimed = load.rate() > 0;
    if (isTimed) publishAtRate(load, startNs);
    else publishAtPeak(load, startNs);
    return finish(first, startNs);
  }

  void close() throws Exception {
    client.close();
  }

  private void publishAtPeak(Load load, long startNs) {
    long endNs = startNs + (long) (load.durationMs() * 1e6);
    long end = (long) sentCount + load.messageCount();
    int lagMax = Math.max(LAG_MIN, LAG_WINDOWS * load.window());
    int refill = Math.max(1, load.window() / 8);
    while (sentCount < end && System.nanoTime() < endNs) {
      int next = (int) Math.min(end, sentCount + refill);
      await(() -> next - confirmedCount.get() <= load.window() && hasReceived(next - lagMax));
      while (sentCount < next) send(0, untimedConfirmation);
    }
  }

  /** A sender that falls behind catches up, and its messages keep the times at which they were due. */
  private void publishAtRate(Load load, long startNs) {
    int first = sentCount;
    for (int tick = 1; tick <= load.durationMs(); tick++) {
      long dueNs = startNs + tick * TICK_NS;
      int next = first + (int) (tick * load.rate() / 1000);
      if (next == sentCount) continue;
      for (long earlyNs; (earlyNs = dueNs - System.nanoTime()) > 0; ) LockSupport.parkNanos(earlyNs);
      Runnable timedConfirmation =
          () -> {
            confirmations.addSince(dueNs);
            confirmed();
          };
      while (sentCount < next) send(dueNs, timedConfirmation);
    }
  }

  private void send(long dueNs, Runnable confirmation) {
    int number = sentCount++;
    String key = keys.length == 0 ? null : keys[number % keys.length];
    client.send(number % setup.topics().size(), key, payloads.make(number, dueNs), confirmation);
  }

  private Outcome finish(int first, long startNs) {
    int end = sentCount;
    await(() -> confirmedCount.get() == end && hasReceived(end));
    double seconds = (System.nanoTime() - startNs) / 1e9;
    isTimed = false;
    return new Outcome(end - first, seconds, repeatCount.getAndSet(0), confirmations.take(), receipts.take());
  }

  private void confirmed() {
    confirmedCount.incrementAndGet();
    wakeIfDone();
  }

  private void received(int subscription, ByteBuffer payload) {
    if (isTimed) receipts.addSince(Payloads.dueNsOf(payload));
    if (!tallies[subscription].add(payloads.numberOf(payload))) repeatCount.incrementAndGet();
    wakeIfDone();
  }

  private boolean hasReceived(int count) {
    if (!isConsuming) return true;
    for (Tally tally : tallies) if (tally.count() < count) return false;
    return true;
  }

  private void wakeIfDone() {
    BooleanSupplier condition = awaited;
    if (condition != null && condition.getAsBoolean()) LockSupport.unpark(sender);
  }

  private void await(BooleanSupplier condition) {
    awaited = condition;
    long progress = -1;
    for (long checkNs = System.nanoTime(); !condition.getAsBoolean(); LockSupport.parkNanos(PATIENCE_NS / 60)) {
      if (System.nanoTime() < checkNs) continue;
      if (progress == progress()) throw new IllegalStateException(shortfall());
      progress = progress();
      checkNs = System.nanoTime() + PATIENCE_NS;
    }
    awaited = null;
  }

  private long progress() {
    long sum = confirmedCount.get();
    for (Tally tally : tallies) sum += tally.count();
    return sum;
  }

  private String shortfall() {
    int receivedCount = IntStream.range(0, tallies.length).map(i -> tallies[i].count()).min().orElse(0);
    return "of %d messages, %d were confirmed and %d arrived".formatted(sentCount, confirmedCount.get(), receivedCount);
  }
}
