package writer

import (
	"encoding/binary"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// layout says whether a type carries offsets and strides. Vulkan wants them in buffers and forbids them in
// workgroup memory, so an array or struct may be declared twice.
type layout uint8

const (
	plain layout = iota
	explicit
)

type pointerKey struct {
	class   spv.StorageClass
	pointee id
}

func isBuffer(class spv.StorageClass) bool {
	return class == spv.StorageBuffer || class == spv.Uniform || class == spv.PushConstant
}

func (w *writer) typeID(t ir.TypeID) id {
	if int(t) < len(w.types[plain]) && w.types[plain][t] != 0 {
		return w.types[plain][t]
	}
	return w.laidOut(t, plain)
}

func (w *writer) laidOut(t ir.TypeID, l layout) id {
	if w.m.Types[t].Kind < ir.ArrayKind {
		l = plain
	}
	if w.types[l] == nil {
		w.types[l] = make([]id, len(w.m.Types))
	}
	if w.types[l][t] == 0 {
		w.types[l][t] = w.declareType(t, l)
	}
	return w.types[l][t]
}

func (w *writer) declare(op spv.Op, operands ...uint32) id {
	result := w.newID()
	w.declarations = append(append(w.declarations, uint32(len(operands)+2)<<16|uint32(op), result), operands...)
	return result
}

func (w *writer) declareType(t ir.TypeID, l layout) id {
	info := &w.m.Types[t]
	switch info.Kind {
	case ir.ScalarKind:
		return w.declareScalar(t)
	case ir.VectorKind:
		return w.declare(spv.OpTypeVector, w.typeID(info.Elem), info.Len)
	case ir.MatrixKind:
		return w.declare(spv.OpTypeMatrix, w.typeID(info.Elem), info.Len)
	case ir.TileKind:
		return w.declareTile(info.Tile)
	case ir.ImageKind:
		return w.declareImage(info.Elem, info.Image)
	case ir.SamplerKind:
		return w.declare(spv.OpTypeSampler)
	case ir.ArrayKind:
		var array id
		if info.Len == 0 {
			array = w.declare(spv.OpTypeRuntimeArray, w.laidOut(info.Elem, l))
		} else {
			array = w.declare(spv.OpTypeArray, w.laidOut(info.Elem, l), w.uint(info.Len))
		}
		if l == explicit {
			w.decorate(array, spv.DecorateArrayStride, info.Stride)
		}
		return array
	case ir.StructKind:
		return w.declareStruct(info.Name, info.Members, l)
	default:
		return w.declare(spv.OpTypeVoid)
	}
}

func (w *writer) declareScalar(t ir.TypeID) id {
	switch t {
	case ir.Bool:
		return w.declare(spv.OpTypeBool)
	case ir.F16:
		w.require(spv.CapFloat16)
	case ir.F64:
		w.require(spv.CapFloat64)
	case ir.U64, ir.I64:
		w.require(spv.CapInt64)
	case ir.U16, ir.I16:
		w.require(spv.CapInt16)
	}
	switch {
	case t.Float():
		return w.declare(spv.OpTypeFloat, t.Bits())
	case t.Signed():
		return w.declare(spv.OpTypeInt, t.Bits(), 1)
	default:
		return w.declare(spv.OpTypeInt, t.Bits(), 0)
	}
}

func (w *writer) declareStruct(name string, members []ir.Member, l layout) id {
	parts := make([]id, len(members))
	for i, member := range members {
		parts[i] = w.laidOut(member.Type, l)
	}
	result := w.declare(spv.OpTypeStruct, parts...)
	w.name(result, name)
	for i, member := range members {
		if member.Name != "" {
			w.names.putText(spv.OpMemberName, []uint32{result, uint32(i)}, shorten(member.Name))
		}
		if l == plain {
			continue
		}
		w.decorations.put(spv.OpMemberDecorate, result, uint32(i), uint32(spv.DecorateOffset), member.Offset)
		inner := &w.m.Types[member.Type]
		for inner.Kind == ir.ArrayKind {
			inner = &w.m.Types[inner.Elem]
		}
		if inner.Kind == ir.MatrixKind {
			w.decorations.put(spv.OpMemberDecorate, result, uint32(i), uint32(spv.DecorateColMajor))
			w.decorations.put(spv.OpMemberDecorate, result, uint32(i), uint32(spv.DecorateMatrixStride), inner.Stride)
		}
	}
	return result
}

func (w *writer) pointer(class spv.StorageClass, pointee id) id {
	key := pointerKey{class, pointee}
	result, ok := w.pointers[key]
	if !ok {
		result = w.declare(spv.OpTypePointer, uint32(class), pointee)
		w.pointers[key] = result
	}
	return result
}

// funcType declares a function type from its result and parameter types. SPIR-V forbids declaring one twice.
func (w *writer) funcType(signature []id) id {
	key := make([]byte, 0, 64)
	for _, t := range signature {
		key = binary.LittleEndian.AppendUint32(key, t)
	}
	result, ok := w.funcTypes[string(key)]
	if !ok {
		result = w.declare(spv.OpTypeFunction, signature...)
		w.funcTypes[string(key)] = result
	}
	return result
}

// declareValue declares a constant or a module-scope variable.
func (w *writer) declareValue(op spv.Op, t id, operands ...uint32) id {
	result := w.newID()
	w.declarations = append(append(w.declarations, uint32(len(operands)+3)<<16|uint32(op), t, result), operands...)
	return result
}

func (w *writer) uint(n uint32) id { return w.value(w.m.Uint(n)) }

// maxSpelledZeros is the most parts with which a zero value is written part by part, as glslang does. SwiftShader's
// optimiser (SPIRV-Tools 2026.4) miscomputes with the scalars that it takes from an OpConstantNull.
const maxSpelledZeros = 1024

func (w *writer) declareConstant(v ir.Value) id {
	inst := w.m.Insts[v]
	t, count := w.typeID(inst.Type), w.m.Parts(inst.Type)
	switch {
	case w.m.IsTile(v):
		return w.declareValue(spv.OpConstantComposite, t, w.zeroComponent(inst.Type))
	case inst.Op == ir.Const && count > maxSpelledZeros:
		return w.declareValue(spv.OpConstantNull, t)
	case count > 0:
		w.limit("parts in one constant", int(count), maxInstructionWords-3)
		parts := make([]id, count)
		for i := range parts {
			parts[i] = w.value(w.m.ConstPart(v, uint32(i)))
		}
		return w.declareValue(spv.OpConstantComposite, t, parts...)
	case inst.Type == ir.Bool && inst.Imm != 0:
		return w.declareValue(spv.OpConstantTrue, t)
	case inst.Type == ir.Bool:
		return w.declareValue(spv.OpConstantFalse, t)
	case inst.Type == ir.I16: // SPIR-V extends a signed literal to the whole word
		return w.declareValue(spv.OpConstant, t, uint32(int16(inst.Imm)))
	case inst.Type.Bits() == 64:
		return w.declareValue(spv.OpConstant, t, uint32(inst.Imm), uint32(inst.Imm>>32))
	default:
		return w.declareValue(spv.OpConstant, t, uint32(inst.Imm))
	}
}

// wrapped reports whether the variable v is declared inside a struct that the IR does not have.
func (w *writer) wrapped(v ir.Value) bool {
	variable := w.m.Variable(v)
	return variable != nil && isBuffer(variable.Class) && w.m.Types[w.m.TypeOf(v)].Kind != ir.StructKind
}

func (w *writer) global(variable *ir.Variable) {
	t := w.m.TypeOf(variable.Value)
	operands := []uint32{uint32(variable.Class)}
	var pointee id
	if isBuffer(variable.Class) {
		pointee = w.block(variable)
	} else {
		pointee = w.typeID(t)
	}
	if variable.Init != 0 {
		operands = append(operands, w.value(variable.Init))
	}
	result := w.declareValue(spv.OpVariable, w.pointer(variable.Class, pointee), operands...)
	w.values[variable.Value] = result
	w.name(result, variable.Name)
	if variable.Class == spv.StorageBuffer || variable.Class == spv.Uniform || variable.Class == spv.UniformConstant {
		w.decorate(result, spv.DecorateDescriptorSet, variable.Group)
		w.decorate(result, spv.DecorateBinding, variable.Binding)
	}
	if image := w.m.Types[t].Image; variable.ReadOnly && (variable.Class == spv.StorageBuffer || image != nil && image.Storage) {
		w.decorate(result, spv.DecorateNonWritable)
	}
	if variable.WriteOnly {
		w.decorate(result, spv.DecorateNonReadable)
	}
	if variable.Coherent && !w.m.HasTiles {
		w.decorate(result, spv.DecorateCoherent)
	}
	if variable.Volatile && !w.m.HasTiles {
		w.decorate(result, spv.DecorateVolatile)
	}
}

// block declares a buffer's outermost struct. A Block may not nest, so it is declared apart from the type's other uses.
func (w *writer) block(variable *ir.Variable) id {
	t := w.m.TypeOf(variable.Value)
	name, members := w.m.Types[t].Name, w.m.Types[t].Members
	if w.wrapped(variable.Value) {
		members = []ir.Member{{Name: variable.TypeNote, Type: t}}
	}
	if w.m.Types[t].Has16Bit {
		w.require(spv.CapStorageBuffer16Bit)
		if variable.Class == spv.Uniform {
			w.require(spv.CapUniformAndStorageBuffer16Bit)
		}
	}
	key := blockKey{t, variable.TypeNote, variable.Class, variable.ReadOnly, variable.Coherent, variable.Volatile}
	if w.blocks[key] == 0 {
		w.blocks[key] = w.declareStruct(name, members, explicit)
		w.decorate(w.blocks[key], spv.DecorateBlock)
	}
	return w.blocks[key]
}

// blockKey says which buffers may share a Block: only those that are decorated alike. If a written buffer shares one
// with a NonWritable buffer, NVIDIA's driver (580) lets a load that follows a store give the old value.
type blockKey struct {
	contents                     ir.TypeID
	typeNote                     string
	class                        spv.StorageClass
	readOnly, coherent, volatile bool
}

func (w *writer) input(which spv.BuiltIn) id {
	for _, in := range w.inputs {
		if in.which == which {
			return in.variable
		}
	}
	if which >= spv.SubgroupSize {
		w.require(spv.CapGroupNonUniform)
	}
	variable := w.declareValue(spv.OpVariable, w.pointer(spv.Input, w.typeID(ir.BuiltinType(which))), uint32(spv.Input))
	w.decorate(variable, spv.DecorateBuiltIn, uint32(which))
	w.inputs = append(w.inputs, input{which, variable})
	return variable
}
