package shaders

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// mapJob is the checked arguments of a Map or a MapReduce.
type mapJob struct {
	expression string
	operands   []operand
	length     int
	// values is the push constants, with room for a piece's own at their start.
	values []byte
}

// pieceBytes is the size of the push constants' first members.
const pieceBytes = 3 * wordBytes

func (j *mapJob) find(name string) *operand {
	for i := range j.operands {
		if j.operands[i].name == name {
			return &j.operands[i]
		}
	}
	return nil
}

// inputs counts the inputs that the expression uses, in place or not.
func (j *mapJob) inputs() (n int) {
	for i := range j.operands {
		if o := &j.operands[i]; o.isUsed && o.role != valueRole {
			n++
		}
	}
	return n
}

// rows is how many elements an invocation has at once. More keep memory busier, and take more registers.
func (j *mapJob) rows(t *tuning) int {
	bytes := 0
	for i := range j.operands {
		if o := &j.operands[i]; o.isUsed && o.role != valueRole {
			bytes += max(o.element.bytes, wordBytes)
		}
	}
	return min(max(t.mapBytes/max(bytes, 1), 1), t.mapRows)
}

func (j *mapJob) formula(result element) formula {
	f := formula{expression: j.expression, result: result}
	signature := make([]byte, 0, 64)
	for i := range j.operands {
		signature = j.operands[i].appendTo(signature)
	}
	f.signature = string(signature)
	return f
}

// prepare checks the device's limits, packs the values and uploads the slices.
func (p *plan) prepare(job *mapJob, f formula) bool {
	bindings := 1
	job.values = make([]byte, pieceBytes, 64)
	for i := range job.operands {
		switch o := &job.operands[i]; {
		case o.isUsed && o.role == valueRole:
			job.values = o.appendValue(job.values)
		case o.isBound():
			bindings++
			if o.isSlice {
				o.buffer = upload(p, o.host)
			}
		}
	}
	p.limit("maxPerStageDescriptorStorageBuffers", uint64(bindings), uint64(p.storageBindings()),
		"use fewer inputs in one call: each takes a binding, as does the output")
	p.limit("maxPushConstantsSize", uint64(len(job.values)), uint64(p.limits.MaxPushConstantsSize),
		"pass fewer values, and write those that never change into the expression")
	if p.err == nil && job.length == 0 {
		_, p.err = f.check() // no compile will find a mistake
	}
	return p.err == nil
}

// appendValue adds a value to push constants, as the type that it has in the expression. A bool is a u32.
func (o *operand) appendValue(block []byte) []byte {
	order := binary.NativeEndian
	switch o.element {
	case boolean:
		return order.AppendUint32(block, uint32(o.host[0]))
	case f16:
		return order.AppendUint32(block, math.Float32bits(vkcompute.Float16(order.Uint16(o.host)).Float32()))
	case bf16:
		return order.AppendUint32(block, math.Float32bits(vkcompute.BFloat16(order.Uint16(o.host)).Float32()))
	default:
		if len(block)%o.element.bytes != 0 {
			block = order.AppendUint32(block, 0)
		}
		return append(block, o.host...)
	}
}

// args supplies the bindings in order, as their names depend on the caller's.
func (j *mapJob) args(c piece, output *resident.Buffer[byte]) []vkcompute.Arg {
	block := slices.Clone(j.values)
	for i, member := range [...]int{c.length, c.from, c.firstTile} {
		binary.NativeEndian.PutUint32(block[i*wordBytes:], uint32(member))
	}
	args := append(make([]vkcompute.Arg, 0, 2+len(j.operands)), vkcompute.In("values", block), vkcompute.Resident("", output))
	for i := range j.operands {
		if o := &j.operands[i]; o.isBound() {
			args = append(args, vkcompute.Resident("", o.part(c)))
		}
	}
	return args
}
