package plan

import (
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Task is what a command does for its step.
type Task uint8

const (
	TaskDispatch Task = iota
	// TaskSetUp is what comes before a step's kernel: zeroing an argument, or checking an indirect grid.
	TaskSetUp
	TaskUpload
	TaskDownload
	TaskCopy
	TaskClear
	// TaskRollBack serves the whole batch, and has the step after its last.
	TaskRollBack
	// TaskWarmUp is a dispatch of no workgroups, which only a profile adds. Its time is no part of its step's.
	TaskWarmUp
)

func (t Task) String() string {
	return [...]string{"dispatch", "set-up", "upload", "download", "copy", "clear", "roll-back", "warm-up"}[t]
}

// Errand says whose time a command takes.
type Errand struct {
	Step int32
	Task Task
}

// errandOf is that of all of a step's operations but the caller's kernel.
func (p *Planner) errandOf(step int) Errand {
	task := TaskSetUp
	if t := p.transferAt(step); t != nil {
		task = [...]Task{transferWrite: TaskUpload, transferReplace: TaskUpload, transferRead: TaskDownload,
			transferCopy: TaskCopy, transferClear: TaskClear,
			transferWriteTexels: TaskUpload, transferWriteImage: TaskUpload, transferReadTexels: TaskDownload, transferReadImage: TaskDownload,
			transferCopyToTexture: TaskCopy, transferCopyFromTexture: TaskCopy, transferCopyTexture: TaskCopy,
			transferClearTexture: TaskClear, transferStartTexture: TaskClear}[t.kind]
	}
	return Errand{int32(step), task}
}

// setTask gives the operations that follow another task, and returns the one before.
func (p *Planner) setTask(task Task) (before Task) {
	before, p.errand.Task = p.errand.Task, task
	return before
}

// errandFor is that of filling or fetching a value.
func (p *Planner) errandFor(v *value, task Task) Errand {
	if int(v.step) == len(p.work.steps) {
		task = TaskRollBack
	}
	return Errand{v.step, task}
}

// Segment is a run of commands with one errand.
type Segment struct {
	Errand
	Origin vkerr.Origin
	// Program is the step's kernel, if it has one. Dispatches counts only for TaskDispatch.
	Program    *programs.Program
	Dispatches int
	// Timed says that the segment is part of the device time that the work asked for.
	Timed bool
}

// Profiled is a plan whose segments run one at a time, with timestamp i before segment i and one more after the last.
// It is made from a finished plan, so that recordings and remembered plans can be profiled as they are.
type Profiled struct {
	Plan
	Segments []Segment

	// kernels holds that of each step which has one.
	kernels map[int32]*programs.Program
}

// Profile shares all but the commands with the plan. Without timestamps it shares those too, and only lists the segments.
func (p *Plan) Profile(adapter *vk.Adapter) *Profiled {
	profiled := &Profiled{Plan: *p, kernels: map[int32]*programs.Program{}}
	for i := range p.Commands {
		if c := &p.Commands[i]; c.Program != nil && c.Errand.Task == TaskDispatch {
			profiled.kernels[c.Errand.Step] = c.Program
		}
	}
	profiled.cut(adapter)
	return profiled
}

// ProfileChunk is Profile for one of this plan's chunks.
func (p *Profiled) ProfileChunk(chunk *Plan, adapter *vk.Adapter) *Profiled {
	profiled := &Profiled{Plan: *chunk, kernels: p.kernels}
	profiled.marks = p.marks
	profiled.cut(adapter)
	return profiled
}

func (p *Profiled) cut(adapter *vk.Adapter) {
	// A timestamp after a full barrier keeps the segments from overlapping, and makes the barriers next to it needless.
	boundary := Command{Kind: CommandTimestamp, Isolates: true}
	commands := make([]Command, 0, 2*len(p.Commands)+1)
	var current *Segment
	timed := false
	// A software driver compiles a kernel in its first dispatch, which can take a thousand times as long as the work.
	warmsUp, warm := adapter.Features.Timestamps && adapter.Type == vk.PhysicalDeviceTypeCPU, map[*programs.Program]bool{}
	begin := func(e Errand, timed bool) {
		for len(commands) > 0 && commands[len(commands)-1].Kind == CommandBarrier {
			commands = commands[:len(commands)-1]
		}
		commands = append(commands, boundary)
		p.Segments = append(p.Segments, Segment{Errand: e, Origin: p.originOf(e), Program: p.kernels[e.Step], Timed: timed})
		current = &p.Segments[len(p.Segments)-1]
	}
	for i := range p.Commands {
		c := &p.Commands[i]
		if c.Kind == CommandTimestamp {
			timed = !timed
			continue
		}
		if warmsUp && c.Program != nil && !warm[c.Program] {
			warm[c.Program] = true
			begin(Errand{c.Errand.Step, TaskWarmUp}, false)
			commands = append(commands, Command{Kind: CommandDispatch, Program: c.Program, Bindings: c.Bindings, Push: c.Push})
		}
		if c.Kind != CommandBarrier && (current == nil || current.Errand != c.Errand || current.Timed != timed) {
			begin(c.Errand, timed)
		}
		if c.Program != nil && c.Errand.Task == TaskDispatch {
			current.Dispatches++
		}
		commands = append(commands, *c)
	}
	if adapter.Features.Timestamps && current != nil {
		p.Commands, p.Timestamps, p.Serial = append(commands, boundary), uint32(len(p.Segments))+1, 0
	}
}

func (p *Profiled) originOf(e Errand) vkerr.Origin {
	origin := p.marks.origin(int(e.Step), p.kernels[e.Step])
	if e.Task == TaskRollBack {
		origin.Label = ""
	}
	return origin
}
