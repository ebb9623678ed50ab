package materializer_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/vyretest"
	"github.com/vkcompute/vkcompute/materializer"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

func decodeFixture(t *testing.T, name string) *materializer.Artifact {
	t.Helper()
	artifact, err := materializer.Decode(vyretest.Named(t, name).Loadable(t))
	require.NoError(t, err)
	return artifact
}

func layersOf(t testing.TB, name string) vyretest.Layers {
	return vyretest.Split(t, vyretest.Named(t, name).Loadable(t))
}

func requireRefusal(t *testing.T, err error, part string, check materializer.Check) materializer.Error {
	t.Helper()
	var refusal *materializer.Error
	require.ErrorAs(t, err, &refusal)
	require.Equal(t, [2]string{part, string(check)}, [2]string{refusal.Part, string(refusal.Check)}, "%v", err)
	require.ErrorContains(t, err, ". Fix: ")
	return *refusal
}

// The other tests alter envelopes with Split and Join, which proves something only if those write what vyre does.
func TestJoinReproducesVyresBytes(t *testing.T) {
	envelope := vyretest.Named(t, "trap_one_tag").Envelope
	require.True(t, bytes.Equal(envelope, vyretest.Split(t, envelope).Join()))
}

func TestEnvelopeIsDescribed(t *testing.T) {
	artifact := decodeFixture(t, "outputs_three_kinds")
	assert.Equal(t, "vyre envelope 2", artifact.Format())
	assert.NotEqual(t, artifact.Digest(), artifact.PayloadDigest())
	assert.Equal(t, []materializer.Value{
		{ID: 0, Name: "a", Lifetime: materializer.Invocation, Type: "array<u32, 10>", Size: 40, Required: true},
		{ID: 1, Name: "high", Lifetime: materializer.Retained, Type: "array<u32, 10>", Size: 40},
		{ID: 2, Name: "low", Lifetime: materializer.Output, Type: "array<u32, 10>", Size: 40},
		{ID: 3, Name: "out", Lifetime: materializer.Output, Type: "array<u32, 10>", Size: 40},
	}, artifact.Values())
	module := artifact.Modules()[0]
	assert.Equal(t, [2][3]uint32{{4, 1, 1}, {3, 1, 1}}, [2][3]uint32{module.WorkgroupSize, module.Groups})

	assert.Equal(t, &[2]uint64{4, 36}, decodeFixture(t, "outputs_with_hints").Modules()[0].Buffers[1].Range)
	assert.Equal(t, spirv.Slot{Group: 1, Binding: 1}, decodeFixture(t, "uniform_scale").Modules()[0].Buffers[1].Slot)
}

func TestTrapTagsAreNumberedBodyByBody(t *testing.T) {
	tags := decodeFixture(t, "trap_several_tags").Modules()[0].TrapTags
	require.Equal(t, []string{"last", "nested", "first", `a "quoted" tag, with ü`}, tags)
}

