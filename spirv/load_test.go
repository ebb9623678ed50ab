package spirv_test

import (
	"embed"
	"encoding/binary"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvfiles"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/spirv"
)

//go:embed testdata/load/*.spv
var precompiled embed.FS

func precompiledFile(t testing.TB, name string) []byte {
	code, err := precompiled.ReadFile("testdata/load/" + name + ".spv")
	require.NoError(t, err)
	return code
}

func mustLoad(t *testing.T, name, entry string) *spirv.Module {
	module, err := spirv.Load(precompiledFile(t, name), entry)
	require.NoError(t, err)
	spirvtest.Validate(t, module.Code)
	return module
}

func summarizeBindings(module *spirv.Module) (lines []string) {
	for _, b := range module.Bindings {
		lines = append(lines, fmt.Sprintf("%s %v %s space=%d writable=%t min=%d awrn=%04b",
			b.Name, b.Slot, b.Type.Name, b.Space, b.Writable, b.MinSize, b.Usage&^spirv.Revisits))
	}
	return lines
}

func TestLoadReflectsGLSLForEveryVulkanVersion(t *testing.T) {
	for _, version := range []string{"1.0", "1.1", "1.3"} {
		t.Run(version, func(t *testing.T) {
			module := mustLoad(t, "layouts-"+version, "")
			require.Equal(t, "main", module.Entry)
			require.Equal(t, [3]uint32{8, 2, 1}, module.WorkgroupSize)
			require.EqualValues(t, 7*16, module.WorkgroupBytes)
			require.Zero(t, module.Features)
			require.Equal(t, []string{
				"particles {0 0} array<Particle> space=0 writable=false min=32 awrn=0011",
				"push {0 0} Push space=2 writable=false min=4 awrn=0011",
				"Camera {0 1} Camera space=1 writable=false min=96 awrn=0011",
				"results {2 5} Results space=0 writable=true min=8 awrn=1111",
				"quads {0 3} array<vec4<u32>> space=0 writable=true min=16 awrn=0111",
				"idle {0 2} array<i32> space=0 writable=true min=4 awrn=0000",
			}, summarizeBindings(module))

			position := module.Bindings[0].Type.Elem.Fields[1]
			require.Equal(t, "position 16 vec3<f32> 12 16",
				fmt.Sprint(position.Name, " ", position.Offset, " ", position.Type.Name, " ", position.Type.Size, position.Type.Align))
			lens := module.Bindings[2].Type.Fields[1].Type
			require.Equal(t, "mat3x2<f32> 16 true", fmt.Sprint(lens.Name, " ", lens.Stride, " ", lens.RowMajor))
		})
	}
}

func TestLoadFindsFeatures(t *testing.T) {
	for _, name := range []string{"features-1.1", "features-1.2"} {
		require.Equal(t, spirv.F16|spirv.F64|spirv.Int64|spirv.Int8|spirv.Subgroups|spirv.SubgroupExtendedTypes,
			mustLoad(t, name, "").Features)
	}
}

func TestLoadKeepsOneEntryPoint(t *testing.T) {
	module := mustLoad(t, "entries", "copy")
	require.Equal(t, &spirv.Slot{Binding: 2}, module.Sidecar)
	require.Equal(t, []string{
		"src {0 0} array<u32> space=0 writable=false min=4 awrn=0011",
		"dst {0 1} array<u32> space=0 writable=true min=4 awrn=0101",
		"total {0 1} f32 space=0 writable=true min=4 awrn=0000",
	}, summarizeBindings(module))

	reloaded, err := spirv.Load(spirvtest.Bytes(module.Code), "")
	require.NoError(t, err)
	require.Equal(t, module.Code, reloaded.Code)
	require.Len(t, reloaded.Bindings, 2, "the unused variable is gone")

	module = mustLoad(t, "entries-nameless", "measure")
	require.Equal(t, [3]uint32{1, 2, 3}, module.WorkgroupSize)
	require.Equal(t, []string{
		"binding_0_0 {0 0} array<u32> space=0 writable=false min=4 awrn=0001",
		"binding_0_1 {0 1} array<u32> space=0 writable=true min=4 awrn=0000",
		"binding_0_1_2 {0 1} f32 space=0 writable=true min=4 awrn=0101",
		"binding_0_2 {0 2} array<u32> space=0 writable=true min=4 awrn=0000",
	}, summarizeBindings(module))
}

