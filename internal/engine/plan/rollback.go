package plan

import (
	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
)

// rollBackPiece fits in a binding on every device.
const rollBackPiece = 1 << 27

// addRollBack saves what the work may write of each resident buffer before the first step, and restores it after the
// last if a sidecar is set. The device decides, so that the work stays one submission.
func (p *Planner) addRollBack() error {
	if !p.work.RollBack || p.sidecars == noValue {
		return nil
	}
	var written []use
	for id := range p.values {
		v := &p.values[id]
		if v.resident == nil || v.lastWrite < 0 {
			continue
		}
		for at, end := align.Down(v.writtenFrom, p.alignment), align.Up(v.writtenTo, align.Word); at < end; at += rollBackPiece {
			written = append(written, use{value: valueID(id), offset: at, size: min(end-at, rollBackPiece)})
		}
	}
	if len(written) == 0 {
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
		groups := align.CeilDiv(target.size/align.Word, programs.BuiltinWorkgroup)
		if err := p.addBuiltin(programs.RestoreKernel, step, groups, trapped, saved[i], target); err != nil {
			return err
		}
	}
	first := len(p.operations)
	for i, target := range written {
		if err := p.addDeviceCopy(step, saved[i], target); err != nil {
			return err
		}
	}
	p.backups = len(p.operations) - first
	return nil
}

func (p *Planner) deviceValue(size uint64) use {
	id := p.newValue(size)
	p.values[id].placement = OnDevice
	return use{value: id, size: size}
}
