package vkbeam

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"sync"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/pool"
	"github.com/vkcompute/vkcompute/resident"
)

// process is what all transforms and bundles of a worker process share. It lasts as long as the process.
var process = struct {
	sync.Mutex
	open    func() (*pool.Pool, error)
	pool    *pool.Pool
	workers map[[sha256.Size]byte]*worker
}{workers: map[[sha256.Size]byte]*worker{}}

// RegisterPool sets how a worker process opens its pool. The default is [pool.Open] with no options: all GPUs or, if
// there are none, a software device. Call it in an init function. It panics if the pool is open already.
func RegisterPool(open func() (*pool.Pool, error)) {
	process.Lock()
	defer process.Unlock()
	if process.pool != nil {
		panic("vkbeam.RegisterPool: the pool is open already. Fix: call it in an init function")
	}
	process.open = open
}

// Pool returns the pool that all transforms of this process share, and opens it if none has yet. It is for DoFns of
// your own that use the GPUs too. Do not close it.
func Pool() (*pool.Pool, error) {
	process.Lock()
	defer process.Unlock()
	if process.pool != nil {
		return process.pool, nil
	}
	open := process.open
	if open == nil {
		open = func() (*pool.Pool, error) { return pool.Open(pool.Config{}) }
	}
	opened, err := open()
	if err != nil {
		return nil, err
	}
	if opened == nil {
		return nil, mistake("open", "it returned neither a pool nor an error", "return the result of pool.Open or pool.New")
	}
	process.pool = opened
	return opened, nil
}

// A worker runs the batches of one plan, for any number of bundles at once.
type worker struct {
	plan    *plan
	pool    *pool.Pool
	kernels *pool.PerDevice[kernel]
}

func workerFor(encodedPlan []byte) (*worker, error) {
	devices, err := Pool()
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(encodedPlan)
	process.Lock()
	defer process.Unlock()
	if w := process.workers[digest]; w != nil {
		return w, nil
	}
	w := &worker{plan: new(plan), pool: devices}
	if err := json.Unmarshal(encodedPlan, w.plan); err != nil {
		return nil, err
	}
	w.kernels = pool.NewPerDevice(w.plan.newKernel)
	process.workers[digest] = w
	return w, nil
}

// run computes a part of a batch. The pool repeats that if the device is lost, which is safe as the elements are never written.
func (w *worker) run(ctx context.Context, b *batch, p part) error {
	b.runs++
	if len(p.output) == 0 {
		return nil // empty slices, whose results are as long
	}
	repeated := false
	return w.pool.Run(ctx, func(ctx context.Context, device *vkcompute.Device) error {
		if repeated {
			b.retries++
		}
		repeated = true
		k, err := w.kernels.Get(ctx, device)
		if err != nil {
			return err
		}
		if w.plan.isInPlace() {
			if err := p.pack(p.output); err != nil {
				return err
			}
			return k(ctx, p, nil)
		}
		stages, err := stagesOf.Get(ctx, device)
		if err != nil {
			return err
		}
		return stages.withInput(ctx, p, func(input *resident.Buffer[byte]) error { return k(ctx, p, input) })
	})
}
