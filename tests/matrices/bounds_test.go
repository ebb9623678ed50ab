package matrices

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// placement is an offset and a stride, in elements.
type placement struct{ Offset, Stride uint32 }

func (r rig) trapOf(err error) *trapsidecar.Error {
	r.Helper()
	trap, ok := errors.AsType[*trapsidecar.Error](err)
	require.True(r, ok, "expected a trap, got %v", err)
	return trap
}

// Each kernel loads a tile at a placement into "loaded", and then stores a tile of -1 there. "data" has 3 * M * N floats.
var memories = map[string]string{
	"storage": `
		@group(0) @binding(0) var<storage, read_write> data: array<f32>;
		fn work() { BOTH(&data) }`,
	"a member": `
		struct Data { head: array<f32, 4>, rest: array<f32> }
		@group(0) @binding(0) var<storage, read_write> data: Data;
		fn work() { BOTH(&data.rest) }`,
	"an inner array": `
		@group(0) @binding(0) var<storage, read_write> data: array<array<f32, 3 * M * N>>;
		fn work() { BOTH(&data[at.offset / 0xffffffff]) }`,
	"a view": `
		@group(0) @binding(0) var<storage, read_write> data: buffer;
		fn work() { BOTH(bufferView<array<f32>>(&data, 16)) }`,
	"workgroup": `
		@group(0) @binding(0) var<storage, read_write> data: array<f32>;
		var<workgroup> shared_data: array<f32, 3 * M * N>;
		fn work() {
			for (var i = lane; i < 3 * M * N; i += LANES) { shared_data[i] = data[i]; }
			workgroupBarrier();
			BOTH(&shared_data)
			workgroupBarrier();
			for (var i = lane; i < 3 * M * N; i += LANES) { data[i] = shared_data[i]; }
		}`,
}

func loadThenStore(memory string) string {
	before, rest, _ := strings.Cut(memory, "BOTH(")
	end := strings.LastIndex(strings.SplitN(rest, "\n", 2)[0], ")")
	return before + `let p = ` + rest[:end] + `;
		subgroupMatrixStore<row_major>(&loaded, 0, subgroupMatrixLoad<Sum, row_major>(p, at.offset, at.stride), N);
		subgroupMatrixStore<row_major>(p, at.offset, Sum(-1), at.stride);` + rest[end+1:] + `
		struct Placement { offset: u32, stride: u32 }
		@group(0) @binding(1) var<storage, read_write> loaded: array<f32>;
		@group(0) @binding(2) var<uniform> at: Placement;
		var<private> lane: u32;
		@compute @workgroup_size(LANES) fn main(@builtin(local_invocation_index) index: u32) { lane = index; work(); }`
}

