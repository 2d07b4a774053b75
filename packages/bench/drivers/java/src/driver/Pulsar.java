package driver;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.pulsar.client.api.BatcherBuilder;
import org.apache.pulsar.client.api.Consumer;
import org.apache.pulsar.client.api.ConsumerBuilder;
import org.apache.pulsar.client.api.Message;
import org.apache.pulsar.client.api.Producer;
import org.apache.pulsar.client.api.PulsarClient;
import org.apache.pulsar.client.api.PulsarClientException;
import org.apache.pulsar.client.api.Schema;
import org.apache.pulsar.client.api.SizeUnit;
import org.apache.pulsar.client.api.SubscriptionInitialPosition;
import org.apache.pulsar.client.api.SubscriptionType;

/** Pulsar's Java client, set the same way for Apache Pulsar and for Geminga. */
final class Pulsar implements Client {
  private static final int CUMULATIVE_ACK_EVERY = 100;

  private final Setup setup;
  private final PulsarClient client;
  private final List<Producer<byte[]>> producers;
  private final List<Thread> consumers = new ArrayList<>();
  private volatile boolean isOpen = true;

  @SuppressWarnings("deprecation") // Statistics are on by default, and cost something for each message.
  Pulsar(Setup setup) throws Exception {
    this.setup = setup;
    client =
        PulsarClient.builder()
            .serviceUrl(setup.addresses().get(0))
            .memoryLimit(0, SizeUnit.BYTES)
            .statsInterval(0, MILLISECONDS)
            .build();
    var opening = new ArrayList<CompletableFuture<Producer<byte[]>>>();
    for (String topic : setup.topics()) {
      for (int subscription = 0; subscription < setup.subscriptionCount(); subscription++) {
        consumerOf(topic, subscription).subscribe().close();
      }
      opening.add(
          client
              .newProducer()
              .topic(topic)
              .enableBatching(setup.batching())
              .batcherBuilder(setup.keyCount() > 0 ? BatcherBuilder.KEY_BASED : BatcherBuilder.DEFAULT)
              .batchingMaxPublishDelay(1, MILLISECONDS)
              .batchingMaxBytes(1024 * 1024)
              .maxPendingMessages(0)
              .sendTimeout(0, MILLISECONDS)
              .createAsync());
    }
    producers = opening.stream().map(CompletableFuture::join).toList();
  }

  @Override
  public void send(int topic, String key, byte[] payload, Runnable confirmed) {
    var message = producers.get(topic).newMessage().value(payload);
    if (key != null) message.key(key);
    message
        .sendAsync()
        .whenComplete(
            (id, error) -> {
              if (error != null) Main.fail(error);
              confirmed.run();
            });
  }

  @Override
  public void consume(Receiver receiver) throws Exception {
    for (String topic : setup.topics()) {
      for (int subscription = 0; subscription < setup.subscriptionCount(); subscription++) {
        for (int i = 0; i < setup.consumerCount(); i++) {
          var consumer = consumerOf(topic, subscription).subscribe();
          int index = subscription;
          consumers.add(new Thread(() -> follow(consumer, index, receiver)));
        }
      }
    }
    consumers.forEach(Thread::start);
  }

  @Override
  public void close() throws Exception {
    isOpen = false;
    consumers.forEach(Thread::interrupt);
    for (Thread consumer : consumers) consumer.join();
    client.close();
  }

  private ConsumerBuilder<ByteBuffer> consumerOf(String topic, int subscription) {
    var type =
        switch (setup.mode()) {
          case "shared" -> SubscriptionType.Shared;
          case "key_shared" -> SubscriptionType.Key_Shared;
          default -> SubscriptionType.Exclusive;
        };
    return client
        .newConsumer(Schema.BYTEBUFFER)
        .topic(topic)
        .subscriptionName("s" + subscription)
        .subscriptionType(type)
        .subscriptionInitialPosition(SubscriptionInitialPosition.Earliest)
        .receiverQueueSize(10_000)
        .poolMessages(true);
  }

  /** A thread that waits in `receive` costs the client less than a listener, which is a task for each message. */
  private void follow(Consumer<ByteBuffer> consumer, int subscription, Receiver receiver) {
    boolean acksEach = !setup.mode().equals("exclusive");
    try {
      for (int count = 1; ; count++) {
        Message<ByteBuffer> message = consumer.receive();
        receiver.received(subscription, message.getValue());
        if (acksEach) consumer.acknowledgeAsync(message);
        else if (count % CUMULATIVE_ACK_EVERY == 0) consumer.acknowledgeCumulativeAsync(message);
        message.release();
      }
    } catch (PulsarClientException error) {
      if (isOpen) Main.fail(error);
    }
  }
}
