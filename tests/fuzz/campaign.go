package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vkcompute/vkcompute/internal/randprog"
)

var errGPUStuck = errors.New("stopped, as the GPU timed out or was lost. Fix: check that it still answers before running more")

// campaign runs a range of seeds.
type campaign struct {
	settings
	device deviceInfo
	taken  atomic.Uint64
	// abort ends the campaign, with the reason.
	abort context.CancelCauseFunc

	mu             sync.Mutex // guards the rest
	report, cases  io.Writer
	passed, failed int
	reduced        map[randprog.FailureKind]int
}

func (c *campaign) run(ctx context.Context) (err error) {
	workers := make([]worker, min(uint64(c.parallel), c.count))
	for i := range workers {
		workers[i].greeting = greeting{c.timeout, c.validate}
	}
	if err := workers[0].start(); err != nil {
		return err
	}
	defer workers[0].stop()
	c.device = workers[0].device
	c.device.Features.Int64 = c.device.Features.Int64 && c.wide
	if c.show {
		_, trial := randprog.Generate(c.first, c.device.Features)
		fmt.Fprintf(c.report, "// %d workgroups, %+v\n%s", trial.Workgroups, trial.Mode, trial.Source)
		return nil
	}
	c.cases, c.reduced = io.Discard, map[randprog.FailureKind]int{}
	if c.out != "" {
		file, createErr := os.Create(c.out)
		if createErr != nil {
			return fmt.Errorf("%w. Fix: give --out a file in a folder that exists", createErr)
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		c.cases = file
	}
	fmt.Fprintf(c.report, "Seeds %d to %d on %s\n", c.first, c.first+c.count-1, c.device.Name)
	return c.runSeeds(ctx, workers)
}

func (c *campaign) runSeeds(ctx context.Context, workers []worker) error {
	ctx, c.abort = context.WithCancelCause(ctx)
	defer c.abort(nil)
	inTime, began := ctx, time.Now()
	if c.limit > 0 {
		var cancel context.CancelFunc
		inTime, cancel = context.WithTimeout(ctx, c.limit)
		defer cancel()
	}
	var running sync.WaitGroup
	for i := range workers {
		running.Go(func() {
			defer workers[i].stop()
			for inTime.Err() == nil {
				n := c.taken.Add(1) - 1
				if n >= c.count {
					return
				}
				c.runSeed(inTime, &workers[i], c.first+n)
			}
		})
	}
	running.Wait()
	fmt.Fprintf(c.report, "Ran %d of %d in %.0f s\n", c.passed+c.failed, c.count, time.Since(began).Seconds())
	return context.Cause(ctx)
}

// judge runs a trial, and ends the campaign if no more should be run. ran is false if there is no verdict.
func (c *campaign) judge(w *worker, trial *randprog.Trial) (failure *randprog.Failure, ran bool) {
	failure, err := w.judge(trial)
	if err != nil {
		c.abort(err)
	} else if spoilsDevice(failure) && !c.device.Software {
		c.abort(errGPUStuck)
	}
	return failure, err == nil
}

func (c *campaign) runSeed(ctx context.Context, w *worker, seed uint64) {
	program, trial := randprog.Generate(seed, c.device.Features)
	failure, ran := c.judge(w, trial)
	if !ran {
		return
	}
	if c.tally(trial, failure) && ctx.Err() == nil {
		var err error
		if trial, err = c.shrink(ctx, w, program, failure); err != nil {
			c.abort(err)
			return
		}
	}
	if failure != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		if err := trial.WriteCase(c.cases); err != nil {
			c.abort(err)
		}
	}
}

// tally counts and reports a verdict, and says whether it is a failure to reduce.
func (c *campaign) tally(trial *randprog.Trial, failure *randprog.Failure) (reduce bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if failure == nil {
		c.passed++
		return false
	}
	c.failed++
	fmt.Fprintf(c.report, "FAIL %s: %s\n", trial.Name, failure)
	c.reduced[failure.Kind]++
	return c.reduced[failure.Kind] <= c.reduce
}

// shrink reduces a program that failed, and prints what is left.
func (c *campaign) shrink(ctx context.Context, w *worker, program *randprog.Program, failure *randprog.Failure) (*randprog.Trial, error) {
	ctx, cancel := context.WithTimeout(ctx, c.reduceFor)
	defer cancel()
	trial, err := randprog.Reduce(ctx, program, func(smaller *randprog.Trial) bool {
		again, _ := c.judge(w, smaller)
		if again == nil || again.Kind != failure.Kind {
			return false
		}
		failure = again
		return true
	})
	if err != nil {
		return nil, err
	}
	trial.Name += "-reduced"
	c.mu.Lock()
	defer c.mu.Unlock()
	fmt.Fprintf(c.report, "// %s: %s\n// %d workgroups, %+v\n%s\n", trial.Name, failure, trial.Workgroups, trial.Mode, trial.Source)
	return trial, nil
}
