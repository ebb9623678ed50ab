package layout

import (
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/vkcompute/vkcompute/spirv"
)

// Cache remembers the Go types that one binding has accepted. The zero value is ready.
type Cache struct {
	accepted atomic.Pointer[[]acceptedType]
}

type acceptedType struct {
	element reflect.Type
	several bool
}

// Check is the function Check for length bytes of elements.
func (c *Cache) Check(binding *spirv.Binding, element reflect.Type, length int64) error {
	size := max(int64(element.Size()), 1)
	this := acceptedType{element, length > size}
	var known []acceptedType
	if list := c.accepted.Load(); list != nil {
		known = *list
	}
	if slices.Contains(known, this) {
		return nil
	}
	if err := Check(*binding, element, int(length/size)); err != nil {
		return err
	}
	longer := append(slices.Clip(known), this)
	c.accepted.Store(&longer)
	return nil
}