func TestDamageIsFoundAtEveryLayer(t *testing.T) {
	flip := func(at int) func([]byte) []byte {
		return func(b []byte) []byte { b[(at+len(b))%len(b)] ^= 0x10; return b }
	}
	cut := func(b []byte) []byte { return b[:len(b)-1] }
	stub := func(b []byte) []byte { return b[:20] }
	const invalid, unsupported, failed = vkerr.CodeInvalidProgram, vkerr.CodeUnsupported, vkerr.CodeCompileFailed
	parts := map[vyretest.Layer]string{vyretest.Envelope: "envelope", vyretest.Neutral: "neutral artifact",
		vyretest.Payload: "target payload", vyretest.Bundle: "module bundle", vyretest.Program: "program", vyretest.Target: "module"}
	for _, c := range []struct {
		layer  vyretest.Layer
		damage func([]byte) []byte
		check  materializer.Check
		vyre   string
		class  vkerr.Code
	}{
		{vyretest.Envelope, stub, materializer.CheckLength, "MKC014", invalid},
		{vyretest.Envelope, cut, materializer.CheckLength, "MKC014", invalid},
		{vyretest.Envelope, func(b []byte) []byte { return append(b, 0) }, materializer.CheckLength, "MKC014", invalid},
		{vyretest.Envelope, flip(4), materializer.CheckVersion, "MKC015", unsupported},
		{vyretest.Envelope, flip(100), materializer.CheckDigest, "MKC016", invalid},
		{vyretest.Neutral, flip(0), materializer.CheckMagic, "MKC014", invalid},
		{vyretest.Neutral, flip(4), materializer.CheckVersion, "MKC015", unsupported},
		{vyretest.Neutral, flip(9), materializer.CheckLength, "MKC014", invalid},
		{vyretest.Neutral, flip(-1), materializer.CheckDigest, "MKC016", invalid},
		{vyretest.Payload, flip(0), materializer.CheckMagic, "MKC014", invalid},
		{vyretest.Payload, flip(4), materializer.CheckVersion, "MKC018", unsupported},
		{vyretest.Payload, flip(100), materializer.CheckDigest, "MKC019", invalid},
		{vyretest.Bundle, stub, materializer.CheckLength, "", failed},
		{vyretest.Bundle, flip(100), materializer.CheckDigest, "", failed},
		{vyretest.Program, stub, materializer.CheckLength, "", failed},
		{vyretest.Program, flip(0), materializer.CheckMagic, "", failed},
		{vyretest.Program, flip(4), materializer.CheckVersion, "", failed},
		{vyretest.Program, flip(6), materializer.CheckVersion, "", failed},
		{vyretest.Program, flip(-1), materializer.CheckDigest, "", failed},
		{vyretest.Target, cut, materializer.CheckSyntax, "", invalid},
	} {
		t.Run(fmt.Sprint(parts[c.layer], " ", c.check), func(t *testing.T) {
			layers := layersOf(t, "range_aligned")
			layers.Tamper = func(layer vyretest.Layer, sealed []byte) []byte {
				if layer == c.layer {
					return c.damage(sealed)
				}
				return sealed
			}
			_, err := materializer.Decode(layers.Join())
			refusal := requireRefusal(t, err, parts[c.layer], c.check)
			code, _, _ := strings.Cut(refusal.VyreCode(), "_")
			assert.Equal(t, c.vyre, code)
			assert.Equal(t, c.class, vkerr.CodeOf(err))
		})
	}
}

// alteration is a change to an envelope whose digests are then made right.
type alteration struct {
	layer    vyretest.Layer
	old, new string
	part     string
	check    materializer.Check
	detail   string
}

func (a alteration) require(t *testing.T, err error) {
	t.Helper()
	require.Contains(t, requireRefusal(t, err, a.part, a.check).Detail, a.detail)
}

