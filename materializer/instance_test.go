package materializer_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vyretest"
	"github.com/vkcompute/vkcompute/materializer"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

func targetModule(t *testing.T, source string) []byte {
	text, err := json.MarshalIndent(map[string]any{"schema_version": 2, "wgsl": source}, " ", " ")
	require.NoError(t, err)
	return text
}

func TestShaderMustAgreeWithTheArtifact(t *testing.T) {
	device := gputest.Open(t)
	for _, a := range []alteration{
		{vyretest.Target, "fn main(", "/* fn main( */ fn other(", "module", "entry point", "no entry point 'main'"},
		{vyretest.Target, "@compute", "fn main() {} /* @compute */ @compute", "module", "entry point", "not an entry point"},
		{vyretest.Target, "@workgroup_size(8", "@workgroup_size(16", "module", "entry point", "[16 1 1], and the artifact says [8 1 1]"},
		{vyretest.Target, "@binding(1)", "@binding(2)", "module", "bindings", `declares "out"`},
		{vyretest.Target, "@compute", "@group(0) @binding(9) var<storage> unused: u32; @compute", "module", "bindings", `declares "unused"`},
	} {
		layers := layersOf(t, "range_aligned")
		if strings.Contains(a.new, "fn main() {}") {
			layers = layers.Replace(t, vyretest.Target, "fn main(", "fn other(")
		}
		_, err := materializer.Load(device, layers.Replace(t, a.layer, a.old, a.new).Join())
		a.require(t, err)
		assert.Equal(t, vkerr.CodeInvalidProgram, vkerr.CodeOf(err))
	}

	_, err := materializer.Load(device, layersOf(t, "retained_accumulator").Replace(t, vyretest.Bundle, `"ReadWrite"`, `"ReadOnly"`).Join())
	assert.Contains(t, requireRefusal(t, err, "module", materializer.CheckBindings).Detail, "read-only")

	// Text that only looks like a binding or lacks the usual spelling is no fault.
	load(t, device, layersOf(t, "range_aligned").Replace(t, vyretest.Target, "fn main(", "/* @group(3) @binding(3) */ fn  main (").Join())
}

func TestEachModuleIsAdmittedBeforeTheNext(t *testing.T) {
	device := gputest.Open(t)
	layers := layersOf(t, "graph_three_modules").Replace(t, vyretest.Neutral, `"name":"out"`, `"name":"other"`)
	_, err := materializer.Load(device, layers.Join())
	requireRefusal(t, err, "module", materializer.CheckBindings)

	_, err = materializer.Load(device, layers.Replace(t, vyretest.Target, "@compute", "not WGSL @compute").Join())
	assert.ErrorAs(t, err, new(*spirv.Error))
	assert.Equal(t, vkerr.CodeCompileFailed, vkerr.CodeOf(err))
}

func TestThePayloadsWGSLIsWhatRuns(t *testing.T) {
	device := gputest.Open(t)
	layers := layersOf(t, "outputs_no_input")
	original, altered := load(t, device, layers.Join()), load(t, device, layers.Replace(t, vyretest.Target, " * ", " + ").Join())
	assert.Equal(t, original.Artifact().Digest(), altered.Artifact().Digest())
	assert.NotEqual(t, original.Artifact().PayloadDigest(), altered.Artifact().PayloadDigest())
	assert.EqualValues(t, 25, result(t, run(t, original, nil), "out")[5])
	assert.EqualValues(t, 10, result(t, run(t, altered, nil), "out")[5])

	compilations := device.Stats().Compilations
	load(t, device, layers.Join())
	assert.Equal(t, compilations, device.Stats().Compilations)
}

func TestSigned16BitElementsKeepTheirSign(t *testing.T) {
	layers := layersOf(t, "narrow_load_i16")
	layers.Bodies[vyretest.Target] = regexp.MustCompile(`fn main\(.*`).ReplaceAll(layers.Bodies[vyretest.Target],
		[]byte(`fn main(@builtin(global_invocation_id) id: vec3u) { out[id.x] = a[id.x]; }"}`))
	instance := load(t, gputest.Open(t), layers.Join())
	out, err := materializer.Result[int32](run(t, instance, instance.NewBindings().Set("a", materializer.Host([]int16{-2, 3, -32768}))), "out")
	require.NoError(t, err)
	assert.Equal(t, []int32{-2, 3, -32768, 0}, out[:4])
}

