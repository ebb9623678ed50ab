// Package graph takes the error checks out of code that builds a computation, as GoMLX's own graph package does.
package graph

import (
	"cmp"
	"fmt"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/dtypes/gotype"
	"github.com/gomlx/compute/shapes"
)

// Graph is a computation's main function, while [Compile] builds it.
type Graph struct{ compute.Function }

// failure carries an operation's error up to Compile.
type failure struct{ error }

// Check ends [Compile] with the error, if there is one.
func Check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Must gives an operation's result, or ends [Compile] with its error.
func Must[T any](result T, err error) T {
	Check(err)
	return result
}

// Compile makes an executable of the values that build returns.
func Compile(backend compute.Backend, name string, build func(Graph) []compute.Value) (executable compute.Executable, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			err = fmt.Errorf("building the graph %q: %w", name, cause.error)
		default:
			panic(cause)
		}
	}()
	builder := backend.Builder(name)
	Check(builder.Main().Return(build(Graph{builder.Main()}), nil))
	return builder.Compile()
}

// Input adds a parameter.
func (g Graph) Input(name string, dtype dtypes.DType, dims ...int) compute.Value {
	return Must(g.Parameter(name, shapes.Make(dtype, dims...), nil))
}

// Scalar adds a constant.
func (g Graph) Scalar(number float32) compute.Value { return Must(g.Constant([]float32{number})) }

// Spread repeats x up to the dimensions, among which its own have the given axes.
func (g Graph) Spread(x compute.Value, dims []int, axes ...int) compute.Value {
	return Must(g.BroadcastInDim(x, shapes.Make(Must(g.Shape(x)).DType, dims...), axes))
}

// Upload copies numbers to the backend's device.
func Upload[T gotype.Supported](backend compute.Backend, flat []T, dims ...int) (compute.Buffer, error) {
	return backend.BufferFromFlatData(0, flat, shapes.Make(dtypes.FromGenericsType[T](), dims...))
}

// Download copies a buffer into a slice of its size, and finalizes it.
func Download[T gotype.Supported](flat []T, from compute.Buffer) error {
	return cmp.Or(from.ToFlatData(flat), from.Finalize())
}

// Finalize frees buffers, of which some may be nil, or freed or donated already.
func Finalize(buffers ...compute.Buffer) {
	for _, buffer := range buffers {
		if buffer != nil {
			_ = buffer.Finalize() // Nothing can be done about it.
		}
	}
}
