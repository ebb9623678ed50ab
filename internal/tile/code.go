package tile

import (
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
)

// Product holds the types in left * right + sum = result.
type Product struct{ Left, Right, Sum, Result Type }

// Needs is what a module asks of a device's matrix units.
type Needs struct {
	Types    []Type
	Products []Product
	// Beyond names something in another compiler's module that no listed shape covers, or is empty.
	Beyond string
}

// UsedBy reports whether a module declares the capability for tiles.
func UsedBy(code []uint32) bool {
	for in := range spirvcode.All(code) {
		if in.Op() != spv.OpCapability {
			break
		} else if in.Word(1) == uint32(spv.CapCooperativeMatrix) {
			return true
		}
	}
	return false
}

// NeedsOf finds the types of a module's tiles, and its products of them.
func NeedsOf(code []uint32) (needs Needs) {
	components, constants := map[uint32]Component{}, map[uint32]uint32{}
	types, values := map[uint32]Type{}, map[uint32]Type{}
	for in := range spirvcode.All(code) {
		switch in.Op() {
		case spv.OpTypeInt, spv.OpTypeFloat:
			components[in.Word(1)] = componentOf(in)
		case spv.OpConstant:
			constants[in.Word(2)] = in.Word(3)
		case spv.OpTypeCooperativeMatrixKHR:
			use := Use(min(constants[in.Word(6)], uint32(Result)))
			t := Type{use, components[in.Word(2)], constants[in.Word(4)], constants[in.Word(5)]}
			types[in.Word(1)], needs.Types = t, append(needs.Types, t)
			if constants[in.Word(3)] != uint32(spv.ScopeSubgroup) {
				needs.Beyond = "a cooperative matrix whose scope is not the subgroup"
			}
		case spv.OpCooperativeMatrixMulAddKHR:
			p := Product{values[in.Word(3)], values[in.Word(4)], values[in.Word(5)], types[in.Word(1)]}
			for i, t := range []*Type{&p.Left, &p.Right, &p.Sum, &p.Result} {
				t.Component = t.Component.withSign(in.Word(6)>>i&1 != 0)
			}
			if !slices.Contains(needs.Products, p) {
				needs.Products = append(needs.Products, p)
			}
			if in.Word(6)&spv.TileSaturates != 0 {
				needs.Beyond = "a matrix product with saturating sums"
			}
		}
		// A result's type comes just before its id.
		if t, ok := types[in.Word(1)]; ok && in.Op() != spv.OpTypeCooperativeMatrixKHR {
			values[in.Word(2)] = t
		}
	}
	return needs
}

func componentOf(declaration spirvcode.Instruction) Component {
	kind := "u"
	switch isFloat := declaration.Op() == spv.OpTypeFloat; {
	case isFloat && len(declaration) > 3 && declaration[3] == spv.EncodingBFloat16:
		kind = "bf"
	case isFloat:
		kind = "f"
	case declaration.Word(3) != 0:
		kind = "i"
	}
	return Component(fmt.Sprint(kind, declaration.Word(2)))
}

// withSign is for a product, whose own operand says which of its integers are signed.
func (c Component) withSign(signed bool) Component {
	switch {
	case c == "" || c[0] != 'i' && c[0] != 'u':
		return c
	case signed:
		return "i" + c[1:]
	default:
		return "u" + c[1:]
	}
}

// Room is the size in bytes that a binding must have at least, since the code counts on its holding one packed tile.
// So that saved code keeps it, it is the text of an OpString.
type Room struct {
	Group, Binding uint32
	Bytes          uint64
}

const roomFormat = "vkcompute.tile_room %d %d %d"

// String gives the text of the OpString.
func (r Room) String() string { return fmt.Sprintf(roomFormat, r.Group, r.Binding, r.Bytes) }

// Rooms holds a module's rooms in bytes, by group and binding.
type Rooms map[[2]uint32]uint64

// At gives the room at a slot, or 0 if there is none.
func (rooms Rooms) At(group, binding uint32) uint64 { return rooms[[2]uint32{group, binding}] }

// RoomsOf reads a module's rooms. It gives nil if the code has no tiles.
func RoomsOf(code []uint32) Rooms {
	if !UsedBy(code) {
		return nil
	}
	rooms := Rooms{}
	for in := range spirvcode.Globals(code) {
		if in.Op() != spv.OpString {
			continue
		}
		var r Room
		if _, err := fmt.Sscanf(in.Text(2), roomFormat, &r.Group, &r.Binding, &r.Bytes); err == nil {
			rooms[[2]uint32{r.Group, r.Binding}] = r.Bytes
		}
	}
	return rooms
}
