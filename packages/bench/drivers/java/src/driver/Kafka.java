package driver;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.ByteBufferDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Kafka's Java client, used as Kafka means it to be: a few producers and one consumer serve many topics, Shared is a
 * share group, and Key_Shared is a partition for each consumer, whose offsets are committed.
 */
final class Kafka implements Client {
  private static final int MIB = 1024 * 1024;
  /** A broker takes one request of a connection at a time, and has this many threads for requests. */
  private static final int PRODUCERS_MAX = 8;
  private static final Duration POLL = Duration.ofMillis(500);

  private final Setup setup;
  private final Admin admin;
  private final List<KafkaProducer<String, byte[]>> producers = new ArrayList<>();
  private final List<Thread> consumers = new ArrayList<>();
  private final int partitionCount;
  private volatile boolean isOpen = true;

  Kafka(Setup setup) throws Exception {
    this.setup = setup;
    partitionCount = setup.mode().equals("key_shared") ? setup.consumerCount() : 1;
    admin = Admin.create(settings(Map.of()));
    var policy = new HashMap<>(Map.of("min.insync.replicas", String.valueOf(setup.replicas() / 2 + 1)));
    if (setup.syncs()) policy.put("flush.messages", "1");
    var topics =
        setup.topics().stream().map(name -> new NewTopic(name, partitionCount, (short) setup.replicas()).configs(policy));
    admin.createTopics(topics.toList()).all().get();
    awaitLeaders();
    while (producers.size() < Math.min(PRODUCERS_MAX, setup.topics().size())) {
      producers.add(new KafkaProducer<>(producerSettings(), new StringSerializer(), new ByteArraySerializer()));
    }
    for (int topic = 0; topic < setup.topics().size(); topic++) producerOf(topic).partitionsFor(setup.topics().get(topic));
  }

  @Override
  public void send(int topic, String key, byte[] payload, Runnable confirmed) {
    producerOf(topic).send(
        new ProducerRecord<>(setup.topics().get(topic), key, payload),
        (stored, error) -> {
          if (error != null) Main.fail(error);
          confirmed.run();
        });
  }

  @Override
  public void consume(Receiver receiver) throws Exception {
    boolean isShared = setup.mode().equals("shared");
    for (int s = 0; s < setup.subscriptionCount(); s++) {
      int subscription = s;
      if (isShared) startAtEarliest(groupOf(subscription));
      for (int c = 0; c < setup.consumerCount(); c++) {
        int partition = c;
        consumers.add(
            new Thread(
                isShared ? () -> share(subscription, receiver) : () -> follow(subscription, partition, receiver)));
      }
    }
    consumers.forEach(Thread::start);
  }

  @Override
  public void close() throws Exception {
    isOpen = false;
    for (Thread consumer : consumers) consumer.join();
    producers.forEach(KafkaProducer::close);
    admin.deleteTopics(setup.topics()).all().get();
    admin.close();
  }

  private KafkaProducer<String, byte[]> producerOf(int topic) {
    return producers.get(topic % producers.size());
  }

  /** A partition that is still being made refuses the first batch and takes the second, which breaks the order. */
  private void awaitLeaders() throws Exception {
    var ends = new HashMap<TopicPartition, OffsetSpec>();
    for (String topic : setup.topics()) {
      for (int partition = 0; partition < partitionCount; partition++) {
        ends.put(new TopicPartition(topic, partition), OffsetSpec.latest());
      }
    }
    for (; ; Thread.sleep(100)) {
      try {
        admin.listOffsets(ends).all().get();
        return;
      } catch (ExecutionException error) {
        if (!(error.getCause() instanceof UnknownTopicOrPartitionException)) throw error;
      }
    }
  }

  private Map<String, Object> producerSettings() {
    if (setup.batching()) {
      int batchBytes = Math.max(256 * 1024, MIB / (setup.topics().size() * partitionCount));
      return settings(
          Map.of("linger.ms", 1, "batch.size", batchBytes, "max.request.size", 16 * MIB, "buffer.memory", 128 * MIB));
    }
    // Each record is a request, and an idempotent producer may have only five of those under way.
    return settings(
        Map.of("linger.ms", 0, "batch.size", 0, "enable.idempotence", false, "max.in.flight.requests.per.connection", 1000));
  }

  private void follow(int subscription, int partition, Receiver receiver) {
    var own = Map.<String, Object>of("auto.offset.reset", "earliest", "max.partition.fetch.bytes", 10 * MIB);
    var bytes = new ByteBufferDeserializer();
    try (var consumer = new KafkaConsumer<ByteBuffer, ByteBuffer>(consumerSettings(subscription, own), bytes, bytes)) {
      consumer.assign(setup.topics().stream().map(topic -> new TopicPartition(topic, partition)).toList());
      while (isOpen) for (var record : consumer.poll(POLL)) receiver.received(subscription, record.value());
    }
  }

  private void share(int subscription, Receiver receiver) {
    var own = Map.<String, Object>of("share.acknowledgement.mode", "explicit");
    var bytes = new ByteBufferDeserializer();
    try (var consumer =
        new KafkaShareConsumer<ByteBuffer, ByteBuffer>(consumerSettings(subscription, own), bytes, bytes)) {
      consumer.subscribe(setup.topics());
      while (isOpen) {
        for (var record : consumer.poll(POLL)) {
          receiver.received(subscription, record.value());
          consumer.acknowledge(record);
        }
      }
    }
  }

  private void startAtEarliest(String group) throws Exception {
    var change = new AlterConfigOp(new ConfigEntry("share.auto.offset.reset", "earliest"), AlterConfigOp.OpType.SET);
    admin
        .incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.GROUP, group), List.of(change)))
        .all()
        .get();
  }

  private String groupOf(int subscription) {
    return setup.topics().get(0) + "-s" + subscription;
  }

  private Map<String, Object> consumerSettings(int subscription, Map<String, Object> own) {
    var all = settings(own);
    all.putAll(Map.of("group.id", groupOf(subscription), "max.poll.records", 2000));
    return all;
  }

  /** The operating system sizes the sockets' buffers, as it does for the other clients. */
  private Map<String, Object> settings(Map<String, Object> own) {
    var all = new HashMap<>(own);
    all.put("bootstrap.servers", String.join(",", setup.addresses()));
    all.putAll(Map.of("send.buffer.bytes", -1, "receive.buffer.bytes", -1, "enable.metrics.push", false));
    return all;
  }
}
