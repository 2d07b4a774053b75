// Answers the commands of packages/bench/src/comparison/driver-protocol.ts, for NATS JetStream.
package main

import (
	"encoding/json"
	"io"
	"log"
	"os"
)

type setup struct {
	Addresses         []string
	Replicas          int
	Topics            []string
	MessageBytes      int
	Batching          bool
	Mode              string
	SubscriptionCount int
	ConsumerCount     int
	KeyCount          int
}

type load struct {
	DurationMs   float64
	MessageCount int64
	Rate         float64
	Window       int64
}

func main() {
	log.SetFlags(0)
	input, output := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	var current *session
	for {
		var next struct {
			Command string
			Setup   setup
			Load    load
		}
		if err := input.Decode(&next); err == io.EOF {
			return
		} else {
			check(err)
		}
		var answer any = struct{}{}
		switch next.Command {
		case "open":
			current = newSession(next.Setup)
		case "consume":
			answer = current.consume()
		case "publish":
			answer = current.publish(next.Load)
		case "close":
			current.client.close()
		default:
			log.Fatalf("there is no command %s", next.Command)
		}
		check(output.Encode(answer))
	}
}

// Any failure spoils the measurement. The benchmark reports the last line.
func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
