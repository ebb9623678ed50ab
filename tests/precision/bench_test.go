package precision_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vk"
)

// costShader applies an expression to each element, and feeds the result back for some passes.
const costShader = `
alias Float = %s;
override passes: u32;
@group(0) @binding(0) var<storage> inputs: array<Float>;
@group(0) @binding(1) var<storage, read_write> results: array<Float>;
@compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
  let y = inputs[id.x];
  var x = y;
  for (var i = 0u; i < passes; i++) { x = y + 0.125 * (%s); }
  results[id.x] = x;
}`

// BenchmarkCost times each function in both modes: once for each element, where memory bounds a GPU, and in a chain,
// where arithmetic does.
func BenchmarkCost(b *testing.B) {
	modes := []mode{{name: "default"}, {"precise", vkcompute.WithPrecise()}}
	measureCost[float32](b, "f32", modes, "x * y + x", "y / x", "sqrt(x)", "x % y", "exp(x)", "log(x)", "pow(x, y)", "sin(x)", "tan(x)", "tanh(x)")
}

// BenchmarkDoubles does the same for f64.
func BenchmarkDoubles(b *testing.B) {
	measureCost[float64](b, "f64", []mode{{name: "default"}}, "x * y + x", "y / x", "exp(x)", "log(x)", "pow(x, y)", "sin(x)", "tan(x)", "atan(x)", "tanh(x)")
}

type mode struct {
	name   string
	option vkcompute.KernelOption
}

func measureCost[T float32 | float64](b *testing.B, typeName string, modes []mode, expressions ...string) {
	device, err := vkcompute.Open(vkcompute.WithCacheDir("")) // validation would slow it down
	require.NoError(b, err)
	defer func() { require.NoError(b, device.Close()) }()
	if typeName == "f64" && !device.Adapter().Features.Float64 {
		b.Skip("the device lacks f64")
	}
	values := make([]T, 1<<26)
	if device.Adapter().Type == vk.PhysicalDeviceTypeCPU {
		values = values[:1<<18]
	}
	for i := range values {
		values[i] = 0.5 + T(i%1024)/2048
	}
	inputs, err := resident.From(b.Context(), device, values)
	require.NoError(b, err)
	results, err := resident.New[T](device, len(values))
	require.NoError(b, err)
	for _, expression := range expressions {
		for _, passes := range []int{1, 64} {
			for _, mode := range modes {
				b.Run(fmt.Sprintf("%s/passes=%d/%s", expression, passes, mode.name), func(b *testing.B) {
					kernel := gputest.Compile(b, device, fmt.Sprintf(costShader, typeName, expression), mode.option, vkcompute.WithConstant("passes", float64(passes)))
					run := func() {
						require.NoError(b, kernel.Run(b.Context(), vkcompute.Threads(len(values)),
							vkcompute.Resident("inputs", inputs), vkcompute.Resident("results", results)))
					}
					for run(); b.Loop(); { // a driver may compile at the first run
						run()
					}
					b.ReportMetric(float64(b.N)*float64(len(values)*passes)/float64(b.Elapsed().Nanoseconds()), "calls/ns")
				})
			}
		}
	}
}
