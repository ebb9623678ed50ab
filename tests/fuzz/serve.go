package main

import (
	"context"
	"encoding/gob"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/randprog"
	"github.com/vkcompute/vkcompute/vk"
)

// workerVariable is set for a process that is to serve jobs.
const workerVariable = "VKC_FUZZ_WORKER"

// greeting is the first message to a worker. Each later one is a job, and is answered with its outcome.
type greeting struct {
	Timeout  time.Duration
	Validate bool
}

// deviceInfo is the answer to the greeting.
type deviceInfo struct {
	Name     string
	Software bool
	Features randprog.Features
}

// serve runs jobs until its input ends.
func serve(in io.Reader, out io.Writer) error {
	requests, replies := gob.NewDecoder(in), gob.NewEncoder(out)
	var asked greeting
	if err := requests.Decode(&asked); err != nil {
		return err
	}
	options := []vkcompute.Option{vkcompute.WithCacheDir(""), vkcompute.WithLogger(nil), vkcompute.WithTimeout(asked.Timeout)}
	var complaint atomic.Pointer[randprog.Failure]
	if asked.Validate {
		options = append(options, vkcompute.WithValidation(func(message string) {
			complaint.CompareAndSwap(nil, &randprog.Failure{Kind: randprog.Refused, Detail: message})
		}))
	}
	device, err := vkcompute.Open(options...)
	if err != nil {
		return err
	}
	adapter := device.Adapter()
	err = replies.Encode(deviceInfo{adapter.Name + ", " + adapter.DriverInfo, adapter.Type == vk.PhysicalDeviceTypeCPU,
		randprog.Features{Int64: adapter.Features.Int64}})
	for err == nil {
		var job randprog.Job
		if err = requests.Decode(&job); err == nil {
			outcome := job.Run(context.Background(), device)
			if failure := complaint.Swap(nil); failure != nil {
				outcome.Failure = failure
			}
			err = replies.Encode(outcome)
		}
	}
	if errors.Is(err, io.EOF) {
		return device.Close()
	}
	return err
}
