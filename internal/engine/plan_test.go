package engine

import (
	"log/slog"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/memory"
	"github.com/vkcompute/vkcompute/spirv"
)

// BenchmarkPlan times building and planning work for a discrete GPU: the host's share of a batch that is not replayed.
func BenchmarkPlan(b *testing.B) {
	e, err := Open(Config{Logger: slog.Default(), Timeout: time.Minute, StagingBytes: 256 << 20, RingBytes: 16 << 20})
	require.NoError(b, err)
	defer func() { require.NoError(b, e.Close()) }()
	e.Tuning.UnifiedMemory = false
	kernel, err := e.Compile(`
@group(0) @binding(0) var<storage, read> src: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { dst[id.x] = src[id.x]; }`, spirv.Options{}, nil)
	require.NoError(b, err)
	var views [2]*View
	for i := range views {
		views[i], err = e.NewBuffer(b.Context(), 1<<20, memory.Device, nil)
		require.NoError(b, err)
	}
	const steps, size = 256, 1024
	in, out, word := make([]byte, steps*size), make([]byte, steps*size), reflect.TypeFor[uint32]()
	grid := Grid{Kind: Groups, Size: [3]int64{4, 1, 1}, Iterations: 1}

	for name, addStep := range map[string]func(w *Work, i int){
		"slices": func(w *Work, i int) {
			w.Dispatch(kernel, &grid)
			w.Bind(&Arg{Name: "src", Mode: In, Element: word, Length: size, Host: in[i*size:][:size]})
			w.Bind(&Arg{Name: "dst", Mode: Out, Element: word, Length: size, Host: out[i*size:][:size]})
		},
		"chain": func(w *Work, i int) {
			w.Dispatch(kernel, &grid)
			w.Bind(&Arg{Name: "src", Mode: Resident, Element: word, Length: 1 << 20, View: views[i%2]})
			w.Bind(&Arg{Name: "dst", Mode: Resident, Element: word, Length: 1 << 20, View: views[1-i%2]})
		},
		"reads": func(w *Work, i int) {
			read := Read(views[0], int64(i*4*size), out[i*size:][:size])
			w.Transfer(&read)
		},
	} {
		b.Run(name, func(b *testing.B) {
			var work Work
			for b.Loop() {
				work.Reset()
				for i := range steps {
					addStep(&work, i)
				}
				j, err := (&call{e: e}).newJob(&work, forRun)
				if err != nil {
					b.Fatal(err)
				}
				j.abandon()
			}
		})
	}
}