func TestATileIsInBoundsOrLeftOutAsAWhole(t *testing.T) {
	r := open(t, vk.MatrixF16, vk.MatrixF32)
	size := r.M * r.N
	length := 3 * size
	good := []placement{{0, r.N}, {2 * size, r.N}, {4, r.N + 4}, {2 * r.N, 3 * r.N}, {1, r.N}, {0, r.N + 2}, {2*size - 1, r.N}}
	bad := map[placement]trapsidecar.Kind{
		{2*size + 4, r.N}: trapsidecar.OutOfBounds, {2*r.N + 4, 3 * r.N}: trapsidecar.OutOfBounds, {length, r.N}: trapsidecar.OutOfBounds,
		{2*size + 1, r.N}: trapsidecar.OutOfBounds, {math.MaxUint32, r.N + 1}: trapsidecar.OutOfBounds, {1, r.N - 1}: trapsidecar.ShortMatrixStride,
		{math.MaxUint32 - 3, r.N}: trapsidecar.OutOfBounds, {0, 1 << 31}: trapsidecar.OutOfBounds,
		{0, (math.MaxUint32/(r.M-1) + 4) &^ 3}: trapsidecar.OutOfBounds, // its extent wraps around to a small one
		{0, r.N - 4}:                           trapsidecar.ShortMatrixStride, {0, 0}: trapsidecar.ShortMatrixStride,
	}
	for name, memory := range memories {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, r.device, r.MatrixShape)
			head := map[string]uint32{"a member": 4, "a view": 4}[name]
			// The binding lies inside a larger buffer, where a stray store would show.
			const margin = 256
			before := counting(int(margin + head + length + margin))
			try := func(kernel *vkcompute.Kernel, at placement) (loaded, after []float32, err error) {
				whole, err := resident.From(t.Context(), r.device, before)
				require.NoError(t, err)
				defer func() { require.NoError(t, whole.Free()) }()
				loaded, after = make([]float32, size), make([]float32, len(before))
				err = r.run(kernel, vkcompute.Resident("data", whole.Slice(margin, int(margin+head+length))), vkcompute.Out("loaded", loaded), vkcompute.Value("at", at))
				require.NoError(t, whole.DownloadAt(t.Context(), 0, after))
				return loaded, after, err
			}
			plain, checked := r.compile(loadThenStore(memory)), r.compile(loadThenStore(memory), vkcompute.WithChecks())
			for _, at := range good {
				wantLoaded, wantAfter := make([]float32, size), slices.Clone(before)
				for i := range size {
					place := margin + head + at.Offset + i/r.N*at.Stride + i%r.N
					wantLoaded[i], wantAfter[place] = before[place], -1
				}
				for _, kernel := range []*vkcompute.Kernel{plain, checked} {
					loaded, after, err := try(kernel, at)
					require.NoError(t, err)
					assert.Equal(t, wantLoaded, loaded, at)
					assert.Equal(t, wantAfter, after, at)
				}
			}
			for at, kind := range bad {
				loaded, after, err := try(plain, at)
				require.NoError(t, err)
				assert.Equal(t, make([]float32, size), loaded, at)
				assert.Equal(t, before, after, at)
				_, after, err = try(checked, at)
				assert.Equal(t, kind, r.trapOf(err).Kind, at)
				assert.Equal(t, before, after, at)
			}
			_, _, err := try(checked, placement{2*size + 4, r.N})
			assert.Equal(t, [2]uint32{length + 3, length}, [2]uint32{r.trapOf(err).Address, r.trapOf(err).Length})
		})
	}
}

const copyTile = `
	@group(0) @binding(0) var<storage> input: array<f32>;
	@group(0) @binding(1) var<storage, read_write> output: array<f32>;
	@compute @workgroup_size(LANES) fn main(@builtin(workgroup_id) group: vec3u) {
		let at = group.x * M * N;
		subgroupMatrixStore<row_major>(&output, at, subgroupMatrixLoad<Sum, row_major>(&input, at, N), N);
	}`

func TestABindingMustHoldOneTile(t *testing.T) {
	r := open(t, vk.MatrixF16, vk.MatrixF32)
	compiled := r.compile(copyTile)
	loaded, err := r.device.Load(bytesOf(compiled.Module().Code))
	require.NoError(t, err)
	size := r.m * r.n
	for _, kernel := range []*vkcompute.Kernel{compiled, loaded} {
		assert.EqualValues(t, 4*size, kernel.Module().Bindings[0].MinSize)
		for _, sizes := range [][2]int{{size - 1, size}, {size, size - 1}, {0, size}} {
			err := r.run(kernel, vkcompute.In("input", counting(sizes[0])), vkcompute.Out("output", counting(sizes[1])))
			assert.ErrorAs(t, err, new(*vkerr.ArgumentError))
			assert.ErrorContains(t, err, "to hold one of the kernel's subgroup matrices")
		}
		output := make([]float32, size)
		r.mustRun(kernel, vkcompute.In("input", counting(size)), vkcompute.Out("output", output))
		assert.Equal(t, counting(size), output)
	}
}
