// Package precision_test holds precise mode, and the functions of 64-bit numbers, to Go's arithmetic and its math packages.
package precision_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/spirv"
)

var (
	inf = float32(math.Inf(1))
	nan = float32(math.NaN())
)

// operands are the x, y and z of an expression. The fourth is padding.
type operands [4]float32

// shaderFor stores each of the expressions, which are of type f32, for each invocation's x, y and z.
func shaderFor(prelude string, expressions ...string) string {
	var body string
	for i, expression := range expressions {
		body += fmt.Sprintf("  results[id.x * %d + %d] = %s;\n", len(expressions), i, expression)
	}
	return prelude + `
@group(0) @binding(0) var<storage> inputs: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> results: array<f32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
  if id.x >= arrayLength(&inputs) { return; }
  let x = inputs[id.x].x; let y = inputs[id.x].y; let z = inputs[id.x].z;
` + body + "}"
}

// builder is a way to get a precise kernel.
type builder func(t *testing.T, device *vkcompute.Device, source string) *vkcompute.Kernel

func forTheDevice(t *testing.T, device *vkcompute.Device, source string) *vkcompute.Kernel {
	return gputest.Compile(t, device, source, vkcompute.WithPrecise())
}

// forAnyDevice does as vkc compile does, so the code has none of the device's float controls.
func forAnyDevice(t *testing.T, device *vkcompute.Device, source string) *vkcompute.Kernel {
	module, err := spirv.Compile(source, spirv.Options{Precise: true})
	require.NoError(t, err)
	kernel, err := device.Load(spirvtest.Bytes(module.Code))
	require.NoError(t, err)
	return kernel
}

// evaluate runs a kernel from shaderFor that has the given number of expressions.
func evaluate[Operands ~[4]T, T any](t *testing.T, kernel *vkcompute.Kernel, expressions int, inputs []Operands) []T {
	t.Helper()
	results := make([]T, expressions*len(inputs))
	require.NoError(t, kernel.Run(t.Context(), vkcompute.Threads(len(inputs)), vkcompute.In("inputs", inputs), vkcompute.Out("results", results)))
	return results
}

// same tells the zeros apart, and takes any NaN for any other.
func same(a, b float32) bool {
	return math.Float32bits(a) == math.Float32bits(b) || math.IsNaN(float64(a)) && math.IsNaN(float64(b))
}

func bothSigns(values ...float32) (all []float32) {
	for _, v := range values {
		all = append(all, v, math.Float32frombits(math.Float32bits(v)^1<<31))
	}
	return all
}

func pairsOf(values []float32) (pairs []operands) {
	for _, x := range values {
		for _, y := range values {
			pairs = append(pairs, operands{x, y})
		}
	}
	return pairs
}

// source draws floats from random bits alone, so that they are the same on every host.
type source struct{ *rand.PCG }

func newSource(seed uint64) source { return source{rand.NewPCG(seed, 0)} }

// within gives a float of either sign whose magnitude is from 2^low up to 2^high, evenly over the binades.
func (s source) within(low, high int) float32 {
	bits := s.Uint64()
	return math.Float32frombits(uint32(bits)&0x807fffff | uint32(low+127+int(bits>>33)%(high-low))<<23)
}

// anyFloat includes denormals, infinities and NaN.
func (s source) anyFloat() float32 { return s.within(-127, 129) }

// beside gives the float that is some steps further from zero.
func beside(x float32, steps int) float32 {
	return math.Float32frombits(math.Float32bits(x) + uint32(steps))
}
