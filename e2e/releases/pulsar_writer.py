"""Publishes with the official client: pulsar_writer.py URL TOPIC. Prints the values, in order, as JSON."""

import hashlib
import json
import sys

import pulsar

url, topic = sys.argv[1:]
client = pulsar.Client(url, logger=pulsar.ConsoleLogger(pulsar.LoggerLevel.Error), operation_timeout_seconds=60)
values = []


def publish(name, texts, **options):
    producer = client.create_producer(topic, producer_name=name, batching_max_publish_delay_ms=60_000, **options)
    for text in texts:
        producer.send_async(
            text.encode(), lambda *_: None, partition_key="key", properties={"by": name}, event_timestamp=1234
        )
    producer.flush()
    producer.close()
    values.extend(texts)


for name, codec in pulsar.CompressionType.__members__.items():
    publish(f"{name}-single", [f"{name} " * 10], compression_type=codec, batching_enabled=False)
    publish(f"{name}-batch", [f"{name} {index} " * 5 for index in range(3)], compression_type=codec, batching_enabled=True)
# Zeros take no room in a fixture.
publish("chunks", ["first" + "\0" * (6 << 20) + "last"], chunking_enabled=True, batching_enabled=False)
client.close()

print(json.dumps([text if len(text) <= 100 else f"sha256:{hashlib.sha256(text.encode()).hexdigest()}" for text in values]))
