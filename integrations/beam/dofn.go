package vkbeam

import (
	"context"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
)

// mapFn is the DoFn for elements without keys.
type mapFn[In, Out any] struct {
	Plan []byte
	gatherer[In, Out]
}

func (fn *mapFn[In, Out]) Setup() error { return fn.setUp(fn.Plan, false) }

func (fn *mapFn[In, Out]) StartBundle(ctx context.Context, result emitResult, deadLetter emitDeadLetter) {
	result(&fn.results)
	deadLetter(&fn.deadLetters)
	fn.start(ctx)
}

func (fn *mapFn[In, Out]) ProcessElement(value In, _ emitResult, _ emitDeadLetter) error {
	return fn.add(nil, &value)
}

func (fn *mapFn[In, Out]) FinishBundle(emitResult, emitDeadLetter) error { return fn.finish() }

func (fn *mapFn[In, Out]) Teardown() { fn.abandon() }

// keyedMapFn is the DoFn for elements with keys.
type keyedMapFn[In, Out any] struct {
	Plan []byte
	gatherer[In, Out]
	keys keyCopier
}

func (fn *keyedMapFn[In, Out]) Setup() error { return fn.setUp(fn.Plan, true) }

func (fn *keyedMapFn[In, Out]) StartBundle(ctx context.Context, result emitKeyedResult, deadLetter emitKeyedDeadLetter) {
	result(nil, &fn.results)
	deadLetter(nil, &fn.deadLetters)
	fn.start(ctx)
}

func (fn *keyedMapFn[In, Out]) ProcessElement(key beam.X, value In, _ emitKeyedResult, _ emitKeyedDeadLetter) error {
	key, err := fn.keys.copy(key)
	if err != nil {
		return err
	}
	return fn.add(key, &value)
}

func (fn *keyedMapFn[In, Out]) FinishBundle(emitKeyedResult, emitKeyedDeadLetter) error {
	return fn.finish()
}

func (fn *keyedMapFn[In, Out]) Teardown() { fn.abandon() }
