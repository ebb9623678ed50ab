package races

import (
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/trapdetail"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// finding holds two private vectors: the first race that the invocation has met, and the indices of its own access.
// Turning those into a trap takes divisions, which are better emitted once than at each access.
type finding struct {
	race, indices ir.Value
}

// The components of a race. The first is 0 until there is one.
const (
	foundSite = iota
	foundOtherSite
	foundOtherGroup
	foundOtherLane
)

func (d *detector) keepFirst(site, otherSite, otherGroup, otherLane, indices ir.Value) {
	d.When(d.equals(d.Extract(d.Load(d.finding.race), foundSite), 0), func() {
		d.Store(d.finding.race, d.Emit(ir.Construct, ir.U32.Vector(4), 0, site, otherSite, otherGroup, otherLane))
		d.Store(d.finding.indices, indices)
	})
}

// reportFinding traps if the invocation has met a race. A count of barriers that has outgrown its stamps could have
// made one up, so that goes first, and only an invocation's first trap counts.
func (d *detector) reportFinding() {
	for _, e := range []epochs{d.workgroupEpochs, d.storageEpochs, d.textureEpochs} {
		if e.counter != 0 {
			d.When(d.Compare(ir.Less, d.Uint(e.most), d.Load(e.counter)), func() { d.trapAtLimit("barriers", d.Uint(e.most)) })
		}
	}
	race := d.Load(d.finding.race)
	d.Unless(d.equals(d.Extract(race, foundSite), 0), func() {
		indices, group := d.Load(d.finding.indices), d.Extract(race, foundOtherGroup)
		details := make([]ir.Value, trapdetail.Count)
		details[trapdetail.RaceSite], details[trapdetail.RaceOtherSite] = d.Extract(race, foundSite), d.Extract(race, foundOtherSite)
		copy(details[trapdetail.RaceOtherInvocation:], d.globalID(group, d.Extract(race, foundOtherLane)))
		for i := range uint32(trapdetail.MaxRaceIndices - 1) {
			details[trapdetail.RaceIndices+i] = d.Extract(indices, i+1)
		}
		together := d.Select(d.Compare(ir.Equal, group, d.Load(d.group)), d.Uint(1), d.Uint(0))
		site := d.AddSite(trapsidecar.Site{Kind: trapsidecar.DataRace, Tag: "data race"})
		d.Emit(ir.Trap, ir.Void, uint64(site), append([]ir.Value{d.Extract(indices, 0), together}, details...)...)
	})
}

// globalID gives the axes of the global invocation id of a lane in a numbered workgroup.
func (d *detector) globalID(group, lane ir.Value) (id []ir.Value) {
	groups := d.Builtin(spv.NumWorkgroups)
	for axis, size := range d.WorkgroupSize {
		count := d.Extract(groups, uint32(axis))
		first := d.BinaryConst(ir.Mul, d.Binary(ir.Rem, group, count), uint64(size))
		id = append(id, d.Binary(ir.Add, first, d.BinaryConst(ir.Rem, lane, uint64(size))))
		group, lane = d.Binary(ir.Div, group, count), d.BinaryConst(ir.Div, lane, uint64(size))
	}
	return id
}

// refuseLargeGrid ends every invocation of a grid that has too many workgroups for the stamps. The host refuses such a
// grid itself, unless it is indirect.
func (d *detector) refuseLargeGrid() {
	if d.layout.MostGroups == 0 {
		return
	}
	most, groups := uint32(d.layout.MostGroups), d.Builtin(spv.NumWorkgroups)
	widest := d.Binary(ir.Div, d.Binary(ir.Div, d.Uint(most), d.Extract(groups, 2)), d.Extract(groups, 1))
	d.When(d.Compare(ir.Less, widest, d.Extract(groups, 0)), func() {
		d.trapAtLimit("workgroups", d.Uint(most))
		d.Emit(ir.Return, ir.Void, 0)
	})
}

func (d *detector) trapAtLimit(what string, most ir.Value) {
	site := d.AddSite(trapsidecar.Site{Kind: trapsidecar.RaceCheckLimit, Tag: "race check limit", Variable: what})
	d.Emit(ir.Trap, ir.Void, uint64(site), d.Uint(0), most)
}
