// Package hostcopy spreads large memory copies over cores, since one core cannot keep up with the bus.
//
// One call at a time shares its pieces with the helper goroutines; calls beside it copy alone, as they already use a
// core each. The caller always works too, so a helper that wakes late costs nothing.
package hostcopy

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/vkcompute/vkcompute/internal/clock"
)

const (
	pieceBytes = 64 << 10
	maxHelpers = 11
	// helperShare is the least work that pays for waking one more helper.
	helperShare = 128 << 10
)

// Op copies Src to Dst, which have one length, or zeroes Dst if Src is nil.
type Op struct {
	Dst, Src []byte
}

// Append adds an Op, or lengthens the last one if both slices carry on from it: one long copy beats many short ones.
func Append(ops []Op, dst, src []byte) []Op {
	if len(ops) > 0 {
		last := &ops[len(ops)-1]
		if continues(last.Dst, dst) && (last.Src == nil && src == nil || continues(last.Src, src)) {
			last.Dst, last.Src = last.Dst[:len(last.Dst)+len(dst)], last.Src[:len(last.Src)+len(src)]
			return ops
		}
	}
	return append(ops, Op{dst, src})
}

// continues reports whether next starts where first ends, within first's capacity.
func continues(first, next []byte) bool {
	return len(next) > 0 && cap(first)-len(first) >= len(next) && &first[:len(first)+1][len(first)] == &next[0]
}

func (op Op) run() {
	if op.Src == nil {
		clear(op.Dst)
	} else {
		copy(op.Dst, op.Src)
	}
}

// Pool is a set of helper goroutines, started on first need.
type Pool struct {
	threshold int
	linger    time.Duration
	wake      chan struct{}
	helpers   sync.WaitGroup
	awake     atomic.Int32

	sharing sync.Mutex // held by the call that is sharing its work; guards the fields below
	started int
	ops     []Op
	bounds  []int // piece i is ops[bounds[i]:bounds[i+1]]
	// task takes the place of those while Share runs.
	task   Task
	pieces int

	// Idle helpers poll unclaimed, which must not share a cache line with what the caller is writing.
	_          cpu.CacheLinePad
	unclaimed  atomic.Int32
	_          cpu.CacheLinePad
	unfinished atomic.Int32
}

// New makes a pool that shares copies of at least threshold bytes. Helpers look for more work for linger before they
// sleep, because waking one takes about as long as copying half a megabyte.
func New(threshold int, linger time.Duration) *Pool {
	return &Pool{threshold: threshold, linger: linger, wake: make(chan struct{}, maxHelpers)}
}

// Close stops the helpers. No call may be running or follow.
func (p *Pool) Close() {
	close(p.wake)
	p.helpers.Wait()
}

// Run does all ops, whose destinations must not overlap. When it returns, no helper touches them any more.
func (p *Pool) Run(ops []Op) {
	total := 0
	for i := range ops {
		total += len(ops[i].Dst)
	}
	if total < p.threshold || !p.sharing.TryLock() {
		for _, op := range ops {
			op.run()
		}
		return
	}
	defer p.sharing.Unlock()

	p.spread(p.cut(ops), total)
	clear(p.ops)
}

// Task is work like a copy, in pieces that may be done at once.
type Task interface {
	Do(piece int)
}

// Share is Run for a task that moves about so many bytes in all.
func (p *Pool) Share(task Task, pieces, bytes int) {
	if bytes < p.threshold || !p.sharing.TryLock() {
		for piece := range pieces {
			task.Do(piece)
		}
		return
	}
	defer p.sharing.Unlock()
	p.task = task
	p.spread(int32(pieces), bytes)
	p.task = nil
}

// spread returns once the caller and the helpers have done all pieces.
func (p *Pool) spread(pieces int32, total int) {
	p.pieces = int(pieces)
	p.unfinished.Store(pieces)
	p.unclaimed.Store(pieces)
	p.rouse(min(total/helperShare, maxHelpers, runtime.GOMAXPROCS(0)*3/4))
	p.work()
	for spins := 1; p.unfinished.Load() != 0; spins++ {
		if spins%4096 == 0 {
			runtime.Gosched()
		}
	}
}

// cut regroups ops into pieces of about pieceBytes, and counts them.
func (p *Pool) cut(ops []Op) int32 {
	p.ops, p.bounds = p.ops[:0], append(p.bounds[:0], 0)
	room := pieceBytes
	for _, op := range ops {
		for len(op.Dst) > 0 {
			n := min(room, len(op.Dst))
			part := Op{Dst: op.Dst[:n]}
			op.Dst = op.Dst[n:]
			if op.Src != nil {
				part.Src, op.Src = op.Src[:n], op.Src[n:]
			}
			p.ops = append(p.ops, part)
			if room -= n; room == 0 {
				p.bounds, room = append(p.bounds, len(p.ops)), pieceBytes
			}
		}
	}
	if room != pieceBytes {
		p.bounds = append(p.bounds, len(p.ops))
	}
	return int32(len(p.bounds) - 1)
}

func (p *Pool) rouse(want int) {
	for ; p.started < want; p.started++ {
		p.helpers.Go(p.help)
	}
	for range want - int(p.awake.Load()) - len(p.wake) {
		p.wake <- struct{}{}
	}
}

func (p *Pool) help() {
	for range p.wake {
		p.awake.Add(1)
		for idleSince := clock.Now(); ; {
			if p.work() {
				idleSince = clock.Now()
			} else if clock.Since(idleSince) >= p.linger {
				break
			}
		}
		p.awake.Add(-1)
	}
}

// work does pieces until none is left, and reports whether it did any.
func (p *Pool) work() (worked bool) {
	for {
		left := p.unclaimed.Load()
		if left == 0 {
			return worked
		}
		if !p.unclaimed.CompareAndSwap(left, left-1) {
			continue
		}
		if piece := p.pieces - int(left); p.task != nil {
			p.task.Do(piece)
		} else {
			for _, op := range p.ops[p.bounds[piece]:p.bounds[piece+1]] {
				op.run()
			}
		}
		p.unfinished.Add(-1)
		worked = true
	}
}
