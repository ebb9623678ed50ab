package faults_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vk"
)

// dropBarriers leaves out the barriers that unwanted picks.
func dropBarriers(unwanted func(src, dst vk.PipelineStageFlags) bool) vksim.LayerFunc {
	return func(table *vk.Table) {
		record := table.CmdPipelineBarrier
		table.CmdPipelineBarrier = func(commands vk.CommandBuffer, src, dst vk.PipelineStageFlags, flags vk.Flags, memory []vk.MemoryBarrier, buffers []vk.BufferMemoryBarrier) {
			if !unwanted(src, dst) {
				record(commands, src, dst, flags, memory, buffers)
			}
		}
	}
}

// ignoreIndirectCounts runs the grid of user.indirect whatever the counts hold. Without its barrier a real GPU reads
// them before they are written, and would run billions of workgroups.
func ignoreIndirectCounts(table *vk.Table) {
	dispatch := table.CmdDispatch
	table.CmdDispatchIndirect = func(commands vk.CommandBuffer, _ vk.Buffer, _ uint64) { dispatch(commands, 2, 1, 1) }
}

// twoSubmits downloads a buffer that is still being uploaded, since the gate holds both back.
func twoSubmits(gate *vksim.Gate) func(user) {
	return func(u user) {
		gate.Shut()
		defer gate.Open()
		buffer := u.buffer(noise(100))
		batch := u.device.NewBatch()
		batch.Transfer(resident.Read(buffer, 0, make([]uint32, 100)))
		_, err := batch.Start(u.ctx)
		u.must(err)
	}
}

// Lavapipe computes the right answer without barriers, so these checks are all that stands behind the engine's.
// Each case runs once as it is, to show that the complaint comes from the planted fault.
func TestPlantedFaultsAreCaught(t *testing.T) {
	var gate vksim.Gate
	run := func(u user) { u.roundTrip(100) }
	for name, test := range map[string]struct {
		profile string
		beneath []vksim.Layer
		fault   vksim.LayerFunc
		use     func(user)
		want    string
	}{
		"no barriers, by the validation layer": {
			fault: dropBarriers(func(_, _ vk.PipelineStageFlags) bool { return true }),
			use:   user.replay, want: "READ_AFTER_WRITE",
		},
		"no barrier between dispatches": {
			profile: "separate-memory",
			fault:   dropBarriers(func(src, dst vk.PipelineStageFlags) bool { return src|dst == vk.PipelineStageComputeShader }),
			use:     user.replay, want: "shader read after shader write",
		},
		"no barrier between clearing a texture and writing it": {
			profile: "separate-memory",
			fault:   dropBarriers(func(_, dst vk.PipelineStageFlags) bool { return dst == vk.PipelineStageComputeShader }),
			use:     user.textures, want: "shader write after ",
		},
		"no barrier between submits": {
			profile: "separate-memory",
			fault:   dropBarriers(func(_, dst vk.PipelineStageFlags) bool { return dst != vk.PipelineStageHost }),
			use:     twoSubmits(&gate), want: "transfer read after transfer write",
		},
		"no barrier to indirect arguments": {
			beneath: []vksim.Layer{vksim.LayerFunc(ignoreIndirectCounts), vksim.Hardware{SeparateMemory: true}},
			fault:   dropBarriers(func(_, dst vk.PipelineStageFlags) bool { return dst == vk.PipelineStageDrawIndirect }),
			use:     user.indirect, want: "indirect read after shader write",
		},
		"no barrier to the host": {
			profile: "non-coherent",
			fault:   dropBarriers(func(_, dst vk.PipelineStageFlags) bool { return dst == vk.PipelineStageHost }),
			use:     run, want: "host read after shader write",
		},
		"no flush": {
			profile: "non-coherent", use: run, want: errWrong.Error(),
			fault: func(table *vk.Table) {
				table.FlushMappedMemoryRanges = func(vk.Device, []vk.MappedMemoryRange) vk.Result { return vk.Success }
			},
		},
		"no invalidation": {
			profile: "non-coherent", use: run, want: errWrong.Error(),
			fault: func(table *vk.Table) {
				table.InvalidateMappedMemoryRanges = func(vk.Device, []vk.MappedMemoryRange) vk.Result { return vk.Success }
			},
		},
		"no clear of new memory": {
			profile: "separate-memory", use: user.mapped, want: errWrong.Error(),
			fault: func(table *vk.Table) {
				table.CmdFillBuffer = func(vk.CommandBuffer, vk.Buffer, uint64, uint64, uint32) {}
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv(profileVariable, test.profile)
			sound := append(test.beneath, &gate)
			assert.Empty(t, complaints(t, test.use, sound...))
			assert.Contains(t, complaints(t, test.use, append(sound, test.fault)...), test.want)
		})
	}
}

func complaints(t *testing.T, use func(user), layers ...vksim.Layer) string {
	var mu sync.Mutex
	var heard strings.Builder
	note := func(message string) {
		mu.Lock()
		defer mu.Unlock()
		heard.WriteString(message + "\n")
	}
	device := gputest.OpenOver(t, layers, vkcompute.WithValidation(note))
	if err := (feature{"use", use}).run(t.Context(), device); err != nil {
		note(err.Error())
	}
	require.NoError(t, device.Close())
	return heard.String()
}