func TestInconsistentEnvelopesAreRefused(t *testing.T) {
	const payload, bundle = "target payload", "module bundle"
	for fixture, alterations := range map[string][]alteration{
		"range_aligned": {
			{vyretest.Envelope, `"schema_version":2`, `"schema_version":3`, "envelope", "version", "its frame 2"},
			{vyretest.Envelope, `"schema_version":2`, `"schema_version": 2`, "envelope", "syntax", "number"},
			{vyretest.Envelope, `<payload>`, ``, payload, "format", "no payload"},
			{vyretest.Envelope, `<payload>`, `<payload>,<payload>`, payload, "contents", "two in format"},
			{vyretest.Neutral, `"dependencies"`, `"extra":1,"dependencies"`, "neutral artifact", "syntax", "dependencies"},
			{vyretest.Neutral, `"name":"out"`, `"name":"a"`, "neutral artifact", "contents", "repeats"},
			{vyretest.Neutral, `"name":"out"`, `"name":"other"`, "module", "bindings", `"out" is no value`},
			{vyretest.Neutral, `"geometry":[{"node":0`, `"geometry":[{"node":1`, payload, "association", "node 0"},
			{vyretest.Payload, `"wgsl","version":2`, `"wgsl","version":3`, payload, "version", "wgsl version 3"},
			{vyretest.Payload, `"grid_size":[2`, `"grid_size":[0`, payload, "contents", "zero"},
			{vyretest.Payload, `"workgroup_size":[8,1`, `"workgroup_size":[8,64`, payload, "contents", "profile allows"},
			{vyretest.Payload, `"workgroup_size":[8`, `"workgroup_size":[4`, "module", "entry point", "in its entry"},
			{vyretest.Payload, `"dynamic_shared_bytes":0`, `"dynamic_shared_bytes":16385`, payload, "contents", "shared"},
			{vyretest.Payload, `"resource":1`, `"resource":0`, payload, "contents", "twice"},
			{vyretest.Payload, `"resource":1`, `"resource":9`, payload, "association", "value 9"},
			{vyretest.Payload, `"name":"main"`, `"name":"other"`, payload, "entry point", `"other"`},
			{vyretest.Bundle, `"schema_version":2`, `"schema_version":3,"new":0`, bundle, "version", "version 3"},
			{vyretest.Bundle, `"nodes":[0]`, `"nodes":[]`, bundle, "contents", "no nodes"},
			{vyretest.Bundle, `"nodes":[0]`, `"nodes":[0,1]`, payload, "plan", "no fusion group"},
			{vyretest.Bundle, `"element_type":"U32"`, `"element_type":"F16"`, "module", "bindings", "F16"},
			{vyretest.Bundle, `"slot":1`, `"slot":0`, "module", "bindings", "repeats"},
			{vyretest.Bundle, `10,"memory_class":"Global"`, `5,"memory_class":"Global"`, "module", "bindings", "20 bytes and the output range 8..24"},
			{vyretest.Program, "\x01\x08\x18", "\x01\x19\x18", "module", "bindings", "range 25..24"},
			{vyretest.Program, "VYRE-META", "VYRE-DATA", "program", "syntax", "VYRE-META"},
			{vyretest.Program, "\x03\x00\x00\x00out", "\xff\xff\xff\xffout", "program", "syntax", "limit"},
			{vyretest.Target, `"schema_version":2`, `"schema_version":1`, "module", "version", "version 1"},
		},
		"outputs_no_input": {
			{vyretest.Bundle, `"element_count":1000`, `"element_count":null`, "module", "bindings", "neither a count nor a byte range"},
		},
		"runtime_sized_retained": {
			{vyretest.Bundle, `"ReadWrite"`, `"ReadOnly"`, "module", "bindings", "neither a writable buffer nor a trap"},
		},
		"trap_one_tag": {
			{vyretest.Bundle, `4,"memory_class":"Global"`, `4,"memory_class":"Scratch"`, "module", "bindings", "no sidecar"},
		},
		"graph_three_modules": {
			{vyretest.Bundle, `"group":0,"stage":0`, `"group":0,"stage":5`, bundle, "contents", "out of order"},
			{vyretest.Payload, `"node":1`, `"node":0`, payload, "plan", "no entry for its node 1"},
		},
	} {
		for _, a := range alterations {
			t.Run(a.detail, func(t *testing.T) {
				_, err := materializer.Decode(layersOf(t, fixture).Replace(t, a.layer, a.old, a.new).Join())
				a.require(t, err)
			})
		}
	}
}

// admissionFaults has a fault for each step of admission after the first, in the order of the steps.
var admissionFaults = []struct {
	alteration
	class vkerr.Code
}{
	{alteration{vyretest.Payload, "<digest>", "[0" + strings.Repeat(",0", 31) + "]", "target payload", "association", "lies beside"}, vkerr.CodeInvalidProgram},
	{alteration{vyretest.Payload, `"wgsl","version"`, `"ptx","version"`, "target payload", "format", "ptx"}, vkerr.CodeUnsupported},
	{alteration{vyretest.Payload, `"subgroup_size":0`, `"subgroup_size":32`, "target payload", "profile", "32"}, vkerr.CodeInvalidProgram},
	{alteration{vyretest.Bundle, `"Global"`, `"Far"`, "module bundle", "syntax", "Far"}, vkerr.CodeCompileFailed},
	{alteration{vyretest.Neutral, `"fusion":[`, `"fusion":[{"id":9,"members":[0],"stage":0,"legality":[]},`, "target payload", "plan", "1 modules for 2"}, vkerr.CodeInvalidProgram},
	{alteration{vyretest.Payload, `"entries":[`, `"entries":[{"name":"main","node":0,"workgroup_size":[8,1,1],"grid_size":[1,1,1],"dynamic_shared_bytes":0,"resource_bindings":[]},`, "target payload", "plan", "2 entries for 1"}, vkerr.CodeInvalidProgram},
	{alteration{vyretest.Bundle, `"stage":0`, `"stage":1`, "target payload", "plan", "no fusion group"}, vkerr.CodeInvalidProgram},
	{alteration{vyretest.Bundle, `"entry_point":"main"`, `"entry_point":"go"`, "target payload", "entry point", `"go"`}, vkerr.CodeInvalidProgram},
	{alteration{vyretest.Target, `"schema_version":2`, `"schema_version":7`, "module", "version", "version 7"}, vkerr.CodeInvalidProgram},
}

