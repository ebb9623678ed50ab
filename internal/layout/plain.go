package layout

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/vkcompute/vkcompute/vkerr"
)

// impurities maps each type seen to its *mismatch, which is nil for plain data.
var impurities sync.Map

// Plain returns a *vkerr.LayoutError unless element is made of fixed-size numbers alone. It does not allocate for a
// type that it has accepted before.
func Plain(element reflect.Type) error {
	found := impurity(element)
	if found == nil && element.Size() == 0 {
		found = &mismatch{problem: "has no size", fix: "use a type that holds data"}
	}
	if found == nil {
		return nil
	}
	return found.describe(&vkerr.LayoutError{GoType: element.String()})
}

func impurity(t reflect.Type) *mismatch {
	if known, ok := impurities.Load(t); ok {
		return known.(*mismatch)
	}
	found := findImpurity(t)
	impurities.Store(t, found)
	return found
}

func findImpurity(t reflect.Type) *mismatch {
	refuse := func(why, fix string) *mismatch {
		return &mismatch{problem: fmt.Sprintf("is %s, %s", t, why), fix: fix}
	}
	switch t.Kind() {
	case reflect.Array:
		return impurity(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if found := impurity(field.Type); found != nil {
				return found.within(field.Name, uint64(field.Offset), 0)
			}
		}
	case reflect.Int, reflect.Uint, reflect.Uintptr:
		return refuse("whose size depends on the platform", "use int32 or uint32 (a constant needs a conversion: uint32(7))")
	case reflect.Bool:
		return refuse("which WGSL does not allow in a buffer", "use a uint32 that holds 0 or 1")
	case reflect.Pointer, reflect.UnsafePointer, reflect.Slice, reflect.String, reflect.Map, reflect.Chan, reflect.Func,
		reflect.Interface:
		return refuse("which holds a pointer", "use only fixed-size numbers, and arrays and structs of them")
	}
	return nil
}
