package spirvslots

import (
	"errors"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/texture"
)

// ErrNotWords is the refusal of a buffer that a texel buffer cannot stand in for.
var ErrNotWords = errors.New("the buffer is not an array of u32 or vec4<u32> that is accessed one element at a time")

// ToTexels returns a copy of code in which the buffer at a slot is a texel buffer of the format R32_UINT, with the same
// bytes: a storage texel buffer if writable, and else a uniform one.
//
// A pointer into the buffer becomes the number of a word. A load becomes a fetch, and an atomic operation works on an
// OpImageTexelPointer. Every Vulkan device can do both.
func ToTexels(code []uint32, slot spirv.Slot, writable bool) ([]uint32, error) {
	r := texelRewrite{editor: newEditor(code), writable: writable, pointers: map[uint32]place{}, scope: uint32(spv.ScopeDevice)}
	for _, in := range r.globals {
		switch op, capability := in.Op(), spv.Capability(in.Word(1)); {
		case op == spv.OpCapability && (capability == spv.CapVariablePointersStorageBuffer || capability == spv.CapVariablePointers):
			return nil, ErrNotWords // a pointer that is selected or stored cannot be followed
		case op == spv.OpMemoryModel && in.Word(2) == spv.MemoryVulkan:
			r.scope = uint32(spv.ScopeQueueFamily) // in that model, the device's scope is a feature of its own
		}
	}
	if err := r.replaceVariable(variablesAt(code, slot)); err != nil {
		return nil, err
	}
	for in := range r.functionCode() {
		if !r.rewrite(in) {
			return nil, ErrNotWords
		}
	}
	return r.finish(r.keeps), nil
}

func variablesAt(code []uint32, slot spirv.Slot) (variables []uint32) {
	inGroup := map[uint32]bool{}
	for variable, group := range spirvcode.Decorations(code, spv.DecorateDescriptorSet) {
		inGroup[variable] = *group == slot.Group
	}
	for variable, binding := range spirvcode.Decorations(code, spv.DecorateBinding) {
		if inGroup[variable] && *binding == slot.Binding {
			variables = append(variables, variable)
		}
	}
	return variables
}

// place is where a pointer points: its indices from the variable to the block's member, an element and a component.
type place []uint32

const (
	depthOfElement   = 2
	depthOfComponent = 3
)

type texelRewrite struct {
	*editor
	writable bool
	// variable keeps its id, and with it its slot.
	variable uint32
	// elementWords is 1 or 4.
	elementWords        uint32
	wordType, imageType uint32
	pointers            map[uint32]place
	// scope is that of the atomic operations that stand for loads and stores.
	scope uint32
}

func (r *texelRewrite) replaceVariable(variables []uint32) error {
	if len(variables) != 1 {
		return ErrNotWords
	}
	r.variable = variables[0]
	pointer := r.types[r.typeOf[r.variable]]
	block := r.types[pointer.Word(3)]
	array := r.types[block.Word(2)]
	element := r.types[array.Word(2)]
	r.elementWords = 1
	if element.Op() == spv.OpTypeVector && element.Word(3) == 4 && !r.writable {
		element, r.elementWords = r.types[element.Word(2)], 4
	}
	r.wordType = r.declareType(spv.OpTypeInt, 32, 0)
	if len(block) != 3 || element.Word(1) != r.wordType || !r.isPacked(block, array) {
		return ErrNotWords
	}

	// Only an image for storage needs a format.
	capability, sampled, format := spv.CapSampledBuffer, uint32(spv.ForSampling), spv.FormatUnknown
	if r.writable {
		capability, sampled, format = spv.CapImageBuffer, spv.ForStorage, spv.ImageFormatOf(texture.R32Uint)
	}
	r.require(capability)
	r.imageType = r.declareType(spv.OpTypeImage, r.wordType, uint32(spv.DimBuffer), 0, 0, 0, sampled, uint32(format))
	r.declare(spv.OpVariable, r.declareType(spv.OpTypePointer, uint32(spv.UniformConstant), r.imageType), r.variable, uint32(spv.UniformConstant))
	r.pointers[r.variable] = place{}
	return nil
}

// isPacked reports whether a block's array starts at its first byte and has no gaps.
func (r *texelRewrite) isPacked(block, array spirvcode.Instruction) bool {
	has := func(want spirvcode.Instruction) bool {
		return slices.ContainsFunc(r.globals, func(in spirvcode.Instruction) bool { return slices.Equal(in, want) })
	}
	return has(spirvcode.New(spv.OpMemberDecorate, block.Word(1), 0, uint32(spv.DecorateOffset), 0)) &&
		has(spirvcode.New(spv.OpDecorate, array.Word(1), uint32(spv.DecorateArrayStride), 4*r.elementWords))
}