func TestLoadAgreesWithCompile(t *testing.T) {
	const source = `
struct Light { colour: vec3f, turn: mat3x3f }
struct Scene { count: u32, lights: array<Light> }
@group(0) @binding(0) var<storage, read> scene: Scene;
@group(1) @binding(4) var<storage, read_write> shades: array<vec3f>;
@group(0) @binding(1) var<uniform> gain: f32;
@compute @workgroup_size(4, 2) fn shade(@builtin(global_invocation_id) id: vec3u) {
	assert(id.x < scene.count, "too \"many\"");
	shades[id.x] = scene.lights[id.x].turn * scene.lights[id.x].colour * gain;
}`
	compiled, err := spirv.Compile(source, spirv.Options{Checked: true})
	require.NoError(t, err)
	loaded, err := spirv.Load(spirvtest.Bytes(compiled.Code), "")
	require.NoError(t, err)
	spirvtest.Validate(t, loaded.Code)
	require.Equal(t, summarizeBindings(compiled), summarizeBindings(loaded))
	for i, binding := range compiled.Bindings {
		require.Equal(t, binding.Type, loaded.Bindings[i].Type)
	}
	require.Equal(t, compiled.Sidecar, loaded.Sidecar)
	require.NotEmpty(t, loaded.TrapSites)
	require.Equal(t, compiled.TrapSites, loaded.TrapSites)

	compiled, err = spirv.Compile(source, spirv.Options{Target: target.Seal(target.Traits{HostLaunch: true})})
	require.NoError(t, err)
	_, err = spirv.Load(spirvtest.Bytes(compiled.Code), "")
	require.ErrorContains(t, err, "made for one device")
}

func TestLoadReadsBigEndian(t *testing.T) {
	code := precompiledFile(t, "layouts-1.1")
	for word := range slices.Chunk(code, 4) {
		slices.Reverse(word)
	}
	module, err := spirv.Load(code, "")
	require.NoError(t, err)
	require.Equal(t, mustLoad(t, "layouts-1.1", ""), module)
}

func TestLoadRefusals(t *testing.T) {
	for _, c := range []struct{ file, entry, want string }{
		{"buffers-1.1", "", `array of buffers "blocks"`},
		{"entries", "", "2 compute entry points. Fix: choose one of: copy, measure"},
		{"entries", "paint", `no compute entry point "paint"`},
	} {
		_, err := spirv.Load(precompiledFile(t, c.file), c.entry)
		require.ErrorContains(t, err, c.want)
	}
	_, err := spirv.Load([]byte("@compute fn main() {}"), "")
	require.ErrorContains(t, err, "this is not SPIR-V")
}

func TestLoadRefusesEveryTruncation(t *testing.T) {
	code := precompiledFile(t, "layouts-1.1")
	for length := 0; length < len(code); length += 4 {
		_, err := spirv.Load(code[:length], "")
		require.ErrorContains(t, err, ". Fix: ", "cut to %d bytes", length)
	}
}

// checkLoad requires an error with a remedy, or a module that loads again as it is.
func checkLoad(t *testing.T, code []byte, entry string) {
	module, err := spirv.Load(code, entry)
	if err != nil {
		require.ErrorContains(t, err, ". Fix: ")
		return
	}
	reloaded, err := spirv.Load(spirvtest.Bytes(module.Code), "")
	require.NoError(t, err)
	require.Equal(t, module.WorkgroupSize, reloaded.WorkgroupSize)
}

func TestLoadSurvivesMangledWords(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, entry := range map[string]string{"layouts-1.3": "", "features-1.2": "", "entries": "copy"} {
		original := precompiledFile(t, name)
		for at := 0; at < len(original); at += 4 {
			word := binary.LittleEndian.Uint32(original[at:])
			for _, mangled := range []uint32{0, word + 1, word - 1<<16, random.Uint32N(100)} {
				code := slices.Clone(original)
				binary.LittleEndian.PutUint32(code[at:], mangled)
				checkLoad(t, code, entry)
			}
		}
	}
}

func FuzzLoad(f *testing.F) {
	names, err := fs.Glob(precompiled, "testdata/load/*")
	require.NoError(f, err)
	for _, name := range names {
		code, err := precompiled.ReadFile(name)
		require.NoError(f, err)
		f.Add(code)
	}
	for _, name := range spirvfiles.Names(f) {
		f.Add(spirvfiles.Read(f, name))
	}
	f.Fuzz(func(t *testing.T, code []byte) {
		checkLoad(t, code, "")
		checkLoad(t, code, "copy")
	})
}
