// Package target is how the engine tells the compiler about a device. The list follows drivers and their faults, so it
// travels sealed, and is no part of the public API.
package target

import "math"

// Traits holds what the code may assume of the device and of the host that launches it.
type Traits struct {
	// RobustBuffers says that the device gives zero for a load past a storage binding's end and drops such a store
	// (robustBufferAccess2), so checks of runtime-sized arrays can be left to it. It has no effect with HostLaunch,
	// which a binding of 2 GiB or more needs.
	RobustBuffers bool
	// BufferFloatAtomics and WorkgroupFloatAtomics say where the device can load, store, exchange and add an atomic f32.
	BufferFloatAtomics, WorkgroupFloatAtomics bool
	// MatrixSubgroupSize, if not 0, is the size of the subgroups in which code with subgroup matrices runs, unless it
	// requires another.
	MatrixSubgroupSize uint32
	// MaxWorkgroupBytes, if not 0, is the device's workgroup memory. What a kernel leaves of it lets subgroup matrices be misaligned.
	MaxWorkgroupBytes uint32
	// HostLaunch makes the code read its place in the grid and its buffers' sizes from a uniform block at
	// Module.Launch, for grids run in pieces and for bindings too large for OpArrayLength. In 32-bit words:
	//
	//	0..2  added to the workgroup id
	//	4..6  the whole grid's workgroup count; if word 4 is 0, the device's own count is used
	//	8+i   the bound size in bytes of Module.Bindings[i], or how many levels a sampler blends; the block ends at a multiple of four words
	HostLaunch bool
	// LoopLimit, if not 0, says that the driver silently ends all loops once an invocation has made that many
	// passes in total. Code with loops then finds out when that happened, and traps.
	LoopLimit uint32
	// AvoidFloatSignOps writes float negation and abs as bit operations, for drivers that miscompile them.
	AvoidFloatSignOps bool
	// FixSubgroupIDs is for drivers that miscount subgroups unless each row of a workgroup fills whole ones.
	// Code that reads subgroup_id or num_subgroups then runs each workgroup as one row, and rounds the count up.
	FixSubgroupIDs bool
	// PaddedLanes, if not 0, says that the driver pads each row of a workgroup to a multiple of that many lanes, and
	// runs loops until the padding leaves them too. Code with loops and a padded row then dismisses the padding
	// first, for which it needs subgroups.
	PaddedLanes uint32
	// MergeLoopValues is for drivers that let a loop overwrite the values of lanes that have left it.
	MergeLoopValues bool
	// LockstepSubgroups is for drivers that take a subgroup's barrier for the workgroup's. Their subgroups run in lockstep,
	// so the barrier need only order memory.
	LockstepSubgroups bool
	// WidenByHalves is for drivers that compare an i32 wrongly once it is converted to 64 bits.
	WidenByHalves bool
	// HideFoldings is for drivers that fold integer negations, and stores to local arrays, wrongly.
	HideFoldings bool
	// HideSignDrops is for drivers that may test an integer for zero as if it were a float.
	HideSignDrops bool
	// VeilLateUniforms is for drivers that corrupt their memory if a branch depends on the fourth or a later uniform buffer.
	VeilLateUniforms bool
	// StoreBackwards is for drivers that never finish compiling a local array that is put back where it came from.
	StoreBackwards bool
	// NoTilesInStructs is for drivers that crash on a subgroup matrix in a struct. Such code is refused.
	NoTilesInStructs bool
	// DeriveCubeLevels is for drivers that find the wrong level of a cube from gradients. The code then finds it.
	DeriveCubeLevels bool
	// FoldFarCoordinates is for drivers whose arithmetic overflows for a sample far outside a texture. The code then
	// moves it closer.
	FoldFarCoordinates bool
	// StaleCubeEdges is for drivers that keep copies of the texels around each face of a cube, and renew them for a draw
	// but not for a dispatch. The host then records a draw that does nothing.
	StaleCubeEdges bool
	// RepeatsOffsets is for drivers that add a sample's offset once more for the second of two levels.
	// With HostLaunch the code then blends the levels itself. Precompiled SPIR-V is refused.
	RepeatsOffsets bool
	// HostTablesAbove, if not 0, moves each constant of more scalars than that, which is indexed at run time, to a
	// buffer that the host fills and binds: Module.Tables.
	HostTablesAbove uint32
	// LargeScalars, if not 0, replaces the size above which an array is zeroed and copied in a loop.
	// LargeScalarsInLoops raises it inside loops, for drivers that may have a LoopLimit.
	LargeScalars, LargeScalarsInLoops uint32
	// MaxNesting, if not 0, is the depth from which the driver ignores branches. Code that is deeper than UnnestAbove is
	// then flattened.
	MaxNesting, UnnestAbove int
	// MaxLocalBytes, if not 0, is how much memory an invocation may have before the driver ends the process.
	MaxLocalBytes uint64
	Floats        Floats
}

// anyDevice is for code that is not made for one device. It has each workaround that needs nothing of the device or
// the host, and costs the other drivers little. Such code cannot report a LoopLimit, so it adds no loop inside another.
var anyDevice = Traits{MergeLoopValues: true, WidenByHalves: true, HideFoldings: true, VeilLateUniforms: true, LargeScalarsInLoops: math.MaxUint32}

// Sealed is Traits that only this module can read or make. Its zero value stands for any device.
type Sealed struct {
	traits Traits
	known  bool
}

// Seal hides the traits.
func Seal(traits Traits) Sealed { return Sealed{traits, true} }

// Open reveals them.
func Open(sealed Sealed) Traits {
	if !sealed.known {
		return anyDevice
	}
	return sealed.traits
}
