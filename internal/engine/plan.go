package engine

import (
	"github.com/vkcompute/vkcompute/internal/hazard"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

// plan is checked work, ready to launch any number of times. It does not change once made.
//
// It addresses memory by space. The arena, space 0, is one block of staging memory that holds the inputs, the outputs
// and whatever kernels use in place. The other spaces are resident buffers and scratch device memory. A launch borrows
// an arena and the scratch, so that launches of one plan can overlap.
type plan struct {
	spaces    []space
	commands  []command
	bindings  []region // the descriptors of all dispatches
	constants []byte   // launch blocks and gather tables

	pushes    []move // host bytes into the launch's push constants
	pushBytes uint64
	fills     []move // host bytes into the arena
	streamsIn []move // host bytes into device memory, in chunks ahead of the submission
	outputs   []output
	sidecars  []sidecar // they lie at the start of the arena

	// hostAwaits holds the stages that write memory which the host reads. A fence alone does not make that visible.
	hostAwaits hazard.Stages
	// streamedOut is the total of the outputs that stay in device memory until they are collected.
	streamedOut uint64
	// dispatches counts the dispatches, and widestGrid the workgroups of the largest whose grid the host knows.
	dispatches, widestGrid uint64
	// timestamps counts the timestamps, which come in pairs.
	timestamps uint32
	hasKept    bool

	// The plan keeps its programs and resident buffers alive until its pins are gone.
	programs []*program
	pins     refCount
}

const arenaSpace = 0

// space is a resident buffer, or else memory of the given size that a launch borrows.
type space struct {
	buffer *Buffer
	size   uint64
}

// region is a byte range of a space.
type region struct {
	space        int32
	offset, size uint64
}

func (r region) part(offset, size uint64) region { return region{r.space, r.offset + offset, size} }

// move pairs a region with host bytes. Towards the device, nil stands for zeros.
type move struct {
	region
	host []byte
}

// output is a region that the caller gets back.
type output struct {
	region
	// into is the caller's slice. It is nil if there is none, or if a later step writes the same slice.
	into []byte
}

// sidecar is the trap sidecar of one step.
type sidecar struct {
	step         int
	offset, size uint64
	tags         []string
	module       *spirv.Module
	// gridLimits is set if the kernel is the guard of an indirect grid, whose traps are limit errors.
	gridLimits *[3]uint32
}

// check returns the error that the sidecar reports, if any.
func (s *sidecar) check(all []byte) error {
	trap, err := trapsidecar.Decode(all[s.offset:s.offset+s.size], s.tags, s.module.TrapSites)
	if err != nil || trap == nil {
		return err
	}
	if s.gridLimits != nil {
		return &vkerr.StepError{Step: s.step, Err: indirectLimitError(trap, s.gridLimits)}
	}
	trap.Step = s.step
	return trap
}

type commandKind uint8

const (
	commandDispatch commandKind = iota
	commandDispatchIndirect
	commandCopy
	commandFill
	commandBarrier
	commandTimestamp
)

// command is one Vulkan command, or a dispatch with the state that it needs. Commands are compared to find a command
// buffer that holds them already.
type command struct {
	kind     commandKind
	waitFor  hazard.Stages
	before   hazard.Stage
	groups   [3]uint32
	bindings span
	push     span
	pipeline *pipeline
	// to is what a copy or fill writes; from is what a copy reads, or the counts of an indirect dispatch.
	to, from region
}

// unpin lets go of the plan's programs and buffers once nothing can launch or is running it.
func (p *plan) unpin() {
	if !p.pins.release() {
		return
	}
	for _, program := range p.programs {
		program.release()
	}
	for _, s := range p.spaces {
		if s.buffer != nil {
			s.buffer.release()
		}
	}
}

// reset empties an unpinned plan and keeps its memory.
func (p *plan) reset() {
	p.spaces, p.programs, p.commands = emptied(p.spaces), emptied(p.programs), emptied(p.commands)
	p.pushes, p.fills, p.streamsIn = emptied(p.pushes), emptied(p.fills), emptied(p.streamsIn)
	p.outputs, p.sidecars = emptied(p.outputs), emptied(p.sidecars)
	p.bindings, p.constants, p.dispatches, p.widestGrid = p.bindings[:0], p.constants[:0], 0, 0
	p.pushBytes, p.streamedOut, p.timestamps, p.hostAwaits, p.hasKept = 0, 0, 0, 0, false
}
