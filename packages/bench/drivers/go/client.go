package main

import (
	"context"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/synadia-io/orbit.go/jetstreamext"
)

const (
	cumulativeAckEvery = 100
	outstandingFlows   = 4
)

// NATS's Go client, used as NATS means it to be: topics are subjects of one stream, Shared is one consumer that
// many pull from, and Key_Shared is a subject and a filtered consumer for each share of the keys.
type client struct {
	setup
	connection *nats.Conn
	js         jetstream.JetStream
	confirmed  func(payload []byte)
	subjects   []string
	consumers  []consumer
	running    []jetstream.ConsumeContext
	batch      jetstreamext.FastPublisher
	batchSize  uint64
}

type consumer struct {
	jetstream.Consumer
	subscription int
}

func newClient(with setup, confirmed func(payload []byte)) *client {
	c := &client{setup: with, confirmed: confirmed}
	c.connection = must(nats.Connect(strings.Join(with.Addresses, ","), nats.NoReconnect(),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { check(err) })))
	c.js = must(jetstream.New(c.connection,
		jetstream.WithDefaultTimeout(patience),
		jetstream.WithPublishAsyncMaxPending(50_000),
		jetstream.WithPublishAsyncAckHandler(func(_ jetstream.JetStream, sent *nats.Msg, _ *jetstream.PubAck) { confirmed(sent.Data) }),
		jetstream.WithPublishAsyncErrHandler(func(_ jetstream.JetStream, _ *nats.Msg, err error) { check(err) })))
	c.subjects = with.Topics
	filters := []string{""}
	if with.Mode == "key_shared" {
		c.subjects = nil
		for share := range with.ConsumerCount {
			c.subjects = append(c.subjects, fmt.Sprintf("%s.%d", with.Topics[0], share))
		}
		filters = c.subjects
	}
	c.subscribe(c.createStream(), filters)
	return c
}

// A new cluster refuses until it has elected a leader and knows all its members.
func (c *client) createStream() jetstream.Stream {
	config := jetstream.StreamConfig{Name: c.Topics[0], Subjects: c.subjects, Replicas: c.Replicas, AllowBatchPublish: c.Batching}
	for deadline := now() + patience; ; time.Sleep(100 * time.Millisecond) {
		attempt, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		stream, err := c.js.CreateStream(attempt, config)
		cancel()
		if err == nil || now() > deadline {
			return must(stream, err)
		}
	}
}

func (c *client) subscribe(stream jetstream.Stream, filters []string) {
	for subscription := range c.SubscriptionCount {
		for share, filter := range filters {
			config := jetstream.ConsumerConfig{
				Durable: fmt.Sprintf("s%d-%d", subscription, share), FilterSubject: filter, MaxAckPending: -1, AckWait: time.Hour,
			}
			if c.Mode == "exclusive" {
				config.AckPolicy = jetstream.AckAllPolicy
			}
			made := consumer{must(stream.CreateConsumer(context.Background(), config)), subscription}
			for range c.ConsumerCount / len(filters) {
				c.consumers = append(c.consumers, made)
			}
		}
	}
}

// Fast ingest is JetStream's form of batching. It does not say when each message is stored.
func (c *client) beginPeak(window int64) {
	if c.Batching {
		flow := jetstreamext.FastPublishFlowControl{Flow: uint16(window / outstandingFlows), MaxOutstandingAcks: outstandingFlows}
		c.batch, c.batchSize = must(jetstreamext.NewFastPublisher(c.js, flow, jetstreamext.WithFastPublisherErrorHandler(check))), 0
	}
}

func (c *client) send(number int64, payload []byte) {
	subject := c.subjects[number%int64(len(c.subjects))]
	if c.batch == nil {
		must(c.js.PublishAsync(subject, payload, jetstream.WithStallWait(patience)))
		return
	}
	// Add keeps to the window by itself, and endPeak waits for the real confirmation.
	must(c.batch.Add(subject, payload))
	c.batchSize++
	c.confirmed(payload)
}

func (c *client) endPeak() {
	if c.batch == nil {
		return
	}
	if ack := must(c.batch.Close(context.Background())); ack.BatchSize != c.batchSize {
		log.Fatalf("of %d messages, %d were confirmed", c.batchSize, ack.BatchSize)
	}
	c.batch = nil
}

func (c *client) consume(received func(subscription int, payload []byte)) {
	for _, each := range c.consumers {
		count := 0
		c.running = append(c.running, must(each.Consume(func(message jetstream.Msg) {
			received(each.subscription, message.Data())
			if count++; c.Mode != "exclusive" || count%cumulativeAckEvery == 0 {
				check(message.Ack())
			}
		}, jetstream.PullMaxMessages(max(1000, 10_000/len(c.consumers))))))
	}
}

func (c *client) close() {
	for _, running := range c.running {
		running.Stop()
	}
	check(c.js.DeleteStream(context.Background(), c.Topics[0]))
	c.connection.Close()
}
