"""Publishes order events and indexes them, with the official Pulsar client.

    pip install pulsar-client
    python order_events.py produce
    python order_events.py consume
"""

import argparse
import json
import sys
import time

import pulsar

TOPIC = "persistent://public/default/order-events"
SUBSCRIPTION = "search-index-sub"
PATIENCE_SECONDS = 10


def produce(client, first, count):
    producer = client.create_producer(TOPIC)
    for order_id in range(first, first + count):
        order = {"orderId": order_id, "customer": f"customer-{order_id % 5}", "totalCents": 1000 + order_id}
        # send() returns once the message is synced to disk.
        producer.send(
            json.dumps(order).encode(),
            partition_key=order["customer"],
            properties={"type": "order-created", "source": "python"},
            event_timestamp=1_700_000_000_000 + order_id,
        )
        print(f"confirmed order {order_id}", flush=True)


def index(order, attempt):
    """Stands for a call to a search engine, which now and then fails."""
    if order["orderId"] % 7 == 0 and attempt == 0:
        raise ConnectionError("the search engine is busy")


def handle(consumer, message):
    """Returns whether the order was indexed."""
    name, order = consumer.consumer_name(), json.loads(message.data())
    try:
        index(order, message.redelivery_count())
    except ConnectionError:
        consumer.negative_acknowledge(message)
        print(f"{name} failed order {order['orderId']}, will retry", flush=True)
        return False
    consumer.acknowledge(message)
    properties = message.properties()
    print(
        f"{name} indexed order {order['orderId']} key={message.partition_key()}"
        f" type={properties['type']} source={properties['source']}"
        f" event_time={message.event_timestamp()} publish_time={message.publish_timestamp()}"
        f" redeliveries={message.redelivery_count()}",
        flush=True,
    )
    return True


def consume(client, count):
    consumers = [
        client.subscribe(
            TOPIC,
            SUBSCRIPTION,
            consumer_name=name,
            consumer_type=pulsar.ConsumerType.Shared,
            initial_position=pulsar.InitialPosition.Earliest,
            negative_ack_redelivery_delay_ms=200,
            # A short queue keeps the first consumer from taking the whole backlog.
            receiver_queue_size=2,
            # Producers may batch. This acknowledges each message of a batch by itself.
            batch_index_ack_enabled=True,
        )
        for name in ("indexer-1", "indexer-2")
    ]
    indexed, last_heard = 0, time.monotonic()
    while indexed < count:
        consumers.reverse()
        try:
            message = consumers[0].receive(timeout_millis=50)
        except pulsar.Timeout:
            if time.monotonic() - last_heard > PATIENCE_SECONDS:
                sys.exit(f"no message for {PATIENCE_SECONDS} s, with {indexed} of {count} orders indexed")
            continue
        last_heard = time.monotonic()
        indexed += handle(consumers[0], message)


def main():
    parser = argparse.ArgumentParser(description="Publishes order events, or indexes them.")
    parser.add_argument("command", choices=["produce", "consume"])
    parser.add_argument("--url", default="pulsar://localhost:6650")
    parser.add_argument("--count", type=int, default=20, help="how many orders")
    parser.add_argument("--first", type=int, default=1, help="the first order id to produce")
    arguments = parser.parse_args()

    client = pulsar.Client(arguments.url, logger=pulsar.ConsoleLogger(pulsar.LoggerLevel.Error))
    try:
        if arguments.command == "produce":
            produce(client, arguments.first, arguments.count)
        else:
            consume(client, arguments.count)
    finally:
        # Closing sends the last acknowledgements, and waits until they are durable.
        client.close()


if __name__ == "__main__":
    main()
