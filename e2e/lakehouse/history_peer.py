"""Publishes orders and reads them back, with the official client. Each line in is a call, and each out its result."""

import hashlib
import json
import os
import queue
import sys

import pulsar
from pulsar import CompressionType, InitialPosition, MessageId
from pulsar.schema import AvroSchema

PATIENCE_MS = 30_000

client = pulsar.Client(sys.argv[1], logger=pulsar.ConsoleLogger(pulsar.LoggerLevel.Error))


class OrderSchema(AvroSchema):
    def __init__(self, fields):
        super().__init__(None, {"type": "record", "name": "Order", "fields": fields})

    def encode(self, obj):
        """Text goes as it is, as from a producer that breaks its word."""
        return obj.encode() if isinstance(obj, str) else super().encode(obj)


def digest(data):
    return hashlib.sha256(data).hexdigest()


def place_of(message_id):
    return [message_id.ledger_id(), message_id.entry_id(), message_id.batch_index()]


def publish(topic, fields, messages, compression="NONE", chunked=False):
    """Unless they are chunked, the messages for one partition make one batch."""
    schema = OrderSchema(fields)
    producer = client.create_producer(
        topic,
        schema=schema,
        producer_name="shop",
        compression_type=getattr(CompressionType, compression),
        batching_enabled=not chunked,
        batching_max_publish_delay_ms=PATIENCE_MS,
        chunking_enabled=chunked,
    )
    receipts = [queue.Queue() for _ in messages]
    for message, receipt in zip(messages, receipts):
        producer.send_async(
            message["value"],
            lambda result, sent, put=receipt.put: put((result, sent.partition(), place_of(sent))),
            partition_key=message["key"],
            properties=message["properties"],
            event_timestamp=message["eventTimeMs"],
        )
    producer.flush()
    sent = []
    for message, receipt in zip(messages, receipts):
        result, partition, place = receipt.get(timeout=PATIENCE_MS / 1000)
        assert result == pulsar.Result.Ok, result
        sent.append({"partition": partition, "id": place, "digest": digest(schema.encode(message["value"]))})
    producer.close()
    return sent


def describe(message):
    return {
        "partition": int(message.topic_name().rpartition("-")[2]),
        "id": place_of(message.message_id()),
        "digest": digest(message.data()),
        "key": message.partition_key(),
        "properties": message.properties(),
        "eventTimeMs": message.event_timestamp(),
        "publishTimeMs": message.publish_timestamp(),
        "producer": message.producer_name(),
        "schemaVersion": int.from_bytes(message.schema_version().encode(), "big"),
        "serializedId": message.message_id().serialize().hex(),
    }


def consume(topic, subscription, count):
    consumer = client.subscribe(topic, subscription, initial_position=InitialPosition.Earliest)
    messages = [describe(consumer.receive(PATIENCE_MS)) for _ in range(count)]
    consumer.close()
    return messages


def read(topic):
    reader = client.create_reader(topic, MessageId.earliest)
    messages = []
    while reader.has_message_available():
        messages.append(describe(reader.read_next(PATIENCE_MS)))
    reader.close()
    return messages


def seek(topic, target, count):
    """The target is a time, or a serialized id."""
    reader = client.create_reader(topic, MessageId.latest, start_message_id_inclusive=True)
    reader.seek(target if isinstance(target, int) else MessageId.deserialize(bytes.fromhex(target)))
    messages = [describe(reader.read_next(PATIENCE_MS)) for _ in range(count)]
    reader.close()
    return messages


CALLS = {"publish": publish, "consume": consume, "read": read, "seek": seek}
for line in sys.stdin:
    name, arguments = json.loads(line)
    print(json.dumps(CALLS[name](**arguments)), flush=True)

# The client's native threads can abort an orderly exit.
os._exit(0)
