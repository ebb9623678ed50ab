package plan

import (
	"fmt"
	"math"
	"reflect"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/layout"
	"github.com/vkcompute/vkcompute/vkerr"
)

// A GPU takes over a microsecond for each copy command, so runs of small reads go through the gather kernel.
const (
	gatherMinReads   = 8
	gatherMaxRead    = 64 << 10
	gatherPieceWords = 256 // what one workgroup of gather.wgsl copies
)

func transferError(problem, fix string) error {
	return &vkerr.ArgumentError{Name: "transfer", Problem: problem, Fix: fix}
}

// viewUse checks a range of a view for reading.
func (p *Planner) viewUse(view *resources.View, offset, length int64) (use, error) {
	id, err := p.viewValue(view)
	if err != nil {
		return use{}, err
	}
	if !resources.Within(offset, length, view.Size()) {
		return use{}, &vkerr.RangeError{Offset: offset, Length: length, Size: int64(view.Size())}
	}
	return use{value: id, offset: view.Offset() + uint64(offset), size: uint64(length)}, nil
}

// resolveTransfers resolves the transfer at a step, with the reads after it that can be gathered with it.
// It returns the last step that it looked at.
func (p *Planner) resolveTransfers(step int) (int, error) {
	t := p.transferAt(step)
	if err := t.checkElement(); err != nil {
		return step, err
	}
	if t.ends != nil {
		return step, p.resolveTexels(t, p.originAt(step))
	}
	switch t.kind {
	case transferRead:
		return p.resolveReads(step)
	case transferWrite, transferReplace:
		return step, p.resolveWrite(t, p.originAt(step))
	case transferCopy:
		return step, p.resolveCopy(step, t)
	case transferClear:
		id, err := p.viewValue(t.view)
		if err != nil {
			return step, err
		}
		return step, p.clearView(id, t.view, 0)
	}
	return step, transferError("it is the zero Transfer", "make it with Write, Read, Copy or Clear")
}

// checkElement is needed at every transfer, since a conversion can give a buffer any element type.
func (t *Transfer) checkElement() error {
	if t.kind == 0 {
		return nil
	}
	return layout.Plain(t.element)
}

func (p *Planner) transferAt(step int) *Transfer {
	if step == len(p.work.steps) || !p.work.steps[step].isTransfer {
		return nil
	}
	return &p.work.transfers[p.work.steps[step].args.First]
}

func (p *Planner) originAt(step int) origin { return origin(-p.work.steps[step].args.First - 1) }

// clearView zeroes a view from a byte offset, rounded down to a word.
func (p *Planner) clearView(id valueID, view *resources.View, from uint64) error {
	if !view.IsWholeWords() {
		return transferError("the slice to clear starts or ends inside a word", "slice the buffer at multiples of 4 bytes")
	}
	p.addClear(id, view.Offset()+align.Down(from, align.Word), view.Offset()+view.PaddedSize())
	return nil
}

func (p *Planner) resolveWrite(t *Transfer, data origin) error {
	if err := t.view.Check(); err != nil {
		return err
	}
	length := int64(len(t.host))
	if t.kind == transferWrite && (int64(t.view.Offset())+t.offset|length)%align.Word != 0 && t.offset != math.MaxInt64 {
		return transferError(fmt.Sprintf("it writes %d bytes at offset %d", length, int64(t.view.Offset())+t.offset),
			"make both multiples of 4, or upload the whole buffer")
	}
	id, err := p.viewValue(t.view)
	if err != nil {
		return err
	}
	room := t.view.Size()
	// A write takes whole words, so it needs the padding to reach the last bytes. Raw bytes may always fill it, as in vyre.
	if room > 0 && (t.kind == transferWrite || t.element.Kind() == reflect.Uint8) {
		room = t.view.PaddedSize()
	}
	if !resources.Within(t.offset, length, room) {
		return &vkerr.RangeError{Offset: t.offset, Length: length, Size: int64(t.view.Size())}
	}
	to := use{value: id, offset: t.view.Offset() + uint64(t.offset), size: align.Up(uint64(length), align.Word)}
	if t.kind == transferReplace && !t.view.IsWholeWords() {
		return transferError("the slice to upload to starts or ends inside a word", "slice the buffer at multiples of 4 bytes")
	}

	switch v := &p.values[id]; {
	case length == 0:
	// A temporary that starts with host bytes cannot share memory, which is not worth it for a small part.
	case (v.resident == nil && 2*to.size >= v.size || to.size > p.limits.StreamAbove) && p.canStartWith(v):
		v.source, v.origin, v.sourceAt, v.touched = t.host, data, to.offset, true
	default:
		p.addCopy(to, use{value: p.hostValue(t.host, data), size: to.size})
	}
	if t.kind == transferReplace {
		return p.clearView(id, t.view, to.size)
	}
	return nil
}

