package vkbeam_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/stretchr/testify/assert"

	vkbeam "github.com/vkcompute/vkcompute/integrations/beam"
	"github.com/vkcompute/vkcompute/materializer"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

func try[In, Out any](program vkbeam.Program, options ...vkbeam.Option) error {
	_, s := beam.NewPipelineWithRoot()
	_, _, err := vkbeam.TryMap[In, Out](s, program, beam.CreateList(s, []In{}), options...)
	return err
}

func TestMistakesAreFoundWhenThePipelineIsBuilt(t *testing.T) {
	shader := func(declarations, body string) vkbeam.Program {
		return vkbeam.WGSL(declarations+"@compute @workgroup_size(64) fn main() {"+body+"}", spirv.Options{})
	}
	edited := func(source, old, new string) vkbeam.Program {
		return vkbeam.WGSL(strings.ReplaceAll(source, old, new), spirv.Options{})
	}
	const third = arrays + "@group(0) @binding(2) "
	plain, sum := square(10), vkbeam.WGSL(sumWGSL, spirv.Options{})
	scaled := shader(third+"var<uniform> scale: vec2u;", "dst[0] = src[0] * scale.x;")
	_, s := beam.NewPipelineWithRoot()
	_, _, wrongElements := vkbeam.TryMap[uint32, uint32](s, plain, beam.Create(s, "one"))
	_, _, noElements := vkbeam.TryMap[uint32, uint32](s, plain, beam.PCollection{})

	for want, err := range map[string]error{
		"its elements are string":         wrongElements,
		"not part of a pipeline":          noElements,
		"zero value":                      try[uint32, uint32](vkbeam.Program{}),
		"missing.wgsl":                    try[uint32, uint32](vkbeam.WGSLFile(fstest.MapFS{}, "missing.wgsl", spirv.Options{})),
		"vkbeam.Register[int32, int32]()": try[int32, int32](edited(arrays+"@compute @workgroup_size(1) fn main() { dst[0] = src[0]; }", "u32", "i32")),
		"Beam cannot encode a [2]uint32":  try[uint32, [2]uint32](shader(third+"var<storage, read_write> pairs: array<vec2u>;", "pairs[0].x = src[0];")),
		"name one of src, dst, scale":     try[uint32, uint32](scaled, vkbeam.WithValue("scael", [2]uint32{})),
		"it reads src, scale":             try[uint32, uint32](scaled),
		"supplied twice":                  try[uint32, uint32](scaled, vkbeam.WithValue("scale", [2]uint32{}), vkbeam.WithValue("scale", [2]uint32{})),
		"the binding holds 8":             try[uint32, uint32](scaled, vkbeam.WithSlice("scale", []uint32{1, 2, 3})),
		"all batches share it":            try[uint32, uint32](plain, vkbeam.WithSlice("dst", []uint32{1})),
		"writes no binding":               try[uint32, uint32](shader(arrays, "_ = src[0];")),
		"reads no binding":                try[uint32, uint32](shader(arrays, "dst[0] = 1;")),
		"it writes dst, more":             try[uint32, uint32](shader(third+"var<storage, read_write> more: u32;", "dst[0] = src[0]; more = 1;")),
		"must hold a whole batch":         try[uint32, uint32](shader(third+"var<storage, read_write> one: u32;", "one = src[0];")),
		"one result for each entry":       try[uint32, uint32](shader(third+"var<storage, read_write> bins: array<u32, 9>;", "bins[0] = src[0];")),
		"matches one entry":               try[uint32, uint32](shader(third+"var<storage> pairs: array<vec2u>;", "dst[0] = pairs[0].x;")),
		"would share some":                try[[]uint32, []byte](plain),
		"works in place":                  try[[]uint32, uint32](edited(sumWGSL, "src[", "dst[")),
		"cannot tell where a slice ends":  try[[]uint32, uint32](plain),
		"pairs of u32":                    try[[]uint32, uint32](edited(sumWGSL, "array<vec2u>", "array<vec4u>")),
		"slices vary":                     try[[]uint32, []uint32](edited(squareWGSL, "array<u32>", "array<u32, 64>")),
		"add WithOutputLen":               try[uint32, []uint32](plain),
		"Out is not a slice":              try[[]uint32, uint32](sum, vkbeam.WithOutputLen(2)),
		"the grid has one axis":           try[uint32, uint32](edited(squareWGSL, "(64)", "(8, 8)")),
		"0 is out of range":               try[uint32, uint32](plain, vkbeam.WithBatchElements(0)),
		"9 is no grid":                    try[uint32, uint32](plain, vkbeam.WithGrid(9)),
		"without the range": try[uint32, uint32](pack(t, []materializer.ValueSpec{{Name: "dst", Kind: "output", Count: 8, Range: []uint64{0, 4}}},
			materializer.ModuleSpec{Source: squareWGSL, Groups: []uint32{1}})),
		"its grid is fixed": try[uint32, uint32](pack(t, asLongAsSrc, materializer.ModuleSpec{Source: squareWGSL, Groups: []uint32{1}})),
	} {
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "Fix: ", want)
	}

	assert.ErrorAs(t, try[uint32, uint32](shader(arrays, "dst[0] = 1.5;")), new(*spirv.Error))
	assert.ErrorAs(t, try[uint32, uint32](vkbeam.Artifact([]byte("not one"))), new(*materializer.Error))
	assert.Error(t, try[uint32, uint32](vkbeam.SPIRV([]byte("not any"), spirv.Options{})))
	for _, err := range []error{
		try[float32, uint32](plain), try[uint32, particle](plain), try[string, uint32](plain), try[[][]uint32, uint32](sum),
		try[uint32, struct{}](plain), try[uint32, uint32](scaled, vkbeam.WithValue("scale", 1.5)),
	} {
		assert.ErrorAs(t, err, new(*vkerr.LayoutError))
	}
	assert.Panics(t, func() { vkbeam.Map[uint32, uint32](s, vkbeam.Program{}, beam.Create(s, uint32(1))) })
}
