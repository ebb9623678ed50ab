package reader

import (
	"fmt"

	"github.com/vkcompute/vkcompute/internal/spv"
)

const (
	// maxAddedWords bounds what rewriting may add, since a short instruction can stand for a copy of a huge array.
	maxAddedWords = 1 << 20
	maxParts      = 1<<16 - 1 - 3 // of a composite, which is made by one instruction
	maxDepth      = 255
)

// additions is what rewriting has added to a module.
type additions struct {
	addedWords int
	// known finds the booleans, integers and vector types, which may be declared only once, and the added constants.
	known        map[[3]uint32]uint32
	capabilities map[spv.Capability]bool
	// failure is the first error. Later steps go on with id 0, which nothing defines, and so end soon.
	failure error
}

func newAdditions(b *Binary) additions {
	a := additions{known: map[[3]uint32]uint32{}, capabilities: map[spv.Capability]bool{}}
	for _, in := range b.globals {
		if op := in.Op(); op == spv.OpTypeBool || op == spv.OpTypeInt || op == spv.OpTypeVector {
			a.known[[3]uint32{uint32(op), in.Word(2), in.Word(3)}] = in[1]
		}
	}
	return a
}

func (a *additions) fail(err error) {
	if a.failure == nil {
		a.failure = err
	}
}

// spend accounts for added words, and reports whether to go on.
func (a *additions) spend(words int) bool {
	if a.addedWords += words; a.addedWords > maxAddedWords {
		a.fail(Unsupported(fmt.Sprintf("copies of composites that take over %d words to spell out", maxAddedWords),
			"copy large arrays in a loop"))
	}
	return a.failure == nil
}

func (e *Entry) newID() uint32 {
	e.header[3]++
	return e.header[3] - 1
}

// declare puts a declaration after all others, and makes it the definition of its id.
func (e *Entry) declare(in Instruction) (id uint32) {
	id = in[spv.FormOf(in.Op()).Result]
	e.globals, e.definitions[id] = append(e.globals, in), in
	return id
}

// declareType takes a type of at most two operands.
func (e *Entry) declareType(op spv.Op, operands ...uint32) uint32 {
	key := [3]uint32{uint32(op)}
	copy(key[1:], operands)
	if e.known[key] == 0 {
		e.known[key] = e.declare(instruction(op, []uint32{e.newID()}, operands))
	}
	return e.known[key]
}

// declareBlank declares an OpConstantNull or an OpUndef.
func (e *Entry) declareBlank(op spv.Op, ofType uint32) uint32 {
	key := [3]uint32{uint32(op), ofType}
	if e.known[key] == 0 {
		e.known[key] = e.declare(instruction(op, []uint32{ofType, e.newID()}))
	}
	return e.known[key]
}

// partTypes returns the type of each part of a composite type, or nil for any other.
func (e *Entry) partTypes(id uint32) []uint32 {
	var count uint64
	t := e.definitions[id]
	switch t.Op() {
	case spv.OpTypeStruct:
		count = uint64(len(t) - 2)
	case spv.OpTypeVector, spv.OpTypeMatrix:
		count = uint64(t[3])
	case spv.OpTypeArray:
		length, _ := e.scalar(t[3])
		count = length.bits
	default:
		return nil
	}
	if count > maxParts {
		e.fail(Unsupported(fmt.Sprintf("a copy of an array of %d elements", count), "copy large arrays in a loop"))
	}
	if !e.spend(int(min(count, maxParts))) {
		return nil
	}
	types := make([]uint32, count)
	for i := range types {
		if types[i] = t[2]; t.Op() == spv.OpTypeStruct {
			types[i] = t[2+i]
		}
	}
	return types
}
