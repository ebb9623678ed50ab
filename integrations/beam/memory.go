package vkbeam

import (
	"reflect"
	"unsafe"
)

// A shape says how a Go type lies in memory. It is a record, or a slice of records, and an item is one such record.
// The plan has checked that items hold no pointers.
type shape struct {
	IsSlice   bool
	ItemBytes int
}

func shapeOf(t reflect.Type) shape {
	return shape{IsSlice: t.Kind() == reflect.Slice, ItemBytes: int(itemOf(t).Size())}
}

func itemOf(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Slice {
		return t.Elem()
	}
	return t
}

func recordBytes[T any](record *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(record)), unsafe.Sizeof(*record))
}

// sliceBytes views a slice's items. A type parameter cannot be taken apart, so the header is read as that of bytes.
func sliceBytes[S any](slice *S, itemBytes int) []byte {
	header := *(*[]byte)(unsafe.Pointer(slice))
	return unsafe.Slice(unsafe.SliceData(header), len(header)*itemBytes)
}

// valueOf is the reverse of both. A slice shares the memory, and has no room to grow into its neighbour.
func valueOf[T any](data []byte, s shape) (value T) {
	if s.IsSlice {
		items := len(data) / s.ItemBytes
		*(*[]byte)(unsafe.Pointer(&value)) = data[:items:items]
		return value
	}
	return *(*T)(unsafe.Pointer(unsafe.SliceData(data)))
}

const boxedTogether = 32

// A boxer makes interfaces of records, in rising order, without an allocation for each. It boxes a copy of many at once,
// as an array, whose elements package reflect then gives out in place.
type boxer[T any] struct {
	data  []byte
	shape shape
	// array holds the records [end-boxedTogether, end).
	array reflect.Value
	end   int
}

func (x *boxer[T]) box(i int) any {
	if i >= x.end {
		rest := x.data[i*x.shape.ItemBytes:]
		if len(rest) < boxedTogether*x.shape.ItemBytes {
			return valueOf[T](rest, x.shape)
		}
		x.array, x.end = reflect.ValueOf(valueOf[[boxedTogether]T](rest, x.shape)), i+boxedTogether
	}
	return x.array.Index(i - x.end + boxedTogether).Interface()
}
