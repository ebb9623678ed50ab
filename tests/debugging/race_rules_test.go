package debugging_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/shadow"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

func TestDataPassedByAFlagIsNoRace(t *testing.T) {
	const lastBlockSums = `@group(0) @binding(0) var<storage, read_write> partial: array<u32>;
		@group(0) @binding(1) var<storage, read_write> done: atomic<u32>;
		@group(0) @binding(2) var<storage, read_write> total: u32;
		var<workgroup> ticket: u32;
		fn finish() { if total != 0 { return; } for (var i = 0u; i < 16; i++) { total += partial[i]; } }
		@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) l: u32, @builtin(workgroup_id) w: vec3u) {
			if l == 3 { partial[%s] = w.x; }
			storageBarrier();
			if l == 0 { ticket = atomicAdd(&done, 1); }
			if workgroupUniformLoad(&ticket) == 15 && l == 5 { finish(); }
		}`
	// Each workgroup looks back once, and does without what is not there yet.
	const lookBack = `@group(0) @binding(0) var<storage, read_write> partial: array<u32>;
		@group(0) @binding(1) var<storage, read_write> done: array<atomic<u32>>;
		@group(0) @binding(2) var<storage, read_write> total: u32;
		@compute @workgroup_size(1) fn main(@builtin(workgroup_id) w: vec3u) {
			var sum = w.x;
			for (var back = 1u; back <= min(w.x, 4); back++) {
				if atomicLoad(&done[w.x - back]) == 1 { storageBarrier(); sum += partial[w.x - back]; break; }
			}
			partial[w.x] = sum;
			storageBarrier();
			atomicStore(&done[w.x], 1);
			if w.x == 0 { total = 1; }
		}`
	device, total := gputest.Open(t), make([]uint32, 1)
	run := func(source string, flags int) error {
		return gputest.Compile(t, device, source, vkcompute.WithRaceChecks()).Run(t.Context(), vkcompute.Groups(16),
			vkcompute.Out("partial", make([]uint32, 16)), vkcompute.Out("done", make([]uint32, flags)), vkcompute.Out("total", total))
	}
	require.NoError(t, run(fmt.Sprintf(lastBlockSums, "w.x"), 1))
	assert.NotZero(t, total[0])
	if !testing.Short() {
		require.NoError(t, run(lookBack, 16))
		assert.Equal(t, "partial", raceOf(t, run(fmt.Sprintf(lastBlockSums, "w.x / 2"), 1)).Variable, "the flag does not order two writers")
	}
}

func TestSubgroupBarriersOrderOnlyTheirSubgroup(t *testing.T) {
	device := gputest.Open(t)
	adapter := device.Adapter()
	if !adapter.Features.Subgroups || adapter.Limits.SubgroupSize > 64 {
		t.Skip("the device lacks subgroups of up to 64")
	}
	kernel := gputest.Compile(t, device, `@group(0) @binding(0) var<storage, read_write> data: array<u32>;
		var<workgroup> tile: array<u32, 128>;
		@compute @workgroup_size(128) fn main(@builtin(local_invocation_index) l: u32) {
			tile[l] = l;
			subgroupBarrier();
			data[l] = tile[select(subgroupShuffleXor(l, 1), 127 - l, data[l] == 1)];
		}`, vkcompute.WithRaceChecks())
	data := make([]uint32, 128)
	require.NoError(t, kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.InOut("data", data)))
	clear(data)
	data[0] = 1
	assert.Equal(t, "tile[127]", raceOf(t, kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.InOut("data", data))).Race().Place)
}

func TestAnAccessOutOfBoundsRacesWithNothing(t *testing.T) {
	device := gputest.Open(t)
	kernel := gputest.Compile(t, device, `struct List { count: u32, items: array<u32> }
		@group(0) @binding(0) var<storage, read_write> list: List;
		@compute @workgroup_size(8) fn main(@builtin(local_invocation_index) l: u32) {
			list.items[select(l, 3, l > 2)] += list.count + list.items[3];
		}`, vkcompute.WithRaceChecks())
	list := []uint32{5, 1, 2, 3}
	require.NoError(t, kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.InOut("list", finiteBytes(list))))
	err := kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.InOut("list", finiteBytes(append(list, 4))))
	assert.Equal(t, "list.items[3]", raceOf(t, err).Race().Place)
}

func TestViewsRaceOnlyWhereTheirBytesOverlap(t *testing.T) {
	device := gputest.Open(t)
	for _, scalar := range []struct {
		name  string
		bytes uint32
	}{{"u32", 4}, {"f16", 2}} {
		if testing.Short() && scalar.bytes == 4 {
			continue
		}
		t.Run(scalar.name, func(t *testing.T) {
			enable := ""
			if scalar.bytes == 2 {
				if features := device.Adapter().Features; !features.Float16 || !features.Int16 {
					t.Skip("the device lacks f16 or 16-bit integers")
				}
				enable = "enable f16;"
			}
			// One invocation reads bytes 0 to 11 and 16 to 27 of each 32, and the other writes one scalar.
			kernel := gputest.Compile(t, device, enable+`@group(0) @binding(0) var<storage, read_write> data: buffer;
				@group(0) @binding(1) var<uniform> at: u32;
				@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) l: u32) {
					if l == 0 { _ = *bufferView<array<vec3u, 8>>(&data, 0); } else { *bufferView<`+scalar.name+`>(&data, at) = 1; }
				}`, vkcompute.WithRaceChecks())
			run := func(at uint32) error {
				return kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.Out("data", make([]uint32, 32)), vkcompute.Value("at", at))
			}
			require.NoError(t, run(124), "that is padding")
			assert.Equal(t, 124/scalar.bytes-1, raceOf(t, run(124-scalar.bytes)).Address)
		})
	}
}

