package shaderfeature

import "github.com/vkcompute/vkcompute/internal/spirvcode"

const classPhysicalStorageBuffer = 5349

// The functions of GLSL.std.450 that store a second result through a pointer.
const (
	extModf  = 35
	extFrexp = 51
)

// AddressUse says what a module does with memory that it reaches by address.
type AddressUse struct {
	// Any says that the code holds such a pointer, and Stores that it writes through one.
	Any, Stores bool
}

// AddressUseOf looks past the capability, which some compilers declare for every kernel.
func AddressUseOf(code []uint32) (use AddressUse) {
	if !declares(code, capabilityAddresses) {
		return use
	}
	pointerTypes, pointers := map[uint32]bool{}, map[uint32]bool{}
	for in := range spirvcode.All(code) {
		switch op := in.Op(); {
		case op == spirvcode.OpTypePointer:
			pointerTypes[in.Word(1)] = in.Word(2) == classPhysicalStorageBuffer
		case op == spirvcode.OpStore || op == spirvcode.OpCopyMemory || op == spirvcode.OpCooperativeMatrixStore:
			use.Stores = use.Stores || pointers[in.Word(1)]
		case op == spirvcode.OpExtInst && (in.Word(4) == extModf || in.Word(4) == extFrexp):
			use.Stores = use.Stores || pointers[in.Word(6)]
		case atomicPointer(in) != 0:
			use.Stores = use.Stores || op != spirvcode.OpAtomicLoad && pointers[atomicPointer(in)]
		case pointerTypes[in.Word(1)]: // a result's type comes just before its id
			use.Any, pointers[in.Word(2)] = true, true
		}
	}
	return use
}
