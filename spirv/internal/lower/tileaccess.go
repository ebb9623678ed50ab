package lower

import (
	"math"
	"math/bits"

	"github.com/vkcompute/vkcompute/internal/tile"
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// A tile is in bounds or out of bounds as a whole: a bad one loads as zeros and is not stored. One that is misaligned is
// left out too, and since WGSL allows it but Vulkan does not, it traps in every mode. With the guard written as
//
//	offset < select(0, length - extent + 1, the stride is good && extent <= length)
//
// all but one comparison are the same for every tile of a loop.

// tilePlace is where a tile lies.
type tilePlace struct {
	// array is indexed by offset and stride, which are u32.
	array          place
	offset, stride ir.Value
	tile.Footprint
	layout spv.TileLayout
	// span is the call's, and name is how the source spells the array.
	span diag.Span
	name string
}

func (l *lowerer) tileAccess(e *sem.Expr) ir.Value {
	a, t := e.TileAccess(), e.AccessedTile()
	at := tilePlace{span: e.Span, name: l.bufferText(a.Pointer)}
	var value ir.Value
	for _, arg := range e.Args {
		switch arg {
		case a.Pointer:
			at.array = l.place(arg)
		case a.Offset:
			at.offset = l.Bitcast(ir.U32, l.value(arg))
		case a.Stride:
			at.stride = l.Bitcast(ir.U32, l.value(arg))
		case a.Value:
			value = l.value(arg)
		}
	}
	if a.Offset == nil && !l.splitElement(&at, a.Pointer) {
		l.Emit(ir.Trap, ir.Void, l.site(trapsidecar.OutOfBounds, e.Span, at.name), l.Uint(1), l.Uint(1))
		return l.zeroOrNothing(l.typeOf(e.Type))
	}
	if at.Footprint = t.In(at.array.typ.Stride, a.ColumnMajor); a.ColumnMajor {
		at.layout = spv.TileColumnMajor
	}
	if at.stride == 0 {
		at.stride = l.Uint(at.Width)
	}
	aligned := l.alignTile(&at, a.Unit(t))
	possible, fits := l.tileFits(at)
	good := l.Binary(ir.And, aligned, fits)
	l.reserveTileRoom(at)
	if a.Value != nil {
		l.guardedTile(at, good, ir.Void, value)
		l.markTile(ir.MarkWrite, at, good)
		return 0
	}
	value = l.loadTile(at, l.Binary(ir.And, aligned, possible), good, l.typeOf(e.Type))
	l.markTile(ir.MarkRead, at, good)
	if l.options.Finite && t.Component.Float() && l.class(at.array.root) == spv.StorageBuffer {
		l.trapOnNaN(l.largestInTile(value), e.Span, at.offset, l.Uint(0))
	}
	return value
}

func (l *lowerer) zeroOrNothing(t ir.TypeID) ir.Value {
	if t == ir.Void {
		return 0
	}
	return l.Zero(t)
}

// splitElement turns naga's pointer to an element into an array and an offset. It fails for a number that stands alone.
func (l *lowerer) splitElement(at *tilePlace, pointer *sem.Expr) bool {
	last := l.steps[at.array.last]
	if at.array.last == 0 || last.of.Kind != types.KindArray {
		return false
	}
	if pointer.Kind == sem.ExprAddress && pointer.Args[0].Kind == sem.ExprIndex {
		at.name = l.program.Source.Slice(pointer.Args[0].Args[0].Span)
	}
	at.array.last, at.array.typ, at.offset = last.previous, last.of, last.index
	return true
}

// alignTile tests that each line starts where Vulkan wants it. The offset and the stride come in units of the given
// size in bytes, and leave in array elements.
func (l *lowerer) alignTile(at *tilePlace, unit uint32) (aligned ir.Value) {
	inBytes := func(x ir.Value) ir.Value { return l.BinaryConst(ir.Mul, x, uint64(unit)) }
	starts := l.Binary(ir.Or, l.Binary(ir.Add, l.arrayStart(at.array), inBytes(at.offset)), inBytes(at.stride))
	aligned = l.Compare(ir.Equal, l.BinaryConst(ir.And, starts, uint64(at.Alignment-1)), l.Uint(0))
	l.Unless(aligned, func() {
		l.Emit(ir.Trap, ir.Void, l.site(trapsidecar.MisalignedMatrix, at.span, at.name), at.offset, at.stride)
	})
	packed := at.array.typ.Stride / unit
	if least := l.Uint(at.Width * packed); l.options.Checked {
		l.When(l.Compare(ir.Less, at.stride, least), func() {
			l.Emit(ir.Trap, ir.Void, l.site(trapsidecar.ShortMatrixStride, at.span, at.name), at.stride, least)
		})
	}
	shift := uint64(bits.TrailingZeros32(packed))
	at.offset, at.stride = l.BinaryConst(ir.Shr, at.offset, shift), l.BinaryConst(ir.Shr, at.stride, shift)
	return aligned
}

// arrayStart gives the byte at which an array starts in its variable, as far as alignment goes. A driver lays out
// workgroup memory as it likes, so there a member counts as aligned only if the sizes of all before it are.
func (l *lowerer) arrayStart(array place) ir.Value {
	start := l.Uint(0)
	if array.view != nil {
		start = array.view.offset
	}
	for _, s := range l.stepsOf(array, nil) {
		if s.of.Kind != types.KindStruct {
			start = l.Binary(ir.Add, start, l.BinaryConst(ir.Mul, s.index, uint64(s.of.Stride)))
			continue
		}
		member, _ := l.Bits(s.index)
		start = l.BinaryConst(ir.Add, start, uint64(s.of.Members[member].Offset))
		if l.class(array.root) == spv.Workgroup && !l.flattened[array.root] {
			for _, earlier := range s.of.Members[:member] {
				start = l.BinaryConst(ir.Or, start, uint64(earlier.Type.Size))
			}
		}
	}
	return start
}

// tileFits tests that the stride is no less than a line, and that the tile ends inside its array. possible says
// that it would at offset 0.
func (l *lowerer) tileFits(at tilePlace) (possible, fits ir.Value) {
	gaps, length := uint64(at.Lines-1), l.length(at.array, at.array.typ)
	longest := l.Uint(uint32((math.MaxUint32 - uint64(at.Width)) / max(gaps, 1)))
	extent := l.BinaryConst(ir.Add, l.BinaryConst(ir.Mul, l.Binary(ir.Min, at.stride, longest), gaps), uint64(at.Width))
	possible = l.Binary(ir.And, l.compare(sem.OpGe, at.stride, l.Uint(at.Width)), l.compare(sem.OpLe, at.stride, longest))
	possible = l.Binary(ir.And, possible, l.compare(sem.OpLe, extent, length))
	fits = l.Compare(ir.Less, at.offset, l.Select(possible, l.BinaryConst(ir.Add, l.Binary(ir.Sub, length, extent), 1), l.Uint(0)))
	if l.options.Checked {
		l.Unless(fits, func() {
			headroom := l.Binary(ir.Sub, l.Uint(math.MaxUint32), at.offset)
			last := l.Binary(ir.Add, at.offset, l.Binary(ir.Min, l.BinaryConst(ir.Sub, extent, 1), headroom))
			l.Emit(ir.Trap, ir.Void, l.site(trapsidecar.OutOfBounds, at.span, at.name), last, length)
		})
	}
	return possible, fits
}

// reserveTileRoom has the host bind enough of a runtime-sized array for one packed tile.
func (l *lowerer) reserveTileRoom(at tilePlace) {
	if at.array.typ.Len == 0 && at.array.view == nil {
		start, stride := l.RuntimeArray(l.TypeOf(at.array.root))
		variable := l.Variable(at.array.root)
		variable.TileRoom = max(variable.TileRoom, uint64(start)+at.Extent(uint64(at.Width))*uint64(stride))
	}
}

// loadTile reads a bad tile from the start of its array where it can, and then drops it. Without a branch around the load,
// a driver can start many loads before it waits for the first. The stride changes only if it must, as a constant one is faster.
func (l *lowerer) loadTile(at tilePlace, goodStride, good ir.Value, t ir.TypeID) ir.Value {
	if !l.startHoldsTile(at) {
		return l.guardedTile(at, good, t, 0)
	}
	at.offset, at.stride = l.Select(good, at.offset, l.Uint(0)), l.Select(goodStride, at.stride, l.Uint(at.Width))
	loaded := l.guardedTile(at, 0, t, 0)
	return l.guarded(good, t, func() ir.Value { return loaded })
}

// startHoldsTile reports whether a packed tile at the start of the array is sure to be aligned and in bounds.
func (l *lowerer) startHoldsTile(at tilePlace) bool {
	array := at.array.typ
	if at.array.view != nil || at.Width*array.Stride%at.Alignment != 0 || array.Len != 0 && uint64(array.Len) < at.Extent(uint64(at.Width)) {
		return false
	}
	if at.array.last == 0 {
		return true
	}
	start, _ := l.RuntimeArray(l.TypeOf(at.array.root))
	return array.Len == 0 && start%at.Alignment == 0
}

// guardedTile loads a t, or stores a value, if good holds or is 0 and the way to the array is in bounds.
func (l *lowerer) guardedTile(at tilePlace, good ir.Value, t ir.TypeID, value ir.Value) ir.Value {
	return l.inTileArray(at, good, t, func(array path) ir.Value {
		first, stride := l.descend(array, at.offset), at.stride
		if first.offset != 0 {
			unit, index := l.firstUnit(first.args[0], first.offset)
			first.args = append(first.args, index)
			stride = l.BinaryConst(ir.Div, l.BinaryConst(ir.Mul, stride, uint64(array.typ.Stride)), uint64(unit.Bits()/8))
		} else if first.typ.Lanes() == 3 {
			// SPIR-V does not say whether a stride in vec3 counts their padding.
			first, stride = l.descend(first, l.Uint(0)), l.BinaryConst(ir.Mul, stride, 4)
		}
		if value != 0 {
			return l.Emit(ir.StoreTile, ir.Void, uint64(at.layout), append(first.args, stride, value)...)
		}
		return l.Emit(ir.LoadTile, t, uint64(at.layout), append(first.args, stride)...)
	})
}

// inTileArray is guarded, for what is done with the path to a tile's array.
func (l *lowerer) inTileArray(at tilePlace, good ir.Value, t ir.TypeID, access func(array path) ir.Value) ir.Value {
	array, reached := l.resolve(at.array, forTile, nil)
	if reached != 0 {
		good = l.Binary(ir.And, good, reached)
	}
	return l.guarded(good, t, func() ir.Value { return access(array) })
}

// markTile tells the race checks of each element that a tile touches. The subgroup acts as one, so an element is always
// put down to the same one of its invocations. That is never the one that plain code tends to give it to, or a missing
// barrier between the two would go unseen.
func (l *lowerer) markTile(op ir.Op, at tilePlace, good ir.Value) {
	if !l.mayRace(at.array.root) {
		return
	}
	l.inTileArray(at, good, ir.Void, func(array path) ir.Value {
		lanes, lane := l.Builtin(spv.SubgroupSize), l.Builtin(spv.SubgroupLocalInvocationID)
		l.Count(l.Uint(0), l.Uint(at.Lines), 1, func(line ir.Value) {
			start := l.Binary(ir.Add, at.offset, l.Binary(ir.Mul, line, at.stride))
			own := l.Binary(ir.And, l.Binary(ir.Sub, l.Not(lane), start), l.BinaryConst(ir.Sub, lanes, 1))
			const fewestLanes = 4
			l.Count(l.Uint(0), l.Uint((at.Width+fewestLanes-1)/fewestLanes), 1, func(turn ir.Value) {
				column := l.Binary(ir.Add, own, l.Binary(ir.Mul, turn, lanes))
				l.BreakUnless(l.Compare(ir.Less, column, l.Uint(at.Width)))
				l.markPath(op, l.site(trapsidecar.DataRace, at.span, ""), l.descend(array, l.Binary(ir.Add, start, column)))
			})
		})
		return 0
	})
}
