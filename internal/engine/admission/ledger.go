// Package admission decides when work may have the resources that a device has only so much of.
//
// One [Ledger] counts them all. A call asks for everything that it needs at once, and waits in one queue, first come
// first served, while it holds nothing. Whatever is held either comes back by itself when the device finishes, or is
// parked and can be evicted, oldest first. So no call starves, and none waits for itself.
// A [Lender] turns what the ledger grants into memory.
package admission

import (
	"container/list"
	"sync"
	"sync/atomic"

	"github.com/vkcompute/vkcompute/internal/engine/coord"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Kind is a bounded resource.
type Kind uint8

const (
	// Places are for jobs and chunks that are, or are about to be, on the device.
	Places Kind = iota
	// Staging is bytes of host-visible memory.
	Staging
	// Shown is the part of Staging that visitors are looking at. It is the one thing that neither comes back by itself
	// nor can be evicted, so nobody waits for it.
	Shown
	// Results are the started jobs that hold staging memory.
	Results
	// Commands are those that idle command buffers remember.
	Commands
	kindCount
)

// Amounts holds an amount of each kind.
type Amounts [kindCount]uint64

func (a *Amounts) add(b *Amounts) {
	for kind := range a {
		a[kind] += b[kind]
	}
}

func (a *Amounts) subtract(b *Amounts) {
	for kind := range a {
		if b[kind] > a[kind] {
			panic("vkcompute: the ledger got back more than it gave")
		}
		a[kind] -= b[kind]
	}
}

// Holder is something idle that can be made to give up what it holds.
type Holder interface {
	// TryClaim takes the holder for eviction, if that is possible now. It is called under the ledger's lock.
	TryClaim() bool
	// Evict follows a successful TryClaim. It releases what is held, without waiting for the device.
	Evict()
}

// Holding is a holder's entry in the order of eviction.
type Holding struct {
	Holder  Holder
	Amounts Amounts
	place   *list.Element // under the ledger's lock
}

// Ledger counts what is held against its bounds.
type Ledger struct {
	bounds Amounts
	// contended lets Nudge skip the lock while nobody waits.
	contended atomic.Bool

	mu       sync.Mutex
	held     Amounts
	waiters  list.List // of *waiter, oldest first
	holdings list.List // of *Holding, oldest first
}

type waiter struct {
	want    Amounts
	granted bool
	wake    chan struct{}
}

func NewLedger(bounds Amounts) *Ledger { return &Ledger{bounds: bounds} }

// Held returns what is held now.
func (l *Ledger) Held() Amounts {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.held
}

// lacking gives a non-zero amount for each wanted kind that is short.
func (l *Ledger) lacking(want *Amounts) (short Amounts, isShort bool) {
	for kind, n := range want {
		if n > 0 && l.held[kind]+n > l.bounds[kind] {
			short[kind], isShort = n, true
		}
	}
	return short, isShort
}

func (l *Ledger) take(want *Amounts) bool {
	_, isShort := l.lacking(want)
	if !isShort {
		l.held.add(want)
	}
	return !isShort
}

// TryAcquire succeeds if there is enough and nobody is waiting.
func (l *Ledger) TryAcquire(want *Amounts) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.waiters.Len() == 0 && l.take(want)
}

// Acquire waits behind all earlier calls, and then evicts and waits until there is enough.
// No amount may be beyond its bound.
func (l *Ledger) Acquire(c *device.Call, want *Amounts) error {
	if *want == (Amounts{}) || l.TryAcquire(want) {
		return nil
	}
	w := &waiter{want: *want, wake: make(chan struct{}, 1)}
	l.mu.Lock()
	defer l.mu.Unlock()
	place := l.waiters.PushBack(w)
	for l.serve(); !w.granted; {
		if err := l.advance(c, w, place == l.waiters.Front()); err != nil && !w.granted {
			l.waiters.Remove(place)
			l.serve()
			return err
		}
	}
	return nil
}

// advance evicts one holder for the first waiter, or else sleeps until something changes.
func (l *Ledger) advance(c *device.Call, w *waiter, isFirst bool) error {
	if isFirst {
		if room := l.bounds[Staging] - l.held[Shown]; w.want[Staging] > room {
			return &vkerr.LimitError{Limit: "staging bytes that no visitor is using", Need: w.want[Staging], Max: room,
				Fix: "raise the staging limit, or run the batch when no Visit is under way"}
		}
		if short, _ := l.lacking(&w.want); l.evictOldest(&short, nil) {
			return nil
		}
	}
	l.mu.Unlock()
	defer l.mu.Lock()
	return c.Block(w.wake)
}

// serve grants what it can in order, and wakes the first waiter that is left, who may be able to evict something.
func (l *Ledger) serve() {
	for first := l.waiters.Front(); first != nil; first = l.waiters.Front() {
		w := first.Value.(*waiter)
		l.contended.Store(true)
		coord.Nudge(w.wake)
		if w.granted = l.take(&w.want); !w.granted {
			return
		}
		l.waiters.Remove(first)
	}
	if l.contended.Load() {
		l.contended.Store(false)
	}
}

// evictOldest evicts a holder of any kind that is short. It lets go of the lock meanwhile.
func (l *Ledger) evictOldest(short *Amounts, spared *Holding) bool {
	for place := l.holdings.Front(); place != nil; place = place.Next() {
		if h := place.Value.(*Holding); h != spared && h.relieves(short) && h.Holder.TryClaim() {
			l.unpark(h)
			l.mu.Unlock()
			defer l.mu.Lock()
			h.Holder.Evict()
			return true
		}
	}
	return false
}

func (h *Holding) relieves(short *Amounts) bool {
	for kind, n := range short {
		if n > 0 && h.Amounts[kind] > 0 {
			return true
		}
	}
	return false
}

// Release gives amounts back.
func (l *Ledger) Release(amounts *Amounts) { l.Exchange(amounts, &Amounts{}) }

// Exchange gives some amounts back and takes others, if there is enough of those, ahead of all waiters.
func (l *Ledger) Exchange(give, want *Amounts) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.take(want) {
		return false
	}
	l.held.subtract(give)
	l.serve()
	return true
}

// Park offers amounts that were acquired for eviction.
func (l *Ledger) Park(h *Holding) {
	l.mu.Lock()
	defer l.mu.Unlock()
	h.place = l.holdings.PushBack(h)
	l.serve()
}

// Keep takes a holding's amounts without waiting, and parks it. It then evicts others until the bounds hold.
func (l *Ledger) Keep(h *Holding) {
	l.mu.Lock()
	defer l.mu.Unlock()
	kept := h.Amounts
	l.held.add(&kept)
	h.place = l.holdings.PushBack(h)
	for {
		var over Amounts
		for kind, n := range kept {
			if l.held[kind] > l.bounds[kind] {
				over[kind] = n
			}
		}
		if !l.evictOldest(&over, h) {
			return
		}
	}
}

// Unpark withdraws a holding, if it is parked. Its amounts are still held.
func (l *Ledger) Unpark(h *Holding) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unpark(h)
}

func (l *Ledger) unpark(h *Holding) {
	if h.place != nil {
		l.holdings.Remove(h.place)
		h.place = nil
	}
}

// Nudge says that a holder which could not be claimed perhaps can be now.
func (l *Ledger) Nudge() {
	if l.contended.Load() {
		l.Release(&Amounts{})
	}
}

// Close forgets the holdings, so that they can be collected as garbage.
func (l *Ledger) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.holdings.Len() > 0 {
		l.holdings.Remove(l.holdings.Front())
	}
}
