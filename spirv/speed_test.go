package spirv_test

import (
	_ "embed"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/selfcheck"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/spirv"
)

//go:embed testdata/stage.wgsl
var rendererStage string

const rendererHeader = `struct Params { view: mat4x4f, width: u32, count: u32, frame: u32, exposure: f32 }
struct Sphere { centre: vec3f, radius: f32, material: u32 }
@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> spheres: array<Sphere>;
@group(0) @binding(2) var<storage, read_write> image: array<vec4f>;
@group(0) @binding(3) var<storage, read_write> misses: atomic<u32>;
var<workgroup> tile: array<vec4f, 64>;
`

// renderer returns a shader of at least that many lines, all of which its entry point uses.
func renderer(lines int) string {
	var source, calls strings.Builder
	source.WriteString(rendererHeader)
	for i := 0; i*(strings.Count(rendererStage, "\n")+1) < lines; i++ {
		source.WriteString(strings.ReplaceAll(rendererStage, "_N", fmt.Sprint("_", i)))
		fmt.Fprintf(&calls, "    stage_%d(id, lane);\n", i)
	}
	return source.String() + `@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
` + calls.String() + "}\n"
}

func TestBenchmarkShaderIsStandardWGSL(t *testing.T) {
	source := renderer(2500)
	require.GreaterOrEqual(t, strings.Count(source, "\n"), 2500)
	module, err := spirv.Compile(source, spirv.Options{Strict: true})
	require.NoError(t, err)
	require.Empty(t, module.Warnings)
	spirvtest.Validate(t, module.Code)
}

func benchmarkSizes(b *testing.B, run func(source string) error) {
	defer selfcheck.IR.Store(selfcheck.IR.Swap(false))
	for _, lines := range []int{2500, 25000} {
		b.Run(fmt.Sprint(lines, "-lines"), func(b *testing.B) {
			source := renderer(lines)
			b.SetBytes(int64(len(source)))
			b.ReportAllocs()
			for b.Loop() {
				if err := run(source); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkCompile(b *testing.B) {
	benchmarkSizes(b, func(source string) error {
		_, err := spirv.Compile(source, spirv.Options{})
		return err
	})
}

// BenchmarkCheck is the front end's share of BenchmarkCompile.
func BenchmarkCheck(b *testing.B) {
	benchmarkSizes(b, func(source string) error {
		_, err := spirv.Check(source, spirv.Options{})
		return err
	})
}
