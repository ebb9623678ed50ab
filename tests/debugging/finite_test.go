package debugging_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/shaders"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vk"
)

var (
	plusInf    = float32(math.Inf(1))
	notANumber = float32(math.NaN())
)

// finiteShader runs statements, which are on line 5, for each pair x, y. They may set r.
func finiteShader(statements string) string {
	return `enable f16; @group(0) @binding(0) var<storage> pairs: array<vec2f>;
@group(0) @binding(1) var<storage, read_write> results: array<f32>;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
let x = pairs[id.y].x; let y = pairs[id.y].y; var r = 0f;
` + statements + `
results[id.y] = r; }`
}

// finiteBug is statements that are right for x = y = 2, and wrong for its own x and y.
type finiteBug struct {
	statements string
	x, y       float32
	// blamed is the faulty expression, and says is what the error says after that.
	blamed, says string
	needs        func(vk.Features) bool
}

var finiteBugs = map[string]finiteBug{
	"division by zero": {"r = 1 + x / y;", 3, 0, "x / y", "made an infinity from (3, 0)", nil},
	"zero over zero":   {"r = x; r /= y;", 0, 0, "r /= y", "made NaN from (0, 0)", nil},
	"log of zero":      {"r = exp(log(x) * y);", 0, 1, "log(x)", "made an infinity from (0)", nil},
	"negative root":    {"r = max(sqrt(x - y), 0);", 1, 5, "sqrt(x - y)", "made NaN from (-4)", nil},
	"softmax overflow": {"r = exp(x) / (exp(x) + exp(y));", 1, 200, "exp(y)", "made an infinity from (200)", nil},
	"a masked row":     {"r = exp(x - max(x, y));", -plusInf, -plusInf, "x - max(x, y)", "made NaN from (-Inf, -Inf)", nil},
	"growth in a loop": {"r = 1; for (var i = 0; i < 9; i++) { r = r * x; }", 0x1p32, 0, "r * x", "from (7.9228163e+28, 4.2949673e+09)", nil},
	"one component":    {"r = (vec4(1, 2, x, 4) / vec4(1, 1, y, y)).x;", 7, 0, "vec4(1, 2, x, 4) / vec4(1, 1, y, y)", "from (7, 0)", nil},
	"a zero vector":    {"r = normalize(vec3(x, y, x)).z;", 0, 0, "normalize(vec3(x, y, x))", "made NaN from (0)", nil},
	"a matrix product": {"r = (mat2x2(1, 1, 1, x) * vec2(1, y)).x;", 1e30, -1e20, "mat2x2(1, 1, 1, x) * vec2(1, y)", "from (1e+30, -1e+20)", nil},
	"three operands":   {"r = fma(x, y, 5);", 1e30, 1e30, "fma(x, y, 5)", "from (1e+30, 1e+30, 5)", nil},
	"packing":          {"r = f32(pack2x16float(vec2(x, y)));", 1, 1e9, "pack2x16float(vec2(x, y))", "an infinity from (1e+09)", nil},
	"packed NaN":       {"r = unpack2x16float(u32(x)).x;", 0x7e00, 0, "unpack2x16float(u32(x))", "loaded NaN", nil},
	"f16 overflow":     {"r = f32(f16(x) * f16(y));", 300, 400, "f16(x) * f16(y)", "an infinity from (300, 400)", func(f vk.Features) bool { return f.Float16 }},
	"f64 overflow":     {"r = f32(f64(x) * 1e300 / 1e300);", 1e30, 0, "f64(x) * 1e300", "e+30, 1e+300)", func(f vk.Features) bool { return f.Float64 }},
	"narrowing to f32": {"r = f32(f64(x) * f64(y));", 0x1p100, 0x1p100, "f32(f64(x) * f64(y))", "from (1.6069380442589903e+60)", func(f vk.Features) bool { return f.Float64 }},
}

// finitePairs is n harmless pairs, of which the last may be replaced.
func finitePairs(n int, last ...float32) []float32 {
	pairs := slices.Repeat([]float32{2}, 2*n)
	copy(pairs[len(pairs)-2:], last)
	return pairs
}

func finiteTrap(t *testing.T, err error) *trapsidecar.Error {
	t.Helper()
	trap, ok := errors.AsType[*trapsidecar.Error](err)
	require.True(t, ok, "%v", err)
	return trap
}

