"""The official client's side of codecs.test.ts: codecs_peer.py write|read URL TOPIC CODEC|COUNT"""

import json
import sys

import pulsar

command, url, topic, detail = sys.argv[1:]
client = pulsar.Client(url, logger=pulsar.ConsoleLogger(pulsar.LoggerLevel.Error))

if command == "write":
    compression = {name.lower(): value for name, value in pulsar.CompressionType.__members__.items()}[detail]
    messages = json.load(sys.stdin)
    for batching in (True, False):
        producer = client.create_producer(
            topic,
            producer_name="python",
            compression_type=compression,
            batching_enabled=batching,
            batching_max_publish_delay_ms=60_000,
        )
        for message in messages:
            producer.send_async(
                message["value"].encode(),
                lambda result, message_id: None,
                partition_key=message.get("key"),
                properties=message["properties"],
                event_timestamp=message.get("eventTimeMs"),
            )
        producer.flush()
        producer.close()
else:
    reader = client.create_reader(topic, pulsar.MessageId.earliest)
    for _ in range(int(detail)):
        message = reader.read_next(30_000)
        fields = {
            "value": message.data().decode(),
            "key": message.partition_key(),
            "properties": message.properties(),
            "eventTimeMs": message.event_timestamp(),
            "publishTimeMs": message.publish_timestamp(),
            "batchIndex": message.message_id().batch_index(),
        }
        print(json.dumps(fields))

client.close()
