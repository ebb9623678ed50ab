// Package trapsidecar holds [Error], which a call returns when its kernel traps: when an assert fails, say, or a check
// finds a bad index. Most programs need nothing else from here.
//
// A kernel reports a trap in a small buffer, called the sidecar, which this package decodes. The first invocation to
// change the flag from 0 to 1 fills in the rest, so all words come from one invocation. A shader may declare the sidecar
// and write the first four words itself. The compiler's own traps write eight, and some add details after those.
package trapsidecar

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute/internal/trapdetail"
)

// The sidecar's 32-bit words.
const (
	WordFlag    = iota // not 0 once an invocation has trapped
	WordAddress        // any value that the kernel supplies; the index, for a bad index
	WordCode           // the tag's code, from 1
	WordLane           // global_invocation_id.x
	WordSite           // 1 + the position of the Site; 0 for a trap that the shader wrote itself
	WordLength         // the length that a bad index exceeded, or the budget that a loop did
	WordLaneY          // global_invocation_id.y
	WordLaneZ          // global_invocation_id.z
)

// Sizes in bytes.
const (
	HeaderSize = 4 * WordSite        // the words that every trap writes
	Size       = 4 * (WordLaneZ + 1) // the words that the compiler's traps write; see SizeFor
)

// UnknownTag is the tag of a trap whose code is in no table.
const UnknownTag = "unknown Node::Trap tag code"

// Kind is the cause of a trap.
type Kind uint8

// The causes.
const (
	Explicit          Kind = iota // trap(), or the shader's own write to the sidecar
	Assertion                     // assert()
	OutOfBounds                   // checked mode: an index past the end, or a texel outside its texture
	DivisionByZero                // checked mode: an integer division or remainder by zero
	LoopBudget                    // checked mode: a loop past its budget
	DriverLoopLimit               // the driver ended a loop early, so the results are wrong
	NotFinite                     // finite checks: an operation made a NaN, or made an infinity of finite operands
	NaNLoaded                     // finite checks: a NaN came from a buffer or a texture, or from an integer's bits
	DataRace                      // race checks: two invocations touched one place, one of them wrote, and nothing orders them
	RaceCheckLimit                // race checks: the kernel had more barriers or workgroups than they can follow
	MisalignedMatrix              // a subgroup matrix lay at an offset or a stride that devices cannot take, and could not be copied
	ShortMatrixStride             // checked mode: a subgroup matrix's stride was less than its rows or columns take
)

// hasDetails reports whether a trap here writes more words after the first [Size] bytes.
func (s Site) hasDetails() bool {
	return s.Kind >= NotFinite && s.Kind <= RaceCheckLimit || s.isTexelAccess()
}

// SizeFor gives the bytes that the sidecar of a module with these sites needs.
func SizeFor(sites []Site) int {
	switch {
	case len(sites) == 0:
		return HeaderSize
	case slices.ContainsFunc(sites, Site.hasDetails):
		return Size + 4*trapdetail.Count
	default:
		return Size
	}
}

// Site is a place in the source that can trap.
type Site struct {
	Kind Kind
	// Tag is the text given to trap or assert, or else a short name of the Kind.
	Tag string
	// Variable is what was indexed, loaded or computed, as the source spells it.
	Variable string
	// File, Line and Column are empty where the place is not known.
	File         string
	Line, Column int
}

// Decode reads a sidecar. It returns nil, nil if nothing trapped. tags names the codes, from 1, that the shader
// writes itself, and sites describes the compiler's traps. Too few bytes are an error, never "no trap".
func Decode(sidecar []byte, tags []string, sites []Site) (*Error, error) {
	word := func(i int) uint32 { return binary.LittleEndian.Uint32(sidecar[4*i:]) }
	if len(sidecar) >= 4 && word(WordFlag) == 0 {
		return nil, nil
	}
	if len(sidecar) < HeaderSize {
		return nil, fmt.Errorf("the trap sidecar has %d bytes and needs %d. Fix: read back all of it", len(sidecar), HeaderSize)
	}
	trap := &Error{Site: Site{Tag: UnknownTag}, Address: word(WordAddress), Code: word(WordCode), Lane: word(WordLane)}
	trap.Invocation[0] = trap.Lane
	if len(sidecar) >= Size && inTable(word(WordSite), len(sites)) {
		trap.Site = sites[word(WordSite)-1]
		trap.Length = word(WordLength)
		trap.Invocation[1], trap.Invocation[2] = word(WordLaneY), word(WordLaneZ)
		for i := range min(len(trap.details), (len(sidecar)-Size)/4) {
			trap.details[i] = word(Size/4 + i)
		}
		if trap.Kind == DataRace {
			trap.decodeRace(sites)
		}
	} else if inTable(trap.Code, len(tags)) {
		trap.Tag = tags[trap.Code-1]
	}
	return trap, nil
}

func inTable(number uint32, length int) bool { return number >= 1 && uint64(number) <= uint64(length) }
