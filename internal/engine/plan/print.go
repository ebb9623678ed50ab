package plan

import (
	"slices"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/printlog"
	"github.com/vkcompute/vkcompute/vkerr"
)

// leastLogWords leaves room for the longest record.
const leastLogWords = 256

// printLog is the one log that all steps of a job print to. As each writes all of it, they run one after another, and
// the earlier ones get the room.
type printLog struct {
	steps []printingStep
	// at is where the host reads it in the arena, and length the words that the first step binds.
	at     Region
	length uint32
	// asTexels says that some step has it as a texel buffer.
	asTexels bool
}

type printingStep struct {
	index int
	// kernel is the one that the caller gave the step, and sites are those of the form of it that runs.
	kernel *programs.Program
	sites  []printlog.Site
}

// addPrinting gives a dispatch the log. The size is yet to have the first step's added.
func (p *Planner) addPrinting(d *dispatch, program *programs.Program) use {
	if p.printLog == noValue {
		p.printLog = p.newValue(0)
		p.values[p.printLog].revisited = true
	}
	log := &p.plan.printLog
	log.asTexels = log.asTexels || slices.ContainsFunc(program.Bindings, func(b programs.Binding) bool {
		return b.Role == programs.RolePrintLog && b.Kind.IsTexels()
	})
	log.steps = append(log.steps, printingStep{d.step, d.program, program.Prints})
	return use{value: p.printLog, size: align.Word * uint64(len(log.steps)-1), write: true}
}

// sizePrintLog makes the log as large as was asked, if every step can bind that.
func (p *Planner) sizePrintLog() error {
	if p.printLog == noValue {
		return nil
	}
	log := &p.plan.printLog
	most, later := min(uint64(p.limits.Device.MaxStorageBufferRange), p.limits.ArenaBytes)/align.Word, uint64(len(log.steps)-1)
	if log.asTexels {
		most = min(most, uint64(p.limits.Device.MaxTexelBufferElements))
	}
	if later+leastLogWords > most {
		return &vkerr.LimitError{Limit: "steps that print in one submission", Need: later + 1, Max: most - leastLogWords + 1,
			Fix: "split the work over several calls"}
	}
	words := min(max(p.limits.PrintBytes/align.Word, leastLogWords), most-later)
	log.length, p.values[p.printLog].size = uint32(words), align.Word*(words+later)
	for i := range p.uses {
		if p.uses[i].value == p.printLog {
			p.uses[i].size += align.Word * words
		}
	}
	return nil
}

// Prints reports whether a step can print.
func (p *Plan) Prints() bool { return len(p.printLog.steps) > 0 }

// PrintLog is where a finished job's arena has the log.
func (p *Plan) PrintLog() Region { return p.printLog.at }

// Printed copies what a finished job has printed out of the words at PrintLog. It gives nil if that is nothing.
func (p *Plan) Printed(words []uint32) *printlog.Log {
	if words = printlog.Written(words); words == nil {
		return nil
	}
	log := &printlog.Log{Words: slices.Clone(words), Length: p.printLog.length}
	for _, s := range p.printLog.steps {
		log.Steps = append(log.Steps, printlog.Step{Index: s.index, Origin: p.originOfFault(s.index, s.kernel), File: s.kernel.File(), Sites: s.sites})
	}
	return log
}
