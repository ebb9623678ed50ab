package submission

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vkcompute/vkcompute/internal/engine/admission"
	"github.com/vkcompute/vkcompute/internal/engine/device"
)

const (
	// rememberedFrames is how many frames are made just to keep more commands at hand.
	rememberedFrames = 32
	// smallFrame is the most commands that are not worth entering in the ledger. The number of frames bounds those.
	smallFrame = 64
)

// framePool holds the frames. There are never more than the ledger has places.
type framePool struct {
	device *device.Device
	ledger *admission.Ledger

	inUse           atomic.Int32
	encoded, reused atomic.Uint64

	mu   sync.Mutex // is taken after the ledger's lock
	all  []*frame
	idle []*frame // least recently used first
}

// take prefers a frame with the given key. A new frame has no Vulkan objects yet.
func (p *framePool) take(key uint64) *frame {
	p.inUse.Add(1)
	f := p.pick(key)
	f.settle()
	return f
}

func (p *framePool) pick(key uint64) *frame {
	p.mu.Lock()
	defer p.mu.Unlock()
	at := len(p.idle) - 1
	for at >= 0 && p.idle[at].key != key {
		at--
	}
	if at < 0 && (len(p.idle) == 0 || len(p.all) < rememberedFrames) {
		f := &frame{pool: p}
		p.all = append(p.all, f)
		return f
	}
	at = max(at, 0)
	f := p.idle[at]
	p.idle = slices.Delete(p.idle, at, at+1)
	return f
}

func (p *framePool) put(f *frame) {
	if f.size > smallFrame {
		f.holding = admission.Holding{Holder: f, Amounts: admission.Amounts{admission.Commands: uint64(f.size)}}
		p.ledger.Keep(&f.holding)
	}
	p.mu.Lock()
	p.idle = append(p.idle, f)
	p.mu.Unlock()
	p.inUse.Add(-1)
}

// settle takes a frame that is no longer idle out of the ledger.
func (f *frame) settle() {
	if f.size > smallFrame {
		f.pool.ledger.Unpark(&f.holding)
		f.pool.ledger.Release(&f.holding.Amounts)
	}
}

// TryClaim implements admission.Holder.
func (f *frame) TryClaim() bool {
	p := f.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.Index(p.idle, f)
	if at >= 0 {
		p.idle = slices.Delete(p.idle, at, at+1)
		p.all = slices.DeleteFunc(p.all, func(other *frame) bool { return other == f })
	}
	return at >= 0
}

// Evict implements admission.Holder.
func (f *frame) Evict() {
	f.settle()
	f.destroy(f.pool.device)
}

func (p *framePool) close() {
	for _, f := range p.all {
		f.destroy(p.device)
	}
	p.all, p.idle = nil, nil
}
