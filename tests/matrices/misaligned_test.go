package matrices

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/internal/tile"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vk"
)

// Two subgroups each move a tile at once, and change its layout.
func TestMisalignedTilesOfEveryShapeAndElementAreCopied(t *testing.T) {
	eachShape(t, func(r rig) {
		size := int(tile.Component(r.Input).Bytes())
		for element, bytes := range map[string]int{"f16": 2, "u32": 4, "vec2f": 8} {
			if r.Input != vk.MatrixF16 && element == "f16" || testing.Short() && element != "f16" {
				continue
			}
			// These count elements, and are odd.
			const offset = 3
			inStride, outStride := (r.k*size/bytes)|1, (r.m*size/bytes)|1
			kernel := r.compile(fmt.Sprintf(`
				@group(0) @binding(0) var<storage> input: array<%[1]s>;
				@group(0) @binding(1) var<storage, read_write> output: array<%[1]s>;
				@group(0) @binding(2) var<uniform> at: vec4u;
				@compute @workgroup_size(2 * LANES) fn main(@builtin(subgroup_id) part: u32) {
					let left = subgroupMatrixLoad<Left, row_major>(&input, at.x + part * M * at.y, at.y);
					subgroupMatrixStore<col_major>(&output, at.x + part * K * at.z, left, at.z);
				}`, element))
			perElement := bytes / size
			input := smallIntegers(r.Input, (offset+2*r.m*inStride+1)*perElement, 1)
			want := smallIntegers(r.Input, (offset+2*r.k*outStride+1)*perElement, 2)
			output := pack(r.Input, want)
			for i := range 2 * r.m * r.k {
				part, row, column := i/(r.m*r.k), i/r.k%r.m, i%r.k
				want[(offset+(part*r.k+column)*outStride)*perElement+row] = input[(offset+(part*r.m+row)*inStride)*perElement+column]
			}
			r.mustRun(kernel, vkcompute.In("input", bytesOf(pack(r.Input, input))), vkcompute.InOut("output", bytesOf(output)),
				vkcompute.Value("at", [4]uint32{offset, uint32(inStride), uint32(outStride)}))
			assert.Equal(r, pack(r.Input, want), output, element)
			assert.Nil(r, kernel.Module().Sidecar, element)
		}
	})
}

func TestAnArrayMayStartMisaligned(t *testing.T) {
	r := open(t, vk.MatrixF16, vk.MatrixF32)
	kernel := r.compile(`
		struct Data { head: f32, rest: array<f32> }
		struct Shared { count: atomic<u32>, quads: array<vec4u, M * N / 4> }
		@group(0) @binding(0) var<storage> data: Data;
		@group(0) @binding(1) var<storage, read_write> loaded: array<f32>;
		var<workgroup> held: Shared;
		@compute @workgroup_size(LANES) fn main() {
			subgroupMatrixStore<row_major>(&held.quads, 0, subgroupMatrixLoad<Sum, row_major>(&data.rest, 0, N), N / 4);
			workgroupBarrier();
			subgroupMatrixStore<row_major>(&loaded, 0, subgroupMatrixLoad<Sum, row_major>(&held.quads, 0, N / 4), N);
		}`)
	data, loaded := counting(1+r.m*r.n), make([]float32, r.m*r.n)
	r.mustRun(kernel, vkcompute.In("data", rawbytes.Of(data)), vkcompute.Out("loaded", loaded))
	assert.Equal(t, data[1:], loaded)
}

func TestRaceChecksFollowMisalignedTiles(t *testing.T) {
	r := open(t, vk.MatrixF16, vk.MatrixF32)
	kernel := r.compile(`
		@group(0) @binding(0) var<storage, read_write> output: array<f32>;
		@group(0) @binding(1) var<uniform> gap: u32;
		@compute @workgroup_size(2 * LANES) fn main(@builtin(subgroup_id) part: u32) {
			subgroupMatrixStore<row_major>(&output, 1 + part * gap, Sum(1), N);
		}`, vkcompute.WithRaceChecks())
	run := func(gap uint32) error {
		return r.run(kernel, vkcompute.Out("output", make([]float32, 1+2*r.m*r.n)), vkcompute.Value("gap", gap))
	}
	assert.NoError(t, run(r.M*r.N))
	assert.Equal(t, trapsidecar.DataRace, r.trapOf(run(r.M*r.N-2)).Kind)
}

func TestAMisalignedTileTrapsWhereWorkgroupMemoryIsFull(t *testing.T) {
	r := open(t, vk.MatrixF16, vk.MatrixF32)
	kernel := r.compile(fmt.Sprintf(`
		@group(0) @binding(0) var<storage, read_write> output: array<f32>;
		@group(0) @binding(1) var<uniform> at: vec2u;
		var<workgroup> all: array<f32, %d>;
		@compute @workgroup_size(LANES) fn main() { subgroupMatrixStore<row_major>(&output, at.x, Sum(workgroupUniformLoad(&all[at.x]) + 1), at.y); }`,
		r.device.Adapter().Limits.MaxComputeSharedMemorySize/4))
	output := make([]float32, 2*r.m*r.n)
	run := func(at placement) error {
		return r.run(kernel, vkcompute.Out("output", output), vkcompute.Value("at", [2]uint32{at.Offset, at.Stride}))
	}
	for _, at := range []placement{{1, r.N}, {0, r.N + 2}} {
		trap := r.trapOf(run(at))
		assert.Equal(t, trapsidecar.MisalignedMatrix, trap.Kind)
		assert.Equal(t, at, placement{trap.Address, trap.Length})
	}
	assert.NoError(t, run(placement{r.M*r.N + 1, r.N}), "one that is out of bounds too is only left out")
	assert.NoError(t, run(placement{r.M * r.N, r.N}))
	assert.Equal(t, slices.Repeat([]float32{1}, r.m*r.n), output[r.m*r.n:])
}

func TestPackedBytesMustStartAtAWord(t *testing.T) {
	r := open(t, vk.MatrixU8, vk.MatrixU32)
	kernel := r.compile(`
		@group(0) @binding(0) var<storage, read_write> output: array<u32>;
		@group(0) @binding(1) var<uniform> offset: u32;
		@compute @workgroup_size(LANES) fn main() { subgroupMatrixStore(&output, offset, Left(1), false, K); }`)
	output := make([]uint32, 1+r.m*r.k/4)
	r.mustRun(kernel, vkcompute.Out("output", output), vkcompute.Value("offset", uint32(4)))
	assert.Equal(t, slices.Concat([]uint32{0}, slices.Repeat([]uint32{0x01010101}, len(output)-1)), output)
	assert.ErrorContains(t, r.run(kernel, vkcompute.Out("output", output), vkcompute.Value("offset", uint32(2))),
		"a subgroup matrix in output is misaligned at offset 2")
}
