// Package rawbytes views Go values as bytes and back. It holds all of the engine's unsafe code.
package rawbytes

import (
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"github.com/vkcompute/vkcompute/vkerr"
)

// Of views a slice's memory, with its capacity. The planner refuses element types that hold pointers before any byte moves.
func Of[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), cap(s)*SizeOf[T]())[:len(s)*SizeOf[T]()]
}

// OfValue views one value's memory.
func OfValue[T any](v *T) []byte { return Of(unsafe.Slice(v, 1)) }

// Elements views bytes as elements that hold no pointers. It fails if their length or address does not fit the type.
func Elements[T any](b []byte) ([]T, error) {
	var element T
	size := SizeOf[T]()
	if len(b) == 0 {
		return nil, nil
	}
	if size == 0 || len(b)%size != 0 || Address(b)%unsafe.Alignof(element) != 0 {
		return nil, &vkerr.ArgumentError{Name: "element type",
			Problem: fmt.Sprintf("%d bytes are not a whole number of aligned %T", len(b), element), Fix: "use a type that fits, or bytes"}
	}
	return unsafe.Slice((*T)(Pointer(b)), len(b)/size), nil
}

// SizeOf is the size of T in bytes.
func SizeOf[T any]() int {
	var element T
	return int(unsafe.Sizeof(element))
}

// Count is the size of n elements, saturated at the ends of int64, where every range check refuses it.
func Count[T any](n int) int64 {
	size := int64(max(SizeOf[T](), 1))
	switch {
	case int64(n) > math.MaxInt64/size:
		return math.MaxInt64
	case int64(n) < math.MinInt64/size:
		return math.MinInt64
	}
	return int64(n) * size
}

// Address is stable, because every slice given to the engine has escaped to the heap, where Go moves nothing.
func Address(b []byte) uintptr { return uintptr(Pointer(b)) }

// Pointer is for a Vulkan struct that points at bytes.
func Pointer(b []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b)) }

// TypeAddress tells types apart as numbers. It is 0 for nil.
// It reads the interface's pointer itself, as asking package reflect took a tenth of the time to recall a plan.
func TypeAddress(t reflect.Type) uintptr {
	return uintptr((*[2]unsafe.Pointer)(unsafe.Pointer(&t))[1])
}

// Shallow copies the bytes of a value without following its pointers, to tell values apart that == would panic on.
func Shallow(value reflect.Value) string {
	held := reflect.New(value.Type())
	held.Elem().Set(value)
	return string(unsafe.Slice((*byte)(held.UnsafePointer()), value.Type().Size()))
}
