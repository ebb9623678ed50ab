package vkbeam

import (
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/util/reflectx"
)

// Register makes Map[In, Out] known to the workers, with its types. Like all of Beam's registrations, it belongs in an
// init function.
func Register[In, Out any]() {
	if isRegistered[In, Out]() {
		return // Beam would warn
	}
	in, out := reflect.TypeFor[In](), reflect.TypeFor[Out]()
	unkeyed, keyed := reflect.TypeFor[mapFn[In, Out]](), reflect.TypeFor[keyedMapFn[In, Out]]()
	for _, t := range []reflect.Type{in, out, itemOf(in), itemOf(out), reflect.TypeFor[DeadLetter[In]](), unkeyed, keyed} {
		if _, named := runtime.TypeKey(t); named {
			beam.RegisterType(t)
		}
	}
	// These let Beam call ProcessElement without reflection. Its package register would too, but each use of that adds
	// seconds to a build and megabytes to the binary.
	reflectx.RegisterStructWrapper(unkeyed, func(dofn any) map[string]reflectx.Func {
		fn := dofn.(*mapFn[In, Out])
		return map[string]reflectx.Func{"ProcessElement": &unkeyedCaller{reflectx.MakeFunc(fn.ProcessElement),
			func(value any) error { return fn.ProcessElement(value.(In), nil, nil) }}}
	})
	reflectx.RegisterStructWrapper(keyed, func(dofn any) map[string]reflectx.Func {
		fn := dofn.(*keyedMapFn[In, Out])
		return map[string]reflectx.Func{"ProcessElement": &keyedCaller{reflectx.MakeFunc(fn.ProcessElement),
			func(key, value any) error { return fn.ProcessElement(key, value.(In), nil, nil) }}}
	})
}

func isRegistered[In, Out any]() bool {
	key, _ := runtime.TypeKey(reflect.TypeFor[mapFn[In, Out]]())
	_, found := runtime.LookupType(key)
	return found
}

// unkeyedCaller is a reflectx.Func3x1.
type unkeyedCaller struct {
	reflectx.Func
	process func(value any) error
}

func (c *unkeyedCaller) Call3x1(value, _, _ any) any { return c.process(value) }

// keyedCaller is a reflectx.Func4x1.
type keyedCaller struct {
	reflectx.Func
	process func(key, value any) error
}

func (c *keyedCaller) Call4x1(key, value, _, _ any) any { return c.process(key, value) }
