package shaderfeature

import (
	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
)

// AddressUse says what a module does with memory that it reaches by address.
type AddressUse struct {
	// Any says that the code holds such a pointer, and Stores that it writes through one.
	Any, Stores bool
}

// AddressUseOf looks past the capability, which some compilers declare for every kernel.
func AddressUseOf(code []uint32) (use AddressUse) {
	if !declares(code, spv.CapPhysicalStorageBufferAddresses) {
		return use
	}
	pointerTypes, pointers := map[uint32]bool{}, map[uint32]bool{}
	for in := range spirvcode.All(code) {
		switch op := in.Op(); {
		case op == spv.OpTypePointer:
			pointerTypes[in.Word(1)] = in.Word(2) == uint32(spv.PhysicalStorageBuffer)
		case op == spv.OpStore || op == spv.OpCopyMemory || op == spv.OpCooperativeMatrixStoreKHR:
			use.Stores = use.Stores || pointers[in.Word(1)]
		case op == spv.OpExtInst && (in.Word(4) == uint32(spv.Modf) || in.Word(4) == uint32(spv.Frexp)):
			use.Stores = use.Stores || pointers[in.Word(6)]
		case atomicPointer(in) != 0:
			use.Stores = use.Stores || op != spv.OpAtomicLoad && pointers[atomicPointer(in)]
		case pointerTypes[in.Word(1)]: // a result's type comes just before its id
			use.Any, pointers[in.Word(2)] = true, true
		}
	}
	return use
}
