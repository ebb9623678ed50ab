package texturecases

import (
	"fmt"

	model "github.com/vkcompute/vkcompute/internal/testrig/texturemodel"
)

// sharingCases are those in which invocations meet at a texel.
func sharingCases() []*sketch {
	return []*sketch{
		barrier(),
		atomics("r32uint", model.Plane), atomics("r32sint", model.Array), atomics("r32sint", model.Line), atomics("r32uint", model.Volume),
		atomics("r64uint", model.Plane), strayAtomics(), wideTexels(),
	}
}

// barrier has each of two workgroups pass values about in its own half of a texture.
func barrier() *sketch {
	const group, rounds = 128, 3
	s := newSketch("barrier", 2*group)
	s.Workgroups[0] = 2
	t := s.storage("t", "read_write", model.New("r32uint", model.Plane, model.Point{group, 2, 1}, 1))
	s.do(`let own = vec2(i %% %d, i / %[1]d);
textureStore(t, own, vec4(i));
for (var turn = 0; turn < %d; turn++) {
textureBarrier();
let other = textureLoad(t, vec2((own.x * 37 + 65) %% %[1]d, own.y)).x;
textureBarrier();
textureStore(t, own, vec4(other * 3 + i));
}`, group, rounds)
	values := make([]float64, s.threads)
	for i := range values {
		values[i] = float64(i)
	}
	for range rounds {
		next := make([]float64, s.threads)
		for i := range next {
			next[i] = 3*values[i/group*group+(i*37+65)%group] + float64(i)
		}
		values = next
	}
	for i, at := range t.Points(0) {
		t.Store(at, 0, model.Value{values[i]})
	}
	s.expectTexels("t", t)
	return s
}

var atomicOperations = []struct {
	name  string
	apply func(a, b int64) int64
}{
	{"Min", func(a, b int64) int64 { return min(a, b) }},
	{"Max", func(a, b int64) int64 { return max(a, b) }},
	{"Add", func(a, b int64) int64 { return a + b }},
	{"And", func(a, b int64) int64 { return a & b }},
	{"Or", func(a, b int64) int64 { return a | b }},
	{"Xor", func(a, b int64) int64 { return a ^ b }},
}

// atomics gives each operation two texels of the last row, for which invocations of several workgroups contend.
func atomics(format model.Format, d model.Dimension) *sketch {
	s := newSketch(fmt.Sprintf("atomics/%s/%s", format, d), 12)
	s.Workgroups[0] = 3
	size := model.Point{12, 1, 1}
	row := map[model.Dimension]string{model.Line: "%s", model.Plane: "vec2(%s, 1)", model.Array: "vec2(%s, 1), 1", model.Volume: "vec3(%s, 1, 1)"}[d]
	if d != model.Line {
		size[1] = 2
	}
	if d == model.Array || d == model.Volume {
		size[2] = 2
	}
	t := s.storage("t", "atomic", s.scrambled(format, d, size, 1))
	operations, operand := atomicOperations, format.Scalar()+"(i * 0x9e3779b9)"
	narrow := func(n int64) int64 { return int64(uint32(n)) }
	switch format.Scalar() {
	case "i32":
		narrow = func(n int64) int64 { return int64(int32(n)) }
	case "u64":
		s.require("i64", "shaderImageInt64Atomics", string(format))
		operations, operand, narrow = operations[:2], "u64(i) * 0x179e3779b97flu", func(n int64) int64 { return n }
	}
	for n, operation := range operations {
		s.do("textureAtomic%s(t, "+row+", %s);", operation.name, fmt.Sprintf("%d + i %% 2", 2*n), operand)
		for i := range s.threads {
			at, value := model.Point{2*n + i%2, size[1] - 1, size[2] - 1}, narrow(int64(i)*0x9e3779b9)
			if format.Scalar() == "u64" {
				value = int64(i) * 0x179e3779b97f
			}
			t.Store(at, 0, model.Value{float64(narrow(operation.apply(int64(t.Load(at, 0)[0]), value)))})
		}
	}
	s.expectTexels("t", t)
	return s
}

func strayAtomics() *sketch {
	s, places := sketchAt("out_of_range/atomics", model.Array, 1)
	signed, unsigned := s.placeInputs(model.Array, places)
	size, _ := sizeOf(model.Array)
	t := s.storage("t", "atomic", model.New("r32uint", model.Array, size, 1))
	s.do("textureAtomicAdd(t, %s, 1);\ntextureAtomicAdd(t, %s, 16);", signed, unsigned)
	for _, p := range places {
		t.Store(p.at, 0, model.Value{t.Load(p.at, 0)[0] + 17})
	}
	s.expectTexels("t", t)
	return s
}

// wideTexels loads and stores the one format whose texels fit no 32-bit result.
func wideTexels() *sketch {
	s := newSketch("format/r64uint", 3)
	s.require("i64", "shaderImageInt64Atomics", "r64uint")
	bind := func(name, access string) *model.Texture {
		return s.storage(name, access, s.scrambled("r64uint", model.Plane, model.Point{3, 1, 1}, 1))
	}
	src, both, dst := bind("src", "read"), bind("both", "read_write"), bind("dst", "write")
	s.do("let at = vec2(i, 0);\ntextureStore(dst, at, textureLoad(both, at));\ntextureStore(both, at, textureLoad(src, at) * 3);")
	for _, at := range src.Points(0) {
		dst.Store(at, 0, both.Load(at, 0))
		both.Store(at, 0, model.Value{3 * src.Load(at, 0)[0]})
	}
	s.expectTexels("both", both)
	s.expectTexels("dst", dst)
	return s
}
