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
	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/kernel"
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
	err := program.forEachStep(func(i int, step *schedule.Step) (err error) {
		if step.Shader != nil {
			program.kernels[i], err = p.compile(step.Shader, step.Shader.Source)
			return err
		}
		// A call compiles what it needs as it is added to a batch, even to one that never runs.
		return program.addCall(p.device.NewBatch(), step, func(place int) ir.Buffer {
			return resident.Temp[byte](schedule.Padded(s.Places[place].Bytes))
		})
	})
	if err == nil {
		err = program.uploadTables()
	}
	if err != nil {
		program.Close()
		return nil, err
	}
	return program, nil
}

// forEachStep calls do on several goroutines, and gives the error of the first step that has one.
func (p *Program) forEachStep(do func(i int, step *schedule.Step) error) error {
	failures := make([]error, len(p.schedule.Steps))
	// Many steps wait for one kernel, and would leave processors idle if there were as few workers as those.
	workers := make(chan struct{}, 4*runtime.GOMAXPROCS(0))
	var group sync.WaitGroup
	for i := range p.schedule.Steps {
		workers <- struct{}{}
		group.Go(func() {
			defer func() { <-workers }()
			if err := do(i, &p.schedule.Steps[i]); err != nil {
				failures[i] = fmt.Errorf("%s: %w", p.schedule.Steps[i].Label, err)
			}
		})
	}
	group.Wait()
	return cmp.Or(failures...)
}

func (p *Pool) compile(shader *ir.Shader, source string) (*vkcompute.Kernel, error) {
	options := []vkcompute.KernelOption{vkcompute.WithFile(shader.Name)}
	if shader.Precise {
		options = append(options, vkcompute.WithPrecise())
	}
	return p.device.Compile(source, options...)
}

// overwritingKernels compiles the kernel of each step that a layout has work in place. The caller closes them.
func (p *Program) overwritingKernels(layout schedule.Layout) ([]*vkcompute.Kernel, error) {
	kernels := make([]*vkcompute.Kernel, len(p.schedule.Steps))
	return kernels, p.forEachStep(func(i int, step *schedule.Step) (err error) {
		if input := layout.Overwritten(step); input != schedule.None {
			kernels[i], err = p.pool.compile(step.Shader, kernel.Overwriting(step.Shader.Source, input))
		}
		return err
	})
}

func closeAll(kernels []*vkcompute.Kernel) {
	for _, k := range kernels {
		if k != nil {
			k.Close()
		}
	}
}

func (p *Program) uploadTables() (err error) {
	for i, place := range p.schedule.Places {
		if place.Table != nil {
			if p.tables[i], err = p.pool.Upload(place.Table); err != nil {
				return err
			}
		}
	}
	_, err = p.pool.unsentOf(p.tables, 0)
	return err
}

// addDispatch adds the step of a shader, given the padded memory of each place. It leaves out an overwritten input.
func addDispatch(batch *vkcompute.Batch, k *vkcompute.Kernel, step *schedule.Step, overwritten int, memoryOf func(place int) ir.Buffer) {
	var args []vkcompute.Arg
	for i, place := range slices.DeleteFunc(slices.Clone(step.Reads), func(place int) bool { return place == schedule.None }) {
		if i != overwritten {
			args = append(args, vkcompute.Resident(ir.InputName(i), memoryOf(place)))
		}
	}
	for i, place := range step.Writes {
		args = append(args, vkcompute.Resident(ir.OutputName(i), memoryOf(place)))
	}
	if len(step.Shader.Settings) > 0 {
		args = append(args, vkcompute.In(ir.SettingsName, step.Shader.Settings))
	}
	batch.Dispatch(k, step.Shader.Grid, args...)
}

func (p *Program) addCall(batch *vkcompute.Batch, step *schedule.Step, memoryOf func(place int) ir.Buffer) error {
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

// explain puts the operation that trapped before an error. ends has the length of the batch after each step.
func (p *Program) explain(err error, ends []int) error {
	trap, isTrap := errors.AsType[*trapsidecar.Error](err)
	if !isTrap {
		return err
	}
	at, _ := slices.BinarySearch(ends, trap.Step+1)
	culprit := trap.Origin.Label
	if origins := p.schedule.Steps[at].Origins; trap.Line > 0 && trap.Line <= len(origins) {
		culprit = cmp.Or(origins[trap.Line-1], culprit)
	}
	return fmt.Errorf("%s: %w", culprit, err)
}

// Close frees what the program holds. No run may be under way, or follow.
func (p *Program) Close() {
	for _, r := range p.replays {
		r.close()
	}
	closeAll(p.kernels)
	ReleaseAll(p.tables)
}
