"""The official client's side of upsert.test.ts: upsert_peer.py write|read URL TOPIC"""

import json
import sys

import pulsar
from pulsar.schema import JsonSchema, Long, Record


class Account(Record):
    balance = Long()


command, url, topic = sys.argv[1:]
client = pulsar.Client(url, logger=pulsar.ConsoleLogger(pulsar.LoggerLevel.Error))

if command == "write":
    typed = client.create_producer(
        topic,
        schema=JsonSchema(Account),
        compression_type=pulsar.CompressionType.LZ4,
        batching_enabled=True,
        batching_max_publish_delay_ms=60_000,
    )
    plain = client.create_producer(topic)
    changes = json.load(sys.stdin)
    for key, balance in changes.items():
        if balance is not None:
            typed.send_async(Account(balance=balance), lambda result, message_id: None, partition_key=key)
    typed.flush()
    for key, balance in changes.items():
        if balance is None:
            plain.send(b"", partition_key=key)
else:
    pairs = []
    for partition in client.get_topic_partitions(topic):
        reader = client.create_reader(partition, pulsar.MessageId.earliest, is_read_compacted=True)
        while reader.has_message_available():
            message = reader.read_next(10_000)
            pairs.append([message.partition_key(), json.loads(message.data())["balance"]])
    print(json.dumps(pairs))
client.close()
