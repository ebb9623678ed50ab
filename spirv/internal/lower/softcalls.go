package lower

import (
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/lower/softmath"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/spv"
)

// softLinker lowers the functions of package softmath into a shader's module, each when it is first called.
type softLinker struct {
	*lowerer
	linked  map[softmath.Name]ir.FuncID
	mulHigh *sem.Func
	// wordPair is the type of a whole product: its low word, then its high one.
	wordPair ir.TypeID
}

func newSoftLinker(shader *lowerer) *softLinker {
	// The copy shares the module and its tables, but nothing that is numbered by the program. It has no options, so
	// checked mode adds no traps.
	library := *shader
	library.Builder, library.program, library.options = ir.Builder{Module: shader.Module}, softmath.Program(), Options{}
	library.typeIDs, library.instances = make([]ir.TypeID, library.program.Types.Count()), map[string]ir.FuncID{}
	library.steps, library.stack, library.queue = make([]step, 1), nil, nil
	library.measureFuncs()
	library.soft = &softLinker{
		lowerer: &library, linked: map[softmath.Name]ir.FuncID{}, mulHigh: softmath.Func(softmath.MulHigh),
		wordPair: shader.NewStruct("", []ir.Member{{Type: ir.U32}, {Type: ir.U32, Offset: 4}}),
	}
	return library.soft
}

func (s *softLinker) link(name softmath.Name) ir.FuncID {
	id, ok := s.linked[name]
	if !ok {
		target := &ir.Func{Name: string(name), Result: ir.U32}
		id = s.AddFunc(target)
		s.linked[name] = id
		for s.queue = append(s.queue, instance{source: softmath.Func(name), target: target}); len(s.queue) > 0; s.queue = s.queue[1:] {
			s.instance(s.queue[0])
		}
	}
	return id
}

func (l *lowerer) mulHigh(operands []ir.Value) ir.Value {
	return l.Extract(l.Native(spv.OpUMulExtended, l.soft.wordPair, operands...), 1)
}

// softCall calls a function of softmath with the bits of 32-bit scalars, and gives the bits of its result.
func (l *lowerer) softCall(name softmath.Name, args ...ir.Value) ir.Value {
	if l.soft == nil {
		l.soft = newSoftLinker(l)
	}
	words := make([]ir.Value, len(args))
	for i, arg := range args {
		words[i] = l.Bitcast(ir.U32, arg)
	}
	return l.Emit(ir.Call, ir.U32, uint64(l.soft.link(name)), words...)
}

// softFloat applies a function of softmath to scalars or vectors of f32, or to those of f16 by way of f32.
func (l *lowerer) softFloat(name softmath.Name, args ...ir.Value) ir.Value {
	t := l.TypeOf(args[0])
	operands := make([]ir.Value, len(args))
	if t.Lanes() > 1 {
		return l.byPart(t, func(lane uint32) ir.Value {
			for i, arg := range args {
				operands[i] = l.Extract(arg, lane)
			}
			return l.softFloat(name, operands...)
		})
	}
	for i, arg := range args {
		if operands[i] = arg; l.TypeOf(arg) == ir.F16 {
			operands[i] = l.convert(ir.F32, arg)
		}
	}
	return l.convert(t, l.Bitcast(ir.F32, l.softCall(name, operands...)))
}

// narrow rounds an f32 to the nearest f16. A device's own conversion may round towards zero.
func (l *lowerer) narrow(x ir.Value) ir.Value {
	return l.Extract(l.Bitcast(ir.F16.Vector(2), l.softCall(softmath.Narrow, x)), 0)
}
