package main

import (
	"log"
	"sync/atomic"
	"time"
)

const (
	patience   = time.Minute
	lagWindows = 4
	lagMin     = 1000
)

type outcome struct {
	MessageCount int64        `json:"messageCount"`
	Seconds      float64      `json:"seconds"`
	RepeatCount  int64        `json:"repeatCount"`
	Confirmation *percentiles `json:"confirmation,omitempty"`
	Receipt      *percentiles `json:"receipt,omitempty"`
}

// Paces one workload's messages, and checks and times their arrival.
type session struct {
	setup
	client                      *client
	tallies                     []*tally
	confirmations, receipts     latencies
	confirmedCount, repeatCount atomic.Int64
	awaited                     atomic.Pointer[func() bool]
	wake                        chan struct{}
	isTimed                     atomic.Bool
	isConsuming                 bool
	sentCount                   int64
}

func newSession(with setup) *session {
	s := &session{setup: with, wake: make(chan struct{}, 1)}
	laneCount := max(with.KeyCount, len(with.Topics))
	if with.Mode == "shared" {
		laneCount = 0
	}
	for range with.SubscriptionCount {
		s.tallies = append(s.tallies, newTally(laneCount))
	}
	s.client = newClient(with, s.confirmed)
	return s
}

func (s *session) consume() outcome {
	start := now()
	s.isConsuming = true
	s.client.consume(s.received)
	return s.finish(0, start)
}

func (s *session) publish(l load) outcome {
	first, start := s.sentCount, now()
	s.isTimed.Store(l.Rate > 0)
	if l.Rate > 0 {
		s.publishAtRate(l, start)
	} else {
		s.publishAtPeak(l, start)
	}
	return s.finish(first, start)
}

func (s *session) publishAtPeak(l load, start time.Duration) {
	deadline := start + time.Duration(l.DurationMs*1e6)
	end := s.sentCount + l.MessageCount
	lagMax, refill := max(lagMin, lagWindows*l.Window), max(1, l.Window/8)
	s.client.beginPeak(l.Window)
	for s.sentCount < end && now() < deadline {
		next := min(end, s.sentCount+refill)
		s.await(func() bool { return next-s.confirmedCount.Load() <= l.Window && s.hasReceived(next-lagMax) })
		s.sendUpTo(next, 0)
	}
	s.client.endPeak()
}

// A sender that falls behind catches up, and its messages keep the times at which they were due.
func (s *session) publishAtRate(l load, start time.Duration) {
	first := s.sentCount
	for tick := 1; float64(tick) <= l.DurationMs; tick++ {
		due := start + time.Duration(tick)*time.Millisecond
		if next := first + int64(float64(tick)*l.Rate/1000); next > s.sentCount {
			time.Sleep(due - now())
			s.sendUpTo(next, due)
		}
	}
}

func (s *session) sendUpTo(end int64, due time.Duration) {
	for ; s.sentCount < end; s.sentCount++ {
		s.client.send(s.sentCount, makePayload(s.sentCount, due, s.MessageBytes))
	}
}

func (s *session) finish(first int64, start time.Duration) outcome {
	end := s.sentCount
	s.await(func() bool { return s.confirmedCount.Load() == end && s.hasReceived(end) })
	seconds := (now() - start).Seconds()
	s.isTimed.Store(false)
	return outcome{end - first, seconds, s.repeatCount.Swap(0), s.confirmations.take(), s.receipts.take()}
}

func (s *session) confirmed(payload []byte) {
	if s.isTimed.Load() {
		s.confirmations.addSince(dueOf(payload))
	}
	s.confirmedCount.Add(1)
	s.wakeIfDone()
}

func (s *session) received(subscription int, payload []byte) {
	if s.isTimed.Load() {
		s.receipts.addSince(dueOf(payload))
	}
	if !s.tallies[subscription].add(numberOf(payload, s.MessageBytes)) {
		s.repeatCount.Add(1)
	}
	s.wakeIfDone()
}

func (s *session) hasReceived(count int64) bool {
	return !s.isConsuming || s.receivedCount() >= count
}

func (s *session) receivedCount() int64 {
	least := s.tallies[0].count.Load()
	for _, t := range s.tallies[1:] {
		least = min(least, t.count.Load())
	}
	return least
}

func (s *session) wakeIfDone() {
	if condition := s.awaited.Load(); condition != nil && (*condition)() {
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
}

func (s *session) await(condition func() bool) {
	s.awaited.Store(&condition)
	defer s.awaited.Store(nil)
	for !condition() {
		confirmedCount, receivedCount := s.confirmedCount.Load(), s.receivedCount()
		select {
		case <-s.wake:
		case <-time.After(patience):
			if confirmedCount == s.confirmedCount.Load() && receivedCount == s.receivedCount() {
				log.Fatalf("of %d messages, %d were confirmed and %d arrived", s.sentCount, confirmedCount, receivedCount)
			}
		}
	}
}
