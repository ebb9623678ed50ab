package plan

import (
	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
)

// bindablePiece fits in a binding on every device.
const bindablePiece = 1 << 27

// addRollBack saves what the work may write of each resident buffer and texture before the first step, and restores it after the
// last if a sidecar is set. The device decides, so that the work stays one submission.
func (p *Planner) addRollBack() error {
	if !p.work.RollBack || p.sidecars == noValue {
		return nil
	}
	var written []use
	var textures []savedBox
	for id := range p.values {
		v := &p.values[id]
		if v.resident == nil || v.lastWrite < 0 {
			continue
		}
		if v.spec != 0 {
			textures = p.appendWrittenBoxes(textures, v)
			continue
		}
		for at, end := align.Down(v.writtenFrom, p.alignment), align.Up(v.writtenTo, align.Word); at < end; at += bindablePiece {
			written = append(written, use{value: valueID(id), offset: at, size: min(end-at, bindablePiece)})
		}
	}
	if len(written)+len(textures) == 0 {
		return nil
	}

	step := len(p.work.steps) - 1
	sidecars := use{value: p.sidecars, size: p.values[p.sidecars].size}
	trapped := p.deviceValue(align.Word)
	trapped.write = true
	if err := p.addBuiltin(programs.AnyTrapKernel, step, align.CeilDiv(uint64(len(p.plan.sidecars)), programs.BuiltinWorkgroup), sidecars, trapped); err != nil {
		return err
	}
	trapped.write = false

	saved := make([]use, len(written))
	for i, target := range written {
		saved[i], target.write = p.deviceValue(target.size), true
		p.overwrites(saved[i])
		if err := p.addBuiltin(programs.RestoreKernel, step, wordGroups(target.size), trapped, saved[i], target); err != nil {
			return err
		}
	}
	for i := range textures {
		if err := p.addTextureRestore(step, trapped, &textures[i]); err != nil {
			return err
		}
	}
	first := len(p.operations)
	for _, t := range textures {
		if err := p.packBox(t.saved, t.texture, t.box); err != nil {
			return err
		}
	}
	for i, target := range written {
		if err := p.addDeviceCopy(step, saved[i], target); err != nil {
			return err
		}
	}
	p.backups = len(p.operations) - first
	return nil
}

// savedBox is texels that the work may write, and where they are kept meanwhile.
type savedBox struct {
	texture valueID
	box     Box
	saved   use
}

func (p *Planner) appendWrittenBoxes(boxes []savedBox, v *value) []savedBox {
	whole := resources.Part{Shape: p.specOf(v.id).Shape}
	layers := uint64(whole.Shape.Layers)
	for level := v.writtenFrom / layers; level*layers < v.writtenTo; level++ {
		box := whole.Box(int(level))
		if first := level * layers; layers > 1 {
			box.Z = uint32(max(v.writtenFrom, first) - first)
			box.Depth = uint32(min(v.writtenTo-first, layers)) - box.Z
		}
		boxes = append(boxes, savedBox{texture: v.id, box: box})
	}
	return boxes
}

// addTextureRestore packs the texels, restores them as a buffer, and copies them back, since no copy can be conditional.
func (p *Planner) addTextureRestore(step int, trapped use, t *savedBox) error {
	t.saved = p.roomForBox(t.texture, t.box)
	current, err := p.packAside(t.texture, t.box)
	if err != nil {
		return err
	}
	for at, end := uint64(0), align.Words(current.size); at < end; at += bindablePiece {
		size := min(end-at, bindablePiece)
		err := p.addBuiltin(programs.RestoreKernel, step, wordGroups(size), trapped, use{t.saved.value, at, size, false}, use{current.value, at, size, true})
		if err != nil {
			return err
		}
	}
	return p.unpackBox(t.texture, t.box, current)
}

// wordGroups is the grid of a built-in kernel that has an invocation for each word of so many bytes.
func wordGroups(size uint64) uint64 { return align.CeilDiv(size/align.Word, programs.BuiltinWorkgroup) }

func (p *Planner) deviceValue(size uint64) use {
	id := p.newValue(size)
	p.values[id].placement = OnDevice
	return use{value: id, size: size}
}
