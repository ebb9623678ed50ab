package vkbeam

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
)

// batchesPerDevice is how many of a bundle's batches are under way. A pool runs four at once by default, and the others
// get their output's memory meanwhile.
const batchesPerDevice = 6

var (
	batchCounter      = beam.NewCounter("vkbeam", "batches")
	deadLetterCounter = beam.NewCounter("vkbeam", "dead_letters")
	rerunCounter      = beam.NewCounter("vkbeam", "reruns")
	retryCounter      = beam.NewCounter("vkbeam", "retries")
)

// A gatherer turns a bundle's elements into batches, and those into outputs. It all happens on the bundle's goroutine,
// as Beam demands, except that each batch is computed on a goroutine of its own. Nothing outlasts the bundle, so if that
// fails, the runner's retry covers all that was in hand.
type gatherer[In, Out any] struct {
	worker     *worker
	keyed      bool
	maxRunning int

	results, deadLetters *outlet
	ctx                  context.Context
	cancel               context.CancelFunc
	// filling is nil until an element comes. running has the oldest first.
	filling *batch
	running []*batch
}

func (g *gatherer[In, Out]) setUp(encodedPlan []byte, keyed bool) (err error) {
	if g.worker, err = workerFor(encodedPlan); err != nil {
		return fmt.Errorf("vkbeam: %w", err)
	}
	g.keyed, g.maxRunning = keyed, batchesPerDevice*len(g.worker.pool.Devices())
	return nil
}

func (g *gatherer[In, Out]) start(ctx context.Context) {
	g.abandon()
	g.ctx, g.cancel = context.WithCancel(ctx)
}

// abandon drops whatever a failed bundle has left.
func (g *gatherer[In, Out]) abandon() {
	if g.cancel != nil {
		g.cancel()
	}
	g.filling, g.running = nil, nil
}

func (g *gatherer[In, Out]) add(key any, value *In) error {
	p := g.worker.plan
	var items []byte
	size := p.In.ItemBytes
	if p.In.IsSlice {
		items = sliceBytes(value, size)
		size = len(items)
	}
	if g.filling != nil && g.filling.cost+p.costOf(size) > p.MaxBytes {
		if err := g.launch(); err != nil {
			return err
		}
	}
	if g.filling == nil {
		g.filling = newBatch(p)
	}
	b := g.filling
	if p.In.IsSlice {
		b.addSlice(items, &g.results.current)
	} else {
		b.addRecord(recordBytes(value), &g.results.current)
	}
	if g.keyed {
		b.keys = append(b.keys, key)
	}
	if b.count == p.MaxElements || b.cost >= p.MaxBytes {
		return g.launch()
	}
	return nil
}

// launch starts the batch that is being filled, and emits those that have ended. It waits only if too many are running.
func (g *gatherer[In, Out]) launch() error {
	if len(g.running) == g.maxRunning {
		<-g.running[0].done
	}
	b, ctx, w := g.filling, g.ctx, g.worker
	g.filling, g.running = nil, append(g.running, b)
	go func() {
		defer close(b.done)
		b.err = w.compute(ctx, b)
	}()
	for len(g.running) > 0 && g.running[0].isDone() {
		if err := g.emitOldest(); err != nil {
			return err
		}
	}
	return nil
}

func (g *gatherer[In, Out]) finish() error {
	defer g.abandon()
	if g.filling != nil {
		if err := g.launch(); err != nil {
			return err
		}
	}
	for len(g.running) > 0 {
		if err := g.emitOldest(); err != nil {
			return err
		}
	}
	return nil
}

func (g *gatherer[In, Out]) emitOldest() error {
	b := g.running[0]
	g.running = slices.Delete(g.running, 0, 1)
	<-b.done
	if b.err != nil {
		g.abandon()
		return fmt.Errorf("vkbeam: a batch of %d elements failed: %w", b.count, b.err)
	}
	batchCounter.Inc(g.ctx, 1)
	deadLetterCounter.Inc(g.ctx, int64(len(b.trapped)))
	rerunCounter.Inc(g.ctx, b.runs-1)
	retryCounter.Inc(g.ctx, b.retries)
	if err := g.emit(b); err != nil {
		g.abandon()
		return err
	}
	b.recycle()
	return nil
}

func (g *gatherer[In, Out]) emit(b *batch) error {
	p, trapped, i := b.plan, b.trapped, 0
	records := boxer[Out]{data: b.output[:b.outputAt(b.count)], shape: p.Out}
	for r := range b.stamps {
		for run := &b.stamps[r]; i < run.end; i++ {
			to := g.results
			var first, second any
			if len(trapped) > 0 && trapped[0].index == i {
				// The batch's memory will be used again, so the letter has a copy.
				to, first = g.deadLetters, DeadLetter[In]{Value: valueOf[In](slices.Clone(b.element(i)), p.In), Trap: trapped[0].trap}
				trapped = trapped[1:]
			} else if p.Out.IsSlice {
				first = valueOf[Out](b.result(i), p.Out)
			} else {
				first = records.box(i)
			}
			if g.keyed {
				first, second = b.keys[i], first
			}
			if err := to.send(&run.stamp, first, second); err != nil {
				return err
			}
		}
	}
	return nil
}
