package vkbeam

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/typex"

	"github.com/vkcompute/vkcompute/vkerr"
)

// Map runs a program on each element of a PCollection<In>. It returns a PCollection<Out> of results, and a
// PCollection<DeadLetter[In]> of the elements that trapped. If the input is a PCollection<KV<K, In>>, both outputs
// keep the keys. In and Out are each a record, with the layout of an entry of their binding, or a slice of records.
//
// Map checks the program, its bindings and the types at once, without a GPU. Like Beam's own transforms, it panics
// at a mistake. [Register] must have been called for In and Out.
func Map[In, Out any](s beam.Scope, program Program, col beam.PCollection, options ...Option) (results, deadLetters beam.PCollection) {
	results, deadLetters, err := TryMap[In, Out](s, program, col, options...)
	if err != nil {
		panic(err)
	}
	return results, deadLetters
}

// TryMap is [Map] with an error in place of the panic.
func TryMap[In, Out any](s beam.Scope, program Program, col beam.PCollection, options ...Option) (results, deadLetters beam.PCollection, err error) {
	in, out := reflect.TypeFor[In](), reflect.TypeFor[Out]()
	outputs, err := addMap[In, Out](s, program, col, options)
	if err != nil {
		return results, deadLetters, fmt.Errorf("vkbeam.Map[%v, %v]: %w", in, out, err)
	}
	return outputs[0], outputs[1], nil
}

func addMap[In, Out any](s beam.Scope, program Program, col beam.PCollection, options []Option) ([]beam.PCollection, error) {
	in, out := reflect.TypeFor[In](), reflect.TypeFor[Out]()
	if !s.IsValid() || !col.IsValid() {
		return nil, mistake("col", "it or the scope is not part of a pipeline", "pass the output of a transform, and a scope of its pipeline")
	}
	value, keyed := col.Type(), typex.IsKV(col.Type())
	if keyed {
		value = value.Components()[1]
	}
	if value.Type() != in {
		return nil, mistake("col", fmt.Sprintf("its elements are %v", col.Type()), fmt.Sprintf("pass a PCollection of %v, with or without keys", in))
	}
	p, err := newPlan(program, in, out, options)
	if err != nil {
		return nil, err
	}
	for _, item := range []reflect.Type{itemOf(in), itemOf(out)} {
		if item.Kind() == reflect.Array && item.Name() == "" {
			return nil, mistake("types", fmt.Sprintf("Beam cannot encode a %v", item), fmt.Sprintf("use a struct, such as struct{ V %v }, with a name", item))
		}
	}
	if !isRegistered[In, Out]() {
		return nil, mistake("types", "the workers would not know them", fmt.Sprintf("call vkbeam.Register[%v, %v]() in an init function", in, out))
	}
	encoded, err := json.Marshal(p)
	if err != nil {
		return nil, mistake("program", "its options cannot be sent: "+err.Error(), "give constants finite values")
	}
	var fn any = &mapFn[In, Out]{Plan: encoded}
	if keyed {
		fn = &keyedMapFn[In, Out]{Plan: encoded}
	}
	return beam.TryParDo(s.Scope("vkbeam.Map"), fn, col,
		beam.TypeDefinition{Var: beam.ZType, T: out}, beam.TypeDefinition{Var: beam.WType, T: reflect.TypeFor[DeadLetter[In]]()})
}

func mistake(name, problem, fix string) error {
	return &vkerr.ArgumentError{Name: name, Problem: problem, Fix: fix}
}
