package engine

import (
	"container/list"
	"sync"
)

// Beyond these, the oldest results that nobody has awaited move to Go's heap, where dropping them frees them.
const (
	maxParked            = 2 * maxInFlight
	maxParkedDeviceBytes = 1 << 30
)

// parkingLot lists the outcomes that hold Vulkan memory and are not being awaited. No result is ever lost to make
// room, and no launch ever waits for a result to be collected: its outputs are copied to the heap instead.
type parkingLot struct {
	mu          sync.Mutex
	outcomes    list.List // oldest first
	deviceBytes uint64
}

func (l *parkingLot) add(o *outcome) {
	l.mu.Lock()
	o.place = l.outcomes.PushBack(o)
	l.deviceBytes += o.deviceBytes
	l.mu.Unlock()
	o.e.progress.signal()
}

func (l *parkingLot) remove(o *outcome) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if o.place != nil {
		l.outcomes.Remove(o.place)
		l.deviceBytes -= o.deviceBytes
		o.place = nil
	}
}

func (l *parkingLot) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.outcomes.Len() > 0 {
		l.outcomes.Remove(l.outcomes.Front()).(*outcome).place = nil
	}
}

// takeOldest takes the turn of the oldest finished outcome that wanted accepts.
func (l *parkingLot) takeOldest(wanted func(*outcome) bool) *outcome {
	l.mu.Lock()
	defer l.mu.Unlock()
	for place := l.outcomes.Front(); place != nil; place = place.Next() {
		o := place.Value.(*outcome)
		select {
		case <-o.turn:
			if (o.job == nil || o.job.finished.Load()) && wanted(o) {
				return o
			}
			o.endTurn()
		default:
		}
	}
	return nil
}

func (l *parkingLot) putBack(o *outcome) {
	if o.job == nil {
		l.remove(o)
	}
	o.endTurn()
	o.e.progress.signal()
}

// evictOne frees the staging memory of one finished outcome, if there is any.
func (l *parkingLot) evictOne() bool {
	o := l.takeOldest(func(o *outcome) bool { return o.job != nil && o.job.arena.Buffer != nil })
	if o == nil {
		return false
	}
	o.e.counters.evictions.Add(1)
	o.saveStaged()
	l.putBack(o)
	return true
}

// trimParked brings the lot back within its bounds, as far as finished work allows.
// What is unfinished is bounded by the places in flight.
func (c *call) trimParked() error {
	l := &c.e.parked
	for {
		l.mu.Lock()
		tooMany, tooLarge := l.outcomes.Len() >= maxParked, l.deviceBytes > maxParkedDeviceBytes
		l.mu.Unlock()
		if !tooMany && !tooLarge {
			return nil
		}
		o := l.takeOldest(func(o *outcome) bool { return tooMany || o.deviceBytes > 0 })
		if o == nil {
			return nil
		}
		c.e.counters.evictions.Add(1)
		err := o.saveAll(c)
		l.putBack(o)
		if err != nil {
			return err
		}
	}
}
