// Package plan turns work into the commands that do it. It makes no Vulkan call and borrows no memory of the
// device's, so a refused plan leaves no trace.
//
// [Work] is a list of steps. A [Planner] checks them and makes a [Plan] in three passes. Resolving reduces each step
// to operations on values, a value being a buffer as the steps see it. Placing gives every value its memory. Emitting
// writes the commands, with the barriers between them.
package plan

import (
	"slices"

	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/engine/reuse"
	"github.com/vkcompute/vkcompute/internal/hazard"
	"github.com/vkcompute/vkcompute/memory"
)

// Plan is checked work, ready to run any number of times. It does not change once made.
//
// It addresses memory by space. The arena, space 0, is one block of staging memory that holds the inputs, the outputs
// and whatever kernels use in place. The other spaces are resident buffers and textures, scratch device memory and
// scratch images. Each job borrows its own arena and scratch, so that jobs of one plan can overlap.
type Plan struct {
	Spaces   []Space
	Commands []Command
	Bindings []Region // the descriptors of all dispatches
	// Images describes the images that a job borrows, and Boxes has the texels that commands copy.
	Images []memory.ImageConfig
	Boxes  []Box
	// ImageBytes estimates the memory of the Images.
	ImageBytes uint64
	// Programs lists the caller's programs, which must outlast the plan's jobs, as its resident buffers must.
	Programs []*programs.Program

	Pushes    []Move // host bytes into the job's push constants
	PushBytes uint64
	Fills     []Move // host bytes into the arena
	StreamsIn []Move // host bytes into device memory, in chunks ahead of the commands
	// Outputs are what the caller gets back. One has no slice if it was given none, or if a later step writes the same.
	Outputs []Move
	// Pictures are the Go images at the host's end of those moves.
	Pictures []Picture

	// HostAwaits holds the stages that write memory which the host reads. A fence alone does not make that visible.
	HostAwaits hazard.Stages
	// StreamedOut is the total of the outputs that lie outside the arena, and so are fetched in chunks.
	StreamedOut uint64
	// Dispatches counts the dispatches, and WidestGrid the workgroups of the largest whose grid the host knows.
	Dispatches, WidestGrid uint64
	// Timestamps counts the timestamps, which come in pairs unless the plan is Profiled.
	Timestamps uint32
	// HasKept says that some output was given no slice.
	HasKept bool
	// Serial is 0 unless the plan is likely to come again. Plans with the same one have the same commands.
	Serial uint64

	constants []byte    // launch blocks and gather tables
	sidecars  []sidecar // they lie at the start of the arena
	extents   []extent  // set for a plan made ForReplay
	// printLog has steps that nothing reuses, as copies of the plan share them.
	printLog printLog
	// named keeps the slices of the extents alive, even unused ones, so that no other slice comes to have their addresses.
	named [][]byte
	// marks and lone are those of the work.
	marks marks
	lone  bool
}

// Arena is the space of a job's staging memory.
const Arena = 0

// Space is a resident buffer or texture, or else an image, or memory of the given size, that a job borrows.
type Space struct {
	Buffer *resources.Buffer
	Size   uint64
	// Image counts the plan's Images from 1, or is 0.
	Image int32
	// written says that the plan may change the resident buffer, and reached that a kernel finds it by its address.
	written, reached bool
}

// Region is a byte range of a space. For a texture see [Subresources], and for a sampler [SamplerAt].
type Region struct {
	Space        int32
	Offset, Size uint64
}

func (r Region) Part(offset, size uint64) Region { return Region{r.Space, r.Offset + offset, size} }

// Move pairs a region with host bytes. Towards the device, nil stands for zeros, unless it has a picture.
type Move struct {
	Region
	Host   []byte
	origin origin
	// step is whose time the move takes, if it goes in chunks.
	step int32
}

type CommandKind uint8

const (
	CommandDispatch CommandKind = iota
	CommandDispatchIndirect
	CommandCopy
	CommandFill
	CommandBarrier
	CommandTimestamp
	// CommandStartImage gives up the texels of an image, and brings it into the general layout.
	CommandStartImage
	CommandCopyTexels
	CommandClearTexels
)

// Command is one Vulkan command, or a dispatch with the state that it needs. Commands are compared to find a command
// buffer that holds them already.
type Command struct {
	Kind    CommandKind
	WaitFor hazard.Stages
	Before  hazard.Stage
	// Isolates has a timestamp wait for all earlier commands, and all later ones wait for those too.
	Isolates bool
	Groups   [3]uint32
	Errand   Errand
	// Bindings is a dispatch's part of the plan's. A copy of texels has its Boxes here: that of To, then that of From, as
	// far as those are textures.
	Bindings Span
	Push     Span
	Program  *programs.Program
	// To is what a copy or fill writes; From is what a copy reads, or the counts of an indirect dispatch.
	To, From Region
}

// UsesResidents reports whether the plan touches memory that outlasts it.
func (p *Plan) UsesResidents() bool {
	return slices.ContainsFunc(p.Spaces, func(s Space) bool { return s.Buffer != nil })
}

// StreamsIntoResidents reports whether stopping between two chunks could leave a resident buffer half written.
func (p *Plan) StreamsIntoResidents() bool {
	return slices.ContainsFunc(p.StreamsIn, func(m Move) bool { return p.Spaces[m.Space].Buffer != nil })
}

// Reset empties a plan and keeps its memory.
func (p *Plan) Reset() {
	*p = Plan{Spaces: reuse.Emptied(p.Spaces), Commands: reuse.Emptied(p.Commands), Bindings: p.Bindings[:0], Programs: reuse.Emptied(p.Programs),
		Pushes: reuse.Emptied(p.Pushes), Fills: reuse.Emptied(p.Fills), StreamsIn: reuse.Emptied(p.StreamsIn), Outputs: reuse.Emptied(p.Outputs),
		Images: p.Images[:0], Boxes: p.Boxes[:0], Pictures: reuse.Emptied(p.Pictures),
		marks: reuse.Emptied(p.marks), constants: p.constants[:0], sidecars: reuse.Emptied(p.sidecars)}
}