func TestAdmissionStopsAtTheFirstFault(t *testing.T) {
	layers := layersOf(t, "range_aligned")
	for _, fault := range slices.Backward(admissionFaults) {
		layers = layers.Replace(t, fault.layer, fault.old, fault.new)
		_, err := materializer.Decode(layers.Join())
		fault.require(t, err)
		assert.Equal(t, fault.class, vkerr.CodeOf(err), "%v", err)
	}
}

func TestOlderProgramsLackThreeFields(t *testing.T) {
	layers := layersOf(t, "outputs_no_input")
	program := layers.Bodies[vyretest.Program]
	lengthAt := bytes.Index(program, []byte("VYRE-META")) - 1
	end := lengthAt + 1 + int(program[lengthAt])
	program[lengthAt] -= 3
	layers.Bodies[vyretest.Program] = slices.Delete(program, end-3, end)
	_, err := materializer.Decode(layers.Join())
	requireRefusal(t, err, "program", materializer.CheckSyntax)

	layers.Tamper = func(layer vyretest.Layer, sealed []byte) []byte {
		if layer == vyretest.Program {
			binary.LittleEndian.PutUint16(sealed[4:], 5)
		}
		return sealed
	}
	artifact, err := materializer.Decode(layers.Join())
	require.NoError(t, err)
	require.False(t, artifact.Values()[0].Required, "the output flag was not read")
}

func TestSizesAreBoundedBeforeAllocating(t *testing.T) {
	allocated := func(data []byte, part string, check materializer.Check) uint64 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := materializer.Decode(data)
		runtime.ReadMemStats(&after)
		requireRefusal(t, err, part, check)
		return after.TotalAlloc - before.TotalAlloc
	}
	huge := make([]byte, materializer.MaxSize+1)
	copy(huge, "VME0\x02\x00\xff\xff\xff\xff")
	assert.Less(t, allocated(huge, "file", materializer.CheckSize), uint64(1<<20))
	assert.Less(t, allocated(huge[:100], "envelope", materializer.CheckLength), uint64(1<<20))

	hollow := layersOf(t, "range_aligned").Replace(t, vyretest.Neutral, `"nodes":[`, `"nodes":[`+strings.Repeat("{},", 1<<18)).Join()
	assert.Less(t, allocated(hollow, "neutral artifact", materializer.CheckSyntax), uint64(len(hollow)))
}

func TestOtherFilesAreRefused(t *testing.T) {
	for text, check := range map[string]materializer.Check{
		"":                     materializer.CheckLength,
		"VM":                   materializer.CheckLength,
		"@compute fn main(){}": materializer.CheckMagic,
		"\x03\x02\x23\x07":     materializer.CheckMagic,
	} {
		assert.False(t, materializer.IsArtifact([]byte(text)))
		_, err := materializer.Decode([]byte(text))
		requireRefusal(t, err, "file", check)
	}
}

func BenchmarkDecodeEnvelope(b *testing.B) {
	envelope := vyretest.Named(b, "workgroup_tree_sum").Envelope
	b.SetBytes(int64(len(envelope)))
	for b.Loop() {
		if _, err := materializer.Decode(envelope); err != nil {
			b.Fatal(err)
		}
	}
}