func TestFiniteChecksBlameTheOperation(t *testing.T) {
	device := gputest.Open(t)
	for name, bug := range finiteBugs {
		t.Run(name, func(t *testing.T) {
			if bug.needs != nil && !bug.needs(device.Adapter().Features) {
				t.Skip("the device lacks f16 or f64")
			}
			source := finiteShader(bug.statements)
			kernel := gputest.Compile(t, device, source, vkcompute.WithFiniteChecks())
			run := func(pairs []float32, results []float32) error {
				return kernel.Run(t.Context(), vkcompute.Groups(1, 3), vkcompute.In("pairs", pairs), vkcompute.Out("results", results))
			}
			require.NoError(t, run(finitePairs(3), make([]float32, 3)))

			results := []float32{-1, -1, -1}
			trap := finiteTrap(t, run(finitePairs(3, bug.x, bug.y), results))
			assert.Equal(t, bug.blamed, trap.Variable)
			assert.Equal(t, [2]int{5, 1 + strings.Index(bug.statements, bug.blamed)}, [2]int{trap.Line, trap.Column})
			assert.Equal(t, [3]uint32{0, 2, 0}, trap.Invocation)
			assert.Contains(t, trap.Error(), bug.says)
			assert.Equal(t, []float32{-1, -1, -1}, results)
		})
	}
}

func TestFiniteChecksInBatchesReplaysAndSplitGrids(t *testing.T) {
	device := gputest.Open(t)
	rows := int(min(device.Adapter().Limits.MaxComputeWorkGroupCount[1], 1<<16)) + 2
	names := []string{"division by zero", "log of zero", "negative root", "softmax overflow", "a masked row", "growth in a loop"}
	if testing.Short() {
		names = names[:1]
	}
	harmless := gputest.Compile(t, device, finiteShader("r = x + y;"), vkcompute.WithFiniteChecks())
	for _, name := range names {
		bug, pairs, results := finiteBugs[name], finitePairs(rows), make([]float32, rows)
		faulty := gputest.Compile(t, device, finiteShader(bug.statements), vkcompute.WithFiniteChecks())
		batch := device.NewBatch()
		batch.Dispatch(harmless, vkcompute.Groups(1), vkcompute.In("pairs", pairs[:2]), vkcompute.Out("results", make([]float32, 1)))
		batch.Dispatch(faulty, vkcompute.Groups(1, rows), vkcompute.In("pairs", pairs), vkcompute.Out("results", results))
		recording, err := batch.Record()
		require.NoError(t, err)

		require.NoError(t, recording.Run(t.Context()), name)
		pairs[2*rows-2], pairs[2*rows-1] = bug.x, bug.y
		for _, err := range []error{batch.Run(t.Context()), recording.Run(t.Context())} {
			trap := finiteTrap(t, err)
			assert.Equal(t, []any{bug.blamed, 1, uint32(rows - 1)}, []any{trap.Variable, trap.Step, trap.Invocation[1]})
		}
		require.NoError(t, recording.RunWith(t.Context(), vkcompute.SwapSlice(pairs, finitePairs(rows))), name)
		recording.Close()
	}
}

func TestAnInfinityMayBePassedOn(t *testing.T) {
	device := gputest.Open(t)
	kernel := gputest.Compile(t, device, finiteShader(
		"let m = x * 2 + y; r = exp(m - max(m, y)) + min(abs(m), 1) + dot(vec2(1, 1 / x), vec2(y, 1)) + f32(modf(y).fract > 0);"),
		vkcompute.WithFiniteChecks())
	results := make([]float32, 1)
	require.NoError(t, kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.In("pairs", []float32{-plusInf, 3}), vkcompute.Out("results", results)))
	assert.InDelta(t, 4, results[0], 1e-6)
}

