"""Reads jobs as lines of JSON, and prints [name, error or null] for each. Usage: pulsar_clients.py passing|lasting"""

import json
import os
import re
import signal
import sys

import pulsar

MODES = {
    "exclusive": pulsar.ConsumerType.Exclusive,
    "failover": pulsar.ConsumerType.Failover,
    "shared": pulsar.ConsumerType.Shared,
    "key_shared": pulsar.ConsumerType.KeyShared,
}
MESSAGES = 4
PATIENCE_MS = 30_000
LIFETIME_SECONDS = 60


def exchange(client, job, topic, subscribed):
    consumer = client.subscribe(subscribed, job["name"], consumer_type=MODES[job["mode"]])
    producer = client.create_producer(topic, producer_name=job["name"])
    for index in range(MESSAGES):
        producer.send(b"x" * 500, partition_key=f"{job['name']}-{index}")
    for index in range(MESSAGES):
        message = consumer.receive(PATIENCE_MS)
        if index > 0:
            consumer.acknowledge(message)
    return consumer, producer


def work(client, job):
    """Returns the handles, which close when they are dropped."""
    topic = job["topic"]
    handles = [
        *exchange(client, job, topic, re.compile(f"{topic}(-partition-.*)?") if job["byPattern"] else topic),
        *exchange(client, job, job["lastingTopic"], job["lastingTopic"]),
        client.create_reader(topic, pulsar.MessageId.earliest),
    ]
    handles[-1].read_next(PATIENCE_MS)
    try:
        client.create_producer(job["missingTopic"])
    except pulsar.TopicNotFound:
        return handles
    raise AssertionError("a missing topic took a producer")


def connect(job):
    return pulsar.Client(job["url"], logger=pulsar.FileLogger(pulsar.LoggerLevel.Error, os.devnull))


def report(job, error=None):
    os.write(1, f"{json.dumps([job['name'], error and repr(error)])}\n".encode())


def serve_lasting(jobs):
    client = None
    for job in jobs:
        try:
            client = client or connect(job)
            for handle in work(client, job):
                handle.close()
            report(job)
        except Exception as error:
            report(job, error)


def serve_passing(jobs):
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    for job in jobs:
        if os.fork() != 0:
            continue
        signal.alarm(LIFETIME_SECONDS)
        try:
            client = connect(job)
            _handles = work(client, job)
            if not job["vanishes"]:
                client.close()
            report(job)
        except Exception as error:
            report(job, error)
        # No destructor runs, so nothing that is open gets closed.
        os._exit(0)


{"passing": serve_passing, "lasting": serve_lasting}[sys.argv[1]](map(json.loads, sys.stdin))
os._exit(0)