// With all bindings and all workgroup memory taken, the shadow and the sidecar are texel buffers. Only a simulated device
// has few enough bindings for that.
func TestRaceChecksTakeNoBindingAndNoWorkgroupMemory(t *testing.T) {
	ctx, device := t.Context(), gputest.OpenOver(t, []vksim.Layer{vksim.Hardware{MinimumLimits: true}})
	kernel := gputest.Compile(t, device, `@group(0) @binding(0) var<storage> a: u32;
		@group(0) @binding(1) var<storage> b: u32;
		@group(0) @binding(2) var<storage> c: u32;
		@group(0) @binding(3) var<storage, read_write> out: array<u32>;
		var<workgroup> all: array<vec4u, 1024>;
		@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) l: u32, @builtin(global_invocation_id) id: vec3u) {
			all[1023 - l / a] = vec4(l);
			workgroupBarrier();
			out[id.x / b] = all[960 + l].x + c;
		}`, vkcompute.WithRaceChecks())
	run := func(a, b uint32, out []uint32) error {
		return kernel.Run(ctx, vkcompute.Groups(3), vkcompute.Value("a", a), vkcompute.Value("b", b), vkcompute.Value("c", uint32(100)), vkcompute.Out("out", out))
	}
	out := make([]uint32, 192)
	require.NoError(t, run(1, 1, out))
	assert.Equal(t, []uint32{163, 100}, []uint32{out[0], out[191]})
	assert.Equal(t, "all", raceOf(t, run(2, 1, out)).Variable)
	assert.Equal(t, "out", raceOf(t, run(1, 2, out)).Variable)

	limit, refused := errors.AsType[*vkerr.LimitError](run(1, 1, make([]uint32, 1<<16)))
	require.True(t, refused)
	assert.Equal(t, uint64(4<<16), limit.Max)
	assert.ErrorContains(t, limit, "shadow memory for race checks")
}

func TestRaceChecksRefuseAGridTooLargeToNumber(t *testing.T) {
	device := gputest.Open(t)
	kernel := gputest.Compile(t, device, `@group(0) @binding(0) var<storage, read_write> data: u32;
		@compute @workgroup_size(128) fn main(@builtin(global_invocation_id) id: vec3u) { if id.x + id.y == 0 { data = 1; } }`, vkcompute.WithRaceChecks())
	limit, refused := errors.AsType[*vkerr.LimitError](kernel.Run(t.Context(), vkcompute.Groups(1<<12, 1<<11+1), vkcompute.Out("data", make([]uint32, 1))))
	require.True(t, refused)
	assert.Equal(t, uint64(1<<30/128), limit.Max)
}

// The host cannot refuse an indirect grid. Each access takes a number, so many of them make a short grid too large.
// They lie in a branch that only the driver knows to be dead, which spares it from compiling them.
func TestRaceChecksTrapOnAnIndirectGridTooLargeToNumber(t *testing.T) {
	device := gputest.Open(t)
	kernel := gputest.Compile(t, device, `@group(0) @binding(0) var<storage, read_write> data: u32;
		@compute @workgroup_size(128) fn main(@builtin(global_invocation_id) id: vec3u) {
			if id.x - id.x != 0 { `+strings.Repeat("data = 1;", 255)+` }
		}`, vkcompute.WithRaceChecks())
	counts, err := resident.From(t.Context(), device, []uint32{257, 128, 2})
	require.NoError(t, err)
	err = kernel.Run(t.Context(), vkcompute.Indirect(counts, 0), vkcompute.Out("data", make([]uint32, 1)))
	assert.ErrorContains(t, raceLimitOf(t, err), "at most 65536 workgroups")
}

// No device runs enough workgroups at once to take every slot, so the driver marks them as taken when it should clear them.
func TestRaceChecksSayWhenAWorkgroupFindsNoSlot(t *testing.T) {
	const groups = 37
	device := gputest.OpenOver(t, []vksim.Layer{vksim.LayerFunc(func(table *vk.Table) {
		fill := table.CmdFillBuffer
		table.CmdFillBuffer = func(commands vk.CommandBuffer, dst vk.Buffer, offset, size uint64, word uint32) {
			if size == groups*shadow.LockWords*4 {
				word = 2
			}
			fill(commands, dst, offset, size, word)
		}
	})})
	kernel := gputest.Compile(t, device, `var<workgroup> last: u32;
		@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) l: u32) { last = l; }`, vkcompute.WithRaceChecks())
	assert.ErrorContains(t, raceLimitOf(t, kernel.Run(t.Context(), vkcompute.Groups(groups))), "at most 37 workgroups at once")
}

