package writer

import (
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// function is the state of the function being written.
type function struct {
	locals     section
	localCount int
	// current is the label of the open block. It is 0 where control cannot be, and nothing is written there.
	current             id
	breakTo, continueTo *destination
	nesting             int
	exact               bool
}

// destination is a block that others may branch to before it is written.
type destination struct {
	label   id
	reached bool
}

// value is v's id. Constants and locals are declared on first use.
func (w *writer) value(v ir.Value) id {
	if int(v) < len(w.values) && w.values[v] != 0 {
		return w.values[v]
	}
	var result id
	if w.m.Op(v) == ir.Local {
		result = w.newID()
		w.locals.put(spv.OpVariable, w.pointer(spv.Function, w.typeID(w.m.TypeOf(v))), result, uint32(spv.Function))
		w.localCount++
	} else {
		result = w.declareConstant(v)
	}
	// The writer makes constants of its own.
	w.values = append(w.values, make([]id, len(w.m.Insts)-len(w.values))...)
	w.values[v] = result
	return result
}

func (w *writer) writeFunc(f *ir.Func, result id) {
	w.function = function{locals: w.locals[:0], exact: f.Exact}
	w.limit("parameters, counting the indices in pointers", len(f.Params), maxParams)
	signature := append(make([]id, 0, 16), w.typeID(f.Result))
	for _, param := range f.Params {
		t := w.typeID(w.m.TypeOf(param))
		if w.m.Op(param) == ir.RefParam {
			t = w.pointer(spv.Function, t)
		}
		signature = append(signature, t)
	}
	w.name(result, f.Name)
	w.code.put(spv.OpFunction, signature[0], result, 0, w.funcType(signature))
	for i, param := range f.Params {
		w.values[param] = w.newID()
		w.code.put(spv.OpFunctionParameter, signature[i+1], w.values[param])
	}
	w.label(w.newID())
	start := len(w.code)
	w.sequence(f.Body.Insts)
	if w.current != 0 {
		w.code.put(spv.OpReturn)
	}
	w.code.put(spv.OpFunctionEnd)
	w.limit("variables in one function", w.localCount, maxLocals)
	w.code = slices.Insert(w.code, start, w.locals...)
}

func (w *writer) label(label id) {
	w.code.put(spv.OpLabel, label)
	w.current = label
}

// branch ends the open block, if there is one.
func (w *writer) branch(to *destination) {
	if w.current != 0 {
		w.code.put(spv.OpBranch, to.label)
		to.reached, w.current = true, 0
	}
}

// merge opens the block that follows a construct.
func (w *writer) merge(to *destination) {
	w.label(to.label)
	if !to.reached {
		w.code.put(spv.OpUnreachable)
		w.current = 0
	}
}

func (w *writer) sequence(insts []ir.Value) {
	for _, v := range insts {
		if w.current == 0 {
			return
		}
		switch op := w.m.Op(v); op {
		case ir.If, ir.Loop, ir.Switch:
			w.region(v)
		case ir.Break:
			w.branch(w.breakTo)
		case ir.Continue:
			w.branch(w.continueTo)
		case ir.Return:
			if args := w.m.Args(v); len(args) > 0 {
				w.code.put(spv.OpReturnValue, w.value(args[0]))
			} else {
				w.code.put(spv.OpReturn)
			}
			w.current = 0
		default:
			result := w.instruction(v)
			w.values[v] = result
		}
	}
}

func (w *writer) region(v ir.Value) {
	w.nesting++
	w.limit("levels of nested control flow", w.nesting, maxNesting)
	switch blocks := w.m.Region(v).Blocks; w.m.Op(v) {
	case ir.If:
		w.selection(v, blocks)
	case ir.Loop:
		w.loop(w.m.Region(v))
	default:
		w.switchOn(w.m.Args(v)[0], blocks)
	}
	w.nesting--
}

func (w *writer) selection(v ir.Value, blocks []ir.Block) {
	condition, t := w.value(w.m.Args(v)[0]), w.m.TypeOf(v)
	after := destination{label: w.newID()}
	arms := [2]id{after.label, after.label}
	for i := range arms {
		if len(blocks[i].Insts) > 0 || i == 0 && len(blocks[1].Insts) == 0 {
			arms[i] = w.newID()
		}
	}
	w.code.put(spv.OpSelectionMerge, after.label, 0)
	w.code.put(spv.OpBranchConditional, condition, arms[0], arms[1])
	header := w.current
	incoming := make([]id, 0, 4)
	for i, arm := range arms {
		from := header
		if arm == after.label {
			after.reached = true
		} else {
			w.label(arm)
			w.sequence(blocks[i].Insts)
			from = w.current
			w.branch(&after)
		}
		if t != ir.Void && from != 0 {
			incoming = append(incoming, w.value(blocks[i].Result), from)
		}
	}
	w.merge(&after)
	if len(incoming) > 0 {
		result := w.emit(spv.OpPhi, t, incoming...)
		w.values[v] = result
	}
}

func (w *writer) loop(region *ir.Region) {
	body, continuing, control := &region.Blocks[0], &region.Blocks[1], uint32(0)
	if region.Rolled {
		control = spv.LoopDontUnroll
	} else if region.Unrolled {
		control = spv.LoopUnroll
	}
	header, next, after := destination{label: w.newID()}, destination{label: w.newID()}, destination{label: w.newID()}
	outerBreak, outerContinue := w.breakTo, w.continueTo
	w.breakTo, w.continueTo = &after, &next
	w.branch(&header)
	w.label(header.label)
	first := w.newID()
	w.code.put(spv.OpLoopMerge, after.label, next.label, control)
	w.code.put(spv.OpBranch, first)
	w.label(first)
	for i, v := range body.Insts {
		if exitsWhen, ok := w.m.IsExitTest(v); ok && w.current != 0 {
			// A plain conditional exit is the form in which drivers look for a trip count.
			stay := w.newID()
			w.exitIf(w.m.Args(v)[0], exitsWhen, stay)
			w.label(stay)
		} else {
			w.sequence(body.Insts[i : i+1])
		}
	}
	w.branch(&next)
	w.label(next.label)
	if next.reached {
		w.sequence(continuing.Insts)
	}
	if next.reached && continuing.Result != 0 {
		w.exitIf(continuing.Result, true, header.label)
	} else {
		w.branch(&header)
	}
	w.breakTo, w.continueTo = outerBreak, outerContinue
	// Writing goes on even after an endless loop: inside a continuing block it must come to the back edge.
	w.label(after.label)
}

func (w *writer) exitIf(condition ir.Value, exitsWhen bool, stay id) {
	if exitsWhen {
		w.code.put(spv.OpBranchConditional, w.value(condition), w.breakTo.label, stay)
	} else {
		w.code.put(spv.OpBranchConditional, w.value(condition), stay, w.breakTo.label)
	}
	w.breakTo.reached = true
}

func (w *writer) switchOn(selector ir.Value, clauses []ir.Block) {
	after := destination{label: w.newID()}
	operands := []uint32{w.value(selector), after.label}
	labels := make([]id, len(clauses))
	for i, clause := range clauses {
		labels[i] = w.newID()
		if clause.Default {
			operands[1] = labels[i]
			continue
		}
		for _, bits := range clause.Cases {
			operands = append(operands, bits, labels[i])
		}
	}
	w.code.put(spv.OpSelectionMerge, after.label, 0)
	w.code.put(spv.OpSwitch, operands...)
	outerBreak := w.breakTo
	w.breakTo = &after
	for i, clause := range clauses {
		w.label(labels[i])
		w.sequence(clause.Insts)
		w.branch(&after)
	}
	w.breakTo = outerBreak
	w.merge(&after)
}
