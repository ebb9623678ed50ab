package semantics

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

// viewProbeSource reports a view's length and one word of it, and then overwrites that word.
const viewProbeSource = `%s
struct Probe { offset: u32, size: u32, index: u32 }
struct List { head: vec2u, items: array<vec2u> }
@group(0) @binding(0) var<uniform> probe: Probe;
@group(0) @binding(1) var<storage, read_write> data: %s;
@group(0) @binding(2) var<storage, read_write> seen: vec2u;
fn swap(p: ptr<storage, vec2u, read_write>) { seen.y = p.y; p.y = 1000; }
@compute @workgroup_size(1) fn main() { %s }`

type viewProbe struct{ Offset, Size, Index uint32 }

// viewShape is a way to view a buffer as vec2u: alone, or in an array after a header.
type viewShape struct {
	name, body   string
	header       uint64
	array, sized bool
}

var viewShapes = []viewShape{
	{name: "vector", body: "swap(bufferView<vec2u>(&data, probe.offset));"},
	{name: "array", array: true,
		body: "let v = bufferView<array<vec2u>>(&data, i32(probe.offset)); seen.x = arrayLength(v); swap(&v[probe.index]);"},
	{name: "sized array", array: true, sized: true,
		body: "let v = bufferArrayView<array<vec2u>>(&data, probe.offset, probe.size); seen.x = arrayLength(v); swap(&v[probe.index]);"},
	{name: "struct", header: 8, array: true, sized: true,
		body: "let v = bufferArrayView<List>(&data, probe.offset, i32(probe.size)); seen.x = arrayLength(&v.items); swap(&v.items[probe.index]);"},
}

// reach gives the length of the view's array, and the word that a probe reaches in a buffer of total bytes, or -1.
func (s viewShape) reach(p viewProbe, total uint64) (length uint32, word int) {
	offset, count, index := uint64(p.Offset&^7), uint64(1), uint64(0)
	if s.array {
		size := total - min(offset, total)
		if s.sized {
			size = uint64(p.Size)
		}
		count, index = (size-min(size, s.header))/8, uint64(p.Index)
	}
	if offset+s.header+8*count > total {
		return 0, -1
	}
	if s.array {
		length = uint32(count)
	}
	if index >= count {
		return length, -1
	}
	return length, int((offset+s.header)/4 + 2*index + 1)
}

func (s viewShape) probes() (all []viewProbe) {
	sizes, indices := []uint32{0}, []uint32{0}
	if s.sized {
		sizes = []uint32{0, 7, 8, 20, 32, 40, 1 << 31, math.MaxUint32 - 7}
	}
	if s.array {
		indices = []uint32{0, 3, 1 << 29}
	}
	for _, offset := range []uint32{0, 13, 24, 32, 1 << 31, math.MaxUint32} {
		for _, size := range sizes {
			for _, index := range indices {
				all = append(all, viewProbe{offset, size, index})
			}
		}
	}
	return all
}

func TestAViewReachesOnlyItsOwnBytes(t *testing.T) {
	const words = 9
	buffers := []struct{ name, prelude, typ, first string }{
		{name: "unsized", typ: "buffer"},
		{name: "sized", typ: "buffer<36>"},
		{"in halves", "enable wgpu_int16;", "buffer", "_ = bufferView<u16>(&data, 0);"},
	}
	for i, buffer := range buffers {
		for j, shape := range viewShapes {
			if testing.Short() && j != i+1 {
				continue
			}
			t.Run(buffer.name+"/"+shape.name, func(t *testing.T) {
				r := sharedRig(t, paths[(i+j)%len(paths)])
				if buffer.prelude != "" {
					r.needs(shaderfeature.Int16 | shaderfeature.Storage16)
				}
				source := fmt.Sprintf(viewProbeSource, buffer.prelude, buffer.typ, buffer.first+shape.body)
				plain, checked := r.kernel(source), r.kernel(source, vkc.WithChecks())
				for _, probe := range shape.probes() {
					length, word := shape.reach(probe, 4*words)
					data, seen := ramp(words), make([]uint32, 2)
					want, wantSeen := slices.Clone(data), []uint32{length, 0}
					if word >= 0 {
						wantSeen[1], want[word] = want[word], 1000
					}
					args := []vkc.Arg{vkc.Value("probe", probe), vkc.InOut("data", data), vkc.Out("seen", seen)}
					require.NoError(t, plain.Run(r.ctx, once, args...))
					require.Equal(t, want, data, "%+v", probe)
					require.Equal(t, wantSeen, seen, "%+v", probe)

					var trap *trapsidecar.Error
					if err := checked.Run(r.ctx, once, args...); word >= 0 {
						require.NoError(t, err, "%+v", probe)
					} else {
						require.ErrorAs(t, err, &trap, "%+v", probe)
						require.Equal(t, trapsidecar.OutOfBounds, trap.Kind)
					}
				}
			})
		}
	}
}

