"""The official Python client on a cluster. Usage: pulsar_clients.py HTTP_URL [TEST ...]"""

import contextlib
import json
import re
import sys
import threading
import time
import unittest
import urllib.request
import uuid
from concurrent.futures import ThreadPoolExecutor

import pulsar

HTTP_URL = sys.argv.pop(1)
PATIENCE_MS = 20_000
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def rest(method, path, body=None):
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(HTTP_URL + path, data, {"Content-Type": "application/json"}, method=method)
    with OPENER.open(request) as response:
        text = response.read().decode()
        return json.loads(text) if response.headers["Content-Type"] == "application/json" else text


def receive(consumer, count):
    return [consumer.receive(PATIENCE_MS) for _ in range(count)]


class Cluster(unittest.TestCase):
    def setUp(self):
        self.namespace = f"public/{uuid.uuid4()}"
        rest("PUT", f"/admin/v2/namespaces/{self.namespace}", {"bundles": {"numBundles": 4}})
        self.brokers = rest("GET", "/admin/v2/brokers")
        (name,) = rest("GET", "/admin/v2/clusters")
        self.url = rest("GET", f"/admin/v2/clusters/{name}")["brokerServiceUrl"]

    def connect(self, url=None):
        client = pulsar.Client(url or self.url, logger=pulsar.ConsoleLogger(pulsar.LoggerLevel.Error))
        self.addCleanup(client.close)
        return client

    def topic(self, name):
        return f"persistent://{self.namespace}/{name}"

    def move(self, name, broker):
        bundle = rest("GET", f"/lookup/v2/topic/persistent/{self.namespace}/{name}/bundle")
        rest("PUT", f"/admin/v2/namespaces/{self.namespace}/{bundle}/unload?destinationBroker={broker}")

    def use_every_broker(self, client):
        for index, broker in enumerate(self.brokers):
            name = f"orders-{index}"
            self.move(name, broker)
            consumer = client.subscribe(self.topic(name), "s")
            client.create_producer(self.topic(name)).send(name.encode())
            self.assertEqual(consumer.receive(PATIENCE_MS).data(), name.encode())
            stats = rest("GET", f"/admin/v2/persistent/{self.namespace}/{name}/stats")
            self.assertEqual(stats["ownerBroker"], broker)

    def test_one_address_leads_to_every_broker(self):
        self.use_every_broker(self.connect())

    def test_an_http_address_does_too(self):
        self.use_every_broker(self.connect(HTTP_URL))

    def test_new_ledgers_have_the_quorums_of_the_policy(self):
        quorums = {"bookkeeperEnsemble": 3, "bookkeeperWriteQuorum": 2, "bookkeeperAckQuorum": 1}
        rest("POST", f"/admin/v2/namespaces/{self.namespace}/persistence", quorums)
        self.connect().create_producer(self.topic("orders")).send(b"1")
        (ledger,) = rest("GET", f"/admin/v2/persistent/{self.namespace}/orders/internalStats?metadata=true")["ledgers"]
        metadata = json.loads(ledger["metadata"])
        self.assertEqual([metadata[name] for name in ("ensemble", "writeQuorum", "ackQuorum")], [3, 2, 1])

    def test_a_pattern_finds_topics_and_partitions(self):
        rest("PUT", f"/admin/v2/persistent/{self.namespace}/wanted-wide/partitions", 2)
        client = self.connect()
        producers = {name: client.create_producer(self.topic(name)) for name in ["other", "wanted", "wanted-wide"]}
        consumer = client.subscribe(re.compile(self.topic("wanted.*")), "s")
        for name, producer in producers.items():
            producer.send(name.encode())
        self.assertEqual({message.data() for message in receive(consumer, 2)}, {b"wanted", b"wanted-wide"})

    def test_a_partitioned_topic_grows(self):
        path = f"/admin/v2/persistent/{self.namespace}/wide/partitions"
        rest("PUT", path, 2)
        client = self.connect()
        client.subscribe(self.topic("wide"), "s").close()
        for partitions in [2, 4]:
            rest("POST", path, partitions)
            producer = client.create_producer(self.topic("wide"))
            for _ in range(partitions):
                producer.send(b"")
        messages = receive(client.subscribe(self.topic("wide"), "s"), 6)
        self.assertEqual(sorted(message.message_id().partition() for message in messages), [0, 0, 1, 1, 2, 3])

    def test_a_first_subscribe_follows_a_topic_that_is_moving(self):
        client = self.connect()
        consumers = []
        with ThreadPoolExecutor() as pool:
            for broker in self.brokers * 3:
                moving = pool.submit(self.move, "orders", broker)
                while not moving.done():
                    consumers.append(client.subscribe(self.topic("orders"), f"s{len(consumers)}"))
                moving.result()
        client.create_producer(self.topic("orders")).send(b"1")
        self.assertEqual({consumer.receive(PATIENCE_MS).data() for consumer in consumers}, {b"1"})

    def test_unloads_under_load_go_unnoticed(self):
        client = self.connect()
        consumer = client.subscribe(self.topic("busy"), "s")
        producer = client.create_producer(self.topic("busy"), block_if_queue_full=True)
        results, first_seen, sent = [], {}, 0
        done = threading.Event()

        def produce():
            nonlocal sent
            while not done.is_set():
                producer.send_async(str(sent).encode(), lambda result, _: results.append(result))
                sent += 1
                time.sleep(0.001)

        def consume_up_to(count):
            while len(first_seen) < count:
                message = consumer.receive(PATIENCE_MS)
                first_seen.setdefault(int(message.data()))
                consumer.acknowledge(message)

        thread = threading.Thread(target=produce)
        thread.start()
        with contextlib.ExitStack() as stack:
            stack.callback(thread.join)
            stack.callback(done.set)
            for broker in self.brokers * 3:
                self.move("busy", broker)
                consume_up_to(sent + 20)
        producer.flush()
        consume_up_to(sent)

        self.assertEqual(set(results), {pulsar.Result.Ok})
        self.assertEqual(list(first_seen), list(range(sent)))


if __name__ == "__main__":
    unittest.main()
