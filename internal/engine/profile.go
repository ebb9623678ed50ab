package engine

import (
	"context"

	"github.com/vkcompute/vkcompute/internal/engine/profiling"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
)

// SetRecorder has all work that begins from now on recorded, or none if the recorder is nil.
func (e *Engine) SetRecorder(r *profiling.Recorder) { e.queue.Recorder.Store(r) }

// Drain waits for the work submitted so far.
func (e *Engine) Drain(ctx context.Context) error {
	c, err := e.begin(ctx)
	if err != nil {
		return err
	}
	defer c.End()
	return e.drain(&c)
}

// StatisticsOf gives what is known of a program even with an error.
func StatisticsOf(ctx context.Context, p *programs.Program) (programs.Statistics, error) {
	c, err := p.Device().Begin(ctx)
	if err != nil {
		return p.KnownStatistics(), err
	}
	defer c.End()
	return p.Statistics(&c)
}
