package reader

import (
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/spv"
)

// Code returns the module as SPIR-V 1.3, with only this entry point and the functions and variables that
// it uses. Annotations that need a later version or a device extension, and change no result, are left out.
func (e *Entry) Code() ([]uint32, error) {
	w := writer{Entry: e, code: slices.Clone(e.header), dropped: e.droppedIDs()}
	w.code[1] = version13
	extensionsAt := slices.IndexFunc(e.globals, func(in Instruction) bool { return in.Op() != OpCapability })
	for i, in := range e.globals {
		if i == extensionsAt && w.stores8Bits() {
			w.emit(OpExtension, encodeText(extension8BitStorage)) // from 1.5 the capability stands without it
		}
		w.global(in)
	}
	for _, function := range e.functions {
		for _, in := range e.bodies[function] {
			if e.reached[function] && !e.isDebugInfo(in) {
				w.code = append(w.code, in...)
			}
		}
	}
	_, err := parseWords(w.code) // mangled code may refer to what was left out
	return w.code, err
}

func (e *Entry) droppedIDs() map[uint32]bool {
	dropped := map[uint32]bool{}
	for id, in := range e.definitions {
		if access, isVariable := e.Accesses[id]; isVariable && access == 0 || e.nonSemantic[id] || e.isDebugInfo(in) {
			dropped[id] = true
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

func (w *writer) emit(op Opcode, operands ...[]uint32) {
	all := slices.Concat(operands...)
	w.code = append(append(w.code, uint32(1+len(all))<<16|uint32(op)), all...)
}

func (w *writer) global(in Instruction) {
	keep := true
	switch in.Op() {
	case OpCapability:
		keep = in[1] != inputOutput16
	case OpExtension:
		keep = extensionIsKept[in.text(1)] && in.text(1) != extension8BitStorage
	case OpEntryPoint:
		if !w.hasEntryPoint {
			w.entryPoint()
		}
		keep = false
	case OpExecutionMode, OpExecutionModeID, OpDecorateID, OpDecorateString, OpMemberDecorateString:
		keep = false
	case OpSource, OpSourceContinued: // older validation layers refuse newer languages
		keep = false
	case OpName, OpExtInstImport:
		keep = !w.dropped[in[1]]
	case OpDecorate:
		keep = !w.dropped[in[1]] && !w.isLaterHint(in[1], Decoration(in[2]))
	case OpVariable, OpExtInst:
		keep = !w.dropped[in[2]]
	}
	if keep {
		w.code = append(w.code, in...)
	}
}

func (w *writer) stores8Bits() bool {
	const storageBuffer8BitAccess, storagePushConstant8 = 4448, 4450 // with the one for uniform buffers between them
	return slices.ContainsFunc(w.globals, func(in Instruction) bool {
		return in.Op() == OpCapability && storageBuffer8BitAccess <= in[1] && in[1] <= storagePushConstant8
	})
}

func (w *writer) isLaterHint(id uint32, decoration Decoration) bool {
	variable := w.definitions[id]
	class := spv.StorageClass(variable.Word(3))
	return decoration == NoSignedWrap || decoration == NoWrap ||
		decoration == NonWritable && variable.Op() == OpVariable && (class == spv.Private || class == spv.Function)
}

// entryPoint lists only inputs, as versions before 1.4 require, and gives the size as literals, which need no feature.
func (w *writer) entryPoint() {
	w.hasEntryPoint = true
	inputs := slices.DeleteFunc(slices.Clone(w.Variables), func(id uint32) bool {
		return w.dropped[id] || spv.StorageClass(w.definitions[id][3]) != spv.Input
	})
	w.emit(OpEntryPoint, []uint32{modelCompute, w.function}, encodeText(w.EntryName), inputs)
	w.emit(OpExecutionMode, []uint32{w.function, modeLocalSize}, w.WorkgroupSize[:])
}

func encodeText(text string) []uint32 {
	words := make([]uint32, len(text)/4+1)
	for i := range len(text) {
		words[i/4] |= uint32(text[i]) << (8 * (i % 4))
	}
	return words
}
