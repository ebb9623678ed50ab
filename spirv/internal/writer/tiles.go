package writer

import (
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/tile"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// The IR has no 8-bit integer and no bf16. It gives and takes such components as 32-bit scalars, which are converted here.

var plainComponents = map[tile.Component]ir.TypeID{tile.F16: ir.F16, tile.F32: ir.F32, tile.I32: ir.I32, tile.U32: ir.U32}

func (w *writer) componentType(c tile.Component) id {
	if t, ok := plainComponents[c]; ok {
		return w.typeID(t)
	}
	switch {
	case w.components[c] != 0:
	case c == tile.BF16:
		w.require(spv.CapBFloat16Type)
		w.require(spv.CapBFloat16CooperativeMatrix)
		w.components[c] = w.declare(spv.OpTypeFloat, 16, spv.EncodingBFloat16)
	default:
		w.require(spv.CapInt8)
		w.components[c] = w.declare(spv.OpTypeInt, 8, bit(c.Signed()))
	}
	return w.components[c]
}

func bit(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

func (w *writer) declareTile(t *tile.Type) id {
	return w.declare(spv.OpTypeCooperativeMatrixKHR,
		w.componentType(t.Component), w.uint(uint32(spv.ScopeSubgroup)), w.uint(t.Rows), w.uint(t.Columns), w.uint(uint32(t.Use)))
}

func (w *writer) zeroComponent(t ir.TypeID) id {
	c := w.m.Types[t].Tile.Component
	if plain, ok := plainComponents[c]; ok {
		return w.value(w.m.Zero(plain))
	}
	return w.declareValue(spv.OpConstant, w.componentType(c), 0)
}

// resize converts between a tile's component and the scalar that stands for it. to is the type of one of them.
func (w *writer) resize(of ir.TypeID, to, x id) id {
	info := &w.m.Types[of]
	if _, ok := plainComponents[info.Tile.Component]; ok {
		return x
	}
	return w.emitTyped(forms{spv.OpUConvert, spv.OpSConvert, spv.OpFConvert, 0}.of(info.Elem), to, x)
}

func (w *writer) tileOperation(op spv.Op, t ir.TypeID, args []ir.Value) id {
	switch op {
	case spv.OpCooperativeMatrixLengthKHR:
		return w.emit(op, t, w.typeID(w.m.TypeOf(args[0])))
	case spv.OpCompositeExtract:
		return w.tileComponent(args[0], args[1])
	}
	operands := make([]id, len(args))
	for i, arg := range args {
		if operands[i] = w.value(arg); !w.m.IsTile(arg) {
			operands[i] = w.resize(t, w.componentType(w.m.Types[t].Tile.Component), operands[i])
		}
	}
	if op == spv.OpCooperativeMatrixMulAddKHR {
		// One bit each says that the left, the right, the sum and the result are signed.
		inputs, result := w.m.Types[w.m.TypeOf(args[0])].Tile.Component, w.m.Types[t].Tile.Component
		if signs := 0b0011*bit(inputs.Signed()) | 0b1100*bit(result.Signed()); signs != 0 {
			operands = append(operands, signs)
		}
	}
	return w.emit(op, t, operands...)
}

// tileComponent reads one of the components that this invocation holds. SPIR-V can index them only in memory.
func (w *writer) tileComponent(x, index ir.Value) id {
	t := w.m.TypeOf(x)
	held, component := w.value(w.m.New(ir.Local, t, 0)), w.componentType(w.m.Types[t].Tile.Component)
	w.code.put(spv.OpStore, held, w.value(x))
	pointer := w.emitTyped(spv.OpAccessChain, w.pointer(spv.Function, component), held, w.value(index))
	return w.resize(t, w.typeID(w.m.Types[t].Elem), w.emitTyped(spv.OpLoad, component, pointer))
}

func (w *writer) tileAccess(v ir.Value) id {
	inst, args, path := w.m.Insts[v], w.m.Args(v), w.m.TilePath(v)
	element := w.m.TypeOf(path[0])
	for _, index := range path[1:] {
		member, _ := w.m.Bits(index)
		element = w.m.Part(element, uint32(member))
	}
	pointer, layout, stride := w.address(path, element), w.uint(uint32(inst.Imm)), w.value(args[len(path)])
	if inst.Op == ir.LoadTile {
		return w.emit(spv.OpCooperativeMatrixLoadKHR, inst.Type, w.withAccess(path[0], spv.AccessMakeVisible, pointer, layout, stride)...)
	}
	value := w.value(args[len(args)-1])
	w.code.put(spv.OpCooperativeMatrixStoreKHR, w.withAccess(path[0], spv.AccessMakeAvailable, pointer, value, layout, stride)...)
	return 0
}
