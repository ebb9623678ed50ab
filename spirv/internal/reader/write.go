package reader

import (
	"maps"
	"slices"

	"github.com/vkcompute/vkcompute/internal/printlog"
	"github.com/vkcompute/vkcompute/internal/spv"
)

// Code returns the specialised module as SPIR-V 1.3, with only this entry point and the functions and variables that
// it uses. Annotations that need a later version or a device extension, and change no result, are left out.
func (e *Entry) Code() ([]uint32, error) {
	functions, err := e.functionCode()
	if err != nil {
		return nil, err
	}
	w := writer{Entry: e, code: slices.Clone(e.header), dropped: e.droppedIDs()}
	w.code[1] = spv.Version13
	w.requirements()
	for _, in := range e.globals {
		w.global(in)
	}
	w.code = append(w.code, functions...)
	if w.code[3] > maxBound {
		return nil, Unsupported("so many ids that none are left for rewriting it", "run spirv-opt --compact-ids")
	}
	_, err = parseWords(w.code) // mangled code may refer to what was left out
	return w.code, err
}

func (e *Entry) droppedIDs() map[uint32]bool {
	dropped := map[uint32]bool{}
	for id, in := range e.definitions {
		if access, isVariable := e.Accesses[id]; isVariable && access == 0 || e.isDebugInfo(in) {
			dropped[id] = true
		} else if e.nonSemantic[id] {
			dropped[id] = !e.prints || !printlog.IsSet(e.setName(id))
		}
	}
	for function, body := range e.bodies {
		for _, in := range body {
			if !e.reached[function] {
				dropped[e.result(in)] = true
			}
		}
	}
	return dropped
}

type writer struct {
	*Entry
	code          []uint32
	dropped       map[uint32]bool
	hasEntryPoint bool
}

func (w *writer) emit(op spv.Op, operands ...[]uint32) {
	w.code = append(w.code, instruction(op, operands...)...)
}

// requirements writes the capabilities, and the extensions that they need in 1.3.
func (w *writer) requirements() {
	extensions := map[string]bool{}
	if w.prints {
		extensions[printlog.Extension] = true
	}
	for _, in := range w.globals {
		if c := acceptedCapabilities[spv.Capability(in.Word(1))]; in.Op() == spv.OpCapability && !c.isRemoved {
			w.code = append(w.code, in...)
			delete(w.capabilities, spv.Capability(in[1]))
			for _, name := range c.extensions {
				extensions[name] = true
			}
		}
	}
	for _, added := range slices.Sorted(maps.Keys(w.capabilities)) {
		w.emit(spv.OpCapability, []uint32{uint32(added)})
	}
	for _, name := range slices.Sorted(maps.Keys(extensions)) {
		w.emit(spv.OpExtension, encodeText(name))
	}
}

func (w *writer) global(in Instruction) {
	keep := true
	switch in.Op() {
	case spv.OpExtension:
		keep = extensionIsKept[in.Text(1)]
	case spv.OpEntryPoint:
		if !w.hasEntryPoint {
			w.entryPoint()
		}
		keep = false
	case spv.OpCapability, spv.OpExecutionMode, spv.OpExecutionModeID, spv.OpDecorateID, spv.OpDecorateString, spv.OpMemberDecorateString:
		keep = false
	case spv.OpSource, spv.OpSourceContinued: // older validation layers refuse newer languages
		keep = false
	case spv.OpName, spv.OpExtInstImport:
		keep = !w.dropped[in[1]]
	case spv.OpDecorate:
		decoration := spv.Decoration(in[2])
		keep = !w.dropped[in[1]] && decoration != spv.DecorateSpecID && !w.isLaterHint(in[1], decoration) && !w.marksSizeConstant(in)
	case spv.OpVariable, spv.OpExtInst, spv.OpExtInstWithForwardRefsKHR:
		keep = !w.dropped[in[2]] && !w.isPrint(in)
	}
	if keep {
		w.code = append(w.code, in...)
	}
}

// marksSizeConstant finds the decoration that the literal size replaces. Mesa refuses it on a signed vector.
func (b *Binary) marksSizeConstant(in Instruction) bool {
	return in.Op() == spv.OpDecorate && spv.Decoration(in[2]) == spv.DecorateBuiltIn && spv.BuiltIn(in.Word(3)) == spv.WorkgroupSize &&
		b.definitions[in[1]].Op() != spv.OpVariable
}

func (w *writer) isLaterHint(id uint32, decoration spv.Decoration) bool {
	variable := w.definitions[id]
	class := spv.StorageClass(variable.Word(3))
	return decoration == spv.DecorateNoSignedWrap || decoration == spv.DecorateNoUnsignedWrap || decoration == spv.DecorateNonUniform ||
		decoration == spv.DecorateNonWritable && variable.Op() == spv.OpVariable && (class == spv.Private || class == spv.Function)
}

// entryPoint lists only inputs, as versions before 1.4 require, and gives the size as literals, which need no feature.
func (w *writer) entryPoint() {
	w.hasEntryPoint = true
	inputs := slices.DeleteFunc(slices.Clone(w.Variables), func(id uint32) bool {
		return w.dropped[id] || spv.StorageClass(w.definitions[id][3]) != spv.Input
	})
	w.emit(spv.OpEntryPoint, []uint32{spv.ModelGLCompute, w.function}, encodeText(w.EntryName), inputs)
	w.emit(spv.OpExecutionMode, []uint32{w.function, spv.ModeLocalSize}, w.WorkgroupSize[:])
	for _, mode := range w.floatModes {
		w.code = append(w.code, mode...)
	}
}

func encodeText(text string) []uint32 {
	words := make([]uint32, len(text)/4+1)
	for i := range len(text) {
		words[i/4] |= uint32(text[i]) << (8 * (i % 4))
	}
	return words
}
