package passes

import "github.com/vkcompute/vkcompute/spirv/internal/ir"

// maxTableWords keeps the buffer to half of what any device can bind.
const maxTableWords = 16 << 20

// HostTables moves the constants that are indexed at run time, and have more scalars than above, to one buffer. It
// returns the contents, or nil if there are none. declare makes the buffer, of the given type.
//
// Each scalar takes a word, or two if it has 64 bits, and there is no padding.
func HostTables(m *ir.Module, above uint32, declare func(ir.TypeID) ir.Value) []uint32 {
	h := tableMover{Builder: ir.Builder{Module: m}, starts: map[ir.Value]uint32{}, sizes: map[ir.TypeID]uint32{}}
	for _, variable := range m.Globals {
		t := m.TypeOf(variable.Value)
		if variable.ReadOnly && variable.Init != 0 && m.Types[t].Scalars > above && len(h.words)+int(h.size(t)) <= maxTableWords {
			h.starts[variable.Value] = uint32(len(h.words))
			h.encode(variable.Init)
		}
	}
	if h.words == nil {
		return nil
	}
	h.buffer = declare(m.Array(ir.U32, 0, 4))
	h.Expand(func(v ir.Value) {
		if m.Op(v) != ir.Load {
			return
		}
		if start, moved := h.starts[m.Args(v)[0]]; moved {
			h.Replace(v, h.read(h.address(start, m.Args(v)), m.TypeOf(v)))
		}
	})
	m.RemoveGlobals(func(variable ir.Variable) bool {
		_, moved := h.starts[variable.Value]
		return moved
	})
	return h.words
}

type tableMover struct {
	ir.Builder
	buffer ir.Value
	words  []uint32
	// starts gives the first word of each variable that is moved, and sizes the words of a type.
	starts map[ir.Value]uint32
	sizes  map[ir.TypeID]uint32
}

func (h *tableMover) size(t ir.TypeID) uint32 {
	if h.Parts(t) == 0 {
		return max(t.Bits()/32, 1)
	}
	if h.sizes[t] == 0 {
		h.sizes[t] = h.offset(t, h.Parts(t))
	}
	return h.sizes[t]
}

// offset counts the words that precede part i of t.
func (h *tableMover) offset(t ir.TypeID, i uint32) (words uint32) {
	if h.Types[t].Kind != ir.StructKind {
		return i * h.size(h.Types[t].Elem)
	}
	for _, member := range h.Types[t].Members[:i] {
		words += h.size(member.Type)
	}
	return words
}

func (h *tableMover) encode(constant ir.Value) {
	t := h.TypeOf(constant)
	for i := range h.Parts(t) {
		h.encode(h.ConstPart(constant, i))
	}
	if h.Parts(t) == 0 {
		bits := h.Insts[constant].Imm
		h.words = append(h.words, []uint32{uint32(bits), uint32(bits >> 32)}[:h.size(t)]...)
	}
}

// address gives the word that a path into a table leads to.
func (h *tableMover) address(start uint32, path []ir.Value) ir.Value {
	t, word := h.TypeOf(path[0]), h.Uint(start)
	for _, index := range path[1:] {
		i, _ := h.Bits(index)
		if h.Types[t].Kind == ir.StructKind {
			word = h.BinaryConst(ir.Add, word, uint64(h.offset(t, uint32(i))))
		} else {
			word = h.Binary(ir.Add, word, h.BinaryConst(ir.Mul, index, uint64(h.offset(t, 1))))
		}
		t = h.Part(t, uint32(i))
	}
	return word
}

// read emits the loads of a t, of which the last instruction gives the whole.
func (h *tableMover) read(word ir.Value, t ir.TypeID) ir.Value {
	after := func(words uint32) ir.Value { return h.BinaryConst(ir.Add, word, uint64(words)) }
	if h.Parts(t) > 0 {
		parts, words := make([]ir.Value, h.Parts(t)), uint32(0)
		for i := range parts {
			part := h.Part(t, uint32(i))
			parts[i] = h.read(after(words), part)
			words += h.size(part)
		}
		return h.Emit(ir.Construct, t, 0, parts...)
	}
	switch low := h.Emit(ir.Load, ir.U32, 0, h.buffer, word); {
	case t == ir.Bool:
		return h.Compare(ir.Equal, low, h.Uint(1))
	case t.Bits() == 16:
		return h.Extract(h.Bitcast(t.Vector(2), low), 0)
	case t.Bits() == 64:
		return h.Bitcast(t, h.Emit(ir.Construct, ir.U32.Vector(2), 0, low, h.read(after(1), ir.U32)))
	default:
		return h.Bitcast(t, low)
	}
}
