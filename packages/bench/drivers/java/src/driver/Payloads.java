package driver;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;

/** Random bytes behind a number and the time at which the message was due. */
final class Payloads {
  private static final int HEADER_BYTES = 12;
  private static final byte[] POOL = new byte[16 * 1024 * 1024];

  static {
    new Random().nextBytes(POOL);
  }

  private final int bytes;

  Payloads(int bytes) {
    this.bytes = bytes;
  }

  byte[] make(int number, long dueNs) {
    byte[] payload = Arrays.copyOfRange(POOL, startOf(number), startOf(number) + bytes);
    ByteBuffer.wrap(payload).putInt(number).putLong(dueNs);
    return payload;
  }

  /** Also checks the length, and a byte from each end. */
  int numberOf(ByteBuffer payload) {
    int at = payload.position();
    int number = payload.getInt(at);
    if (payload.remaining() != bytes
        || payload.get(at + HEADER_BYTES) != POOL[startOf(number) + HEADER_BYTES]
        || payload.get(at + bytes - 1) != POOL[startOf(number) + bytes - 1]) {
      throw new IllegalStateException("message " + number + " arrived damaged");
    }
    return number;
  }

  static long dueNsOf(ByteBuffer payload) {
    return payload.getLong(payload.position() + Integer.BYTES);
  }

  private int startOf(int number) {
    return number % (POOL.length / bytes) * bytes;
  }
}