func TestALoadedNaNIsFoundInAnyType(t *testing.T) {
	device := gputest.Open(t)
	for element, floats := range map[string]int{"f32": 1, "vec4f": 4, "mat2x2f": 4, "S": 4, "array<S, 40>": 160, "atomic<f32>": 1} {
		load := "data[at]"
		if element == "atomic<f32>" {
			load = "atomicLoad(&data[at])"
		}
		kernel := gputest.Compile(t, device, fmt.Sprintf(`struct S { id: u32, v: array<f32, 3> }
			@group(0) @binding(0) var<storage, read_write> data: array<%s>;
			@group(0) @binding(1) var<uniform> at: u32;
			@compute @workgroup_size(1) fn main() { let whole = %s; }`, element, load), vkcompute.WithFiniteChecks())
		words := make([]uint32, 3*floats)
		run := func(at uint32) error {
			return kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.InOut("data", finiteBytes(words)), vkcompute.Value("at", at))
		}
		words[floats-1], words[2*floats-1], words[3*floats-1] = 0x7fc00000, 0xff800000, 0xff800001
		if strings.Contains(element, "S") {
			words[floats] = 0x7fc00000 // an integer
		}
		require.NoError(t, run(1), element)
		require.NoError(t, run(3), "%s: a load out of bounds gives zero", element)
		trap := finiteTrap(t, run(2))
		assert.Equal(t, trapsidecar.NaNLoaded, trap.Kind)
		assert.Contains(t, trap.Error(), "`"+load+"` loaded NaN from index 2")
		assert.Nil(t, trap.Operands())
	}
}

func finiteBytes(words []uint32) []byte {
	bytes, _ := binary.Append(nil, binary.LittleEndian, words)
	return bytes
}

func TestTheCauseIsReportedAheadOfItsEffectsInOtherInvocations(t *testing.T) {
	device := gputest.Open(t)
	kernel := gputest.Compile(t, device, `@group(0) @binding(0) var<storage, read_write> data: array<f32>;
		var<workgroup> shared_value: f32;
		@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
			if i == 63 { shared_value = exp(data[i]); }
			workgroupBarrier();
			data[i] = shared_value * data[i];
		}`, vkcompute.WithFiniteChecks())
	data := make([]float32, 64)
	data[63] = 100
	trap := finiteTrap(t, kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.InOut("data", data)))
	assert.Equal(t, "exp(data[i])", trap.Variable)
	assert.Equal(t, []float64{100}, trap.Operands())
}

func TestTheCauseIsReportedAheadOfItsEffectsInASubgroup(t *testing.T) {
	device := gputest.Open(t)
	if !device.Adapter().Features.Subgroups {
		t.Skip("the device lacks subgroups")
	}
	kernel := gputest.Compile(t, device, `@group(0) @binding(0) var<storage, read_write> data: array<f32>;
		@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
			let squares = subgroupAdd(data[i] * data[i]);
			data[i] = squares / sqrt(squares);
		}`, vkcompute.WithFiniteChecks())
	trap := finiteTrap(t, kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.InOut("data", []float32{1, 1, 1e30, 1})))
	assert.Equal(t, "data[i] * data[i]", trap.Variable)
}

func TestASwizzleLoadsOnlyItsComponents(t *testing.T) {
	kernel := gputest.Compile(t, gputest.Open(t), `@group(0) @binding(0) var<storage, read_write> data: array<vec4f>;
		@compute @workgroup_size(1) fn main() { data[0].x = dot(data[1].zyx, vec3(1)); }`, vkcompute.WithFiniteChecks())
	data := []float32{0, 0, 0, 0, 1, 2, 3, notANumber} // as when w holds the bits of an integer
	require.NoError(t, kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.InOut("data", data)))
	assert.Equal(t, float32(6), data[0])

	data[5] = notANumber
	assert.ErrorContains(t, kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.InOut("data", data)), "`data[1].zyx` loaded NaN from index 1")
}

func TestSumsAcrossInvocationsAreChecked(t *testing.T) {
	device := gputest.Open(t)
	for sum, blamed := range map[string]string{"atomicAdd(&total, x);": "atomicAdd(&total, x)", "atomicStore(&total, subgroupAdd(x));": "subgroupAdd(x)"} {
		t.Run(blamed, func(t *testing.T) {
			if strings.HasPrefix(blamed, "subgroup") && !device.Adapter().Features.Subgroups {
				t.Skip("the device lacks subgroups")
			}
			kernel := gputest.Compile(t, device, `@group(0) @binding(0) var<storage> terms: array<f32>;
				@group(0) @binding(1) var<storage, read_write> total: atomic<f32>;
				@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) { let x = terms[i]; `+sum+" }", vkcompute.WithFiniteChecks())
			run := func(terms ...float32) error {
				return kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.In("terms", terms), vkcompute.Out("total", make([]float32, 1)))
			}
			require.NoError(t, run(1, -plusInf))
			trap := finiteTrap(t, run(3e38, 3e38))
			assert.Equal(t, blamed, trap.Variable)
			assert.Contains(t, trap.Operands(), float64(float32(3e38)))
		})
	}
}

