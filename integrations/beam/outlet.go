package vkbeam

import (
	"context"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/exec"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/typex"
)

// Beam's own emitters give a value the windows and pane of the element that is being processed, and in FinishBundle the
// global window. A result that comes later than its element would get another's. So these four types have an emitter of
// their own, an outlet. To Beam they declare the outputs' types. To call one, with a **outlet as the value, emits nothing
// and hands over the outlet.
type (
	emitResult          func(beam.Z)
	emitDeadLetter      func(beam.W)
	emitKeyedResult     func(beam.X, beam.Z)
	emitKeyedDeadLetter func(beam.X, beam.W)
)

func init() {
	registerOutlet(func(o *outlet) emitResult { return func(to beam.Z) { o.handTo(to) } })
	registerOutlet(func(o *outlet) emitDeadLetter { return func(to beam.W) { o.handTo(to) } })
	registerOutlet(func(o *outlet) emitKeyedResult { return func(_ beam.X, to beam.Z) { o.handTo(to) } })
	registerOutlet(func(o *outlet) emitKeyedDeadLetter { return func(_ beam.X, to beam.W) { o.handTo(to) } })
}

func registerOutlet[Emit any](wrap func(*outlet) Emit) {
	exec.RegisterEmitter(reflect.TypeFor[Emit](), func(next exec.ElementProcessor) exec.ReusableEmitter {
		o := &outlet{next: next}
		o.emit = wrap(o)
		return o
	})
}

// A stamp is all that Beam knows of an element besides its value.
type stamp struct {
	windows []typex.Window
	pane    typex.PaneInfo
	time    typex.EventTime
}

// is compares the windows by identity, which is quick. Elements that were made from one share them.
func (s *stamp) is(other *stamp) bool {
	return s.time == other.time && &s.windows[0] == &other.windows[0] && len(s.windows) == len(other.windows) && s.pane == other.pane
}

// An outlet passes values to the next transform, with any stamp. Only the bundle's goroutine may use it.
type outlet struct {
	next exec.ElementProcessor
	emit any
	ctx  context.Context
	// current is that of the element that is being processed. It has all of its windows, so the element is computed once.
	current stamp
	value   exec.FullValue
}

// Init is called by Beam before each call of a DoFn's method.
func (o *outlet) Init(ctx context.Context, pane typex.PaneInfo, windows []typex.Window, time typex.EventTime) error {
	o.ctx, o.current = ctx, stamp{windows, pane, time}
	return nil
}

// Value gives what Beam passes to the DoFn.
func (o *outlet) Value() any { return o.emit }

func (o *outlet) handTo(to any) { *to.(**outlet) = o }

// send emits one value, or a key and a value.
func (o *outlet) send(s *stamp, first, second any) error {
	o.value = exec.FullValue{Elm: first, Elm2: second, Timestamp: s.time, Windows: s.windows, Pane: s.pane}
	return o.next.ProcessElement(o.ctx, &o.value)
}
