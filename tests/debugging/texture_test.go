package debugging_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// texelShader makes the access that p[0] chooses. The rest of p is the coordinates and the level.
const texelShader = `@group(0) @binding(0) var<storage> p: array<i32, 5>;
@group(0) @binding(1) var mips: texture_2d_array<f32>;
@group(0) @binding(2) var volume: texture_storage_3d<r32float, write>;
@group(0) @binding(3) var counts: texture_storage_1d<r32uint, atomic>;
@group(0) @binding(4) var halves: texture_storage_2d<rgba16float, write>;
fn fetch(t: texture_2d_array<f32>) -> vec4f { return textureLoad(t, vec2(p[1], p[2]), u32(p[3]), p[4]); }
@compute @workgroup_size(1) fn main() {
    switch p[0] {
    case 0 { textureStore(volume, vec3(0), fetch(mips)); }
    case 1 { textureStore(volume, vec3(u32(p[1]), u32(p[2]), u32(p[3])), vec4(1)); }
    case 2 { textureAtomicAdd(counts, p[1], 1); }
    default { textureStore(halves, vec2(0), vec4(f32(p[1]))); }
    }
}`

func TestTrapsNameTheirTexels(t *testing.T) {
	device := gputest.Open(t)
	t.Run("compiled", func(t *testing.T) {
		testTexelTraps(t, gputest.Compile(t, device, texelShader, vkcompute.WithChecks(), vkcompute.WithFiniteChecks()))
	})
	t.Run("saved and loaded", func(t *testing.T) {
		module, err := spirv.Compile(texelShader, spirv.Options{Checked: true, Finite: true})
		require.NoError(t, err)
		code, err := binary.Append(nil, binary.LittleEndian, module.Code)
		require.NoError(t, err)
		kernel, err := device.Load(code)
		require.NoError(t, err)
		testTexelTraps(t, kernel)
	})
}

func testTexelTraps(t *testing.T, kernel *vkcompute.Kernel) {
	mips := make([]float32, 2*(8*4+4*2+2*1))
	mips[2*8*4+4*2+4+3] = notANumber
	run := func(p [5]int32) (*trapsidecar.Error, []uint32) {
		counts := make([]uint32, 3)
		err := kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.In("p", p[:]),
			vkcompute.In("mips", mips).AsTexture(texture.Shape{Format: texture.R32Float, Dimension: texture.Dim2DArray, Width: 8, Height: 4, Layers: 2, Levels: 3}),
			vkcompute.Out("volume", make([]float32, 2*3*4)).AsTexture(texture.Shape{Dimension: texture.Dim3D, Width: 2, Height: 3, Depth: 4}),
			vkcompute.Out("halves", make([][4]vkcompute.Float16, 1)).AsTexture(texture.Shape{Width: 1}),
			vkcompute.InOut("counts", counts).AsTexture(texture.Shape{Dimension: texture.Dim1D, Width: 3}))
		trap, trapped := errors.AsType[*trapsidecar.Error](err)
		if !trapped {
			require.NoError(t, err)
		}
		return trap, counts
	}
	for p, want := range map[[5]int32]string{
		{0, 8, 3, 1, 0}:  ":6:54: texel (8, 3) of layer 1 is out of bounds for mips (8 by 4, 2 layers), invocation (0, 0, 0)",
		{0, 0, -1, 0, 0}: "texel (0, -1) of layer 0 is",
		{0, 0, 0, -1, 0}: "texel (0, 0) of layer 4294967295 is",
		{0, 3, 2, 0, 1}:  "texel (3, 2) of layer 0 at level 1 is out of bounds for mips (4 by 2 at that level, 2 layers)",
		{0, 0, 0, 0, 3}:  "at level 3 is out of bounds for mips (8 by 4, 2 layers, 3 levels)",
		{0, 0, 0, 0, -2}: "at level -2 is",
		{0, 3, 1, 1, 1}:  "loaded NaN from texel (3, 1) of layer 1 at level 1",
		{1, 1, 2, 4}:     "texel (1, 2, 4) is out of bounds for volume (2 by 3 by 4)",
		{2, 3}:           "texel (3) is out of bounds for counts (width 3)",
		{3, 70000}:       "made an infinity from (70000)",
	} {
		trap, _ := run(p)
		require.NotNil(t, trap, want)
		assert.Contains(t, trap.Error(), want)
	}
	for _, p := range [][5]int32{{0, 7, 3, 1, 0}, {0, 1, 0, 1, 2}, {1, 1, 2, 3}, {3, 65504}} {
		trap, _ := run(p)
		assert.Nil(t, trap, p)
	}
	_, counts := run([5]int32{2, 2})
	assert.Equal(t, []uint32{0, 0, 1}, counts)

	trap, _ := run([5]int32{0, -5, 1, 1, 2})
	assert.Equal(t, trapsidecar.OutOfBounds, trap.Kind)
	assert.Equal(t, &trapsidecar.Texel{Coordinates: [3]int64{-5, 1, 1}, Size: [3]uint32{2, 1, 2}, Level: 2, Levels: 3}, trap.Texel())
}

// mirrorShader reverses each row of a texture, with a workgroup for each row. The buffer's records follow the texture's.
const mirrorShader = `@group(0) @binding(0) var rows: texture_storage_2d_array<r32uint, read_write>;
@group(0) @binding(1) var<storage, read_write> old: array<u32>;
@compute @workgroup_size(8) fn main(@builtin(global_invocation_id) id: vec3u) {
    let seen = textureLoad(rows, vec2(7 - id.x, id.y), id.z);
    %s
    textureStore(rows, vec2(id.x, %s), id.z, seen);
    old[(id.z * 3 + id.y) * 8 + id.x] = seen.r;
}`

func TestRacesOnTexels(t *testing.T) {
	device := gputest.Open(t)
	for name, c := range map[string]struct{ between, row, fix string }{
		"ordered":           {"textureBarrier();", "id.y", ""},
		"the wrong barrier": {"storageBarrier();", "id.y", "put a textureBarrier() between them"},
		"another workgroup": {"textureBarrier();", "select(id.y, 1, id.y == 2 && id.z == 1 && id.x == 5)", "no barrier orders two workgroups"},
	} {
		t.Run(name, func(t *testing.T) {
			kernel := gputest.Compile(t, device, fmt.Sprintf(mirrorShader, c.between, c.row), vkcompute.WithRaceChecks())
			rows, old := make([]uint32, 8*3*2), make([]uint32, 8*3*2)
			for i := range rows {
				rows[i] = uint32(i)
			}
			want := slices.Clone(rows)
			for row := range slices.Chunk(want, 8) {
				slices.Reverse(row)
			}
			err := kernel.Run(t.Context(), vkcompute.Groups(1, 3, 2), vkcompute.Out("old", old),
				vkcompute.InOut("rows", rows).AsTexture(texture.Shape{Dimension: texture.Dim2DArray, Width: 8, Height: 3, Layers: 2}))
			if c.fix == "" {
				require.NoError(t, err)
				assert.Equal(t, want, rows)
				assert.Equal(t, want, old)
				return
			}
			trap, ok := errors.AsType[*trapsidecar.Error](err)
			require.True(t, ok, err)
			assert.ErrorContains(t, trap, c.fix)
			assert.Equal(t, "rows", trap.Variable)
			if strings.HasPrefix(c.row, "select") {
				assert.Equal(t, "texel (5, 1, 1) of rows", trap.Race().Place)
			} else {
				assert.NotEqual(t, trap.Race().Accesses[0].Write, trap.Race().Accesses[1].Write)
			}
		})
	}
}
