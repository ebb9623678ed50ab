package reader

import (
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/internal/printlog"
	"github.com/vkcompute/vkcompute/internal/spv"
)

// The instructions of the newer debug information that say where code came from.
const (
	debugInfoSet = "NonSemantic.Shader.DebugInfo." // and a version
	debugLine    = 103
	debugNoLine  = 104
)

// isPrint reports whether an instruction is a call of debugPrintf. Alone of the non-semantic ones, it stays in the code.
func (b *Binary) isPrint(in Instruction) bool {
	return !b.printsLeftOut && in.Op() == spv.OpExtInst && b.nonSemantic[in.Word(3)] && printlog.IsSet(b.setName(in[3]))
}

// LeaveOutPrints has the calls of debugPrintf dropped with the debug information, and reports whether there were any.
func (e *Entry) LeaveOutPrints() (had bool) {
	had, e.prints, e.printsLeftOut = e.prints, false, true
	return had
}

// setName names an imported instruction set, and is empty for any other id.
func (b *Binary) setName(id uint32) string {
	if set := b.definitions[id]; set.Op() == spv.OpExtInstImport {
		return set.Text(2)
	}
	return ""
}

// findPrints notes whether the entry point prints. It gives each call that has its place from the newer debug
// information, which is left out, an OpLine instead.
func (e *Entry) findPrints() {
	for _, function := range e.functions {
		body := e.bodies[function]
		if !e.reached[function] || !slices.ContainsFunc(body, e.isPrint) {
			continue
		}
		e.prints, e.bodies[function] = true, nil
		var line Instruction
		for _, in := range body {
			if in.Op() == spv.OpExtInst && (in.Word(4) == debugLine || in.Word(4) == debugNoLine) && strings.HasPrefix(e.setName(in[3]), debugInfoSet) {
				line = e.plainLine(in)
			} else if line != nil && e.isPrint(in) {
				e.bodies[function] = append(e.bodies[function], line)
			}
			e.bodies[function] = append(e.bodies[function], in)
		}
	}
}

// plainLine turns a DebugLine into an OpLine, and anything else into nil.
func (e *Entry) plainLine(in Instruction) Instruction {
	file := e.definitions[in.Word(5)].Word(5) // of a DebugSource
	if in[4] != debugLine || e.definitions[file].Op() != spv.OpString {
		return nil
	}
	return instruction(spv.OpLine, []uint32{file, e.definitions[in.Word(6)].Word(3), e.definitions[in.Word(8)].Word(3)})
}
