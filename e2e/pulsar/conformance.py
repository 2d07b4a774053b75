"""What the official Python client must be able to do. Usage: conformance.py SERVICE_URL [TEST ...]"""

import contextlib
import sys
import threading
import unittest
import uuid

import pulsar
import pulsar.schema
from pulsar import CompressionType, ConsumerType, InitialPosition, MessageId

URL = sys.argv.pop(1)
PATIENCE_MS = 20_000


def numbers(messages):
    return [int(message.data()) for message in messages]


def receive(consumer, count):
    return [consumer.receive(PATIENCE_MS) for _ in range(count)]


def receive_from_any(consumers, count):
    """Yields (consumer, message) until there have been `count`."""
    for _ in range(PATIENCE_MS // 10):
        for consumer in consumers:
            with contextlib.suppress(pulsar.Timeout):
                while count > 0:
                    message = consumer.receive(10)
                    count -= 1
                    yield consumer, message
        if count == 0:
            return
    raise AssertionError(f"{count} messages did not come")


def read_to_end(reader):
    found = []
    while reader.has_message_available():
        found.append(reader.read_next(PATIENCE_MS))
    return numbers(found)


class Conformance(unittest.TestCase):
    def setUp(self):
        self.client = pulsar.Client(URL, logger=pulsar.ConsoleLogger(pulsar.LoggerLevel.Error))
        self.addCleanup(self.client.close)
        self.topic = f"persistent://public/default/{uuid.uuid4()}"

    def subscribe(self, mode=ConsumerType.Exclusive, name="sub", **options):
        options = {"initial_position": InitialPosition.Earliest, "negative_ack_redelivery_delay_ms": 50, **options}
        return self.client.subscribe(self.topic, name, consumer_type=mode, **options)

    def publish(self, values, key=lambda value: None, **options):
        """Sends without waiting, and returns the ids once all are confirmed."""
        producer = self.client.create_producer(self.topic, block_if_queue_full=True, **options)
        outcomes, confirmations = [], threading.Semaphore(0)

        def confirmed(result, message_id):
            outcomes.append((result, message_id.serialize()))
            confirmations.release()

        for value in values:
            producer.send_async(str(value).encode(), confirmed, partition_key=key(value))
        producer.flush()
        for _ in values:
            confirmations.acquire()
        producer.close()
        self.assertEqual({result for result, _ in outcomes}, {pulsar.Result.Ok})
        return [MessageId.deserialize(message_id) for _, message_id in outcomes]

    def publish_batches(self, values, size, **options):
        batching = {"batching_max_messages": size, "batching_max_publish_delay_ms": 60_000}
        return self.publish(values, batching_enabled=True, **batching, **options)

    def assert_backlog(self, consumer, expected):
        """A marker after the backlog shows that nothing else was left, with no waiting for silence."""
        self.publish([-1])
        self.assertEqual(numbers(receive(consumer, len(expected) + 1)), [*expected, -1])

    def test_message_fields(self):
        producer = self.client.create_producer(self.topic, producer_name="till-7")
        sent = producer.send(
            b"\x00\xff",
            properties={"größe": "大"},
            partition_key="key",
            ordering_key="order",
            event_timestamp=1_700_000_000_123,
            sequence_id=2**62 + 1,
        )
        [message] = receive(self.subscribe(), 1)
        self.assertEqual(
            (message.data(), message.properties(), message.partition_key(), message.ordering_key()),
            (b"\x00\xff", {"größe": "大"}, "key", "order"),
        )
        self.assertEqual((message.event_timestamp(), message.producer_name()), (1_700_000_000_123, "till-7"))
        self.assertEqual(str(message.message_id()), str(sent))

    def test_largest_message(self):
        payload = bytes(range(256)) * (5 * 4096 - 1)
        self.client.create_producer(self.topic).send(payload)
        self.assertEqual(receive(self.subscribe(), 1)[0].data(), payload)

    def test_compressed_batches_through_a_small_queue(self):
        codecs = [CompressionType.LZ4, CompressionType.ZLib, CompressionType.ZSTD, CompressionType.SNAPPY]
        for index, codec in enumerate(codecs):
            self.publish_batches(range(index * 500, index * 500 + 500), 100, compression_type=codec)
        self.assertEqual(numbers(receive(self.subscribe(receiver_queue_size=3), 2000)), list(range(2000)))

    def test_exclusive_with_individual_and_cumulative_acks(self):
        self.publish(range(10))
        consumer = self.subscribe()
        with self.assertRaises(pulsar.ConsumerBusy):
            self.subscribe()
        messages = receive(consumer, 10)
        consumer.acknowledge_cumulative(messages[3])
        consumer.acknowledge(messages[6])
        consumer.close()
        self.assert_backlog(self.subscribe(), [4, 5, 7, 8, 9])

    def test_acks_within_a_batch(self):
        self.publish_batches(range(100), 100)
        consumer = self.subscribe(ConsumerType.Shared, batch_index_ack_enabled=True)
        for message in receive(consumer, 100):
            if int(message.data()) not in (0, 63, 64, 99):
                consumer.acknowledge(message)
        consumer.close()
        self.assert_backlog(self.subscribe(ConsumerType.Shared, batch_index_ack_enabled=True), [0, 63, 64, 99])

    def test_failover(self):
        active, standby = self.subscribe(ConsumerType.Failover), self.subscribe(ConsumerType.Failover)
        self.publish(range(5))
        active.acknowledge_cumulative(receive(active, 5)[1])
        active.close()
        self.assert_backlog(standby, [2, 3, 4])

    def test_shared(self):
        consumers = [self.subscribe(ConsumerType.Shared) for _ in range(3)]
        self.publish(range(300))
        deliveries = list(receive_from_any(consumers, 300))
        self.assertEqual(sorted(numbers(message for _, message in deliveries)), list(range(300)))
        self.assertEqual(len({id(consumer) for consumer, _ in deliveries}), 3)

    def test_key_shared(self):
        consumers = [self.subscribe(ConsumerType.KeyShared) for _ in range(3)]
        self.publish(range(600), key=lambda value: f"key-{value % 30}")
        owners, by_key = {}, {}
        for consumer, message in receive_from_any(consumers, 600):
            self.assertIs(owners.setdefault(message.partition_key(), consumer), consumer)
            by_key.setdefault(message.partition_key(), []).append(int(message.data()))
        self.assertEqual(by_key, {f"key-{key}": list(range(key, 600, 30)) for key in range(30)})
        self.assertEqual(len({id(owner) for owner in owners.values()}), 3)

    def test_negative_acks_are_counted(self):
        self.publish([7])
        for mode in (ConsumerType.Exclusive, ConsumerType.Shared, ConsumerType.KeyShared):
            consumer, counts = self.subscribe(mode, name=str(mode)), []
            for _ in range(4):
                [message] = receive(consumer, 1)
                counts.append(message.redelivery_count())
                consumer.negative_acknowledge(message)
            self.assertEqual(counts, [0, 1, 2, 3])

    def test_redeliver_everything(self):
        self.publish(range(3))
        consumer = self.subscribe()
        receive(consumer, 3)
        consumer.redeliver_unacknowledged_messages()
        self.assert_backlog(consumer, [0, 1, 2])

    def test_dead_letters(self):
        self.publish([7])
        policy = pulsar.ConsumerDeadLetterPolicy(2, f"{self.topic}-dead", initial_subscription_name="audit")
        consumer = self.subscribe(ConsumerType.Shared, dead_letter_policy=policy)
        for _ in range(3):
            consumer.negative_acknowledge(receive(consumer, 1)[0])
        self.assertEqual(numbers(receive(self.client.subscribe(f"{self.topic}-dead", "audit"), 1)), [7])
        # The client crashes if it is closed while it handles the dead letter's receipt. A round trip outlasts that.
        self.publish([8])
        self.assertEqual(numbers(receive(consumer, 1)), [8])

    def test_unsubscribe(self):
        consumer = self.subscribe()
        self.publish(range(3))
        consumer.unsubscribe()
        self.assert_backlog(self.subscribe(initial_position=InitialPosition.Latest), [])

    def test_readers(self):
        self.assertFalse(self.client.create_reader(self.topic, MessageId.earliest).has_message_available())
        ids = self.publish(range(5))
        self.assertEqual(read_to_end(self.client.create_reader(self.topic, MessageId.earliest)), [0, 1, 2, 3, 4])
        self.assertEqual(read_to_end(self.client.create_reader(self.topic, ids[2])), [3, 4])
        inclusive = self.client.create_reader(self.topic, ids[2], start_message_id_inclusive=True)
        self.assertEqual(read_to_end(inclusive), [2, 3, 4])

        latest = self.client.create_reader(self.topic, MessageId.latest)
        self.assertFalse(latest.has_message_available())
        self.publish([5])
        self.assertEqual(read_to_end(latest), [5])

    def test_reader_from_the_last_message(self):
        self.publish(range(3))
        reader = self.client.create_reader(self.topic, MessageId.latest, start_message_id_inclusive=True)
        self.assertEqual(read_to_end(reader), [2])

    def test_reader_seeks_to_an_id(self):
        ids = self.publish(range(5))
        reader = self.client.create_reader(self.topic, MessageId.earliest, start_message_id_inclusive=True)
        read_to_end(reader)
        reader.seek(ids[3])
        self.assertEqual(read_to_end(reader), [3, 4])

    def test_reader_from_the_middle_of_a_batch(self):
        ids = self.publish_batches(range(20), 10)
        self.assertEqual(read_to_end(self.client.create_reader(self.topic, ids[6])), list(range(7, 20)))

    def test_last_message_id(self):
        ids = self.publish_batches(range(5), 5)
        last = self.subscribe().get_last_message_id()
        self.assertEqual((last.ledger_id(), last.entry_id(), last.batch_index()), (ids[4].ledger_id(), 0, 4))

    def test_refusals_come_at_once(self):
        producer = self.client.create_producer(self.topic, producer_name="only")
        with self.assertRaises(pulsar.ProducerBusy):
            self.client.create_producer(self.topic, producer_name="only")
        with self.assertRaises(pulsar.TopicNotFound):
            self.client.create_producer("persistent://no/such/namespace")
        with self.assertRaises(pulsar.NotAllowedError):
            self.client.create_producer(self.topic, schema=pulsar.schema.StringSchema())
        with self.assertRaises(pulsar.NotAllowedError):
            self.subscribe().seek(MessageId.earliest)
        with self.assertRaises(pulsar.ChecksumError):
            producer.send(b"1", deliver_at=2_000_000_000_000)
        producer.send(b"2")
        self.assert_backlog(self.subscribe(name="after"), [2])


if __name__ == "__main__":
    unittest.main()
