package gomlx

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapes"
)

type executable struct {
	backend   *Backend
	name      string
	main      *function
	constants *constants
	stages    *stageCache
	// first is the stage that every run starts with, unless a parameter is dynamic.
	first *cachedStage

	// mu is held for reading during a run.
	mu          sync.RWMutex
	isFinalized bool
}

func newExecutable(b *builder) *executable {
	e := &executable{backend: b.backend, name: b.name, main: b.main, constants: b.constants, stages: newStageCache()}
	runtime.AddCleanup(e, (*stageCache).close, e.stages)
	return e
}

func (e *executable) prepare() (err error) {
	start := position{function: e.main, values: e.main.parameters, shapes: shapesOf(e.main.parameters)}
	if !slices.ContainsFunc(start.shapes, shapes.Shape.IsDynamic) {
		e.first, err = e.stages.acquire(e.backend, start)
	}
	return err
}

func (e *executable) Finalize() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.isFinalized = true
	e.stages.close()
	e.constants.release()
}

func (e *executable) Inputs() (names []string, inputShapes []shapes.Shape) {
	for _, parameter := range e.main.parameters {
		names = append(names, parameter.name)
	}
	return names, shapesOf(e.main.parameters)
}

func (e *executable) Outputs() []shapes.Shape { return shapesOf(e.main.results) }

// Execute waits for the device, so that it can report what goes wrong there.
func (e *executable) Execute(inputs []compute.Buffer, donate []bool, defaultDevice compute.DeviceNum) ([]compute.Buffer, error) {
	results, err := e.execute(inputs, donate, defaultDevice)
	if err != nil {
		return nil, fmt.Errorf("executing %q: %w", e.name, err)
	}
	outputs := make([]compute.Buffer, len(results))
	for i, result := range results {
		outputs[i] = e.backend.newBuffer(result)
	}
	return outputs, nil
}

func (e *executable) execute(inputs []compute.Buffer, donate []bool, device compute.DeviceNum) ([]tensor, error) {
	if err := e.backend.enter(); err != nil {
		return nil, err
	}
	defer e.backend.leave()
	e.mu.RLock()
	defer e.mu.RUnlock()
	arguments, err := e.claim(inputs, donate)
	if err == nil {
		err = e.check(arguments, device)
	}
	if err != nil {
		releaseAll(arguments)
		return nil, err
	}
	return (&run{executable: e}).call(e.main, arguments)
}

// claim takes every donated input, even if it fails. It takes those last, since one may be given twice.
func (e *executable) claim(inputs []compute.Buffer, donate []bool) (arguments []tensor, err error) {
	if len(donate) > 0 && len(donate) != len(inputs) {
		err = fmt.Errorf("donate has %d elements for %d inputs. Fix: pass one for each, or nil", len(donate), len(inputs))
	}
	arguments = make([]tensor, len(inputs))
	for _, donated := range []bool{false, true} {
		for i, input := range inputs {
			if donated != (i < len(donate) && donate[i]) {
				continue
			}
			var failure error
			if arguments[i], failure = e.backend.claim(input, donated); failure != nil && err == nil {
				err = fmt.Errorf("input %d: %w", i, failure)
			}
		}
	}
	return arguments, err
}

func (e *executable) check(arguments []tensor, device compute.DeviceNum) error {
	if e.isFinalized {
		return errors.New("the executable has been finalized. Fix: do that only after its last run")
	}
	if len(arguments) != len(e.main.parameters) {
		return fmt.Errorf("there are %d inputs for %d parameters. Fix: pass one for each", len(arguments), len(e.main.parameters))
	}
	axes := shapes.AxisBindings{}
	for i, parameter := range e.main.parameters {
		if given := arguments[i].shape; given.DType != parameter.shape.DType || axes.Extract(parameter.shape, given) != nil {
			return fmt.Errorf("input %d has the shape %s, and parameter %q has %s. Fix: pass that shape, with one size for each axis name",
				i, given, parameter.name, parameter.shape)
		}
	}
	return checkDevice(device)
}