const viewArgumentsSource = `
struct Pair { id: u32, weight: f32 }
@group(0) @binding(0) var<storage> src: buffer;
@group(0) @binding(1) var<uniform> settings: buffer<8>;
@group(0) @binding(2) var<storage, read_write> dst: buffer;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
  let pair = bufferView<array<Pair>>(&src, 0)[id.x];
  bufferView<array<f32>>(&dst, 4)[pair.id] = pair.weight * *bufferView<f32>(&settings, 4) + f32(bufferLength(&src));
}`

func TestABufferTakesAnyPlainData(t *testing.T) {
	type pair struct {
		ID     uint32
		Weight float32
	}
	onEveryPath(t, func(r rig) {
		kernel, pairs, settings := r.kernel(viewArgumentsSource), []pair{{2, 1.5}, {0, 4}}, vkc.Value("settings", pair{Weight: 2})
		buffer, err := resident.From(r.ctx, r.device, pairs)
		require.NoError(r, err)
		defer func() { require.NoError(r, buffer.Free()) }()
		for _, src := range []vkc.Arg{vkc.In("src", pairs), vkc.Resident("src", buffer)} {
			dst := []float32{9, 9, 9, 9, 9}
			require.NoError(r, kernel.Run(r.ctx, vkc.Threads(2), src, settings, vkc.Out("dst", dst)))
			assert.Equal(r, []float32{0, 24, 0, 19, 0}, dst)
		}

		src, dst := vkc.In("src", pairs), vkc.Out("dst", make([]uint16, 8))
		assert.ErrorContains(r, kernel.Run(r.ctx, once, src, vkc.In("settings", ramp(3)), dst), "it has 12 bytes, and buffer<8> has 8")
		var notPlain *vkerr.LayoutError
		assert.ErrorAs(r, kernel.Run(r.ctx, once, vkc.In("src", []string{"a"}), settings, dst), &notPlain)
	})
}

func TestALoadedBufferIsAsItsSourceDeclaredIt(t *testing.T) {
	module := compiled(t, `enable f16;
@group(0) @binding(0) var<uniform> settings: buffer<6>;
@group(0) @binding(1) var<storage, read_write> halves: buffer;
@group(0) @binding(2) var<storage> src: buffer;
@group(0) @binding(3) var<storage> words: array<u32>;
@compute @workgroup_size(1) fn main() { *bufferView<f16>(&halves, words[0]) = *bufferView<f16>(&settings, bufferLength(&src)); }`)
	loaded, err := spirv.Load(spirvtest.Bytes(module.Code), "")
	require.NoError(t, err)
	require.Len(t, loaded.Bindings, 4)
	for i, binding := range loaded.Bindings {
		assert.Equal(t, module.Bindings[i].Type, binding.Type, binding.Name)
		assert.Equal(t, module.Bindings[i].MinSize, binding.MinSize, binding.Name)
	}
}

func TestABufferIsReflectedAsOpaqueWords(t *testing.T) {
	bindings := compiled(t, viewArgumentsSource).Bindings
	word := &spirv.Type{Kind: spirv.Uint, Name: "u32", Size: 4, Align: 4}
	assert.Equal(t, &spirv.Type{Kind: spirv.Array, Name: "buffer", Opaque: true, Align: 4, Elem: word, Stride: 4}, bindings[0].Type)
	assert.Equal(t, &spirv.Type{Kind: spirv.Array, Name: "buffer<8>", Opaque: true, Size: 8, Align: 4, Elem: word, Len: 2, Stride: 4}, bindings[1].Type)
	assert.Equal(t, []uint64{4, 8}, []uint64{bindings[0].MinSize, bindings[1].MinSize})
	assert.Equal(t, spirv.Referenced|spirv.Reads, bindings[0].Usage&^spirv.Revisits)
	assert.Equal(t, spirv.Referenced|spirv.Writes, bindings[2].Usage&^spirv.Revisits)
}
