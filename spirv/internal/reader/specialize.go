package reader

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/vkcompute/vkcompute/internal/override"
	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/internal/spv"
)

// Specialize replaces each specialisation constant with a plain one of the same id, so that reflection and the driver
// see the same sizes. The values are given by name or by decimal id. It returns any warnings.
func (e *Entry) Specialize(given map[string]override.Value) (warnings []string, err error) {
	values, warnings, err := e.settle(given)
	if err != nil {
		return nil, err
	}
	s := specializer{
		folder: folder{e, map[uint32]bool{}}, before: &Binary{definitions: maps.Clone(e.definitions)}, measured: e.measuredTypes(),
	}
	original := e.globals
	e.globals = make([]Instruction, 0, len(original))
	for _, in := range original {
		switch in.Op() {
		case spv.OpSpecConstantTrue, spv.OpSpecConstantFalse, spv.OpSpecConstant:
			value, isSet := values[in[2]]
			if !isSet {
				value, _ = e.scalar(in[2])
			}
			e.declare(value.declaration(in[2]))
		case spv.OpSpecConstantComposite, spv.OpConstantComposite:
			s.composite(in)
		case spv.OpSpecConstantOp:
			s.fold(operationOf(in))
		case spv.OpTypeArray:
			s.array(in)
		default:
			e.globals = append(e.globals, in)
		}
		if e.failure != nil {
			return nil, e.failure
		}
	}
	return warnings, s.findWorkgroupSize()
}

type specializer struct {
	folder
	// before has the definitions as they were, to find which constants are behind a bad size.
	before   *Binary
	measured map[uint32]bool
}

func (s *specializer) composite(in Instruction) {
	if t := s.definitions[in[1]]; t.Op() == spv.OpTypeArray && int(s.Length(t)) != len(in)-3 {
		s.fail(s.badSize(s.before.definitions[in[1]][3], fmt.Sprintf("an array of %d elements is initialised with %d", s.Length(t), len(in)-3)))
	}
	s.declare(instruction(spv.OpConstantComposite, in[1:]))
}

func (s *specializer) array(in Instruction) {
	id, lengthID := in[1], in[3]
	if _, problem := s.size(lengthID); problem != "" {
		length, _ := s.scalar(lengthID)
		// A shader may keep an array of its own behind "if (N > 0)".
		isTurnedOff := length.bits == 0 && !s.undefined[lengthID] && !s.measured[id]
		if length.op != spv.OpTypeInt || s.used[id] && !isTurnedOff {
			s.fail(s.badSize(lengthID, "the length of an array is "+problem))
			return
		}
		// No element of it is needed, but the type stays in the code and must be valid.
		in = instruction(spv.OpTypeArray, in[1:3], []uint32{s.declare(length.of(1).declaration(s.newID()))})
	}
	s.declare(in)
}

// measuredTypes finds the types in buffers and workgroup memory, whose sizes a host is told.
func (e *Entry) measuredTypes() map[uint32]bool {
	return e.closure(slices.DeleteFunc(slices.Clone(e.Variables), func(id uint32) bool {
		return !e.used[id] || spv.StorageClass(e.definitions[id][3]) == spv.Private
	}))
}

// size reads a count, or says what it is instead.
func (s *specializer) size(id uint32) (count uint32, problem string) {
	switch value, ok := s.scalar(id); {
	case !ok || value.op != spv.OpTypeInt:
		return 0, "not an integer"
	case s.undefined[id]:
		return 0, "the result of a division by zero or of a shift past the width"
	case value.bits == 0 || value.bits > math.MaxUint32 || value.isSigned && value.signed() < 0:
		return 0, value.text()
	default:
		return uint32(value.bits), ""
	}
}

// badSize blames the constants that an id depends on.
func (s *specializer) badSize(id uint32, fault string) error {
	reached := s.before.closure([]uint32{id})
	causes := slices.DeleteFunc(slices.Clone(s.Constants), func(c *Constant) bool {
		return !slices.ContainsFunc(c.declarations, func(id uint32) bool { return reached[id] })
	})
	if len(causes) == 0 {
		return Malformed("%s", fault)
	}
	return remedy.Errorf("give another value to the specialisation constant "+list(causes), "%s", fault)
}

func (s *specializer) findWorkgroupSize() error {
	ids, sources := s.sizeIDs, s.sizeIDs
	if len(ids) == 1 {
		vector := ids[0]
		ids = []uint32{s.part(vector, 0), s.part(vector, 1), s.part(vector, 2)}
		if sources = ids; s.before.definitions[vector].Op() == spv.OpSpecConstantOp {
			sources = []uint32{vector, vector, vector}
		}
	}
	for axis, id := range ids {
		var problem string
		if s.WorkgroupSize[axis], problem = s.size(id); problem != "" {
			return s.badSize(sources[axis], fmt.Sprintf("the workgroup size in %c is %s", "xyz"[axis], problem))
		}
	}
	if slices.Contains(s.WorkgroupSize[:], 0) {
		return Malformed("entry point %q has the workgroup size %v", s.EntryName, s.WorkgroupSize)
	}
	return s.failure
}

// AddressedStructs lists the struct types that the entry point reaches by address.
func (e *Entry) AddressedStructs() (ids []uint32) {
	for _, in := range e.globals {
		if in.Op() == spv.OpTypePointer && e.used[in[1]] && e.IsAddress(in[1]) && e.definitions[in[3]].Op() == spv.OpTypeStruct {
			ids = append(ids, in[3])
		}
	}
	return ids
}