func TestTheDeviceCanCheckReadyMadeKernels(t *testing.T) {
	ctx, device := t.Context(), gputest.Open(t, vkcompute.WithKernelOptions(vkcompute.WithFiniteChecks()))
	values := []float32{3, -plusInf, 1, 2, 5}
	require.NoError(t, shaders.Sort(ctx, device, values))
	for _, op := range []shaders.Op{shaders.Sum, shaders.Min, shaders.Max} {
		_, err := shaders.Reduce(ctx, device, op, values)
		require.NoError(t, err, op)
	}

	const most = math.MaxFloat32
	for _, bins := range [][2]float32{{0, 0.5}, {-most, most}, {0, 1e-44}} {
		counts := make([]uint32, 1)
		require.NoError(t, shaders.Histogram(ctx, device, counts, []float32{most, plusInf, bins[0]}, bins[0], bins[1]), "%v", bins)
		assert.Equal(t, []uint32{1}, counts, "%v", bins)
	}

	a, err := resident.From(ctx, device, []float32{1, 1e30, 1, 1})
	require.NoError(t, err)
	defer func() { require.NoError(t, a.Free()) }()
	squared, fourth := resident.Temp[float32](4), resident.Temp[float32](4)
	batch := device.NewBatch()
	require.NoError(t, shaders.AddMatMul(batch, squared, a, a, 2, 2, 2))
	first := batch.Len()
	require.NoError(t, shaders.AddMatMul(batch, fourth, squared, squared, 2, 2, 2))
	trap := finiteTrap(t, batch.Run(ctx))
	assert.Equal(t, trapsidecar.NotFinite, trap.Kind)
	assert.GreaterOrEqual(t, trap.Step, first)
}

func TestIsNanAndIsInfAreNotFolded(t *testing.T) {
	device := gputest.Open(t)
	features := device.Adapter().Features
	for scalar, supported := range map[string]bool{"f32": true, "f16": features.Float16, "f64": features.Float64} {
		t.Run(scalar, func(t *testing.T) {
			if !supported {
				t.Skipf("the device lacks %s", scalar)
			}
			kernel := gputest.Compile(t, device, finiteShader(fmt.Sprintf(
				"let q = %[1]s(x) / %[1]s(y); let v = vec2(%[1]s(x), q); r = f32(isNan(q)) + 2 * f32(isInf(v).y) + 4 * f32(isNan(v).x) + 8 * f32(isNan(1.0));", scalar)))
			pairs, results := []float32{1, 2, 0, 0, 1, 0, -1, 0, notANumber, 1, plusInf, 2, 0, 1}, make([]float32, 7)
			require.NoError(t, kernel.Run(t.Context(), vkcompute.Groups(1, len(results)), vkcompute.In("pairs", pairs), vkcompute.Out("results", results)))
			assert.Equal(t, []float32{0, 1, 2, 2, 5, 2, 0}, results)
		})
	}
	_, err := device.Compile(finiteShader("r = f32(isNan(x));"), vkcompute.WithStrict())
	assert.ErrorContains(t, err, "isNan is not standard WGSL")
}

// BenchmarkFiniteChecks gives the cost to a kernel that waits for memory, and to one that does little but arithmetic.
func BenchmarkFiniteChecks(b *testing.B) {
	const n = 1 << 22
	device, err := vkcompute.Open()
	require.NoError(b, err)
	defer func() { require.NoError(b, device.Close()) }()
	data, err := resident.From(b.Context(), device, make([]float32, n))
	require.NoError(b, err)
	for _, passes := range []int{1, 64} {
		for _, mode := range []struct {
			name   string
			option vkcompute.KernelOption
		}{{"off", vkcompute.KernelOption{}}, {"on", vkcompute.WithFiniteChecks()}} {
			b.Run(fmt.Sprintf("passes=%d/%s", passes, mode.name), func(b *testing.B) {
				kernel := gputest.Compile(b, device, fmt.Sprintf(`@group(0) @binding(0) var<storage, read_write> data: array<f32>;
					@compute @workgroup_size(128) fn main(@builtin(global_invocation_id) id: vec3u) {
						var x = data[id.x];
						for (var i = 0; i < %d; i++) { x = x * x * 0.25 + 0.5; }
						data[id.x] = x;
					}`, passes), mode.option)
				for b.Loop() {
					require.NoError(b, kernel.Run(b.Context(), vkcompute.Threads(n).Times(8), vkcompute.Resident("data", data)))
				}
			})
		}
	}
}
