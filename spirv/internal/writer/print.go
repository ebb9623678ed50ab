package writer

import (
	"github.com/vkcompute/vkcompute/internal/printlog"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// printing is what a module needs if it prints. Its set is 0 if it does not.
type printing struct {
	set     id
	texts   map[string]id
	strings section
}

// printSet is the standard one, unless the device's own global_invocation_id is not the kernel's.
func (w *writer) printSet() string {
	if w.m.Launch != 0 || w.options.OneRow {
		return printlog.PlacedSet
	}
	return printlog.StandardSet
}

// print writes a call of debugPrintf, under an OpLine that gives its place.
func (w *writer) print(site ir.PrintSite, values []ir.Value) id {
	if w.printing.set == 0 {
		w.printing.set, w.printing.texts = w.newID(), map[string]id{}
	}
	first := []uint32{w.printing.set, printlog.Instruction}
	if w.printSet() == printlog.PlacedSet {
		first = append(first, w.builtin(spv.GlobalInvocationID))
	}
	w.code.put(spv.OpLine, w.printedText(site.File), uint32(site.Line), uint32(site.Column))
	result := w.emit(spv.OpExtInst, ir.Void, w.with(values, append(first, w.printedText(site.Format))...)...)
	w.code.put(spv.OpNoLine)
	return result
}

func (w *writer) printedText(text string) id {
	p := &w.printing
	if p.texts[text] == 0 {
		p.texts[text] = w.newID()
		w.limit("bytes in a file name", len(text), maxInstructionWords)
		p.strings.putText(spv.OpString, []uint32{p.texts[text]}, text)
	}
	return p.texts[text]
}
