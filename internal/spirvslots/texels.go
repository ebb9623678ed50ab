package spirvslots

import (
	"errors"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/spirv"
)

const (
	capabilitySampledBuffer  = 46
	capabilityImageBuffer    = 47
	capabilityImageQuery     = 50
	capabilityBufferPointers = 4441
	capabilityPointers       = 4442
	classUniformConstant     = 0
	classImage               = 11
	dimensionBuffer          = 5
	formatR32Uint            = 33
	decorationCoherent       = 23
	scopeDevice              = 1
	scopeQueueFamily         = 5
	memoryVulkan             = 3
	orderRelaxed             = 0
)

// ErrNotWords is the refusal of a buffer that a texel buffer cannot stand in for.
var ErrNotWords = errors.New("the buffer is not an array of u32 or vec4<u32> that is accessed one element at a time")

// ToTexels returns a copy of code in which the buffer at a slot is a texel buffer of the format R32_UINT, with the same
// bytes: a storage texel buffer if writable, and else a uniform one.
//
// A pointer into the buffer becomes the number of a word. A load becomes a fetch, and an atomic operation works on an
// OpImageTexelPointer. Every Vulkan device can do both.
func ToTexels(code []uint32, slot spirv.Slot, writable bool) ([]uint32, error) {
	r := texelRewrite{editor: newEditor(code), writable: writable, pointers: map[uint32]place{}, scope: scopeDevice}
	for _, in := range r.globals {
		switch op := in.Op(); {
		case op == spirvcode.OpCapability && (in.Word(1) == capabilityBufferPointers || in.Word(1) == capabilityPointers):
			return nil, ErrNotWords // a pointer that is selected or stored cannot be followed
		case op == spirvcode.OpMemoryModel && in.Word(2) == memoryVulkan:
			r.scope = scopeQueueFamily // in that model, the device's scope is a feature of its own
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
	for variable, group := range spirvcode.Decorations(code, decorationDescriptorSet) {
		inGroup[variable] = *group == slot.Group
	}
	for variable, binding := range spirvcode.Decorations(code, decorationBinding) {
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
	if element.Op() == spirvcode.OpTypeVector && element.Word(3) == 4 && !r.writable {
		element, r.elementWords = r.types[element.Word(2)], 4
	}
	r.wordType = r.declareType(spirvcode.OpTypeInt, 32, 0)
	if len(block) != 3 || element.Word(1) != r.wordType || !r.isPacked(block, array) {
		return ErrNotWords
	}

	// An image type says whether it is sampled (1) or for storage (2). Only the second needs a format.
	capability, sampled, format := uint32(capabilitySampledBuffer), uint32(1), uint32(0)
	if r.writable {
		capability, sampled, format = capabilityImageBuffer, 2, formatR32Uint
	}
	r.require(capability)
	r.imageType = r.declareType(spirvcode.OpTypeImage, r.wordType, dimensionBuffer, 0, 0, 0, sampled, format)
	r.declare(spirvcode.OpVariable, r.declareType(spirvcode.OpTypePointer, classUniformConstant, r.imageType), r.variable, classUniformConstant)
	r.pointers[r.variable] = place{}
	return nil
}

// isPacked reports whether a block's array starts at its first byte and has no gaps.
func (r *texelRewrite) isPacked(block, array spirvcode.Instruction) bool {
	has := func(want spirvcode.Instruction) bool {
		return slices.ContainsFunc(r.globals, func(in spirvcode.Instruction) bool { return slices.Equal(in, want) })
	}
	return has(spirvcode.New(spirvcode.OpMemberDecorate, block.Word(1), 0, decorationOffset, 0)) &&
		has(spirvcode.New(spirvcode.OpDecorate, array.Word(1), decorationArrayStride, 4*r.elementWords))
}

// keeps drops the old variable, and the annotations of pointers that are gone or that suit only a buffer.
func (r *texelRewrite) keeps(global spirvcode.Instruction) bool {
	target := global.Word(1)
	_, isPointer := r.pointers[target]
	switch global.Op() {
	case spirvcode.OpVariable:
		return global.Word(2) != r.variable
	case spirvcode.OpName:
		return !isPointer || target == r.variable
	case spirvcode.OpDecorate:
		kind := global.Word(2)
		return !isPointer || target == r.variable &&
			(kind == decorationDescriptorSet || kind == decorationBinding || kind == decorationCoherent && r.writable)
	}
	return true
}

// rewrite emits what stands for an instruction, or reports that nothing can.
func (r *texelRewrite) rewrite(in spirvcode.Instruction) bool {
	position, at := r.pointerIn(in)
	switch op := in.Op(); {
	case position == 0:
		r.emit(in)
	case op == spirvcode.OpAccessChain || op == spirvcode.OpInBoundsAccessChain || op == spirvcode.OpCopyObject:
		r.pointers[in[2]] = slices.Concat(at, place(in[4:]))
		return !slices.ContainsFunc(in[4:], func(index uint32) bool { return r.types[r.typeOf[index]].Word(2) != 32 })
	case op == spirvcode.OpArrayLength && r.elementWords == 1:
		r.require(capabilityImageQuery)
		r.emit(spirvcode.New(spirvcode.OpImageQuerySize, in[1], in[2], r.image()))
	case len(at) < depthOfElement:
		return false
	case !r.writable && op == spirvcode.OpLoad:
		r.fetch(in[1], in[2], at)
	case !r.writable:
		return false
	case op == spirvcode.OpLoad:
		r.emit(spirvcode.New(spirvcode.OpAtomicLoad, in[1], in[2], r.texelPointer(at), r.constant(r.scope), r.constant(orderRelaxed)))
	case op == spirvcode.OpStore:
		r.emit(spirvcode.New(spirvcode.OpAtomicStore, r.texelPointer(at), r.constant(r.scope), r.constant(orderRelaxed), in.Word(2)))
	case position == in.AtomicPointer():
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
	first, last := in.AtomicPointer(), in.AtomicPointer()
	switch in.Op() {
	case spirvcode.OpLoad, spirvcode.OpAccessChain, spirvcode.OpInBoundsAccessChain, spirvcode.OpCopyObject, spirvcode.OpArrayLength:
		first, last = 3, 3
	case spirvcode.OpStore:
		first, last = 1, 1
	case spirvcode.OpCopyMemory:
		first, last = 1, 2
	case spirvcode.OpFunctionCall:
		first, last = 4, len(in)-1
	case spirvcode.OpExtInst:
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

func (r *texelRewrite) image() uint32 { return r.compute(spirvcode.OpLoad, r.imageType, r.variable) }

func (r *texelRewrite) texelPointer(at place) uint32 {
	pointerType := r.declareType(spirvcode.OpTypePointer, classImage, r.wordType)
	return r.compute(spirvcode.OpImageTexelPointer, pointerType, r.variable, at[depthOfElement-1], r.constant(0))
}

// fetch loads a word or a vector of words.
func (r *texelRewrite) fetch(resultType, result uint32, at place) {
	texelType, image := r.declareType(spirvcode.OpTypeVector, r.wordType, 4), r.image()
	texel := func(word uint32) uint32 { return r.compute(spirvcode.OpImageFetch, texelType, image, word) }
	word := at[depthOfElement-1]
	if r.elementWords > 1 {
		word = r.compute(spirvcode.OpIMul, r.wordType, word, r.constant(r.elementWords))
	}
	if len(at) == depthOfComponent {
		word = r.compute(spirvcode.OpIAdd, r.wordType, word, at[depthOfComponent-1])
	}
	if resultType == r.wordType {
		r.emit(spirvcode.New(spirvcode.OpCompositeExtract, resultType, result, texel(word), 0))
		return
	}
	operands := []uint32{resultType, result}
	for i := range r.elementWords {
		next := texel(r.compute(spirvcode.OpIAdd, r.wordType, word, r.constant(i)))
		operands = append(operands, r.compute(spirvcode.OpCompositeExtract, r.wordType, next, 0))
	}
	r.emit(spirvcode.New(spirvcode.OpCompositeConstruct, operands...))
}