// canStartWith reports whether bytes may reach a buffer ahead of the steps, which saves a device copy of them.
func (p *Planner) canStartWith(v *value) bool {
	return !v.touched && (v.resident == nil || !p.work.RollBack && p.purpose != ForStartAll && !v.resident.IsMapped())
}

func (p *Planner) resolveCopy(step int, t *Transfer) error {
	if err := t.source.Check(); err != nil {
		return err
	}
	to, err := p.viewUse(t.view, 0, int64(t.source.Size()))
	if err != nil {
		return err
	}
	from, err := p.viewUse(t.source, 0, int64(t.source.Size()))
	if err != nil {
		return err
	}
	if to.overlaps(from) {
		return transferError("it copies between overlapping parts of one buffer", "copy through a resident.Temp")
	}
	return p.addDeviceCopy(step, to, from)
}

// addDeviceCopy moves the bulk of a large, aligned copy with a kernel, which on an NVIDIA GPU is much faster
// than a copy command.
func (p *Planner) addDeviceCopy(step int, to, from use) error {
	const vectorBytes = 16
	bulk := align.Down(min(from.size, uint64(p.limits.Device.MaxStorageBufferRange)), vectorBytes)
	if p.limits.UnifiedMemory || bulk <= p.limits.StreamAbove/2 || (to.offset|from.offset)%p.alignment != 0 {
		p.addCopy(to, from)
		return nil
	}
	p.overwrites(use{value: to.value, offset: to.offset, size: from.size})
	err := p.addBuiltin(programs.CopyKernel, step, align.CeilDiv(bulk/vectorBytes, programs.BuiltinWorkgroup),
		use{from.value, from.offset, bulk, false}, use{to.value, to.offset, bulk, true})
	p.addCopy(use{value: to.value, offset: to.offset + bulk}, use{value: from.value, offset: from.offset + bulk, size: from.size - bulk})
	return err
}

// resolveReads resolves a run of reads from one buffer.
func (p *Planner) resolveReads(step int) (int, error) {
	first := len(p.results)
	var total uint64
	for start := p.transferAt(step); ; step++ {
		t := p.transferAt(step)
		from, err := p.viewUse(t.view, t.offset, int64(len(t.host)))
		if err != nil {
			return step, err
		}
		p.addResult(from.value, from.offset, from.size, p.originAt(step))
		total += from.size
		next := p.transferAt(step + 1)
		if next == nil || next.kind != transferRead || next.element != start.element && next.checkElement() != nil ||
			next.view == nil || next.view.Buffer() != start.view.Buffer() ||
			max(len(t.host), len(next.host)) > gatherMaxRead || total > p.limits.StreamAbove/2 {
			break
		}
	}
	reads := p.results[first:]
	if gathered, err := p.gather(step, reads); gathered || err != nil {
		return step, err
	}
	for i := range reads {
		if r := &reads[i]; r.size > 0 {
			snapshot := use{value: p.newValue(r.size), size: r.size}
			r.copiedBy = len(p.operations)
			p.addCopy(snapshot, r.use)
			r.use = snapshot
		}
	}
	return step, nil
}

// gather packs the words around many ranges with one kernel, if that pays and one binding can span them.
func (p *Planner) gather(step int, reads []result) (bool, error) {
	if len(reads) < gatherMinReads || p.limits.UnifiedMemory {
		return false, nil
	}
	from, to := uint64(math.MaxUint64), uint64(0)
	for i := range reads {
		if r := &reads[i]; r.size > 0 {
			from, to = min(from, r.offset), max(to, r.offset+r.size)
		}
	}
	from, to = align.Down(from, p.alignment), align.Up(to, align.Word)
	if to == 0 || to-from > uint64(p.limits.Device.MaxStorageBufferRange) {
		return false, nil
	}

	source := use{value: reads[0].value, offset: from, size: to - from}
	packed := use{value: p.newValue(0), write: true}
	firstConstant := len(p.plan.constants)
	var pieces uint64
	for i := range reads {
		r := &reads[i]
		if r.size == 0 {
			continue
		}
		start, end := align.Down(r.offset, align.Word), align.Up(r.offset+r.size, align.Word)
		r.value, r.offset = packed.value, packed.size+r.offset-start
		for ; start < end; pieces++ {
			size := min(end-start, gatherPieceWords*align.Word)
			p.addConstants(uint32((start-from)/align.Word), uint32(packed.size/align.Word), uint32(size/align.Word), 0)
			start, packed.size = start+size, packed.size+size
		}
	}
	p.values[packed.value].size = packed.size
	p.overwrites(packed)
	return true, p.addBuiltin(programs.GatherKernel, step, pieces, p.constantValue(firstConstant), source, packed)
}
