package lower

import (
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/lower/softmath"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
)

// softLinker lowers the functions of package softmath into a shader's module, each when it is first called.
type softLinker struct {
	libraries map[*softmath.Library]*lowerer
	linked    map[softmath.Name]ir.FuncID
	// mulHigh is that of the library that is being lowered.
	mulHigh *sem.Func
	// wordPair is the type of a whole product: its low word, then its high one.
	wordPair ir.TypeID
}

// lowererOf gives the lowerer for a library's functions.
func (l *lowerer) lowererOf(library *softmath.Library) *lowerer {
	if l.soft == nil {
		l.soft = &softLinker{
			libraries: map[*softmath.Library]*lowerer{}, linked: map[softmath.Name]ir.FuncID{},
			wordPair: l.NewStruct("", []ir.Member{{Type: ir.U32}, {Type: ir.U32, Offset: 4}}),
		}
	}
	if l.soft.libraries[library] == nil {
		// The copy shares the module and its tables, but nothing that is numbered by the program. It has no options, so
		// checked mode adds no traps.
		own := *l
		own.Builder, own.program, own.options = ir.Builder{Module: l.Module}, library.Program(), Options{}
		own.typeIDs, own.instances = make([]ir.TypeID, own.program.Types.Count()), map[string]ir.FuncID{}
		own.steps, own.stack, own.queue = make([]step, 1), nil, nil
		own.measureFuncs()
		l.soft.libraries[library] = &own
	}
	return l.soft.libraries[library]
}

func (l *lowerer) link(library *softmath.Library, name softmath.Name, result ir.TypeID) ir.FuncID {
	own := l.lowererOf(library)
	id, ok := l.soft.linked[name]
	if !ok {
		target := &ir.Func{Name: string(name), Result: result}
		id = l.AddFunc(target)
		l.soft.linked[name], l.soft.mulHigh = id, library.Func(softmath.MulHigh)
		for own.queue = append(own.queue, instance{source: library.Func(name), target: target}); len(own.queue) > 0; own.queue = own.queue[1:] {
			own.queue[0].target.Exact = true
			own.instance(own.queue[0])
		}
	}
	return id
}

func (l *lowerer) mulHigh(operands []ir.Value) ir.Value {
	return l.Extract(l.Native(spv.OpUMulExtended, l.soft.wordPair, operands...), 1)
}

// callWithBits calls a function of a library, whose parameters and result are the bits of scalars.
func (l *lowerer) callWithBits(library *softmath.Library, name softmath.Name, bits ir.TypeID, args []ir.Value) ir.Value {
	words := make([]ir.Value, len(args))
	for i, arg := range args {
		words[i] = l.Bitcast(bits, arg)
	}
	return l.Emit(ir.Call, bits, uint64(l.link(library, name, bits)), words...)
}

// softCall calls a function of softmath with the bits of 32-bit scalars, and gives the bits of its result.
func (l *lowerer) softCall(name softmath.Name, args ...ir.Value) ir.Value {
	return l.callWithBits(softmath.Single, name, ir.U32, args)
}

// softFloat applies a function of softmath to scalars or vectors of f32, or to those of f16 by way of f32.
func (l *lowerer) softFloat(name softmath.Name, args ...ir.Value) ir.Value {
	t := l.TypeOf(args[0])
	return l.byLanes(t, args, func(operands []ir.Value) ir.Value {
		for i, operand := range operands {
			if l.TypeOf(operand) == ir.F16 {
				operands[i] = l.convert(ir.F32, operand)
			}
		}
		return l.convert(t.Scalar(), l.Bitcast(ir.F32, l.softCall(name, operands...)))
	})
}

// softDouble applies a function of softmath to scalars or vectors of f64.
func (l *lowerer) softDouble(name softmath.Name, args ...ir.Value) ir.Value {
	return l.byLanes(l.TypeOf(args[0]), args, func(operands []ir.Value) ir.Value {
		return l.Bitcast(ir.F64, l.callWithBits(softmath.Double, name, ir.U32.Vector(2), operands))
	})
}

// byLanes is byLane for several operands of the same shape. The operation may change the slice that it is given.
func (l *lowerer) byLanes(t ir.TypeID, args []ir.Value, scalar func(operands []ir.Value) ir.Value) ir.Value {
	operands := slices.Clone(args)
	if t.Lanes() == 1 {
		return scalar(operands)
	}
	return l.byPart(t, func(lane uint32) ir.Value {
		for i, arg := range args {
			operands[i] = l.Extract(arg, lane)
		}
		return scalar(operands)
	})
}

// narrow rounds an f32 to the nearest f16. A device's own conversion may round towards zero.
func (l *lowerer) narrow(x ir.Value) ir.Value {
	return l.Extract(l.Bitcast(ir.F16.Vector(2), l.softCall(softmath.Narrow, x)), 0)
}
