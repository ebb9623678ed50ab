package gomlx

import (
	"fmt"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/stretchr/testify/require"
)

func openForBenchmark(b *testing.B) *Backend {
	backend, err := New("")
	require.NoError(b, err)
	b.Cleanup(backend.Finalize)
	return backend
}

func zeros(backend compute.Backend, shape shapes.Shape) compute.Buffer {
	return must(backend.BufferFromFlatData(0, dtypes.MakeAnySlice(shape.DType, shape.Size()), shape))
}

// BenchmarkRoundTrip goes from a slice on the host to another, by way of some resident weights.
func BenchmarkRoundTrip(b *testing.B) {
	backend, shape := openForBenchmark(b), shapes.Make(dtypes.Float32, 32)
	for _, weights := range []int{1, 100} {
		b.Run(fmt.Sprint(weights, " weights"), func(b *testing.B) {
			inputs, inputShapes, flat := []compute.Buffer{nil}, []shapes.Shape{shape}, make([]float32, shape.Size())
			for range weights {
				inputs, inputShapes = append(inputs, zeros(backend, shape)), append(inputShapes, shape)
			}
			executable := compiled(b, backend, func(f compute.Function, p []operand) []operand {
				for _, weight := range p[1:] {
					p[0] = must(f.Add(p[0], weight))
				}
				return p[:1]
			}, inputShapes...)
			b.ReportAllocs()
			for b.Loop() {
				inputs[0] = must(backend.BufferFromFlatData(0, flat, shape))
				output := must(executable.Execute(inputs, nil, 0))[0]
				must(0, output.ToFlatData(flat))
				_, _ = inputs[0].Finalize(), output.Finalize()
			}
		})
	}
}

// BenchmarkFused gives the bytes a second that fused kernels read and write.
func BenchmarkFused(b *testing.B) {
	backend := openForBenchmark(b)
	const rows, cols = 1 << 15, 1 << 10
	kinds := []struct {
		name string
		// matrices counts those that are read or written.
		matrices int
		build    func(f compute.Function, x, row operand) operand
	}{
		{"bias", 2, func(f compute.Function, x, row operand) operand { return must(f.Add(must(f.Mul(x, row)), row)) }},
		{"logistic", 2, func(f compute.Function, x, _ operand) operand { return must(f.Mul(x, must(f.Logistic(x)))) }},
		{"transpose", 2, func(f compute.Function, x, _ operand) operand { return must(f.Transpose(x, 1, 0)) }},
		{"row sums", 1, func(f compute.Function, x, row operand) operand { return must(f.ReduceSum(must(f.Mul(x, row)), 1)) }},
		{"column sums", 1, func(f compute.Function, x, row operand) operand { return must(f.ReduceSum(must(f.Mul(x, row)), 0)) }},
	}
	for _, dtype := range []dtypes.DType{dtypes.Float32, dtypes.Float16} {
		matrix, row := shapes.Make(dtype, rows, cols), shapes.Make(dtype, 1, cols)
		inputs := []compute.Buffer{zeros(backend, matrix), zeros(backend, row)}
		for _, kind := range kinds {
			b.Run(fmt.Sprint(dtype, "/", kind.name), func(b *testing.B) {
				executable := compiled(b, backend, func(f compute.Function, p []operand) []operand { return []operand{kind.build(f, p[0], p[1])} }, matrix, row)
				once := func() { _ = must(executable.Execute(inputs, nil, 0))[0].Finalize() }
				once()
				b.SetBytes(int64(kind.matrices) * matrix.ByteSize())
				for b.Loop() {
					once()
				}
			})
		}
	}
}
