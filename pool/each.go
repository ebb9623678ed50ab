package pool

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Each runs a job for each i from 0 to n-1 as [Pool.Run] does, as many at once as the pool holds. At the first error it
// starts no more, cancels the context of those that are running, waits for them, and returns that error with its i.
// If a job panics, Each stops in the same way and then panics on the caller's goroutine, with an error that has the
// job's value and stack.
func (p *Pool) Each(ctx context.Context, n int, job func(ctx context.Context, device *vkcompute.Device, i int) error) error {
	if err := p.checkCall(ctx, job != nil); err != nil {
		return err
	}
	if n < 0 {
		return &vkerr.ArgumentError{Name: "n", Problem: fmt.Sprintf("%d is negative", n), Fix: "give the number of jobs"}
	}
	workers := min(n, p.config.JobsPerDevice)
	if p.enclosing(ctx) == nil {
		workers = min(n, workers*len(p.members))
	}
	c := &crew{}
	ctx, c.cancel = context.WithCancel(ctx)
	defer c.cancel()
	var next atomic.Int64
	for range workers {
		c.start(func() error {
			for {
				i := int(next.Add(1) - 1)
				if i >= n {
					return nil
				}
				err := p.Run(ctx, func(ctx context.Context, device *vkcompute.Device) error { return job(ctx, device, i) })
				if err != nil {
					return fmt.Errorf("job %d: %w", i, err)
				}
			}
		})
	}
	return c.wait()
}

// A crew is goroutines that stop together, and whose end is that of the goroutine that waits for them.
type crew struct {
	cancel  context.CancelFunc
	workers sync.WaitGroup

	mu       sync.Mutex // guards the rest
	err      error
	panicked error
	exited   bool
}

func (c *crew) start(work func() error) {
	c.workers.Go(func() {
		var err error
		returned := false
		defer func() {
			value := recover()
			if returned && err == nil {
				return
			}
			defer c.cancel()
			c.mu.Lock()
			defer c.mu.Unlock()
			switch {
			case value != nil && c.panicked == nil:
				c.panicked = withStack(value)
			case !returned:
				c.exited = true
			case c.err == nil:
				c.err = err
			}
		}()
		err = work()
		returned = true
	})
}

// withStack keeps the stack of a panic that is to go on in another goroutine.
func withStack(value any) error {
	cause, isError := value.(error)
	if !isError {
		cause = errors.New(fmt.Sprint(value))
	}
	return fmt.Errorf("a job of the pool panicked: %w\n\n%s", cause, debug.Stack())
}

func (c *crew) wait() error {
	c.workers.Wait()
	if c.panicked != nil {
		panic(c.panicked)
	}
	if c.exited {
		runtime.Goexit() // as a failing test does
	}
	return c.err
}
