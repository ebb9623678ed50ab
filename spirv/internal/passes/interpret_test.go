package passes_test

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// words is a value made of 32-bit integers and bools, flattened.
type words []uint32

var errOutOfFuel = errors.New("out of fuel")

// machine runs one invocation of a module of integers. Unlike a device, it stops at whatever SPIR-V leaves undefined.
type machine struct {
	m        *ir.Module
	builtins map[spv.BuiltIn]words
	values   []words // also the contents of variables
	robust   bool
	fuel     int // loop passes
	traps    []string
	result   words
	err      error
}

// run executes the entry point on buffers, by name, which it changes.
func (x *machine) run(buffers map[string]words) error {
	x.values = make([]words, len(x.m.Insts))
	for _, variable := range x.m.Globals {
		x.values[variable.Value] = buffers[variable.Name]
		if variable.Init != 0 {
			x.values[variable.Value] = slices.Clone(x.get(variable.Init))
		}
	}
	x.block(&x.m.Entry().Body)
	return x.err
}

func (x *machine) undefined(format string, args ...any) {
	if x.err == nil {
		x.err = fmt.Errorf(format, args...)
	}
}

func (x *machine) size(t ir.TypeID) int {
	if t.Numeric() {
		return t.Lanes()
	}
	return int(x.m.Types[t].Len) * x.size(x.m.Types[t].Elem)
}

func (x *machine) get(v ir.Value) words {
	switch inst := x.m.Insts[v]; {
	case inst.Op == ir.Const:
		return slices.Repeat(words{uint32(inst.Imm)}, x.size(inst.Type))
	case inst.Op == ir.Composite:
		return slices.Concat(x.all(x.m.Args(v))...)
	case x.values[v] == nil && (inst.Op == ir.Local || inst.Op == ir.Global):
		x.values[v] = slices.Repeat(words{0xdeadbeef}, x.size(inst.Type))
	case x.values[v] == nil:
		x.undefined("value %d is used before it is defined", v)
		return make(words, 4)
	}
	return x.values[v]
}

func (x *machine) all(values []ir.Value) (list []words) {
	for _, v := range values {
		list = append(list, x.get(v))
	}
	return list
}

func (x *machine) memory(path []ir.Value) words {
	t, place := x.m.TypeOf(path[0]), x.get(path[0])
	for _, index := range path[1:] {
		runtimeSized := x.m.Types[t].Len == 0
		t = x.m.Types[t].Elem
		i, size := uint64(x.get(index)[0]), uint64(x.size(t))
		if (i+1)*size <= uint64(len(place)) {
			place = place[i*size : (i+1)*size]
			continue
		}
		if !x.robust || !runtimeSized || (i+1)*size*4 > 1<<32 {
			x.undefined("index %d is out of bounds", i)
		}
		place = make(words, size)
	}
	return place
}

// block gives the Break, Continue or Return that ended b, or 0.
func (x *machine) block(b *ir.Block) ir.Op {
	for _, v := range b.Insts {
		exit := x.step(v)
		if x.err != nil {
			return ir.Return
		}
		if exit != 0 {
			return exit
		}
	}
	return 0
}

func (x *machine) step(v ir.Value) ir.Op {
	switch inst, args := x.m.Insts[v], x.m.Args(v); inst.Op {
	case ir.Load:
		x.values[v] = slices.Clone(x.memory(args))
	case ir.Store:
		copy(x.memory(args[:len(args)-1]), x.get(args[len(args)-1]))
	case ir.Call:
		callee := x.m.Funcs[inst.Imm]
		for i, value := range x.all(args) {
			x.values[callee.Params[i]] = value
		}
		x.block(&callee.Body)
		x.values[v] = x.result
	case ir.Trap:
		x.traps = append(x.traps, fmt.Sprint(x.m.Sites[inst.Imm], x.all(args)))
	case ir.LoopPass, ir.Barrier:
	case ir.If:
		arm := &x.m.Region(v).Blocks[1-x.get(args[0])[0]]
		exit := x.block(arm)
		if exit == 0 && arm.Result != 0 {
			x.values[v] = x.get(arm.Result)
		}
		return exit
	case ir.Switch:
		clauses := x.m.Region(v).Blocks
		taken := slices.IndexFunc(clauses, func(b ir.Block) bool { return slices.Contains(b.Cases, x.get(args[0])[0]) })
		if taken < 0 {
			taken = slices.IndexFunc(clauses, func(b ir.Block) bool { return b.Default })
		}
		if exit := x.block(&clauses[taken]); exit != ir.Break {
			return exit
		}
	case ir.Loop:
		return x.loop(x.m.Region(v))
	case ir.Return, ir.Break, ir.Continue:
		x.result = slices.Concat(x.all(args)...)
		return inst.Op
	default:
		x.values[v] = x.pure(inst, args)
	}
	return 0
}

