"""Publishes one message with the official client, however long that takes. Usage: pulsar_one.py URL TOPIC"""

import logging
import sys

import pulsar

URL, TOPIC = sys.argv[1:]
logging.basicConfig(level=logging.WARNING)
client = pulsar.Client(URL, operation_timeout_seconds=120, logger=logging.getLogger())
client.create_producer(TOPIC, send_timeout_millis=0).send(b"pulsar")
print("confirmed", flush=True)
client.close()
