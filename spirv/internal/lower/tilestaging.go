package lower

import (
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/tile"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// WGSL lets a tile start at any element, and Vulkan does not. So a misaligned one is staged: the subgroup copies it between
// its array and a slot of workgroup memory, where it is aligned. The slots are made of quads, which are vec4<u32>.

const quadBytes = tile.MaxAlignment

var quad = ir.U32.Vector(4)

// slotQuads is the size of each subgroup's slot.
func (l *lowerer) slotQuads() uint32 { return l.program.TileBytes / quadBytes }

// canStage reports whether the device has room for the slots, and the tile's lines are whole elements without padding.
func (l *lowerer) canStage(at tilePlace) bool {
	elements := at.array.typ
	return l.TileLanes != 0 && l.program.WorkgroupBytes()+l.stagingBytes() <= uint64(l.options.MaxWorkgroupBytes) &&
		elements.Elem.Lanes() != 3 && elements.Stride <= at.Alignment && at.LineBytes%at.Alignment == 0
}

func (l *lowerer) stagingBytes() uint64 {
	return uint64(l.program.TileBytes) * uint64(unitsIn(l.Invocations(), l.TileLanes))
}

// slot gives the variable of the slots, and the first quad of this subgroup's. It needs no clearing.
func (l *lowerer) slot() (slots, first ir.Value) {
	if l.Staging == 0 {
		t := l.Array(quad, uint32(l.stagingBytes()/quadBytes), quadBytes)
		l.Staging = l.NewGlobal(t, ir.Variable{Name: "staged_matrices", Class: spv.Workgroup})
	}
	return l.Staging, l.BinaryConst(ir.Mul, l.Builtin(spv.SubgroupID), uint64(l.slotQuads()))
}

// stagedTile loads a t, or stores a value, through the subgroup's slot. If staged fails or is 0, it only gives zeros.
func (l *lowerer) stagedTile(at tilePlace, staged ir.Value, t ir.TypeID, value ir.Value) ir.Value {
	if staged == 0 {
		return l.zeroOrNothing(t)
	}
	return l.inTileArray(at, staged, t, func(array path) ir.Value {
		slots, first := l.slot()
		lineQuads := unitsIn(at.LineBytes, quadBytes)
		perQuad := min(at.LineBytes, quadBytes) / array.typ.Stride
		l.TileBarrier()
		if value != 0 {
			l.Emit(ir.StoreTile, ir.Void, uint64(at.layout), slots, first, l.Uint(lineQuads), value)
			l.TileBarrier()
		}
		copying := l.Count(l.Builtin(spv.SubgroupLocalInvocationID), l.Uint(at.Lines*lineQuads), l.TileLanes, func(i ir.Value) {
			line, column := l.BinaryConst(ir.Div, i, uint64(lineQuads)), l.BinaryConst(ir.Rem, i, uint64(lineQuads))
			start := l.Binary(ir.Add, l.Binary(ir.Add, at.offset, l.Binary(ir.Mul, line, at.stride)), l.BinaryConst(ir.Mul, column, uint64(perQuad)))
			run, held := elementRun{array, start, perQuad}, l.Binary(ir.Add, first, i)
			if value != 0 {
				l.writeQuad(run, l.Emit(ir.Load, quad, 0, slots, held))
			} else {
				l.Emit(ir.Store, ir.Void, 0, slots, held, l.readQuad(run))
			}
		})
		l.Region(copying).Rolled = true
		l.TileBarrier()
		if value != 0 {
			return 0
		}
		return l.Emit(ir.LoadTile, t, uint64(at.layout), slots, first, l.Uint(lineQuads))
	})
}

// elementRun is the elements of an array that go into one quad. They are whole words, though perhaps fewer than four.
type elementRun struct {
	array path
	start ir.Value
	count uint32
}

func (l *lowerer) runElement(run elementRun, i uint32) path {
	return l.descend(run.array, l.BinaryConst(ir.Add, run.start, uint64(i)))
}

func (l *lowerer) readQuad(run elementRun) ir.Value {
	element, size := l.typeOf(run.array.typ.Elem), run.array.typ.Stride
	var words []ir.Value
	for i := uint32(0); i < run.count; i++ {
		part := l.read(l.runElement(run, i))
		if size == 2 {
			i++
			part = l.Emit(ir.Construct, element.Vector(2), 0, part, l.read(l.runElement(run, i)))
		}
		words = append(words, l.Bitcast(ir.U32.Vector(int(unitsIn(size, 4))), part))
	}
	if size == quadBytes {
		return words[0]
	}
	for filled := run.count * size; filled < quadBytes; filled += 4 {
		words = append(words, l.Uint(0))
	}
	return l.Emit(ir.Construct, quad, 0, words...)
}

func (l *lowerer) writeQuad(run elementRun, words ir.Value) {
	element, size := l.typeOf(run.array.typ.Elem), run.array.typ.Stride
	for i := range run.count {
		var part ir.Value
		switch word := i * size / 4; size {
		case 2:
			part = l.Extract(l.Bitcast(element.Vector(2), l.Extract(words, word)), i%2)
		case 4:
			part = l.Extract(words, word)
		case 8:
			part = l.Emit(ir.Construct, ir.U32.Vector(2), 0, l.Extract(words, word), l.Extract(words, word+1))
		default:
			part = words
		}
		l.write(l.runElement(run, i), l.Bitcast(element, part))
	}
}
