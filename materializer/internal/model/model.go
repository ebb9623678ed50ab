// Package model is an artifact as the materializer runs it, whichever format it was read from: named values, and
// modules that run in order and bind those values to their slots.
package model

import "github.com/vkcompute/vkcompute/spirv"

// The limits of every format.
const (
	MaxFileBytes   = 256 << 20
	MaxSourceBytes = 32 << 20
	MaxModules     = 4096
	MaxValues      = 16384
	MaxTrapTags    = 65536
	// MaxValueBytes is beyond any device, and keeps sums and products of sizes far from overflow.
	MaxValueBytes = 1 << 40
)

type Digest = [32]byte

type Artifact struct {
	// Format names the file format and its version, for people.
	Format string
	// Digest identifies the values and the plan, and PayloadDigest the code. Only vyre keeps them apart.
	Digest, PayloadDigest Digest
	Values                []Value
	Modules               []Module
}

// ValueIndex is a position in [Artifact.Values].
type ValueIndex int

// NoValue is the absence of a ValueIndex.
const NoValue ValueIndex = -1

type Value struct {
	ID       uint32
	Name     string
	Lifetime Lifetime
	// Type is the type as WGSL would spell it.
	Type string
	// Layout is nil where it is to be found by compiling a module.
	Layout *spirv.Type
	Shape  Shape
	// CountFrom is the value whose element count a runtime-sized output takes.
	CountFrom ValueIndex
	// Returned is the part that a completion carries; nil for all of it.
	Returned *Range
}

// Lifetime says what becomes of a value. Only Output and Retained values are returned.
type Lifetime uint8

const (
	Constant Lifetime = iota + 1
	Invocation
	Retained
	Output
)

// Shape is the size of a buffer: Fixed bytes, then Count elements that are Stride bytes apart.
type Shape struct {
	Fixed, Stride, Count uint32
	// Runtime says that the count is known only at submission.
	Runtime bool
}

// Bytes is the size with the declared count.
func (s Shape) Bytes() uint64 { return s.BytesFor(uint64(s.Count)) }

func (s Shape) BytesFor(count uint64) uint64 { return uint64(s.Fixed) + count*uint64(s.Stride) }

// CountIn is the number of whole elements in so many bytes.
func (s Shape) CountIn(bytes uint64) uint64 {
	if s.Stride == 0 || bytes < uint64(s.Fixed) {
		return 0
	}
	return (bytes - uint64(s.Fixed)) / uint64(s.Stride)
}

// Range is a half-open range of bytes.
type Range struct{ Start, End uint64 }

func (r Range) Within(size uint64) bool { return r.Start <= r.End && r.End <= size }

type Module struct {
	Source string
	// Options holds the module's name as File, its entry point and its sidecar.
	Options       spirv.Options
	TrapTags      []string
	WorkgroupSize [3]uint32
	// Groups is the pinned grid. If it is zero, there is one invocation for each element of ThreadsFrom, or failing
	// that for each word of the largest buffer that the module may write.
	Groups      [3]uint32
	ThreadsFrom ValueIndex
	Buffers     []Buffer
	// Declared says that Buffers follows the shader's declarations, unused ones included, and not an analysis of its code.
	Declared bool
}

// Buffer is a module's use of a value.
type Buffer struct {
	Value ValueIndex
	Slot  spirv.Slot
	Role  Role
	Shape Shape
	// Kept is the part of a written buffer that is the value from then on; nil for all of it.
	Kept *Range
	// Halves is set for 16-bit elements, which the host packs and vyre's WGSL keeps in a word each.
	Halves Halves
}

type Halves uint8

const (
	UnsignedHalves Halves = iota + 1
	SignedHalves
)

type Role uint8

const (
	// Reads takes the value as it is.
	Reads Role = iota + 1
	// Updates takes the value and replaces it.
	Updates
	// Produces starts from zeros and replaces the value.
	Produces
)
