package driver;

import java.nio.ByteBuffer;

/** One system's client. Making it creates the topics, their subscriptions and their producers. */
interface Client {
  interface Receiver {
    void received(int subscription, ByteBuffer payload);
  }

  /** The key is null unless the workload has keys. */
  void send(int topic, String key, byte[] payload, Runnable confirmed);

  /** Starts all consumers, which acknowledge what they have handed to the receiver. */
  void consume(Receiver receiver) throws Exception;

  void close() throws Exception;
}
