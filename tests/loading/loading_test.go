// Package loading runs SPIR-V that other compilers made, from package spirvfiles.
package loading

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/casefile"
	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvfiles"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

// load skips the test if the device lacks one of the features, having checked that the refusal names it.
func load(t *testing.T, device *vkc.Device, name string, needs []string, options ...vkc.KernelOption) *vkc.Kernel {
	t.Helper()
	kernel, err := device.Load(spirvfiles.Read(t, name), options...)
	offered := device.Adapter().ShaderFeatures()
	for _, feature := range needs {
		if !slices.Contains(offered, feature) {
			require.ErrorIs(t, err, vkerr.ErrUnsupported)
			require.ErrorContains(t, err, feature)
			t.Skipf("the device lacks %s", feature)
		}
	}
	require.NoError(t, err)
	t.Cleanup(kernel.Close)
	return kernel
}

func TestCases(t *testing.T) {
	cases, err := casefile.Load(spirvfiles.Files, "testdata/cases.jsonl")
	require.NoError(t, err)
	runner := casefile.Runner{Device: gputest.Open(t)}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			result := runner.Run(t.Context(), c)
			if limit, refused := errors.AsType[*vkerr.LimitError](result.Err); refused && limit.Limit == "maxPerStageDescriptorStorageBuffers" {
				t.Skipf("the device lacks a larger %s", limit.Limit)
			}
			require.NoError(t, result.Err)
			if result.Lacks == "" {
				return
			}
			_, err := runner.Device.Load([]byte(c.Source), vkc.WithCompilerOptions(c.Options))
			// Scalar layout allows all that the standard layout does.
			if result.Lacks != "uniformBufferStandardLayout" || !shaderfeature.Of(runner.Device.Adapter()).Has(shaderfeature.ScalarBlockLayout) {
				require.ErrorIs(t, err, vkerr.ErrUnsupported)
				require.ErrorContains(t, err, result.Lacks)
			}
			t.Skipf("the device lacks %s", result.Lacks)
		})
	}
}

func TestOperationsOnConstantsAgreeWithGo(t *testing.T) {
	device := gputest.Open(t)
	for _, c := range [][3]int32{{17, 5, 3}, {-17, 5, 31}, {17, -5, 0}, {-1 << 31, 0, 1}, {-9, -9, 7}} {
		a, b, shift := c[0], c[1], c[2]
		ua, ub := uint32(a), uint32(b)
		quotients := []int32{77, 77, 77, 77}
		if b != 0 { // GLSL's % takes the divisor's sign
			quotients = []int32{a / b, (a%b + b) % b, int32(ua / ub), int32(ua % ub)}
		}
		want := slices.Concat([]int32{a + b, a - b, a * b}, quotients,
			[]int32{-a, ^a, a & b, a | b, a ^ b, a << shift, a >> shift, int32(ua >> shift), 3 * b, 2 * a, 3 * b})
		less, below := a < b, ua < ub
		for _, holds := range []bool{less, a <= b, a > b, a >= b, below, ua <= ub, ua > ub, ua >= ub, a == b,
			less && below, less || below, less == below, less != below, !less} {
			want = append(want, map[bool]int32{true: 1}[holds])
		}
		kernel := load(t, device, "arithmetic", nil,
			vkc.WithConstant("A", float64(a)), vkc.WithIntegerConstant("1", int(b)), vkc.WithConstant("SHIFT", float64(shift)))
		got := make([]int32, len(want))
		require.NoError(t, kernel.Run(t.Context(), vkc.Groups(1), vkc.Out("results", got)))
		assert.Equal(t, want, got, "with %v", c)
	}
}

func TestAWideConstantIsExactOrWarnedOf(t *testing.T) {
	const seed = 1<<53 + 1
	device, needs := gputest.Open(t), strings.Fields("shaderFloat16 shaderFloat64 shaderInt8 shaderInt16 shaderInt64")
	exact := load(t, device, "widths", needs, vkc.WithIntegerConstant("SEED", uint64(seed)))
	got := make([]int64, 4)
	require.NoError(t, exact.Run(t.Context(), vkc.Groups(1), vkc.Out("integers", got), vkc.Out("floats", make([]float64, 3))))
	assert.Equal(t, []int64{seed + 1, -1, -2, 4}, got)
	assert.Empty(t, exact.Module().Warnings)

	warnings := load(t, device, "widths", needs, vkc.WithConstant("SEED", seed)).Module().Warnings
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0].Message, "WithIntegerConstant")
}

func TestARoundingModeIsKept(t *testing.T) {
	const one, minus, step = 0x3c00, 0x8000, 0x1p-10
	device := gputest.Open(t)
	for _, c := range []struct {
		name, property string
		want           []vkc.Float16
	}{
		{"toward-zero", "shaderRoundingModeRTZFloat16", []vkc.Float16{one, minus | one}},
		{"to-nearest", "shaderRoundingModeRTEFloat16", []vkc.Float16{one + 1, minus | (one + 1)}},
	} {
		t.Run(c.name, func(t *testing.T) {
			kernel, got := load(t, device, c.name, []string{"storageBuffer16BitAccess", c.property}), make([]vkc.Float16, 2)
			require.NoError(t, kernel.Run(t.Context(), vkc.Groups(2), vkc.In("wide", []float32{1 + 0.75*step, -1 - 0.75*step}), vkc.Out("narrow", got)))
			assert.Equal(t, c.want, got)
		})
	}
}

func onDevice[T any](t *testing.T, device *vkc.Device, data []T) (*resident.Buffer[T], resident.Address) {
	buffer, err := resident.From(t.Context(), device, data)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, buffer.Free()) })
	address, err := buffer.Address()
	require.NoError(t, err)
	return buffer, address
}

func TestAListIsFollowedThroughItsAddresses(t *testing.T) {
	type node struct {
		Next            resident.Address
		Value, SumSoFar uint32
	}
	type push struct {
		First resident.Address
		Count uint32
		_     uint32
	}
	const size = 16
	device := gputest.Open(t)
	kernel := load(t, device, "list", []string{"bufferDeviceAddress"})
	buffer, at := onDevice(t, device, make([]node, 3))
	nodes := []node{{Next: at + size, Value: 20}, {Next: at, Value: 300}, {Next: at, Value: 1}}
	require.NoError(t, resident.Run(t.Context(), resident.Write(buffer, 0, nodes)))
	require.NoError(t, kernel.Run(t.Context(), vkc.Groups(1), vkc.Value("push", push{First: at + 2*size, Count: 3}), vkc.WritesByAddress(buffer)))
	require.NoError(t, resident.Run(t.Context(), resident.Read(buffer, 0, nodes)))
	assert.Equal(t, []node{{at + size, 20, 21}, {at, 300, 321}, {at, 1, 1}}, nodes)
}

func TestSlangsPointersStepByTheNaturalSize(t *testing.T) {
	device := gputest.Open(t)
	kernel := load(t, device, "gather", []string{"bufferDeviceAddress", "scalarBlockLayout"})
	got := make([]float32, 2)
	points, pointsAt := onDevice(t, device, []float32{1, 2, 3, 40, 50, 60})
	sums, sumsAt := onDevice(t, device, got)
	require.NoError(t, kernel.Run(t.Context(), vkc.Groups(2), vkc.Value("entryPointParams", struct{ Points, Sums resident.Address }{pointsAt, sumsAt}),
		vkc.ReadsByAddress(points), vkc.WritesByAddress(sums)))
	require.NoError(t, resident.Run(t.Context(), resident.Read(sums, 0, got)))
	assert.Equal(t, []float32{6, 150}, got)
}
