package materializer_test

import (
	"bytes"
	_ "embed"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/materializer"
	"github.com/vkcompute/vkcompute/materializer/internal/native"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

// version1 is what Pack made of chain() when version 1 of the format was fixed. Never write it again: it stands for
// the files that users keep.
//
//go:embed testdata/version1.vkc
var version1 []byte

// chain scales x, adds the result to tally, trapping at a scaled value of 99, and then summarises tally.
// It uses every field of the format.
func chain() materializer.Manifest {
	return materializer.Manifest{
		Values: []materializer.ValueSpec{
			{Name: "scaled", Kind: materializer.KindIntermediate, CountFrom: "x"},
			{Name: "tally", Kind: materializer.KindRetained},
			{Name: "calls", Kind: materializer.KindRetained},
			{Name: "summary", Kind: materializer.KindOutput, Count: 4, Range: []uint64{4, 12}},
		},
		Modules: []materializer.ModuleSpec{{
			File: "scale.wgsl", ThreadsFrom: "x", Constants: map[string]float64{"factor": 3},
			Bind: map[string]string{"source": "x", "result": "scaled"},
			Source: `override factor: u32 = 1;
@group(0) @binding(0) var<storage> source: array<u32>;
@group(0) @binding(1) var<storage, read_write> result: array<u32>;
@group(0) @binding(2) var<storage, read_write> calls: u32;
@compute @workgroup_size(4) fn main(@builtin(global_invocation_id) id: vec3u) {
	result[id.x] = source[id.x] * factor;
	if id.x == 0 { calls++; }
}`,
		}, {
			File: "add.wgsl", ThreadsFrom: "scaled", TrapTags: []string{"ninety-nine"},
			Source: `@group(0) @binding(0) var<storage> scaled: array<u32>;
@group(0) @binding(1) var<storage, read_write> tally: array<u32>;
@group(0) @binding(2) var<storage, read_write> vyre_wgpu_trap_sidecar: array<atomic<u32>>;
@compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) {
	tally[id.x] += scaled[id.x];
	if scaled[id.x] == 99 && atomicExchange(&vyre_wgpu_trap_sidecar[0], 1) == 0 {
		atomicStore(&vyre_wgpu_trap_sidecar[1], id.x);
		atomicStore(&vyre_wgpu_trap_sidecar[2], 1);
		atomicStore(&vyre_wgpu_trap_sidecar[3], id.x);
	}
}`,
		}, {
			File: "summarise.wgsl", Entry: "summarise", Threads: []uint32{1}, Checked: true,
			Source: `@group(0) @binding(0) var<storage> tally: array<u32>;
@group(0) @binding(1) var<storage, read_write> summary: array<u32>;
@group(1) @binding(0) var<uniform> bias: u32;
@compute @workgroup_size(1) fn other() {}
@compute @workgroup_size(1) fn summarise() {
	for (var i = 0u; i < arrayLength(&tally); i++) { summary[1] += tally[i]; }
	summary[2] = arrayLength(&tally) + bias;
}`,
		}},
	}
}

func pack(t testing.TB, manifest materializer.Manifest) []byte {
	t.Helper()
	file, err := materializer.Pack(manifest)
	require.NoError(t, err)
	return file
}

func bodyOf(file []byte) []byte { return file[16 : len(file)-32] }

// repacked changes the first occurrence of some text in the body of version1, and makes the digest right.
func repacked(t *testing.T, old, replacement string) []byte {
	t.Helper()
	require.Contains(t, string(bodyOf(version1)), old)
	return native.Seal(bytes.Replace(bodyOf(version1), []byte(old), []byte(replacement), 1))
}

func TestPackStillWritesVersion1(t *testing.T) {
	require.Equal(t, string(version1), string(pack(t, chain())))
}

func TestVersion1IsStillRead(t *testing.T) {
	artifact, err := materializer.Decode(version1)
	require.NoError(t, err)
	assert.Equal(t, "vkcompute artifact 1", artifact.Format())
	assert.Equal(t, []materializer.Value{
		{ID: 0, Name: "scaled", Lifetime: materializer.Invocation, Type: "array<u32>"},
		{ID: 1, Name: "tally", Lifetime: materializer.Retained, Type: "array<u32>", Required: true},
		{ID: 2, Name: "calls", Lifetime: materializer.Retained, Type: "u32", Size: 4, Required: true},
		{ID: 3, Name: "summary", Lifetime: materializer.Output, Type: "array<u32>", Size: 16},
		{ID: 4, Name: "x", Lifetime: materializer.Invocation, Type: "array<u32>", Required: true},
		{ID: 5, Name: "bias", Lifetime: materializer.Invocation, Type: "u32", Size: 4, Required: true},
	}, artifact.Values())
	assert.Equal(t, materializer.Module{
		Name: "summarise.wgsl", Entry: "summarise", Source: chain().Modules[2].Source, Constants: map[string]float64{},
		Checked: true, WorkgroupSize: [3]uint32{1, 1, 1}, Groups: [3]uint32{1, 1, 1},
		Buffers: []materializer.Buffer{
			{Value: "tally"},
			{Value: "summary", Slot: spirv.Slot{Binding: 1}, Writes: true, Range: &[2]uint64{4, 12}},
			{Value: "bias", Slot: spirv.Slot{Group: 1}},
		},
	}, artifact.Modules()[2])
	layout, err := artifact.Layout("bias")
	require.NoError(t, err)
	assert.Equal(t, spirv.Uint, layout.Kind)
}

func TestEveryCutAndEveryChangedByteIsRefused(t *testing.T) {
	for at := range version1 {
		_, err := materializer.Decode(version1[:at])
		requireRefusal(t, err, "file", materializer.CheckLength)

		want := materializer.CheckDigest
		if at < 16 {
			want = []materializer.Check{"magic", "magic", "version", "length"}[at/4]
		}
		changed := slices.Clone(version1)
		changed[at] ^= 2
		_, err = materializer.Decode(changed)
		requireRefusal(t, err, "file", want)
	}
	_, err := materializer.Decode(bytes.ReplaceAll(version1, []byte("\r\n"), []byte("\n")))
	assert.ErrorContains(t, err, "copied as text")
}

func TestInconsistentFilesAreRefused(t *testing.T) {
	for change, detail := range map[[2]string]string{
		{`"count_from":4`, `"count_from":6`}:                              "value 6, which does not exist",
		{`"threads_from":4`, `"threads_from":1`}:                          "no module has used by then",
		{`"threads_from":4`, `"threads_from":null`}:                       "either groups or threads_from",
		{`"value":4`, `"value":4294967295`}:                               "does not exist",
		{`"slot":[0,1]`, `"slot":[0,0]`}:                                  "twice",
		{`"name":"tally"`, `"name":"scaled"`}:                             "repeated name",
		{`"workgroup_size":[4`, `"workgroup_size":[0`}:                    "zero",
		{`"stride":4,"count":4`, `"stride":4294967295,"count":429496729`}: "must have from 1",
		{`"constants":[{`, `"constants":[{"name":"factor","value":1},{`}:  "order of their names",
	} {
		_, err := materializer.Decode(repacked(t, change[0], change[1]))
		assert.Contains(t, requireRefusal(t, err, "file", materializer.CheckContents).Detail, detail)
	}
	_, err := materializer.Decode(repacked(t, `"checked":false`, `"checked":false,"new":1`))
	requireRefusal(t, err, "file", materializer.CheckSyntax)
}

func TestPackRefusesMistakes(t *testing.T) {
	type manifest = *materializer.Manifest
	const head = "@compute @workgroup_size(1) fn main() { _ = v; }\n"
	prepend := func(m manifest, source string, bind map[string]string) {
		m.Modules = slices.Insert(m.Modules, 0, materializer.ModuleSpec{Source: head + source, Groups: []uint32{1}, Bind: bind})
	}
	for message, spoil := range map[string]func(manifest){
		"there are no modules":                func(m manifest) { *m = materializer.Manifest{} },
		"declared twice":                      func(m manifest) { m.Values = append(m.Values, m.Values[0]) },
		`no module uses the value "spare"`:    func(m manifest) { m.Values = append(m.Values, materializer.ValueSpec{Name: "spare"}) },
		`it writes "summary", so values must`: func(m manifest) { m.Values = m.Values[:3] },
		`the kind "outptu"`:                   func(m manifest) { m.Values[3].Kind = "outptu" },
		`writes the input "tally"`:            func(m manifest) { m.Values[1].Kind = materializer.KindInput },
		"needs a count or count_from":         func(m manifest) { m.Values[0].CountFrom = "" },
		`no value "taly"`:                     func(m manifest) { m.Values[0].CountFrom = "taly" },
		"from an input or a retained value":   func(m manifest) { m.Values[0].CountFrom = "summary" },
		"has no runtime-sized array":          func(m manifest) { m.Values[0].CountFrom = "bias" },
		"u32 has a fixed size":                func(m manifest) { m.Values[2].Count = 2 },
		"16 bytes and the range 4..17":        func(m manifest) { m.Values[3].Range[1] = 17 },
		"a start and an end":                  func(m manifest) { m.Values[3].Range = []uint64{4} },
		"value of fixed size":                 func(m manifest) { m.Values[1].Range = []uint64{0, 4} },
		`bind names "sauce"`:                  func(m manifest) { m.Modules[0].Bind["sauce"] = "x" },
		`binds "scaled" or its slot twice`: func(m manifest) {
			m.Modules[2].Bind = map[string]string{"tally": "scaled", "summary": "scaled"}
			m.Values = m.Values[:3]
		},
		"exactly one of":                     func(m manifest) { m.Modules[0].Groups = []uint32{1} },
		"numbers above 0":                    func(m manifest) { m.Modules[2].Threads = []uint32{4, 0} },
		"declares no vyre_wgpu_trap_sidecar": func(m manifest) { m.Modules[0].TrapTags = []string{"tag"} },
		"before any module writes it":        func(m manifest) { m.Modules[0], m.Modules[1] = m.Modules[1], m.Modules[0] },
		"whose size differs": func(m manifest) {
			prepend(m, "@group(0) @binding(0) var<uniform> v: vec2u;", map[string]string{"v": "bias"})
		},
		"is a push constant": func(m manifest) { prepend(m, "var<push_constant> v: u32;", nil) },
	} {
		spoilt := chain()
		spoil(&spoilt)
		_, err := materializer.Pack(spoilt)
		assert.ErrorContains(t, err, message)
		assert.Equal(t, vkerr.CodeInvalidProgram, vkerr.CodeOf(err), message)
	}
}

func TestPackReportsCompileErrorsByFile(t *testing.T) {
	manifest := chain()
	manifest.Modules[1].Source += "\nfn broken("
	_, err := materializer.Pack(manifest)
	var refusal *spirv.Error
	require.ErrorAs(t, err, &refusal)
	assert.Equal(t, "add.wgsl", refusal.Diagnostics[0].File)
	assert.Equal(t, vkerr.CodeCompileFailed, vkerr.CodeOf(err))
}

func TestThreadsRoundUpToWorkgroups(t *testing.T) {
	artifact, err := materializer.Decode(pack(t, materializer.Manifest{Modules: []materializer.ModuleSpec{
		{Source: "@compute @workgroup_size(8, 4) fn main() {}", Threads: []uint32{math.MaxUint32, 8, 3}},
	}}))
	require.NoError(t, err)
	assert.Equal(t, [3]uint32{1 << 29, 2, 3}, artifact.Modules()[0].Groups)
}
