package vksim

import (
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute/vk"
)

// An accessKind is a pipeline stage with one way of touching memory there.
type accessKind uint8

const (
	transferRead accessKind = iota
	transferWrite
	shaderRead
	shaderWrite
	uniformRead
	indirectRead
	hostRead
	kindCount
)

var kinds = [kindCount]struct {
	name   string
	stage  vk.PipelineStageFlags
	access vk.AccessFlags
}{
	transferRead:  {"transfer read", vk.PipelineStageTransfer, vk.AccessTransferRead | vk.AccessMemoryRead},
	transferWrite: {"transfer write", vk.PipelineStageTransfer, vk.AccessTransferWrite | vk.AccessMemoryWrite},
	shaderRead:    {"shader read", vk.PipelineStageComputeShader, vk.AccessShaderRead | vk.AccessMemoryRead},
	shaderWrite:   {"shader write", vk.PipelineStageComputeShader, vk.AccessShaderWrite | vk.AccessMemoryWrite},
	uniformRead:   {"uniform read", vk.PipelineStageComputeShader, vk.AccessUniformRead | vk.AccessMemoryRead},
	indirectRead:  {"indirect read", vk.PipelineStageDrawIndirect, vk.AccessIndirectCommandRead | vk.AccessMemoryRead},
	hostRead:      {"host read", vk.PipelineStageHost, vk.AccessHostRead | vk.AccessMemoryRead},
}

func (k accessKind) writes() bool { return k == transferWrite || k == shaderWrite }

func (k accessKind) in(stages vk.PipelineStageFlags) bool {
	return stages&kinds[k].stage != 0 || stages&vk.PipelineStageAllCommands != 0 && k != hostRead
}

// An access touches the bytes [start, end) of a buffer. Its time is the number of its command on the queue.
type access struct {
	kind       accessKind
	start, end uint64
	time       uint64
}

func (a access) overlaps(b access) bool { return a.start < b.end && b.start < a.end }

type barrier struct {
	srcStages, dstStages vk.PipelineStageFlags
	srcAccess, dstAccess vk.AccessFlags
}

// timeline applies Vulkan's synchronisation rules to the commands of a queue, across submits and up to the host,
// which is further than the validation layer looks. Lavapipe runs commands one by one, so it would forgive any lapse.
// Each entry of the tables is the time up to which accesses of a kind have that property.
type timeline struct {
	now uint64
	// retired is the time up to which the host has seen work finish, which orders it before all later submits.
	retired   uint64
	available [kindCount]uint64
	ordered   [kindCount][kindCount]uint64
	visible   [kindCount][kindCount]uint64
}

func (t *timeline) barrier(b barrier) {
	for from := range kindCount {
		var reached uint64
		for link := range kindCount {
			if link.in(b.srcStages) {
				reached = max(reached, t.ordered[from][link]) // a chain of barriers
			}
		}
		if from.in(b.srcStages) {
			reached = t.now
			if b.srcAccess&kinds[from].access != 0 {
				t.available[from] = t.now
			}
		}
		for to := range kindCount {
			if !to.in(b.dstStages) {
				continue
			}
			t.ordered[from][to] = max(t.ordered[from][to], reached)
			if b.dstAccess&kinds[to].access != 0 {
				t.visible[from][to] = max(t.visible[from][to], min(reached, t.available[from]))
			}
		}
	}
}

// hazard describes the first of a buffer's earlier accesses that a is not safely after, or returns "".
func (t *timeline) hazard(history []access, a access) string {
	for _, earlier := range history {
		var safe bool
		switch {
		case !a.overlaps(earlier) || earlier.time == a.time:
			continue
		case a.kind == hostRead: // a fence alone shows the host nothing
			safe = !earlier.kind.writes() || earlier.time <= min(t.retired, t.visible[earlier.kind][hostRead])
		case earlier.time <= t.retired:
			continue
		case earlier.kind.writes():
			safe = earlier.time <= t.visible[earlier.kind][a.kind]
		default:
			safe = !a.kind.writes() || earlier.time <= t.ordered[earlier.kind][a.kind]
		}
		if !safe {
			return fmt.Sprintf("%s after %s of bytes %d to %d, with no barrier that covers it",
				kinds[a.kind].name, kinds[earlier.kind].name, max(a.start, earlier.start), min(a.end, earlier.end))
		}
	}
	return ""
}

// remember adds a to a history, in place of what it supersedes. The bound keeps long batches from taking square time.
func remember(history []access, a access) []access {
	const longest = 512
	history = slices.DeleteFunc(history, func(old access) bool {
		return a.start <= old.start && old.end <= a.end && (a.kind.writes() || a.kind == old.kind)
	})
	if len(history) == longest {
		history = slices.Delete(history, 0, longest/2)
	}
	return append(history, a)
}
