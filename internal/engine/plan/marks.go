package plan

import (
	"sort"

	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/vkerr"
)

// mark says where the steps came from, from one of them up to the next mark. Work that names nothing has no marks.
type mark struct {
	step, call                 int
	label, callName, innerName string
	// inCall says that the steps are all one call of the caller's. Otherwise each is a call of its own.
	inCall bool
}

// marks are in the order of their steps. They change no command, so they are no part of a plan's shape.
type marks []mark

// at gives the mark that a step would have if it had one to itself.
func (ms marks) at(step int) mark {
	var m mark
	if after := sort.Search(len(ms), func(i int) bool { return ms[i].step > step }); after > 0 {
		m = ms[after-1]
	}
	if !m.inCall {
		m.call += step - m.step
	}
	m.step = step
	return m
}

// next returns the mark of the step that will be added next, to be changed.
func (w *Work) next() *mark {
	if last := len(w.marks) - 1; last < 0 || w.marks[last].step != len(w.steps) {
		w.marks = append(w.marks, w.marks.at(len(w.steps)))
	}
	return &w.marks[len(w.marks)-1]
}

// Label names the steps that are added from now on.
func (w *Work) Label(label string) { w.next().label = label }

// Call makes the steps that add adds one call of the caller's, or else a named part of the call that is open.
func (w *Work) Call(name string, add func()) {
	m := w.next()
	after := *m
	if m.inCall {
		m.innerName = name
	} else {
		m.inCall, m.callName = true, name
		after.call++
	}
	defer func() {
		if m := w.next(); m.inCall { // or else add has reset the work
			after.step = m.step
			*m = after
		}
	}()
	add()
}

// origin takes nil for the kernel of a transfer.
func (ms marks) origin(step int, kernel *programs.Program) vkerr.Origin {
	m := ms.at(step)
	o := vkerr.Origin{Call: m.call, CallName: m.callName, InnerName: m.innerName, Label: m.label}
	if kernel != nil {
		o.Kernel, o.File = kernel.Module.Entry, kernel.File()
	}
	return o
}

// isLone reports whether the work is one step without a name, whose errors need not say where they came from.
func (w *Work) isLone() bool { return len(w.steps) == 1 && len(w.marks) == 0 }

func (w *Work) stepError(step int, err error) error {
	if w.isLone() {
		return err
	}
	var kernel *programs.Program
	if s := &w.steps[step]; !s.isTransfer && w.dispatches[s.dispatch].kernel != nil {
		kernel = w.dispatches[s.dispatch].kernel.Program
	}
	return &vkerr.StepError{Step: step, Origin: w.marks.origin(step, kernel), Err: err}
}

// takeNames gives a finished plan what it needs to say where its steps came from.
func (p *Plan) takeNames(work *Work) {
	p.marks, p.lone = append(p.marks, work.marks...), work.isLone()
}

// originOfFault is what an error on the device says of its step.
func (p *Plan) originOfFault(step int, kernel *programs.Program) vkerr.Origin {
	if p.lone {
		return vkerr.Origin{}
	}
	return p.marks.origin(step, kernel)
}
