"""Publishes each line of stdin, and prints the result of each send. Usage: steady_sender.py URL TOPIC"""

import os
import sys

import pulsar

url, topic = sys.argv[1:]

# The client logs to stdout, so the results get that to themselves.
results = os.dup(1)
os.dup2(2, 1)


def report(result, _message_id):
    os.write(results, f"{result.name}\n".encode())


client = pulsar.Client(url, logger=pulsar.ConsoleLogger(pulsar.LoggerLevel.Error))
# The default of 1,000 would refuse sends after a gap of five seconds.
producer = client.create_producer(topic, max_pending_messages=100_000)
for line in sys.stdin.buffer:
    producer.send_async(line.rstrip(b"\n"), report)
client.close()
