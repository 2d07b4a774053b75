"""Publishes to each topic and consumes from it until it reads a line. Usage: pulsar_relayed.py URL LOG TOPIC..."""

import json
import select
import sys
import threading

import pulsar

URL, LOG, *TOPICS = sys.argv[1:]
printing = threading.Lock()


def report(event, topic, number):
    with printing:
        print(json.dumps([event, topic, number]), flush=True)


def on_message(topic):
    def listener(consumer, message):
        report("consumed", topic, int(message.data()))
        consumer.acknowledge(message)

    return listener


def on_receipt(topic, number):
    return lambda result, _: report("confirmed" if result == pulsar.Result.Ok else str(result), topic, number)


client = pulsar.Client(URL, logger=pulsar.FileLogger(pulsar.LoggerLevel.Info, LOG))
for topic in TOPICS:
    # It acknowledges nothing, so the whole log is there to be checked.
    client.subscribe(topic, "keeper").close()
consumers = [client.subscribe(topic, "relayed", message_listener=on_message(topic)) for topic in TOPICS]
producers = {topic: client.create_producer(topic, send_timeout_millis=0, max_pending_messages=0) for topic in TOPICS}
count = 0
while not select.select([sys.stdin], [], [], 0.005)[0]:
    for topic, producer in producers.items():
        producer.send_async(str(count).encode(), on_receipt(topic, count))
    count += 1
report("sent", None, count)
sys.stdin.read()
client.close()
