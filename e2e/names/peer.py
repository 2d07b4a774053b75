"""Takes names through the official Python client. Reads them as JSON, and prints what became of each."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pulsar

REFUSALS = (pulsar.InvalidTopicName, pulsar.NotAllowedError)
PATIENCE_MS = 30_000

quiet = pulsar.ConsoleLogger(pulsar.LoggerLevel.Error)
direct, by_http = (pulsar.Client(url, logger=quiet) for url in sys.argv[1:])


def topic(name):
    """It is written through one kind of lookup, and read through the other."""
    full = f"persistent://public/python/{name}"
    consumer = direct.subscribe(full, "s")
    by_http.create_producer(full, batching_enabled=False).send(name.encode(), properties={name: name})
    message = consumer.receive(PATIENCE_MS)
    return (message.topic_name(), message.properties()) == (full, {name: name})


def subscription(name):
    return direct.subscribe("subscribed", name).subscription_name() == name


def verdict(use, name):
    try:
        return use(name)
    except REFUSALS:
        return False
    except Exception as error:
        return repr(error)


names = json.load(sys.stdin)
with ThreadPoolExecutor(16) as pool:
    verdicts = {use.__name__: list(pool.map(verdict, [use] * len(names), names)) for use in (topic, subscription)}
print(f"verdicts {json.dumps(verdicts)}", flush=True)
direct.close()
by_http.close()
