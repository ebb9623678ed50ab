package spirv

import (
	"github.com/vkcompute/vkcompute/internal/shadow"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// Module is one compute entry point as SPIR-V for Vulkan 1.1, with what a host needs to run it.
type Module struct {
	// Code is the SPIR-V binary. It has exactly one entry point. [Compile] and [LoadWith] keep calls of debugPrintf in it as
	// NonSemantic.DebugPrintf, for which a host other than package vkcompute needs VK_KHR_shader_non_semantic_info or Vulkan 1.3.
	Code []uint32
	// Entry is the entry point's name in Code.
	Entry string
	// WorkgroupSize is the number of invocations on each axis of a workgroup.
	WorkgroupSize [3]uint32
	// WorkgroupBytes is the workgroup memory that the entry point uses.
	WorkgroupBytes uint64
	// Bindings lists the buffers and push constants in declaration order, without the sidecar and the launch block.
	// Among them are the textures and samplers that the entry point uses.
	Bindings []Binding
	// UnusedHandles names the other textures and samplers that are declared.
	UnusedHandles []string
	// Samplings lists the pairs of a texture and a sampler that the entry point may use together.
	Samplings []Sampling
	// Features is the groups of abilities that the code draws on. A device needs only the parts that Code declares.
	Features Features
	// Sidecar is the storage binding that traps are recorded in, or nil if the code cannot trap.
	// [trapsidecar.SizeFor] gives its size from TrapSites.
	Sidecar *Slot
	// TrapSites describes the traps that the compiler emitted; the sidecar refers to them by position.
	TrapSites []trapsidecar.Site
	// Launch is a uniform block that package vkcompute fills, or nil. Only code made with [Options.Target] has one.
	Launch *Slot
	// Tables holds large constants for package vkcompute to bind. Only code made with [Options.Target] has any.
	Tables target.SealedTables
	// Shadow describes the memory that package vkcompute binds for [Options.Races].
	Shadow shadow.Sealed
	// Warnings holds the diagnostics that did not stop compilation.
	Warnings []Diagnostic
}

// Sampling names the bindings of a texture and of a sampler that it is read through.
type Sampling struct {
	Texture, Sampler string
}

// Slot is a @group and @binding pair: a descriptor set and a binding number.
type Slot struct {
	Group, Binding uint32
}

// Binding is a variable that the host supplies.
type Binding struct {
	// Name is unique in the module. SPIR-V without names gets "binding_G_B", after its slot.
	Name string
	// Slot means nothing for push constants. Two bindings share one only if at most one is used, or if they are
	// the halves of a combined image sampler in loaded SPIR-V: a Texture, and right after it a sampler.
	Slot  Slot
	Space Space
	// Writable says that the variable is declared read_write, or is a storage texture with write access.
	Writable bool
	Type     *Type
	// MinSize is the least size in bytes that may be bound: the type's, with one element in a runtime-sized array,
	// or one packed subgroup matrix if any is loaded or stored there.
	MinSize uint64
	// Usage is what the entry point does with the variable. If it is 0, Code does not hold the variable.
	Usage Usage
	// Coverage says which elements are certain to be overwritten.
	Coverage Coverage
}

// Space is the kind of memory behind a binding.
type Space uint8

// The spaces that a host supplies.
const (
	Storage Space = iota
	Uniform
	PushConstant
	// Handle is the space of textures and samplers.
	Handle
)

// Usage is a set of things that an entry point may do with a binding.
type Usage uint8

const (
	// Referenced is set for every variable that the entry point names, if only for its length.
	Referenced Usage = 1 << iota
	// Reads is set if it may be loaded from, atomically or not.
	Reads
	// Writes is set if it may be stored to, atomically or not.
	Writes
	// Atomics is set if it may be accessed atomically.
	Atomics
	// Revisits is set unless a dispatch streams through the binding: accesses outside loops, at indices that
	// advance with the invocation id. It is a hint for placing memory and never affects results.
	Revisits
)

// Coverage is a proof that a binding, a runtime-sized array without padding, is never read and that every invocation
// stores the whole element at a known index if that index is in bounds. A host need not clear what the grid covers.
type Coverage uint8

const (
	// CoversUnknown promises nothing.
	CoversUnknown Coverage = iota
	// CoversX stands for the index global_invocation_id.x.
	CoversX
	// CoversXY stands for global_invocation_id.y * num_workgroups.x * WorkgroupSize[0] + global_invocation_id.x.
	CoversXY
)

// Features is a set of optional device abilities.
type Features uint32

const (
	// F16 is 16-bit float arithmetic, and 16-bit values in storage and uniform buffers.
	F16 Features = 1 << iota
	// F64 is 64-bit float arithmetic.
	F64
	// Int64 is 64-bit integer arithmetic.
	Int64
	// Int64Atomics is atomics on 64-bit integers.
	Int64Atomics
	// Subgroups is the basic, vote, arithmetic, ballot, shuffle, relative shuffle and quad subgroup operations.
	Subgroups
	// SubgroupExtendedTypes is subgroup operations on 16-bit and 64-bit values.
	SubgroupExtendedTypes
	// Int16 is 16-bit integer arithmetic.
	Int16
	// Int8 is 8-bit integer arithmetic and storage. WGSL has it only in subgroup matrices.
	Int8
	// SubgroupMatrices is cooperative matrices, in the shapes that the code declares, and the Vulkan memory model.
	SubgroupMatrices
)
