package materializer_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/materializer"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

func TestResultsAreCollectedInTheCallersSlices(t *testing.T) {
	instance := load(t, gputest.Open(t), version1)
	want := run(t, instance, chainBindings(instance))
	for _, timed := range []bool{true, false} {
		summary, tally := []uint32{9, 9, 9}, []uint32{10, 20, 30}
		bindings := chainBindings(instance).Set("tally", words(tally...)).Collect("tally", words(tally...)).Collect("summary", words(summary...))
		if !timed {
			bindings.SkipTiming()
		}
		completion := run(t, instance, bindings)
		assert.Equal(t, append(result(t, want, "summary"), 9), summary)
		assert.Equal(t, result(t, want, "tally"), tally, "a retained value is updated in place")
		assert.Same(t, &summary[0], &result(t, completion, "summary")[0])
		assert.Equal(t, want.Retained, completion.Retained)
		assert.Equal(t, timed && want.HasDeviceTime, completion.HasDeviceTime)
	}
}

const guardedSource = `
@group(0) @binding(0) var<storage> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
	assert(src[0] != 1000u, "too large");
	dst[id.x] = src[id.x] + 1u;
}`

// links is a manifest that passes "value0" through so many modules, each of which adds 1 to its first 64 words.
func links(modules int) (manifest materializer.Manifest) {
	name := func(i int) string { return fmt.Sprint("value", i) }
	manifest.Values = []materializer.ValueSpec{{Name: name(0), Kind: materializer.KindInput}}
	for i := 1; i <= modules; i++ {
		manifest.Values = append(manifest.Values, materializer.ValueSpec{Name: name(i), Kind: materializer.KindIntermediate, CountFrom: name(0)})
		manifest.Modules = append(manifest.Modules, materializer.ModuleSpec{File: "link.wgsl", Source: guardedSource, Groups: []uint32{1},
			Bind: map[string]string{"src": name(i - 1), "dst": name(i)}})
	}
	manifest.Values[modules].Kind = materializer.KindOutput
	return manifest
}

func TestCollectedSlicesAreUntouchedByATrap(t *testing.T) {
	instance := load(t, gputest.Open(t), pack(t, links(3)))
	output := []uint32{5}
	bindings := instance.NewBindings().Collect("value3", words(output...))
	for range 2 {
		_, err := instance.Run(t.Context(), bindings.Set("value0", words(999)))
		trap, trapped := errors.AsType[*trapsidecar.Error](err)
		require.True(t, trapped, err)
		assert.Equal(t, 1, trap.Step)
		assert.Equal(t, []uint32{5}, output)
		bindings.SkipTiming()
	}
	run(t, instance, bindings.Set("value0", words(1)))
	assert.Equal(t, []uint32{4}, output)
}

func TestCollectRefusesMistakes(t *testing.T) {
	device := gputest.Open(t)
	instance := load(t, device, pack(t, links(2)))
	for _, c := range []struct {
		name string
		into materializer.Data
		want string
	}{
		{"value2", words(0), "the result has 8 bytes, and the slice that collects it has 4"},
		{"value2", materializer.Host(make([]float32, 2)), "does not match"},
		{"value2", materializer.Host(make([]*int, 2)), "pointer"},
		{"value2", materializer.Data{}, "not given a slice"},
		{"value2", materializer.Resident(onDevice(t, device, 0, 0)), "not given a slice"},
		{"value1", words(0, 0), "does not return it"},
		{"value9", words(0, 0), "no such value"},
	} {
		_, err := instance.Run(t.Context(), instance.NewBindings().Set("value0", words(1, 2)).Collect(c.name, c.into))
		assert.ErrorContains(t, err, c.want)
	}
}

func TestIntermediateValuesShareMemory(t *testing.T) {
	device := gputest.Open(t)
	instance := load(t, device, pack(t, links(100)))
	completion := run(t, instance, instance.NewBindings().Set("value0", materializer.Host(make([]uint32, 1<<20))))
	assert.Equal(t, []uint32{100, 0}, result(t, completion, "value100")[63:65])
	assert.Less(t, device.Stats().AllocatedBytes, uint64(64<<20))
}
