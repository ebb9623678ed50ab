package gomlx

import (
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheNameOfAnAxisHasOneSizeInEachScope(t *testing.T) {
	backend, integer := open(t, ""), shapes.Make(dtypes.Int32)
	along := func(name string) shapes.Shape {
		return shapes.MakeDynamic(dtypes.Float32, []int{shapes.DynamicDim}, []string{name})
	}
	// sizeOfN measures a tensor that is made from the name alone.
	sizeOfN := func(f compute.Function) operand {
		return must(f.ConvertDType(must(f.DynamicDimensionSize(must(f.Iota(along("n"), 0)), 0)), dtypes.Int32))
	}
	measure := func(f compute.Function, _ []operand) []operand { return []operand{sizeOfN(f)} }
	inABranch := func(f compute.Function, _ []operand) []operand {
		return must(f.If(must(f.Constant([]bool{true})), closure(f, nil, measure), closure(f, nil, measure)))
	}
	callOnBoth := func(callee body) body {
		return func(f compute.Function, p []operand) []operand {
			g := closure(f, []shapes.Shape{along("n")}, callee)
			return []operand{must(f.Call(g, p[0]))[0], must(f.Call(g, p[1]))[0]}
		}
	}
	for name, c := range map[string]struct {
		build body
		want  []int32
	}{
		"calls":              {callOnBoth(measure), []int32{5, 2}},
		"a branch of a call": {callOnBoth(inABranch), []int32{5, 2}},
		"a name that is used again": {func(f compute.Function, p []operand) []operand {
			return []operand{must(f.ConvertDType(must(f.DynamicDimensionSize(must(f.DynamicReshape(p[1], compute.DynamicDimensionSpec{Name: "n"})), 0)), dtypes.Int32))}
		}, []int32{2}},
		"a state that grows": {func(f compute.Function, p []operand) []operand {
			state := []shapes.Shape{along("n"), integer}
			return must(f.While(
				closure(f, state, func(c compute.Function, q []operand) []operand {
					return results(c.LessThan(q[1], must(c.Constant([]int32{7}))))
				}),
				closure(f, state, func(c compute.Function, q []operand) []operand {
					return []operand{must(c.Concatenate(0, q[0], p[0])), sizeOfN(c)}
				}), p[1], must(f.Constant([]int32{0}))))[1:]
		}, []int32{7}},
	} {
		t.Run(name, func(t *testing.T) {
			executable := compiled(t, backend, func(f compute.Function, p []operand) []operand { return append(c.build(f, p), sizeOfN(f)) }, along("n"), along("m"))
			got, err := execute(backend, executable, false, counting(dtypes.Float32, 5), counting(dtypes.Float32, 2))
			require.NoError(t, err)
			for i, size := range append(c.want, 5) {
				assert.Equal(t, []int32{size}, got[i], "result %d", i)
			}
		})
	}
}
