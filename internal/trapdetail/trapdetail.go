// Package trapdetail lays out the words that some kinds of trap add to the sidecar. The compiler writes them, and package
// trapsidecar reads them.
package trapdetail

// Count is how many words follow the sidecar's own.
const Count = 8

// Words are the details of one trap.
type Words = [Count]uint32

// Rank orders floats by how far they are from being ordinary numbers.
type Rank uint32

const (
	Finite Rank = iota
	Infinite
	NaN
)

// The details of a trap of the kind NotFinite.
const (
	ResultRank   = iota // a Rank
	OperandForms        // how many operands there are, in the bits of OperandCountMask, and their WideOperand bits
	OperandBits         // two words for each operand, the low one first

	OperandCountMask = 3
)

// WideOperand is the bit of OperandForms that says that an operand is an f64, and not an f32.
func WideOperand(operand int) uint32 { return (OperandCountMask + 1) << operand }

// IsIndexed is the first detail of a trap of the kind NaNLoaded. It is 1 if the trap's address is an index.
const IsIndexed = 0
