package trapsidecar

import (
	"fmt"
	"strings"

	"github.com/vkcompute/vkcompute/internal/trapdetail"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Error is a trap. When several invocations trap, it describes one of them.
type Error struct {
	Site
	// Address is the value that the kernel supplied, or the index that was out of bounds.
	Address uint32
	// Code is the tag's number, from 1.
	Code uint32
	// Lane is global_invocation_id.x.
	Lane uint32
	// Invocation is global_invocation_id. A trap that the shader wrote itself records only x.
	Invocation [3]uint32
	// Length is the length that an index exceeded, the number of passes that a loop did, or a subgroup matrix's stride.
	Length uint32
	// Step is the position of the dispatch in its batch, from 0.
	Step int
	// Origin names that step. It is zero for a kernel that ran by itself, without a label.
	Origin vkerr.Origin

	details trapdetail.Words
	race    *Race
}

// Error says what happened, where, and what to do.
func (e *Error) Error() string {
	var text strings.Builder
	if e.Line > 0 {
		fmt.Fprintf(&text, "%s:%d:%d: ", e.File, e.Line, e.Column)
	}
	fault, fix := e.describe()
	text.WriteString(fault)
	if e.Line > 0 {
		fmt.Fprintf(&text, ", invocation (%d, %d, %d)", e.Invocation[0], e.Invocation[1], e.Invocation[2])
	}
	if e.Step > 0 || e.Origin != (vkerr.Origin{}) {
		text.WriteString(", " + e.Origin.Describe(e.Step))
	}
	return text.String() + ". Fix: " + fix
}

func (e *Error) describe() (fault, fix string) {
	switch e.Kind {
	case OutOfBounds:
		if e.texelForm() != 0 {
			place, size := e.describeTexel()
			return fmt.Sprintf("%s is out of bounds for %s (%s)", place, e.Variable, size),
				"guard or clamp the coordinates with textureDimensions, or bind a larger texture"
		}
		return fmt.Sprintf("index %d is out of bounds for %s (length %d)", e.Address, e.Variable, e.Length),
			"guard the index, or bind a longer buffer"
	case DivisionByZero:
		return "integer division by zero", "guard the divisor"
	case LoopBudget:
		return fmt.Sprintf("loop ran past its budget of %d passes", e.Length),
			"check the loop's exit condition, or raise the loop budget"
	case DriverLoopLimit:
		return fmt.Sprintf("the driver ended a loop at its limit of %d passes for each invocation", e.Length),
			"use a GPU or lavapipe from Mesa 26 or later, or spread the work over more invocations"
	case NotFinite:
		return e.describeNotFinite(), "keep the operands in the operation's range, or compute in a wider type"
	case NaNLoaded:
		return e.describeNaNLoaded(), "correct the input, or turn finite checks on for the kernel that wrote it"
	case DataRace:
		return e.race.describe()
	case RaceCheckLimit:
		return fmt.Sprintf("race checks can follow this kernel through at most %d %s", e.Length, e.Variable), "check it on a smaller input"
	case MisalignedMatrix:
		return fmt.Sprintf("a subgroup matrix in %s is misaligned at offset %d with stride %d", e.Variable, e.Address, e.Length),
			"start each of its rows, or columns if it is column-major, at a multiple of 16 bytes"
	case ShortMatrixStride:
		return fmt.Sprintf("a subgroup matrix in %s has a stride of %d, and needs at least %d", e.Variable, e.Address, e.Length),
			"give the distance between its rows, or between its columns if it is column-major"
	case Explicit, Assertion:
	}
	return fmt.Sprintf("dispatch trapped: address=%d, tag_code=%d, lane=%d, tag=`%s`", e.Address, e.Code, e.Lane, e.Tag),
		"correct the input or the kernel that raised this tag"
}
