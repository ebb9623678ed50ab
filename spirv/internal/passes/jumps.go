package passes

import "github.com/vkcompute/vkcompute/spirv/internal/ir"

// jumps counts the instructions that leave a block early.
type jumps struct{ breaks, continues, returns int }

// jumpOf counts one instruction, without looking inside it.
func jumpOf(op ir.Op) (j jumps) {
	switch op {
	case ir.Break:
		j.breaks++
	case ir.Continue:
		j.continues++
	case ir.Return:
		j.returns++
	}
	return j
}

func (j jumps) total() int { return j.breaks + j.continues + j.returns }

func (j jumps) plus(k jumps) jumps {
	return jumps{j.breaks + k.breaks, j.continues + k.continues, j.returns + k.returns}
}

// past keeps the jumps that also leave the If, Loop or Switch around them.
func (j jumps) past(region ir.Op) jumps {
	switch region {
	case ir.Loop:
		return jumps{returns: j.returns}
	case ir.Switch:
		j.breaks = 0
	}
	return j
}
