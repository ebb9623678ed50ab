package races

import (
	"cmp"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/internal/trapdetail"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// mostUnrolledCells is how many cells an access may cover before they are checked in a loop. Only a whole array, or a
// large struct, has more.
const mostUnrolledCells = 16

// variable is a variable that the kernel writes, and that several invocations share.
type variable struct {
	value       ir.Value
	inWorkgroup bool
	// A texture has an image, and any other variable cells.
	image *ir.Image
	cells *cells
	// accesses is sorted by role. sitesBefore counts those of earlier variables.
	accesses    []*access
	sitesBefore uint32
	isRead      bool

	record record
	// A buffer's or a texture's records begin at the word that the private variable start holds. Those of workgroup memory
	// begin at slotOffset in the workgroup's slot.
	start      ir.Value
	slotOffset uint64

	checkRead, checkWrite ir.FuncID
}

// access is a place in the source that reads or writes one variable.
type access struct {
	accessKey
	role role
	// number counts from 1 among the variable's accesses.
	number uint32
}

type accessKey struct {
	variable *variable
	position ir.SiteID
	write    bool
	// way leads from the variable's name to the place, with holes for the indices.
	way string
}

// describeAccesses finds the access of each mark, and lists them all as sites for the host to look up.
func (d *detector) describeAccesses(marks []ir.Value) {
	roles, known := d.findRoles(), map[accessKey]*access{}
	for _, mark := range marks {
		v, indices := d.watched[d.Args(mark)[0]], d.Args(mark)[1:]
		if !v.isTexture() {
			v.cells.split(d.Module, d.TypeOf(v.value), indices)
		}
		way, _ := d.spell(v, indices)
		key := accessKey{v, ir.SiteID(d.Insts[mark].Imm), d.Op(mark) == ir.MarkWrite, way}
		if known[key] == nil {
			known[key] = &access{accessKey: key}
			v.accesses, v.isRead = append(v.accesses, known[key]), v.isRead || !key.write
		}
		if d.accessOf[mark] = known[key]; !v.inWorkgroup && !v.isTexture() {
			known[key].role |= roles[mark]
		}
	}
	var listed uint32
	for _, v := range d.variables {
		slices.SortStableFunc(v.accesses, func(a, b *access) int { return cmp.Compare(a.role.rank(), b.role.rank()) })
		v.sitesBefore = listed
		for _, a := range v.accesses {
			listed++
			a.number = listed - v.sitesBefore
			site := d.Sites[a.position]
			site.Tag, site.Variable, site.Listed = a.tag(), a.way, true
			d.Sites = append(d.Sites, site)
		}
	}
}

func (a *access) tag() string {
	switch {
	case a.variable.inWorkgroup && a.write:
		return trapdetail.WorkgroupWrite
	case a.variable.inWorkgroup:
		return trapdetail.WorkgroupRead
	case a.variable.isTexture() && a.write:
		return trapdetail.TextureWrite
	case a.variable.isTexture():
		return trapdetail.TextureRead
	case a.write:
		return trapdetail.StorageWrite
	default:
		return trapdetail.StorageRead
	}
}

// spell writes the way that indices take into a variable, and gives what fills its holes.
func (d *detector) spell(v *variable, indices []ir.Value) (way string, fillings []ir.Value) {
	way = d.Variable(v.value).Name
	if v.isTexture() {
		return way + strings.Repeat(trapdetail.Hole, len(indices)), slices.Clone(indices)
	}
	t := d.TypeOf(v.value)
	for _, index := range indices {
		key, part := step(d.Module, t, index)
		if info := &d.Types[t]; info.Kind == ir.StructKind {
			way += "." + info.Members[key].Name
		} else {
			way, fillings = way+trapdetail.Hole, append(fillings, index)
		}
		t = part
	}
	return way, fillings
}

// locate emits the number of the first cell that an access covers, and gives how many there are.
func (d *detector) locate(v *variable, indices []ir.Value) (first ir.Value, count uint64) {
	if v.isTexture() {
		return d.locateTexel(v, indices), 1
	}
	return v.cells.locate(&d.Builder, d.TypeOf(v.value), indices)
}

// checkAccess calls the variable's check for each cell that an access covers.
func (d *detector) checkAccess(a *access, indices []ir.Value) {
	v, check := a.variable, a.variable.checkRead
	if a.write {
		check = v.checkWrite
	}
	_, fillings := d.spell(v, indices)
	fillings = append(fillings, slices.Repeat([]ir.Value{d.Uint(0)}, trapdetail.MaxRaceIndices)...)
	reported := d.Emit(ir.Construct, ir.U32.Vector(trapdetail.MaxRaceIndices), 0, fillings[:trapdetail.MaxRaceIndices]...)
	excusedFrom, excused := a.excused()

	first, count := d.locate(v, indices)
	checkCell := func(i ir.Value) {
		d.Emit(ir.Call, ir.Void, uint64(check), d.Binary(ir.Add, first, i), d.Uint(a.number), d.Uint(excusedFrom), d.Uint(excused), reported)
	}
	if count > mostUnrolledCells {
		d.countUpTo(d.Uint(0), uint32(count), 1, checkCell)
		return
	}
	for i := range uint32(count) {
		checkCell(d.Uint(i))
	}
}
