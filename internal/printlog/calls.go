package printlog

import (
	"fmt"

	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
)

// How a module spells a call: as instruction Instruction of one of the two sets, with the format and then the values.
const (
	Extension   = "SPV_KHR_non_semantic_info"
	StandardSet = "NonSemantic.DebugPrintf"
	// PlacedSet is for code that works out global_invocation_id for itself, and gives that before the format.
	PlacedSet   = "NonSemantic.vkcompute.DebugPrintfAt"
	Instruction = 1
)

// IsSet reports whether an instruction set prints.
func IsSet(name string) bool { return name == StandardSet || name == PlacedSet }

// Call is an instruction that prints.
type Call struct {
	Site
	// Result is the instruction's id, and Invocation that of global_invocation_id, or 0.
	Result, Invocation uint32
	Values             []Value
	// Problem says why the call cannot print, or is empty.
	Problem string
}

// Value is an operand of a Call, with the id of its components' type.
type Value struct {
	Operand
	ID, ScalarType uint32
	// Widened says that the value is made of f16, and is recorded as f32. That is the last resort, as a driver may flush
	// a subnormal in the conversion, or skip an earlier rounding to f16.
	Widened bool
}

// IsImported reports whether a module has an instruction set that prints. It reads only the module's start.
func IsImported(code []uint32) bool {
	for in := range spirvcode.All(code) {
		if prints := in.Op() == spv.OpExtInstImport && IsSet(in.Text(2)); prints || in.Op() == spv.OpMemoryModel {
			return prints
		}
	}
	return false
}

// Calls lists the calls in a module.
func Calls(code []uint32) (calls []Call) {
	if !IsImported(code) {
		return nil
	}
	s := scanner{sets: map[uint32]string{}, texts: map[uint32]string{}, types: map[uint32]Value{}, typeOf: map[uint32]uint32{}}
	for in := range spirvcode.All(code) {
		if s.note(in); in.Op() == spv.OpExtInst && s.sets[in.Word(3)] != "" {
			calls = append(calls, s.call(in))
		}
	}
	return calls
}

type scanner struct {
	sets, texts map[uint32]string
	// types holds the types that can be printed, and typeOf the type of each value that has one of them.
	types  map[uint32]Value
	typeOf map[uint32]uint32
	// line is the OpLine in force, or nil.
	line spirvcode.Instruction
	// hasHalves says that the module can do more with an f16 than convert it.
	hasHalves bool
}

func (s *scanner) note(in spirvcode.Instruction) {
	id := in.Word(1)
	scalar := func(class Class, bits uint32) {
		if bits == 8 && class != Float || bits == 16 || bits == 32 || bits == 64 {
			s.types[id] = Value{Operand: Operand{class, bits, 1}, ScalarType: id}
		}
	}
	switch in.Op() {
	case spv.OpCapability:
		s.hasHalves = s.hasHalves || id == uint32(spv.CapFloat16)
	case spv.OpExtInstImport:
		if name := in.Text(2); IsSet(name) {
			s.sets[id] = name
		}
	case spv.OpString:
		s.texts[id] = in.Text(2)
	case spv.OpLine:
		s.line = in
	case spv.OpNoLine, spv.OpFunctionEnd:
		s.line = nil
	case spv.OpTypeBool:
		scalar(Bool, 32)
	case spv.OpTypeInt:
		scalar([...]Class{Unsigned, Signed}[in.Word(3)&1], in.Word(2))
	case spv.OpTypeFloat:
		if len(in) == 3 { // or else it names an encoding of its own
			scalar(Float, in[2])
		}
	case spv.OpTypePointer:
		if in.Word(2) == uint32(spv.PhysicalStorageBuffer) {
			scalar(Address, 64)
		}
	case spv.OpTypeVector:
		if t, known := s.types[in.Word(2)]; known && in.Word(3) >= 2 && in.Word(3) <= 4 {
			t.Lanes = int(in[3])
			s.types[id] = t
		}
	default:
		if _, known := s.types[id]; known { // a result's type comes just before its id
			s.typeOf[in.Word(2)] = id
		}
	}
}

func (s *scanner) call(in spirvcode.Instruction) Call {
	call := Call{Result: in[2], Site: Site{File: s.texts[s.line.Word(1)], Line: int(s.line.Word(2)), Column: int(s.line.Word(3))}}
	at := 5
	if s.sets[in[3]] == PlacedSet {
		call.Invocation, at = in.Word(at), at+1
	}
	text, hasText := s.texts[in.Word(at)]
	if !hasText || in.Word(4) != Instruction {
		call.Problem = "debugPrintfEXT will not print: it has no format"
	} else if problem := s.bind(&call, text, in[at+1:]); problem != "" {
		call.Problem = fmt.Sprintf("debugPrintfEXT(%.80q) will not print: %s", text, problem)
	}
	return call
}

func (s *scanner) bind(call *Call, text string, values []uint32) (problem string) {
	format, fault := Parse(text)
	if fault != nil {
		return fault.Message
	}
	if len(format.Specifiers) != len(values) {
		return fmt.Sprintf("the numbers of its specifiers and its values differ, at %d and %d", len(format.Specifiers), len(values))
	}
	scalars := 0
	for i, id := range values {
		value, printable := s.types[s.typeOf[id]]
		value.ID, scalars = id, scalars+value.Lanes
		if value.Widened = value.Class == Float && value.Bits == 16 && !s.hasHalves; value.Widened {
			value.Bits = 32
		}
		switch specifier := &format.Specifiers[i]; {
		case !printable:
			return fmt.Sprintf("value %d is not a scalar or a vector", i+1)
		case !specifier.Bind(value.Operand):
			return fmt.Sprintf("%s does not fit the type of value %d", specifier.Text, i+1)
		case scalars > MaxScalars:
			return fmt.Sprintf("it has more than the limit of %d numbers", MaxScalars)
		}
		call.Values = append(call.Values, value)
	}
	call.Format = format
	return ""
}
