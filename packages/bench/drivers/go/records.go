package main

import (
	"crypto/rand"
	"encoding/binary"
	"log"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const headerBytes = 12

var (
	epoch = time.Now()
	pool  = make([]byte, 16*1024*1024)
	_     = must(rand.Read(pool))
)

func now() time.Duration { return time.Since(epoch) }

func randomPart(number int64, bytes int) []byte {
	start := int(number) % (len(pool) / bytes) * bytes
	return pool[start : start+bytes]
}

// A payload is random bytes behind a number and the time at which the message was due.
func makePayload(number int64, due time.Duration, bytes int) []byte {
	payload := slices.Clone(randomPart(number, bytes))
	binary.BigEndian.PutUint32(payload, uint32(number))
	binary.BigEndian.PutUint64(payload[4:], uint64(due))
	return payload
}

// Also checks the length, and a byte from each end.
func numberOf(payload []byte, bytes int) int64 {
	number := int64(binary.BigEndian.Uint32(payload))
	sent := randomPart(number, bytes)
	if len(payload) != bytes || payload[headerBytes] != sent[headerBytes] || payload[bytes-1] != sent[bytes-1] {
		log.Fatalf("message %d arrived damaged", number)
	}
	return number
}

func dueOf(payload []byte) time.Duration {
	return time.Duration(binary.BigEndian.Uint64(payload[4:]))
}

// What one subscription has received.
type tally struct {
	sync.Mutex
	seen       []uint64
	nextInLane []int64
	count      atomic.Int64
}

// Messages whose numbers are equal modulo laneCount must arrive in order. With 0, none must.
func newTally(laneCount int) *tally {
	t := &tally{}
	for lane := range laneCount {
		t.nextInLane = append(t.nextInLane, int64(lane))
	}
	return t
}

// False for a repeat.
func (t *tally) add(number int64) bool {
	t.Lock()
	defer t.Unlock()
	word, bit := int(number/64), uint64(1)<<(number%64)
	for word >= len(t.seen) {
		t.seen = append(t.seen, 0)
	}
	if t.seen[word]&bit != 0 {
		return false
	}
	if laneCount := int64(len(t.nextInLane)); laneCount > 0 {
		next := &t.nextInLane[number%laneCount]
		if number != *next {
			log.Fatalf("message %d arrived before %d", number, *next)
		}
		*next += laneCount
	}
	t.seen[word] |= bit
	t.count.Add(1)
	return true
}

type percentiles struct {
	P50Ms float32 `json:"p50Ms"`
	P99Ms float32 `json:"p99Ms"`
}

type latencies struct {
	sync.Mutex
	samplesMs []float32
}

func (l *latencies) addSince(due time.Duration) {
	l.Lock()
	defer l.Unlock()
	l.samplesMs = append(l.samplesMs, float32(now()-due)/1e6)
}

// Starts afresh. Nil without samples.
func (l *latencies) take() *percentiles {
	l.Lock()
	defer l.Unlock()
	sorted := l.samplesMs
	if len(sorted) == 0 {
		return nil
	}
	slices.Sort(sorted)
	l.samplesMs = sorted[:0]
	return &percentiles{sorted[len(sorted)/2], sorted[len(sorted)*99/100]}
}
