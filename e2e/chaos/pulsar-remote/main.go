// Command pulsar-remote lets the chaos run drive Pulsar's official Go client.
// It reads one JSON request a line, and prints answers and deliveries in the same way.
//
//	pulsar-remote URL
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/apache/pulsar-client-go/pulsar"
	"github.com/apache/pulsar-client-go/pulsar/backoff"
	"github.com/apache/pulsar-client-go/pulsar/log"
)

var modes = map[string]pulsar.SubscriptionType{
	"exclusive":  pulsar.Exclusive,
	"failover":   pulsar.Failover,
	"shared":     pulsar.Shared,
	"key_shared": pulsar.KeyShared,
}

type request struct {
	ID                                         int
	Verb, Name, Topic, Subscription, Mode, Key string
	Value                                      string
	Batching                                   bool
	Tickets                                    []int
}

// A consumer numbers what it receives, and is told by those tickets what to acknowledge.
type consumer struct {
	pulsar.Consumer
	sync.Mutex
	received []delivery
}

// The messages that came in one delivery of an entry have the same copy: the ticket of the first.
type delivery struct {
	id   pulsar.MessageID
	copy int
}

type entry struct{ partition, ledger, entry int64 }

func entryOf(id pulsar.MessageID) entry {
	return entry{int64(id.PartitionIdx()), id.LedgerID(), id.EntryID()}
}

// The client's own back-off grows to a minute, which would hide how soon the cluster is back.
type steadyBackoff struct{}

func (steadyBackoff) Next() time.Duration       { return 250 * time.Millisecond }
func (steadyBackoff) IsMaxBackoffReached() bool { return false }
func (steadyBackoff) Reset()                    {}
func newBackoff() backoff.Policy                { return steadyBackoff{} }

var (
	client   pulsar.Client
	handles  sync.Map
	printing sync.Mutex
)

func main() {
	warnings := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	var err error
	client, err = pulsar.NewClient(pulsar.ClientOptions{
		URL:               os.Args[1],
		ConnectionTimeout: 2 * time.Second,
		OperationTimeout:  5 * time.Second,
		KeepAliveInterval: 2 * time.Second,
		Logger:            log.NewLoggerWithSlog(warnings),
	})
	if err != nil {
		panic(err)
	}
	for requests := json.NewDecoder(os.Stdin); requests.More(); {
		var next request
		if err := requests.Decode(&next); err != nil {
			panic(err)
		}
		if next.Verb == "send" {
			send(next) // Here, so that sends keep their order.
		} else {
			go func() { answer(next, serve(next)) }()
		}
	}
}

func serve(r request) error {
	switch r.Verb {
	case "produce":
		return produce(r)
	case "subscribe":
		return subscribe(r)
	case "acknowledge":
		return acknowledge(r)
	case "close":
		handle, _ := handles.LoadAndDelete(r.Name)
		handle.(*consumer).Close()
		return nil
	}
	return fmt.Errorf("there is no verb %q", r.Verb)
}

func produce(r request) error {
	producer, err := client.CreateProducer(pulsar.ProducerOptions{
		Topic:              r.Topic,
		Name:               r.Name,
		DisableBatching:    !r.Batching,
		SendTimeout:        -1,
		MaxPendingMessages: 100_000,
		BackOffPolicyFunc:  newBackoff,
	})
	if err == nil {
		handles.Store(r.Name, producer)
	}
	return err
}

func send(r request) {
	handle, _ := handles.Load(r.Name)
	message := &pulsar.ProducerMessage{Key: r.Key, Payload: []byte(r.Value)}
	confirm := func(_ pulsar.MessageID, _ *pulsar.ProducerMessage, err error) { answer(r, err) }
	handle.(pulsar.Producer).SendAsync(context.Background(), message, confirm)
}

func subscribe(r request) error {
	// If a connection breaks while it reconnects, the client subscribes twice and drops what came in between.
	// So it gets one attempt, and after that the run opens another consumer.
	attempts := uint(1)
	opened, err := client.Subscribe(pulsar.ConsumerOptions{
		Topic:                          r.Topic,
		SubscriptionName:               r.Subscription,
		Name:                           r.Name,
		Type:                           modes[r.Mode],
		ReceiverQueueSize:              200,
		AckWithResponse:                true,
		EnableBatchIndexAcknowledgment: true,
		BackOffPolicyFunc:              newBackoff,
		MaxReconnectToBroker:           &attempts,
	})
	if err != nil {
		return err
	}
	c := &consumer{Consumer: opened}
	handles.Store(r.Name, c)
	go c.deliver(r.Name)
	return nil
}

func (c *consumer) deliver(name string) {
	latest := map[int32]delivery{}
	for {
		message, err := c.Receive(context.Background())
		if err != nil {
			emit(map[string]any{"ended": name})
			return
		}
		id := message.ID()
		c.Lock()
		ticket := len(c.received)
		next := delivery{id, ticket}
		if last, ok := latest[id.PartitionIdx()]; ok && entryOf(last.id) == entryOf(id) && last.id.BatchIdx() < id.BatchIdx() {
			next.copy = last.copy
		}
		latest[id.PartitionIdx()] = next
		c.received = append(c.received, next)
		c.Unlock()
		emit(map[string]any{
			"consumer":  name,
			"ticket":    ticket,
			"value":     string(message.Payload()),
			"partition": max(id.PartitionIdx(), 0),
			"entry":     fmt.Sprintf("%d:%d", id.LedgerID(), id.EntryID()),
		})
	}
}

func acknowledge(r request) error {
	handle, isOpen := handles.Load(r.Name)
	if !isOpen {
		return fmt.Errorf("%s is closed", r.Name)
	}
	c := handle.(*consumer)
	c.Lock()
	received := c.received
	c.Unlock()
	// Given two copies of a batch in one call, the client sends the bits of only one, and reports success.
	copies := map[entry]int{}
	var ids []pulsar.MessageID
	for _, ticket := range r.Tickets {
		next := received[ticket]
		if other, ok := copies[entryOf(next.id)]; ok && other != next.copy {
			if err := c.AckIDList(ids); err != nil {
				return err
			}
			clear(copies)
			ids = nil
		}
		copies[entryOf(next.id)] = next.copy
		ids = append(ids, next.id)
	}
	return c.AckIDList(ids)
}

func answer(r request, err error) {
	if err != nil {
		emit(map[string]any{"id": r.ID, "error": err.Error()})
	} else {
		emit(map[string]any{"id": r.ID})
	}
}

func emit(line map[string]any) {
	printing.Lock()
	defer printing.Unlock()
	if err := json.NewEncoder(os.Stdout).Encode(line); err != nil {
		panic(err)
	}
}
