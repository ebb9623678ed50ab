package lower

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/tile"
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// A tile is in bounds or out of bounds as a whole: a bad one loads as zeros and is not stored. With the guard written as
//
//	offset < select(0, length - extent + 1, the stride is good && extent <= length)
//
// all but one comparison are the same for every tile of a loop. A tile that is in bounds but misaligned goes the slow way of
// tilestaging.go. Where it cannot, it is left out too, and traps in every mode.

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
	l.reserveTileRoom(at)
	route := l.routeTile(&at, a.Unit(t))
	if a.Value != nil {
		l.guardedTile(at, route.direct, ir.Void, value)
		l.stagedTile(at, route.staged, ir.Void, value)
		l.markTile(ir.MarkWrite, at, route)
		return 0
	}
	value = l.loadTile(at, route, l.typeOf(e.Type))
	l.markTile(ir.MarkRead, at, route)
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

// tileRoute holds the conditions on which an access goes each way. If neither holds, it is left out.
type tileRoute struct {
	// direct says that the device can take the tile where it lies, and goodStride that it could at offset 0.
	direct, goodStride ir.Value
	// staged says that it is misaligned, and is copied. It is 0 if it never can be.
	staged ir.Value
}

// routeTile tests a tile's place, and traps for its faults. The offset and the stride come in units of the given size in
// bytes, and leave in array elements.
func (l *lowerer) routeTile(at *tilePlace, unit uint32) tileRoute {
	offset, stride, packed := at.offset, at.stride, at.array.typ.Stride/unit
	isMultiple := func(x ir.Value, of uint32) ir.Value {
		return l.Compare(ir.Equal, l.BinaryConst(ir.And, x, uint64(of-1)), l.Uint(0))
	}
	inBytes := func(x ir.Value) ir.Value { return l.BinaryConst(ir.Mul, x, uint64(unit)) }
	aligned := isMultiple(l.Binary(ir.Or, l.Binary(ir.Add, l.arrayStart(at.array), inBytes(offset)), inBytes(stride)), at.Alignment)
	if least := l.Uint(at.Width * packed); l.options.Checked {
		l.When(l.Compare(ir.Less, stride, least), func() {
			l.Emit(ir.Trap, ir.Void, l.site(trapsidecar.ShortMatrixStride, at.span, at.name), stride, least)
		})
	}
	shift := uint64(bits.TrailingZeros32(packed))
	at.offset, at.stride = l.BinaryConst(ir.Shr, offset, shift), l.BinaryConst(ir.Shr, stride, shift)

	possible, fits := l.tileFits(*at)
	route := tileRoute{direct: l.Binary(ir.And, aligned, fits), goodStride: l.Binary(ir.And, aligned, possible)}
	refused := l.Binary(ir.And, l.Not(aligned), fits)
	if l.canStage(*at) {
		atElements := isMultiple(l.Binary(ir.Or, offset, stride), packed)
		route.staged, refused = l.Binary(ir.And, refused, atElements), l.Binary(ir.And, refused, l.Not(atElements))
	}
	l.When(refused, func() {
		l.Emit(ir.Trap, ir.Void, l.site(trapsidecar.MisalignedMatrix, at.span, at.name), offset, stride)
	})
	return route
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
func (l *lowerer) loadTile(at tilePlace, route tileRoute, t ir.TypeID) ir.Value {
	var loaded ir.Value
	if l.startHoldsTile(at) {
		safe := at
		safe.offset, safe.stride = l.Select(route.direct, at.offset, l.Uint(0)), l.Select(route.goodStride, at.stride, l.Uint(at.Width))
		loaded = l.guardedTile(safe, 0, t, 0)
	}
	mark := l.Open()
	if loaded == 0 {
		loaded = l.guardedTile(at, 0, t, 0)
	}
	direct := l.Close(mark, loaded)
	mark = l.Open()
	otherwise := l.Close(mark, l.stagedTile(at, route.staged, t, 0))
	return l.EmitRegion(ir.If, t, []ir.Block{direct, otherwise}, route.direct)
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
	if good != 0 && reached != 0 {
		good = l.Binary(ir.And, good, reached)
	}
	good = cmp.Or(good, reached)
	return l.guarded(good, t, func() ir.Value { return access(array) })
}

// markTile tells the race checks of each element that a tile touches. The subgroup acts as one, so an element is always
// put down to the same one of its invocations. That is never the one that plain code tends to give it to, or a missing
// barrier between the two would go unseen.
func (l *lowerer) markTile(op ir.Op, at tilePlace, route tileRoute) {
	if !l.mayRace(at.array.root) {
		return
	}
	touched := route.direct
	if route.staged != 0 {
		touched = l.Binary(ir.Or, touched, route.staged)
	}
	l.inTileArray(at, touched, ir.Void, func(array path) ir.Value {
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
