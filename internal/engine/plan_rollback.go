package engine

// rollBackPiece fits in a binding on every device.
const rollBackPiece = 1 << 27

// addRollBack saves what the work may write of each resident buffer before the first step, and restores it after the
// last if a sidecar is set. The device decides, so that the work stays one submission.
func (p *planner) addRollBack() error {
	if !p.work.RollBack || p.sidecars == noValue {
		return nil
	}
	var written []use
	for id := range p.values {
		v := &p.values[id]
		if v.resident == nil || v.lastWrite < 0 {
			continue
		}
		for at, end := alignDown(v.writtenFrom, p.e.alignment), alignUp(v.writtenTo, wordBytes); at < end; at += rollBackPiece {
			written = append(written, use{value: valueID(id), offset: at, size: min(end-at, rollBackPiece)})
		}
	}
	if len(written) == 0 {
		return nil
	}

	step := len(p.work.steps) - 1
	sidecars := use{value: p.sidecars, size: p.values[p.sidecars].size}
	trapped := p.deviceValue(wordBytes)
	trapped.write = true
	if err := p.addBuiltin(anyTrapKernel, step, ceilDiv(uint64(len(p.plan.sidecars)), builtinWorkgroup), sidecars, trapped); err != nil {
		return err
	}
	trapped.write = false

	saved := make([]use, len(written))
	for i, target := range written {
		saved[i], target.write = p.deviceValue(target.size), true
		p.overwrites(saved[i])
		groups := ceilDiv(target.size/wordBytes, builtinWorkgroup)
		if err := p.addBuiltin(restoreKernel, step, groups, trapped, saved[i], target); err != nil {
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

func (p *planner) deviceValue(size uint64) use {
	id := p.newValue(size)
	p.values[id].placement = OnDevice
	return use{value: id, size: size}
}