func raceLimitOf(t *testing.T, err error) *trapsidecar.Error {
	t.Helper()
	trap, ok := errors.AsType[*trapsidecar.Error](err)
	require.True(t, ok, "want a trap, got %v", err)
	require.Equal(t, trapsidecar.RaceCheckLimit, trap.Kind, trap)
	return trap
}

// No barrier fits between the read and the write of one update.
func TestAnUpdateThatRacesWithItselfIsAdvisedAnAtomic(t *testing.T) {
	kernel := gputest.Compile(t, gputest.Open(t), `@group(0) @binding(0) var<storage, read_write> count: u32;
		@compute @workgroup_size(2) fn main() { count++; }`, vkcompute.WithRaceChecks())
	assert.ErrorContains(t, raceOf(t, kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.Out("count", make([]uint32, 1)))), "use an atomic")
}

func TestRaceChecksSayWhenTheyLoseCountOfBarriers(t *testing.T) {
	device := gputest.Open(t)
	if !device.Adapter().Features.Subgroups {
		t.Skip("the device lacks subgroups")
	}
	// The lanes, the subgroups and the accesses leave 16 bits for the count.
	kernel := gputest.Compile(t, device, `@group(0) @binding(0) var<uniform> count: u32;
		var<workgroup> tile: array<u32, 128>;
		@compute @workgroup_size(128) fn main(@builtin(local_invocation_index) l: u32) {
			`+strings.Repeat("tile[l] = 1;", 6)+` subgroupBarrier();
			for (var i = 0u; i < min(count, 1u << 14); i++) { `+strings.Repeat("workgroupBarrier();", 4)+` }
			tile[127 - l] = 2;
		}`, vkcompute.WithRaceChecks())
	run := func(count uint32) error {
		return kernel.Run(t.Context(), vkcompute.Groups(1), vkcompute.Value("count", count))
	}
	require.NoError(t, run(1))
	if !testing.Short() {
		assert.ErrorContains(t, raceLimitOf(t, run(1<<14)), "at most 65535 barriers")
	}
}

func TestRaceChecksAreOnlyForWGSL(t *testing.T) {
	device, source := gputest.Open(t), raceBugs["outputs that overlap"].corrected()
	save := func(options spirv.Options) []byte {
		module, err := spirv.Compile(source, options)
		require.NoError(t, err)
		code, err := binary.Append(nil, binary.LittleEndian, module.Code)
		require.NoError(t, err)
		return code
	}
	_, err := device.Load(save(spirv.Options{}), vkcompute.WithRaceChecks())
	assert.ErrorContains(t, err, "this is SPIR-V")
	_, err = device.Load(save(spirv.Options{Races: true}))
	assert.ErrorContains(t, err, "the code has race checks")
}

// BenchmarkRaceChecks gives the cost to a kernel that updates each element of a buffer, and to a sum in workgroup memory.
func BenchmarkRaceChecks(b *testing.B) {
	const n = 1 << 20
	for _, work := range []struct{ name, statements string }{
		{"update", "data[id.x] += 1;"},
		{"sum", `tile[l] = data[id.x];
			for (var half = 64u; half > 0; half /= 2) { workgroupBarrier(); if l < half { tile[l] += tile[l + half]; } }
			if l == 0 { sums[id.x / 128] = tile[0]; }`},
	} {
		for _, mode := range []struct {
			name   string
			option vkcompute.KernelOption
		}{{"off", vkcompute.KernelOption{}}, {"on", vkcompute.WithRaceChecks()}} {
			b.Run(work.name+"/"+mode.name, func(b *testing.B) {
				device, err := vkcompute.Open()
				require.NoError(b, err)
				defer func() { require.NoError(b, device.Close()) }()
				kernel := gputest.Compile(b, device, `@group(0) @binding(0) var<storage, read_write> data: array<u32>;
					@group(0) @binding(1) var<storage, read_write> sums: array<u32>;
					var<workgroup> tile: array<u32, 128>;
					@compute @workgroup_size(128) fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) l: u32) {`+
					work.statements+"}", mode.option)
				data, err := resident.New[uint32](device, n)
				require.NoError(b, err)
				sums, err := resident.New[uint32](device, n/128)
				require.NoError(b, err)
				batch := device.NewBatch()
				batch.Dispatch(kernel, vkcompute.Threads(n).Times(8), vkcompute.Resident("data", data), vkcompute.Resident("sums", sums))
				pending, err := batch.Start(b.Context())
				require.NoError(b, err)
				borrowed := device.Stats().PoolBytesInUse
				require.NoError(b, pending.Wait(b.Context()))
				for b.Loop() {
					require.NoError(b, batch.Run(b.Context()))
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(8*b.N), "µs/dispatch")
				b.ReportMetric(float64(borrowed)/(1<<20), "MiB-borrowed")
			})
		}
	}
}
