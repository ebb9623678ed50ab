package layout

import (
	"fmt"
	"reflect"
	"structs"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

var (
	u32 = &spirv.Type{Kind: spirv.Uint, Name: "u32", Size: 4, Align: 4}
	u64 = &spirv.Type{Kind: spirv.Uint, Name: "u64", Size: 8, Align: 8}
	f32 = &spirv.Type{Kind: spirv.Float, Name: "f32", Size: 4, Align: 4}
	f16 = &spirv.Type{Kind: spirv.Float, Name: "f16", Size: 2, Align: 2}

	atomicU32        = &spirv.Type{Kind: spirv.Atomic, Name: "atomic<u32>", Size: 4, Align: 4, Elem: u32}
	vec2, vec3, vec4 = vector(2, 8), vector(3, 16), vector(4, 16)
	mat3, mat4       = matrix(vec3), matrix(vec4)

	particle = structOf("id", u32, "position", vec3, "mass", f32) // offsets 0, 16, 28
	extent   = structOf("width", u32, "max_height", u32)
	list     = structOf("count", atomicU32, "items", arrayOf(vec2, 0))
)

func vector(n, align uint32) *spirv.Type {
	return &spirv.Type{Kind: spirv.Vector, Name: fmt.Sprintf("vec%d<f32>", n), Size: uint64(4 * n), Align: align, Elem: f32, Len: n, Stride: 4}
}

func matrix(column *spirv.Type) *spirv.Type {
	m := arrayOf(column, column.Len)
	m.Kind, m.Name = spirv.Matrix, fmt.Sprintf("mat%dx%[1]d<f32>", column.Len)
	return m
}

func arrayOf(elem *spirv.Type, n uint32) *spirv.Type {
	stride := align.Up(elem.Size, uint64(elem.Align))
	return &spirv.Type{Kind: spirv.Array, Name: "array<" + elem.Name + ">", Size: stride * uint64(n), Align: elem.Align, Elem: elem, Len: n, Stride: uint32(stride)}
}

// structOf takes names and types in turn.
func structOf(members ...any) *spirv.Type {
	s := &spirv.Type{Kind: spirv.Struct, Name: "S", Align: 1}
	for i := 0; i < len(members); i += 2 {
		member := members[i+1].(*spirv.Type)
		offset := align.Up(s.Size, uint64(member.Align))
		s.Fields = append(s.Fields, spirv.Field{Name: members[i].(string), Offset: uint32(offset), Type: member})
		s.Size, s.Align = offset+member.Size, max(s.Align, member.Align)
	}
	if array, _ := s.RuntimeArray(); array == nil {
		s.Size = align.Up(s.Size, uint64(s.Align))
	}
	return s
}

func check(w *spirv.Type, value any, count int) error {
	return Check(spirv.Binding{Name: "data", Type: w}, reflect.TypeOf(value), count)
}

type (
	half           uint16
	xyz            struct{ X, Y, Z float32 }
	packedParticle struct {
		ID       uint32
		Position [3]float32
		Mass     float32
	}
	paddedParticle struct {
		_        structs.HostLayout
		ID       uint32
		_        [12]byte
		Position xyz
		Mass     float32
	}
	goList[T any] struct {
		Count atomic.Uint32
		Pad   uint32
		Items T
	}
	two[A, B any] struct {
		A A
		B B
	}
	blankAfter[A, B any] struct {
		A A
		_ B
	}
)

func TestVerdicts(t *testing.T) {
	const one, many = 1, 2
	for i, c := range []struct {
		w     *spirv.Type
		value any
		count int
		want  string // part of the error, or empty
	}{
		{arrayOf(particle, 0), byte(0), many, ""},
		{arrayOf(particle, 0), paddedParticle{}, many, ""},
		{structOf("all", arrayOf(particle, 8)), paddedParticle{}, many, ""},
		{arrayOf(particle, 8), [8]paddedParticle{}, one, ""},
		{arrayOf(particle, 8), [7]paddedParticle{}, one, "[7]layout.paddedParticle in Go"},
		{arrayOf(particle, 8), [8]packedParticle{}, one, "field Position is at offset 4"},
		{particle, paddedParticle{}, one, ""},
		{particle, paddedParticle{}, many, "the binding holds one"},
		{arrayOf(particle, 0), float32(0), many, "use a struct with the members of S"},

		{u32, uint32(0), one, ""},
		{u32, int32(0), one, "it has int32 in Go where WGSL has u32. Fix: use uint32"},
		{arrayOf(f32, 0), float64(0), one, "use float32"},
		{arrayOf(f16, 0), half(0), many, ""},
		{arrayOf(atomicU32, 0), uint32(0), many, ""},
		{arrayOf(f32, 0), [2]float32{}, many, "use float32"},

		{arrayOf(vec4, 0), float32(0), many, ""},
		{arrayOf(vec4, 0), [3]float32{}, one, "use [4]float32"},
		{arrayOf(vec4, 0), struct{ X float32 }{}, many, "use [4]float32"},
		{arrayOf(vec2, 0), complex64(0), many, ""},
		{arrayOf(vec3, 0), float32(0), many, "vec3<f32>"},
		{arrayOf(vec3, 0), [4]float32{}, many, ""},
		{arrayOf(vec3, 0), [3]float32{}, one, "stride of 12 bytes in Go and 16 in WGSL. Fix: make each element [4]float32"},
		{arrayOf(vec3, 0), xyz{}, many, "add `_ [4]byte` at the end"},
		{structOf("a", vec3, "b", vec2), two[[4]float32, [2]float32]{}, one, ""},
		{structOf("a", vec3, "b", f32), two[[4]float32, float32]{}, one, "field B is at offset 16 in Go and 12 in WGSL"},

		{mat4, float32(0), many, ""},
		{mat4, [16]float32{}, one, ""},
		{mat3, [12]float32{}, one, ""},
		{mat3, [3][4]float32{}, one, ""},
		{mat3, [9]float32{}, one, "use [3][4]float32"},
		{mat3, [3][3]float32{}, one, "stride of 12"},
		{mat3, float32(0), many, "mat3x3"},

		{extent, uint32(0), many, ""},
		{extent, struct{ W, H uint32 }{}, one, ""},
		{extent, struct{ MaxHeight, Width uint32 }{}, one, "field MaxHeight stands where WGSL has width"},
		{extent, two[uint32, float32]{}, one, "field B has float32 in Go where WGSL has u32"},
		{extent, struct{ W, H, Depth uint32 }{}, one, "field Depth has no counterpart"},
		{extent, blankAfter[uint32, uint32]{}, one, "field max_height is missing in Go"},
		{arrayOf(extent, 0), struct{ Width uint32 }{}, many, "field max_height is missing in Go"},
		{structOf("a", u32, "b", f32), uint32(0), many, "use a struct"},
		{structOf("a", u32, "b", extent), two[uint32, two[uint32, int32]]{}, one, "field B.B has int32"},

		{structOf("a", vec4, "b", f32), two[[4]float32, float32]{}, one, ""},
		{arrayOf(structOf("a", vec4, "b", f32), 0), two[[4]float32, float32]{}, many, "stride of 20 bytes in Go and 32 in WGSL"},
		{structOf("a", u32), blankAfter[uint32, [12]byte]{}, one, ""},
		{structOf("a", u32), blankAfter[uint32, [16]byte]{}, one, "takes 20 bytes in Go"},
		{arrayOf(u32, 0), blankAfter[uint32, uint32]{}, many, "remove 4 bytes"},
		{structOf("a", u32, "pad0", u32, "pad1", u32), blankAfter[uint32, [8]byte]{}, one, ""},
		{structOf("a", u32, "padding", u32), struct{ A uint32 }{}, one, "field padding is missing"},

		{list, goList[[5][2]float32]{}, one, ""},
		{list, goList[[10]float32]{}, one, ""},
		{structOf("a", u32, "b", arrayOf(f16, 0)), two[uint32, [3]half]{}, one, ""},
		{structOf("a", u64, "b", arrayOf(f32, 0)), two[uint64, [3]float32]{}, one, "so that Go does not pad it"},
		{structOf("a", u64, "b", arrayOf(f32, 0)), two[uint64, [4]float32]{}, one, ""},
		{list, goList[[9]float32]{}, one, "field Items"},
		{list, goList[[5][2]float32]{}, many, "the binding holds one"},
		{list, goList[blankAfter[[5][2]float32, [8]byte]]{}, one, "remove the padding"},
	} {
		if err := check(c.w, c.value, c.count); c.want == "" {
			assert.NoError(t, err, "case %d", i)
		} else {
			assert.ErrorContains(t, err, c.want, "case %d", i)
		}
	}
}

func TestErrorNamesTheFieldAndBothOffsets(t *testing.T) {
	require.Equal(t, &vkerr.LayoutError{
		Binding: "data", GoType: "layout.packedParticle", WGSLType: "array<S>", Field: "Position",
		GoOffset: 4, WGSLOffset: 16, GoStride: 20, WGSLStride: 32,
		Problem: "field Position is at offset 4 in Go and 16 in WGSL, and the stride is 20 bytes in Go and 32 in WGSL",
		Fix:     "add `_ [12]byte` before Position",
	}, check(arrayOf(particle, 0), packedParticle{}, 100))
}

func TestPlain(t *testing.T) {
	for want, value := range map[string]any{
		"field B.A is *int, which holds a pointer": two[uint32, [2]two[*int, byte]]{},
		"it is string": "", "it is []float32": []float32{}, "it is int,": 0, "it is bool": false, "no size": struct{}{},
	} {
		assert.ErrorContains(t, Plain(reflect.TypeOf(value)), want)
		assert.ErrorContains(t, check(u32, value, 1), want)
	}
	element := reflect.TypeFor[paddedParticle]()
	require.NoError(t, Plain(element))
	require.Zero(t, testing.AllocsPerRun(10, func() { _ = Plain(element) }))
}

func TestSharedTypesAreVisitedOnce(t *testing.T) {
	doubled := u32
	for range 29 {
		doubled = structOf("a", doubled, "b", doubled)
	}
	m := matcher{matched: map[pair]*mismatch{}, filled: map[pair]bool{}}
	require.True(t, m.fills(doubled, reflect.TypeFor[uint32]()))
	require.Len(t, m.filled, 30)
}
