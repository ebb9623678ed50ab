package runner

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/schedule"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// Program is a schedule with its kernels and tables. Run is safe for concurrent use.
type Program struct {
	pool     *Pool
	schedule *schedule.Schedule
	// kernels has an element for each step, and tables one for each place.
	kernels []*vkcompute.Kernel
	tables  []*Memory

	mu sync.Mutex
	// replays has the last used last.
	replays []*replay
}

// Compile compiles the kernels side by side, those of package shaders too.
func (p *Pool) Compile(s *schedule.Schedule) (*Program, error) {
	program := &Program{pool: p, schedule: s, kernels: make([]*vkcompute.Kernel, len(s.Steps)), tables: make([]*Memory, len(s.Places))}
	failures := make([]error, len(s.Steps)+1)
	// Many steps wait for one kernel, and would leave processors idle if there were as few workers as those.
	workers := make(chan struct{}, 4*runtime.GOMAXPROCS(0))
	var group sync.WaitGroup
	for i := range s.Steps {
		workers <- struct{}{}
		group.Go(func() {
			defer func() { <-workers }()
			if err := program.compileStep(i); err != nil {
				failures[i] = fmt.Errorf("%s: %w", s.Steps[i].Label, err)
			}
		})
	}
	failures[len(s.Steps)] = program.uploadTables()
	group.Wait()
	if err := cmp.Or(failures...); err != nil {
		program.Close()
		return nil, err
	}
	return program, nil
}

func (p *Program) compileStep(i int) (err error) {
	shader := p.schedule.Steps[i].Shader
	if shader == nil { // A call compiles what it needs as it is added to a batch, even to one that never runs.
		return p.addStep(p.pool.device.NewBatch(), i, func(place int) ir.Buffer {
			return resident.Temp[byte](schedule.Padded(p.schedule.Places[place].Bytes))
		})
	}
	options := []vkcompute.KernelOption{vkcompute.WithFile(shader.Name)}
	if shader.Precise {
		options = append(options, vkcompute.WithPrecise())
	}
	p.kernels[i], err = p.pool.device.Compile(shader.Source, options...)
	return err
}

func (p *Program) uploadTables() (err error) {
	for i, place := range p.schedule.Places {
		if place.Table != nil {
			if p.tables[i], err = p.pool.Upload(place.Table); err != nil {
				return err
			}
		}
	}
	return nil
}

// addStep adds a step to a batch, given the padded memory of each place.
func (p *Program) addStep(batch *vkcompute.Batch, i int, memoryOf func(place int) ir.Buffer) error {
	step := &p.schedule.Steps[i]
	if step.Shader != nil {
		var args []vkcompute.Arg
		for _, place := range step.Reads {
			if place != schedule.None {
				args = append(args, vkcompute.Resident(ir.InputName(len(args)), memoryOf(place)))
			}
		}
		for i, place := range step.Writes {
			args = append(args, vkcompute.Resident(ir.OutputName(i), memoryOf(place)))
		}
		if len(step.Shader.Settings) > 0 {
			args = append(args, vkcompute.In(ir.SettingsName, step.Shader.Settings))
		}
		batch.Dispatch(p.kernels[i], step.Shader.Grid, args...)
		return nil
	}
	unpadded := func(places []int) []ir.Buffer {
		buffers := make([]ir.Buffer, len(places))
		for i, place := range places {
			if place != schedule.None {
				buffers[i] = memoryOf(place).Slice(0, (p.schedule.Places[place].Bytes+3)&^3)
			}
		}
		return buffers
	}
	return step.Add(batch, unpadded(step.Writes), unpadded(step.Reads))
}

// explain puts the operation that trapped before an error.
func (p *Program) explain(err error) error {
	trap, isTrap := errors.AsType[*trapsidecar.Error](err)
	if !isTrap {
		return err
	}
	culprit := trap.Origin.Label
	at := slices.IndexFunc(p.schedule.Steps, func(step schedule.Step) bool { return step.Label == culprit })
	if at >= 0 {
		if origins := p.schedule.Steps[at].Origins; trap.Line > 0 && trap.Line <= len(origins) {
			culprit = cmp.Or(origins[trap.Line-1], culprit)
		}
	}
	return fmt.Errorf("%s: %w", culprit, err)
}

// Close frees what the program holds. No run may be under way, or follow.
func (p *Program) Close() {
	for _, r := range p.replays {
		r.close()
	}
	for _, kernel := range p.kernels {
		if kernel != nil {
			kernel.Close()
		}
	}
	ReleaseAll(p.tables)
}