func (x *machine) loop(loop *ir.Region) ir.Op {
	body, continuing := &loop.Blocks[0], &loop.Blocks[1]
	for pass := uint64(1); ; pass++ {
		if x.fuel--; x.fuel < 0 {
			x.err = errOutOfFuel
		}
		if loop.MaxPasses != 0 && pass > loop.MaxPasses {
			x.undefined("a loop passed its bound of %d", loop.MaxPasses)
		}
		// A value of an earlier pass must not stand in for one that this pass skips.
		x.m.Walk(body, func(v ir.Value) { x.values[v] = nil })
		if x.err != nil {
			return ir.Return
		}
		switch x.block(body) {
		case ir.Return:
			return ir.Return
		case ir.Break:
			return 0
		}
		if x.block(continuing); x.err == nil && continuing.Result != 0 && x.get(continuing.Result)[0] != 0 {
			return 0
		}
	}
}

func (x *machine) pure(inst ir.Inst, args []ir.Value) words {
	in := x.all(args)
	switch inst.Op {
	case ir.Builtin:
		return x.builtins[spv.BuiltIn(inst.Imm)]
	case ir.ArrayLength:
		return words{uint32(len(in[0]) / x.size(x.m.Part(x.m.TypeOf(args[0]), 0)))}
	case ir.Construct, ir.Bitcast:
		return slices.Concat(in...)
	case ir.Extract:
		return in[0][int(inst.Imm)*x.size(inst.Type):][:x.size(inst.Type)]
	case ir.Native:
		switch spv.Op(inst.Imm) {
		case spv.OpAny:
			return words{slices.Max(in[0])}
		case spv.OpAll:
			return words{slices.Min(in[0])}
		case spv.OpVectorExtractDynamic:
			return x.memory(args)
		}
	}
	out := make(words, inst.Type.Lanes())
	for i := range out {
		switch {
		case inst.Op == ir.Shuffle:
			out[i] = in[0][inst.Imm>>(2*i)&3]
		case inst.Op == ir.Select:
			out[i] = in[2-in[0][i%len(in[0])]][i]
		case inst.Op == ir.Not && inst.Type.Scalar() == ir.Bool:
			out[i] = 1 - in[0][i]
		case inst.Op == ir.Not:
			out[i] = ^in[0][i]
		case x.m.TypeOf(args[0]).Signed():
			out[i] = arithmetic(x, inst.Op, int32(in[0][i]), int32(in[1][i]))
		default:
			out[i] = arithmetic(x, inst.Op, in[0][i], in[1][i])
		}
	}
	return out
}

func arithmetic[T int32 | uint32](x *machine, op ir.Op, a, b T) uint32 {
	divides, shifts := op == ir.Div || op == ir.Rem, op == ir.Shl || op == ir.Shr
	if divides && (b == 0 || int64(a) == math.MinInt32 && int64(b) == -1) || shifts && uint32(b) > 31 {
		x.undefined("operation %d on %d and %d", op, a, b)
		return 0
	}
	switch op {
	case ir.Add:
		return uint32(a + b)
	case ir.Sub:
		return uint32(a - b)
	case ir.Mul:
		return uint32(a * b)
	case ir.Div:
		return uint32(a / b)
	case ir.Rem:
		return uint32(a % b)
	case ir.And:
		return uint32(a & b)
	case ir.Or:
		return uint32(a | b)
	case ir.Xor:
		return uint32(a ^ b)
	case ir.Shl:
		return uint32(a << b)
	case ir.Shr:
		return uint32(a >> b)
	case ir.Min:
		return uint32(min(a, b))
	case ir.Max:
		return uint32(max(a, b))
	case ir.Equal, ir.Less:
		if op == ir.Equal && a == b || op == ir.Less && a < b {
			return 1
		}
	default:
		x.undefined("operation %d is not interpreted", op)
	}
	return 0
}
