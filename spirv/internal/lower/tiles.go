package lower

import (
	"math"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/tile"
	"github.com/vkcompute/vkcompute/internal/trapdetail"
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
)

// This file has the arithmetic of subgroup matrices, and its finite checks. tileaccess.go has the loads and stores.

func (l *lowerer) tileBuiltin(e *sem.Expr) ir.Value {
	if e.Builtin.LoadsTile() || e.Builtin.StoresTile() {
		return l.tileAccess(e)
	}
	t := l.typeOf(e.Type)
	args := append(make([]ir.Value, 0, 3), l.values(e.Args)...)
	switch e.Builtin {
	case sem.FillTile:
		return l.fillTile(t, args[0])
	case sem.SubgroupMatrixScalarAdd:
		return l.tileArithmetic(sem.OpAdd, args[0], l.fillTile(t, args[1]), e.Span)
	case sem.SubgroupMatrixScalarSubtract:
		return l.tileArithmetic(sem.OpSub, args[0], l.fillTile(t, args[1]), e.Span)
	case sem.SubgroupMatrixScalarMultiply:
		return l.tileArithmetic(sem.OpMul, args[0], args[1], e.Span)
	case sem.SubgroupMatrixMultiply:
		args = append(args, l.Zero(t))
	}
	return l.watchedTile(spv.OpCooperativeMatrixMulAddKHR, t, e.Span, args...)
}

func (l *lowerer) fillTile(t ir.TypeID, scalar ir.Value) ir.Value {
	return l.Emit(ir.Tile, t, uint64(spv.OpCompositeConstruct), l.asComponent(t, scalar))
}

// asComponent clamps a scalar to the range of a tile's components.
func (l *lowerer) asComponent(t ir.TypeID, scalar ir.Value) ir.Value {
	switch l.Types[t].Tile.Component {
	case tile.I8:
		return l.clamp(scalar, l.Const(ir.I32, 1<<32+math.MinInt8), l.Const(ir.I32, math.MaxInt8))
	case tile.U8:
		return l.BinaryConst(ir.Min, scalar, math.MaxUint8)
	default:
		return scalar
	}
}

// tileArithmetic adds or subtracts two tiles, or multiplies one and a scalar.
func (l *lowerer) tileArithmetic(op sem.Op, x, y ir.Value, span diag.Span) ir.Value {
	if !l.IsTile(x) {
		x, y = y, x
	}
	t := l.TypeOf(x)
	if op == sem.OpMul {
		return l.watchedTile(spv.OpMatrixTimesScalar, t, span, x, l.asComponent(t, y))
	}
	opcodes := forms{unsigned: spv.OpIAdd, float: spv.OpFAdd}
	if op == sem.OpSub {
		opcodes = forms{unsigned: spv.OpISub, float: spv.OpFSub}
	}
	return l.watchedTile(opcodes.of(l.Types[t].Elem), t, span, x, y)
}

// convertTile gives a tile components of a float type.
func (l *lowerer) convertTile(to ir.TypeID, x ir.Value, span diag.Span) ir.Value {
	opcodes := forms{unsigned: spv.OpConvertUToF, signed: spv.OpConvertSToF, float: spv.OpFConvert}
	return l.watchedTile(opcodes.of(l.Types[l.TypeOf(x)].Elem), to, span, x)
}

// watchedTile computes a tile. Finite checks judge it as a whole, since no one can tell which components an invocation holds.
func (l *lowerer) watchedTile(op spv.Op, t ir.TypeID, span diag.Span, operands ...ir.Value) ir.Value {
	result := l.Emit(ir.Tile, t, uint64(op), operands...)
	if !l.watching(l.Types[t].Elem) {
		return result
	}
	made := l.largestInTile(result)
	l.Unless(l.hasRank(made, trapdetail.Finite), func() {
		var given []ir.Value
		for _, operand := range operands {
			if !l.IsTile(operand) {
				given = append(given, operand)
			} else if l.Types[l.TypeOf(operand)].Elem.Float() {
				given = append(given, l.largestInTile(operand))
			}
		}
		l.watch(made, span, sameComponent, given...)
	})
	return result
}

// largestInTile gives the largest magnitude in a tile of floats, or a NaN if it has one, as the same f32 in all invocations.
func (l *lowerer) largestInTile(x ir.Value) ir.Value {
	most := l.NewLocal(ir.U32, l.Uint(0))
	info := l.Types[l.TypeOf(x)]
	held := l.BinaryConst(ir.Min, l.Emit(ir.Tile, ir.U32, uint64(spv.OpCooperativeMatrixLengthKHR), x), uint64(info.Tile.Rows*info.Tile.Columns))
	l.Count(l.Uint(0), held, 1, func(i ir.Value) {
		magnitude, _ := l.magnitude(l.convert(ir.F32, l.Emit(ir.Tile, info.Elem, uint64(spv.OpCompositeExtract), x, i)))
		l.Store(most, l.Binary(ir.Max, l.Load(most), magnitude))
	})
	return l.Bitcast(ir.F32, l.subgroup(sem.SubgroupMax, ir.U32, []ir.Value{l.Load(most)}))
}
