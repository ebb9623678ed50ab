package gomlx

import (
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/notimplemented"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/compute/support/sets"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/runner"
)

type builder struct {
	backend   *Backend
	name      string
	main      *function
	named     sets.Set[string]
	constants *constants
	// axes has the name of every dynamic axis so far.
	axes       sets.Set[string]
	operations int
	isCompiled bool
}

// constants owns the memory of a computation's large constants, until it is released or collected.
type constants struct {
	memories *[]*runner.Memory
	release  func()
}

func newConstants() *constants {
	memories := new([]*runner.Memory)
	c := &constants{memories, sync.OnceFunc(func() { runner.ReleaseAll(*memories) })}
	runtime.AddCleanup(c, func(release func()) { release() }, c.release)
	return c
}

// Builder starts a computation. A builder and its functions are for one goroutine at a time.
func (b *Backend) Builder(name string) compute.Builder {
	builder := &builder{backend: b, name: name, named: sets.MakeWith(compute.MainName), constants: newConstants(), axes: sets.Make[string]()}
	builder.main = builder.newFunction(compute.MainName, nil)
	return builder
}

func (b *builder) newFunction(name string, parent *function) *function {
	missing := notimplemented.Function{ErrFn: func(op compute.OpType) error { return notImplemented("%s", op) }}
	f := &function{Function: missing, builder: b, name: name, parent: parent}
	if name != compute.MainName {
		f.scope = "function" + scopeEnd
	}
	return f
}

func (b *builder) Name() string           { return b.name }
func (b *builder) Main() compute.Function { return b.main }

func (b *builder) NewFunction(name string) (compute.Function, error) {
	if b.isCompiled {
		return nil, errCompiled
	}
	if name == "" || b.named.Has(name) {
		return nil, fmt.Errorf("the function name %q is empty or taken. Fix: choose another", name)
	}
	b.named.Insert(name)
	return b.newFunction(name, nil), nil
}

func (b *builder) OpShape(op compute.Value) (shapes.Shape, error) {
	v, err := b.valueOf(op)
	if err != nil {
		return shapes.Invalid(), err
	}
	return v.shape, nil
}

func (b *builder) valueOf(operand compute.Value) (*value, error) {
	v, isOurs := operand.(*value)
	if !isOurs || v == nil || v.function.builder != b {
		return nil, fmt.Errorf("a %T is no value of the builder %q. Fix: pass what its operations return, after checking their errors", operand, b.name)
	}
	return v, nil
}

func (b *builder) DistributedSPMD(numDevices int) error {
	if numDevices != 1 {
		return notImplemented("computations on %d devices", numDevices)
	}
	return nil
}

func (b *builder) DistributedAutoSharding(...compute.Mesh) error { return notImplemented("sharding") }

func (b *builder) DeviceAssignment(devices ...compute.DeviceNum) error {
	if len(devices) != 1 {
		return b.DistributedSPMD(len(devices))
	}
	return checkDevice(devices[0])
}

var errCompiled = errors.New("the builder has been compiled. Fix: start another")

// Compile compiles at once all that static shapes allow, and the rest as it is first run.
func (b *builder) Compile() (compute.Executable, error) {
	if err := b.backend.enter(); err != nil {
		return nil, err
	}
	defer b.backend.leave()
	if b.isCompiled {
		return nil, errCompiled
	}
	if !b.main.hasReturned {
		return nil, fmt.Errorf("the main function of %q has no results. Fix: call its Return before Compile", b.name)
	}
	b.isCompiled = true
	e := newExecutable(b)
	if err := e.prepare(); err != nil {
		e.Finalize()
		return nil, fmt.Errorf("compiling %q: %w", b.name, err)
	}
	return e, nil
}
