package matrices

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/half"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/tile"
	"github.com/vkcompute/vkcompute/vk"
)

// rig is a device and one of its shapes.
type rig struct {
	*testing.T
	device *vkcompute.Device
	vk.MatrixShape
	m, n, k int
}

func newRig(t *testing.T, device *vkcompute.Device, shape vk.MatrixShape) rig {
	return rig{t, device, shape, int(shape.M), int(shape.N), int(shape.K)}
}

// eachShape runs a test for all that the device lists.
func eachShape(t *testing.T, test func(rig)) {
	device := gputest.OpenKept(t)
	shapes := device.Adapter().MatrixShapes()
	if len(shapes) == 0 {
		t.Skip("the device lacks subgroup matrices")
	}
	for _, shape := range shapes {
		t.Run(shape.String(), func(t *testing.T) { test(newRig(t, device, shape)) })
	}
}

// open gives the device's first shape with these components whose result is square.
func open(t *testing.T, input, result vk.MatrixComponent, options ...vkcompute.Option) rig {
	device := gputest.OpenKept(t, options...)
	shapes := device.Adapter().MatrixShapes()
	at := slices.IndexFunc(shapes, func(s vk.MatrixShape) bool { return s.Input == input && s.Result == result && s.M == s.N })
	if at < 0 {
		t.Skipf("the device lacks square subgroup matrices of %s into %s", input, result)
	}
	return newRig(t, device, shapes[at])
}

// source puts the shape's sizes and types, and the subgroup size, after a shader.
func (r rig) source(body string) string {
	return fmt.Sprintf(`enable f16, subgroup_matrix, subgroup_size_control, wgpu_cooperative_matrix; %s
const M = %du; const N = %du; const K = %du; const LANES = %du;
alias Left = subgroup_matrix_left<%s, K, M>;
alias Right = subgroup_matrix_right<%[6]s, N, K>;
alias Sum = subgroup_matrix_result<%s, N, M>;`,
		strings.NewReplacer("$COOP", fmt.Sprintf("coop_mat%dx%d", r.M, r.N), "$RESULT", string(r.Result)).Replace(body),
		r.M, r.N, r.K, r.lanes(), r.Input, r.Result)
}

func (r rig) lanes() int { return int(r.device.Adapter().Limits.SubgroupSize) }

func (r rig) compile(body string, options ...vkcompute.KernelOption) *vkcompute.Kernel {
	r.Helper()
	return gputest.Compile(r, r.device, r.source(body), options...)
}

// run dispatches one workgroup.
func (r rig) run(kernel *vkcompute.Kernel, args ...vkcompute.Arg) error {
	return kernel.Run(r.Context(), vkcompute.Groups(1), args...)
}

func (r rig) mustRun(kernel *vkcompute.Kernel, args ...vkcompute.Arg) {
	r.Helper()
	require.NoError(r, r.run(kernel, args...))
}

// smallIntegers gives numbers whose products and sums are exact in every component type.
func smallIntegers(c vk.MatrixComponent, count int, seed uint64) []float64 {
	random, numbers := rand.New(rand.NewPCG(seed, 0)), make([]float64, count)
	for i := range numbers {
		if numbers[i] = float64(random.IntN(7)); c[0] != 'u' {
			numbers[i] -= 3
		}
	}
	return numbers
}

// pack lays numbers out as components, in words.
func pack(c vk.MatrixComponent, numbers []float64) []uint32 {
	var data []byte
	for _, x := range numbers {
		bits := uint32(int32(x))
		switch c {
		case vk.MatrixF16:
			bits = uint32(half.FromFloat(x))
		case vk.MatrixBF16:
			bits = math.Float32bits(float32(x)) >> 16
		case vk.MatrixF32:
			bits = math.Float32bits(float32(x))
		default:
		}
		data = append(data, binary.LittleEndian.AppendUint32(nil, bits)[:tile.Component(c).Bytes()]...)
	}
	words := make([]uint32, len(data)/4)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(data[4*i:])
	}
	return words
}

func bytesOf(words []uint32) []byte { return rawbytes.Of(words) }

func convert[T any](numbers []float64, one func(float64) T) []T {
	converted := make([]T, len(numbers))
	for i, x := range numbers {
		converted[i] = one(x)
	}
	return converted
}

func halves(numbers []float64) []vkcompute.Float16 {
	return convert(numbers, func(x float64) vkcompute.Float16 { return vkcompute.Float16(half.FromFloat(x)) })
}

func singles(numbers []float64) []float32 {
	return convert(numbers, func(x float64) float32 { return float32(x) })
}

// multiply gives a * b + sum, all row-major. sum may be nil.
func multiply(a, b, sum []float64, m, n, k int) []float64 {
	c := make([]float64, m*n)
	copy(c, sum)
	for i := range c {
		for p := range k {
			c[i] += a[i/n*k+p] * b[p*n+i%n]
		}
	}
	return c
}

func transpose(a []float64, rows, columns int) []float64 {
	t := make([]float64, len(a))
	for i, x := range a {
		t[i%columns*rows+i/columns] = x
	}
	return t
}

// counting gives 1, 2, 3 and so on.
func counting(count int) []float32 {
	numbers := make([]float32, count)
	for i := range numbers {
		numbers[i] = float32(i + 1)
	}
	return numbers
}