// keeps drops the old variable, and the annotations of pointers that are gone or that suit only a buffer.
func (r *texelRewrite) keeps(global spirvcode.Instruction) bool {
	target := global.Word(1)
	_, isPointer := r.pointers[target]
	switch global.Op() {
	case spv.OpVariable:
		return global.Word(2) != r.variable
	case spv.OpName:
		return !isPointer || target == r.variable
	case spv.OpDecorate:
		kind := spv.Decoration(global.Word(2))
		return !isPointer || target == r.variable &&
			(kind == spv.DecorateDescriptorSet || kind == spv.DecorateBinding || kind == spv.DecorateCoherent && r.writable)
	}
	return true
}

// rewrite emits what stands for an instruction, or reports that nothing can.
func (r *texelRewrite) rewrite(in spirvcode.Instruction) bool {
	position, at := r.pointerIn(in)
	switch op := in.Op(); {
	case position == 0:
		r.emit(in)
	case op == spv.OpAccessChain || op == spv.OpInBoundsAccessChain || op == spv.OpCopyObject:
		r.pointers[in[2]] = slices.Concat(at, place(in[4:]))
		return !slices.ContainsFunc(in[4:], func(index uint32) bool { return r.types[r.typeOf[index]].Word(2) != 32 })
	case op == spv.OpArrayLength && r.elementWords == 1:
		r.require(spv.CapImageQuery)
		r.emit(spirvcode.New(spv.OpImageQuerySize, in[1], in[2], r.image()))
	case len(at) < depthOfElement:
		return false
	case !r.writable && op == spv.OpLoad:
		r.fetch(in[1], in[2], at)
	case !r.writable:
		return false
	case op == spv.OpLoad:
		r.emit(spirvcode.New(spv.OpAtomicLoad, in[1], in[2], r.texelPointer(at), r.constant(r.scope), r.constant(uint32(spv.Relaxed))))
	case op == spv.OpStore:
		r.emit(spirvcode.New(spv.OpAtomicStore, r.texelPointer(at), r.constant(r.scope), r.constant(uint32(spv.Relaxed)), in.Word(2)))
	case position == in.Op().AtomicPointer():
		atomic := slices.Clone(in)
		atomic[position] = r.texelPointer(at)
		r.emit(atomic)
	default:
		return false
	}
	return true
}

// pointerIn finds an operand that points into the buffer, or gives position 0. Without variable pointers,
// only these instructions can take a pointer.
func (r *texelRewrite) pointerIn(in spirvcode.Instruction) (position int, at place) {
	first, last := in.Op().AtomicPointer(), in.Op().AtomicPointer()
	switch in.Op() {
	case spv.OpLoad, spv.OpAccessChain, spv.OpInBoundsAccessChain, spv.OpCopyObject, spv.OpArrayLength:
		first, last = 3, 3
	case spv.OpStore:
		first, last = 1, 1
	case spv.OpCopyMemory:
		first, last = 1, 2
	case spv.OpFunctionCall:
		first, last = 4, len(in)-1
	case spv.OpExtInst:
		first, last = 5, len(in)-1
	}
	for i := max(first, 1); i <= last; i++ {
		if at, isPointer := r.pointers[in.Word(i)]; isPointer {
			return i, at
		}
	}
	return 0, nil
}

func (r *texelRewrite) constant(n uint32) uint32 { return r.declareConstant(r.wordType, n) }

func (r *texelRewrite) image() uint32 { return r.compute(spv.OpLoad, r.imageType, r.variable) }

func (r *texelRewrite) texelPointer(at place) uint32 {
	pointerType := r.declareType(spv.OpTypePointer, uint32(spv.ImageTexel), r.wordType)
	return r.compute(spv.OpImageTexelPointer, pointerType, r.variable, at[depthOfElement-1], r.constant(0))
}

// fetch loads a word or a vector of words.
func (r *texelRewrite) fetch(resultType, result uint32, at place) {
	texelType, image := r.declareType(spv.OpTypeVector, r.wordType, 4), r.image()
	texel := func(word uint32) uint32 { return r.compute(spv.OpImageFetch, texelType, image, word) }
	word := at[depthOfElement-1]
	if r.elementWords > 1 {
		word = r.compute(spv.OpIMul, r.wordType, word, r.constant(r.elementWords))
	}
	if len(at) == depthOfComponent {
		word = r.compute(spv.OpIAdd, r.wordType, word, at[depthOfComponent-1])
	}
	if resultType == r.wordType {
		r.emit(spirvcode.New(spv.OpCompositeExtract, resultType, result, texel(word), 0))
		return
	}
	operands := []uint32{resultType, result}
	for i := range r.elementWords {
		next := texel(r.compute(spv.OpIAdd, r.wordType, word, r.constant(i)))
		operands = append(operands, r.compute(spv.OpCompositeExtract, r.wordType, next, 0))
	}
	r.emit(spirvcode.New(spv.OpCompositeConstruct, operands...))
}