func TestAModuleCannotChangeWhatItWasPackedAsReading(t *testing.T) {
	file := repacked(t, `var<storage> tally: array<u32>;`, `var<storage, read_write> tally: array<u32>;`)
	body := strings.Replace(string(bodyOf(file)), "summary[1] += tally[i];", "summary[1] += tally[i]; tally[i] = 0;", 1)
	instance := load(t, gputest.Open(t), repacked(t, string(bodyOf(version1)), body))
	completion := run(t, instance, chainBindings(instance))
	assert.Equal(t, []uint32{78, 103}, result(t, completion, "summary"))
	assert.Equal(t, []uint32{13, 26, 39}, result(t, completion, "tally"))
}

func TestStructsWithHeadersAndPadding(t *testing.T) {
	type direction struct{ X, Y, Z, _ float32 }
	instance := load(t, gputest.Open(t), pack(t, materializer.Manifest{
		Values: []materializer.ValueSpec{{Name: "list", Kind: materializer.KindOutput, CountFrom: "a"}},
		Modules: []materializer.ModuleSpec{{ThreadsFrom: "list", Source: `struct List { length: u32, items: array<u32> }
			@group(0) @binding(0) var<storage> a: array<vec2u>;
			@group(0) @binding(1) var<uniform> step: vec3f;
			@group(0) @binding(2) var<storage, read_write> list: List;
			@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
				list.items[id.x] = a[id.x].y + u32(step.z);
				if id.x == 0 { list.length = arrayLength(&list.items); }
			}`}},
	}))
	bindings := instance.NewBindings().Set("a", words(1, 2, 3, 4)).Set("step", materializer.Host([]direction{{Z: 10}}))
	assert.Equal(t, []uint32{2, 12, 14}, result(t, run(t, instance, bindings), "list"))
	assert.Equal(t, []uint32{0}, result(t, run(t, instance, bindings.Set("a", words())), "list"))
}

func TestBareTargetModule(t *testing.T) {
	device := gputest.Open(t)
	source := decodeFixture(t, "trap_one_tag").Modules()[0].Source
	instance := load(t, device, targetModule(t, source))
	assert.Equal(t, []materializer.Value{
		{ID: 0, Name: "a", Lifetime: materializer.Invocation, Type: "array<u32>", Required: true},
		{ID: 1, Name: "out", Lifetime: materializer.Retained, Type: "array<u32>", Required: true},
	}, instance.Artifact().Values())
	bindings := instance.NewBindings().Set("a", words(0)).Set("out", materializer.Host(make([]uint32, 20)))
	assert.EqualValues(t, 19, result(t, run(t, instance, bindings), "out")[19], "the grid must cover the output")
	_, err := instance.Run(t.Context(), bindings.Set("a", words(0, 1)))
	assert.ErrorContains(t, err, "address=1001, tag_code=1, lane=1")

	for text, check := range map[string]materializer.Check{
		`{"schema_version": 3, "code": []}`:               materializer.CheckVersion,
		`{"schema_version": 2}`:                           materializer.CheckSyntax,
		`{"wgsl": ""}`:                                    materializer.CheckSyntax,
		`{"schema_version": 2, "wgsl": "fn`:               materializer.CheckSyntax,
		`{"schema_version": 2, "wgsl": "fn helper() {}"}`: materializer.CheckEntryPoint,
	} {
		_, err := materializer.Decode([]byte(text))
		requireRefusal(t, err, "module", check)
	}
}

func TestTargetProfileIsVyres(t *testing.T) {
	assert.Equal(t, materializer.Profile{Format: "wgsl", FormatVersion: 2, Identity: "wgsl", Generation: 2,
		MaxWorkgroupSize: [3]uint32{256, 256, 64}, MaxInvocations: 256, MaxSharedBytes: 16384}, materializer.TargetProfile())
}
