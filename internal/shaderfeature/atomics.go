package shaderfeature

import (
	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
)

// byMemory holds the features that allow one kind of atomic operation.
type byMemory struct{ buffer, workgroup, image Set }

// atomicFeatures holds the features for the atomic operations on one type of number.
type atomicFeatures struct{ plain, add, minMax byMemory }

var (
	int64Atomics = atomicFeatures{plain: byMemory{BufferAtomics64, WorkgroupAtomics64, ImageAtomics64}}
	floatAtomics = map[uint32]*atomicFeatures{
		16: {byMemory{BufferFloat16Atomics, WorkgroupFloat16Atomics, 0}, byMemory{BufferFloat16AtomicAdd, WorkgroupFloat16AtomicAdd, 0},
			byMemory{BufferFloat16AtomicMinMax, WorkgroupFloat16AtomicMinMax, 0}},
		32: {byMemory{BufferFloat32Atomics, WorkgroupFloat32Atomics, ImageFloat32Atomics}, byMemory{BufferFloat32AtomicAdd, WorkgroupFloat32AtomicAdd, ImageFloat32AtomicAdd},
			byMemory{BufferFloat32AtomicMinMax, WorkgroupFloat32AtomicMinMax, ImageFloat32AtomicMinMax}},
		64: {byMemory{BufferFloat64Atomics, WorkgroupFloat64Atomics, 0}, byMemory{BufferFloat64AtomicAdd, WorkgroupFloat64AtomicAdd, 0},
			byMemory{BufferFloat64AtomicMinMax, WorkgroupFloat64AtomicMinMax, 0}},
	}
)

// atomicCapabilities holds the capabilities that any of several features allows, so long as no instruction uses them.
var atomicCapabilities = map[spv.Capability]byMemory{
	spv.CapInt64Atomics: int64Atomics.plain,

	spv.CapAtomicFloat16Add:    floatAtomics[16].add,
	spv.CapAtomicFloat32Add:    floatAtomics[32].add,
	spv.CapAtomicFloat64Add:    floatAtomics[64].add,
	spv.CapAtomicFloat16MinMax: floatAtomics[16].minMax,
	spv.CapAtomicFloat32MinMax: floatAtomics[32].minMax,
	spv.CapAtomicFloat64MinMax: floatAtomics[64].minMax,
}

// atomicTarget is what a pointer to a float or to a 64-bit integer leads to.
type atomicTarget struct {
	features *atomicFeatures
	class    spv.StorageClass
}

func (t atomicTarget) needs(op spv.Op) Set {
	if t.features == nil {
		return 0
	}
	features := t.features.plain
	switch op {
	case spv.OpAtomicFAddEXT:
		features = t.features.add
	case spv.OpAtomicFMinEXT, spv.OpAtomicFMaxEXT:
		features = t.features.minMax
	}
	switch t.class {
	case spv.Workgroup:
		return features.workgroup
	case spv.ImageTexel:
		return features.image
	default:
		return features.buffer
	}
}

// atomicPointer gives the id that an atomic operation works through, or 0 for any other instruction.
func atomicPointer(in spirvcode.Instruction) uint32 {
	if at := in.Op().AtomicPointer(); at != 0 {
		return in.Word(at)
	}
	return 0
}

func hasAtomics(code []uint32) bool {
	for in := range spirvcode.All(code) {
		if atomicPointer(in) != 0 {
			return true
		}
	}
	return false
}

// atomicNeeds finds the features for a module's atomic operations, by their kind, their type and the memory they are in.
func atomicNeeds(code []uint32) (needs Set) {
	if !hasAtomics(code) {
		return 0
	}
	numbers := map[uint32]*atomicFeatures{}
	pointers, pointerTypes := map[uint32]atomicTarget{}, map[uint32]atomicTarget{}
	for in := range spirvcode.All(code) {
		switch op := in.Op(); {
		case op == spv.OpTypeInt && in.Word(2) == 64:
			numbers[in.Word(1)] = &int64Atomics
		case op == spv.OpTypeFloat:
			numbers[in.Word(1)] = floatAtomics[in.Word(2)]
		case op == spv.OpTypePointer:
			pointerTypes[in.Word(1)] = atomicTarget{numbers[in.Word(3)], spv.StorageClass(in.Word(2))}
		case atomicPointer(in) != 0:
			needs |= pointers[atomicPointer(in)].needs(op)
		case pointerTypes[in.Word(1)].features != nil: // a result's type comes just before its id
			pointers[in.Word(2)] = pointerTypes[in.Word(1)]
		}
	}
	return needs
}
