// Package shadow lays out the hidden buffer in which race checks remember who has touched what. The compiler says what
// a kernel needs, and the planner provides it.
//
// The shadow is an array of 32-bit words, in three parts:
//
//	the records of each storage buffer, in the order of Layout.Buffers    cleared by the host
//	LockWords for each slot                                               cleared by the host
//	the slots, each with the records of one workgroup's memory            cleared by the workgroup that takes it
//
// The host chooses the number of slots, and the kernel finds it from the shadow's length.
package shadow

// LockWords is the size of a slot's lock: its holder, then a count of the invocations that have left it.
const LockWords = 2

// Layout says how much shadow a kernel needs.
type Layout struct {
	Group, Binding uint32
	Buffers        []Buffer
	// SlotWords is the size of a slot, or 0 if no workgroup memory is checked.
	SlotWords uint64
	// MostGroups is how many workgroups the records can tell apart, or 0 if there is no limit.
	MostGroups uint64
}

// Buffer is the size of one storage buffer's records. A storage texture counts as an array of the texels that are bound.
type Buffer struct {
	// Argument is the buffer's position in the module's bindings.
	Argument int
	// ElementWords is for each element of a runtime-sized array, and FixedWords for all else.
	FixedWords, ElementWords uint64
	// Offset and Stride place that array in the buffer, in bytes, as the code declares it.
	Offset, Stride uint64
}

// Sealed is a Layout that only this module can read or make.
type Sealed struct {
	layout *Layout
}

// Seal hides the layout.
func Seal(layout *Layout) Sealed { return Sealed{layout} }

// Open reveals it, or gives nil if the code has no shadow.
func Open(sealed Sealed) *Layout { return sealed.layout }
