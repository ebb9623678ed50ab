package vkcompute

import (
	"reflect"

	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/rawbytes"
	"github.com/vkcompute/vkcompute/internal/sealed"
	"github.com/vkcompute/vkcompute/resident"
)

// Arg supplies the binding with a given WGSL name. An empty name stands for the binding with the lowest number that
// no other argument supplies, leaving out push constants.
//
// The element type must have the memory layout of the binding's type or of its array's elements, or else be the one
// scalar type that a binding without padding consists of. Struct fields match in order, and fields named _ are padding.
// A []byte binds to anything. A mismatch is a *vkerr.LayoutError; the command "vkc gen" writes types that match.
//
// A slice shorter than the binding's type is padded with zeros, so an empty one appears as one zero element.
// One that ends inside a later element is logged, or refused in checked mode.
// A slice longer than a type of fixed size is refused.
type Arg sealed.Box[plan.Arg]

func (a *Arg) open() *plan.Arg { return (*sealed.Box[plan.Arg])(a).Open() }

// hostArg fills its result in place, as Resident does. Copying arguments is most of the cost of building a batch.
func hostArg[T any](name string, mode plan.Mode, data []T) (arg Arg) {
	a, host := arg.open(), rawbytes.Of(data)
	a.Name, a.Mode, a.Element, a.Host, a.Length = name, mode, reflect.TypeFor[T](), host, int64(len(host))
	return arg
}

// In sends a slice to a binding that the kernel only reads. It does not copy the slice: a [Batch] reads it when it runs.
func In[T any](name string, data []T) Arg { return hostArg(name, plan.In, data) }

// Out binds zeros of the slice's size, and fills the slice with what the kernel leaves there.
func Out[T any](name string, into []T) Arg { return hostArg(name, plan.Out, into) }

// InOut sends a slice, and fills it with what the kernel leaves.
func InOut[T any](name string, data []T) Arg { return hostArg(name, plan.InOut, data) }

// OutLen is like Out for n elements, without a slice. It is for Start, whose pending result gives the output through
// Bytes or, with no copy, through Visit.
func OutLen[T any](name string, n int) Arg {
	return Arg(sealed.Of(plan.Arg{Name: name, Mode: plan.Kept, Element: reflect.TypeFor[T](), Length: rawbytes.Count[T](n)}))
}

// Value sends one value, typically to a uniform or to push constants. It copies the value at once, even an array.
// For a value that changes between the replays of a [Recording], use [In] with a slice of one element.
func Value[T any](name string, value T) Arg {
	arg := In(name, []T{value})
	arg.open().IsValue = true
	return arg
}

// Resident binds a buffer, which the kernel reads and writes in place. Nothing is read back.
func Resident[T any](name string, buffer *resident.Buffer[T]) (arg Arg) {
	a, view := arg.open(), (*resources.View)(buffer)
	a.Name, a.Mode, a.Element, a.View, a.Length = name, plan.Resident, reflect.TypeFor[T](), view, int64(view.Size())
	return arg
}

// ReadsByAddress declares that the kernel may read a buffer, or a slice of one, through its [resident.Address].
// It supplies no binding and passes no address. It has the dispatch wait for earlier writes to the buffer, and keeps
// the buffer's memory until the dispatch has ended.
//
// Declare all that the kernel reaches, directly or through addresses in other buffers. A kernel that follows addresses
// is refused if nothing is declared, but nothing can check that the list is complete.
func ReadsByAddress[T any](buffer *resident.Buffer[T]) Arg {
	return reachedArg(plan.ReachedToRead, buffer)
}

// WritesByAddress is [ReadsByAddress] for a buffer that the kernel may write, or both read and write.
func WritesByAddress[T any](buffer *resident.Buffer[T]) Arg {
	return reachedArg(plan.ReachedToWrite, buffer)
}

func reachedArg[T any](mode plan.Mode, buffer *resident.Buffer[T]) Arg {
	arg := Resident("", buffer)
	arg.open().Mode = mode
	return arg
}

// Zeroed makes a [Resident] or a [Texture] argument start as zeros, as an [Out] does.
func (a Arg) Zeroed() Arg {
	a.open().Zeroed = true
	return a
}

// Window makes a slice stand for the bytes at offset in a buffer of size bytes, of which the rest starts as zeros and
// is not read back. Use it to return part of a large output, or to pad an input.
func (a Arg) Window(offset, size int) Arg {
	arg := a.open()
	arg.Windowed, arg.WindowOffset, arg.WindowSize = true, int64(offset), int64(size)
	return a
}

// Placement is where a kernel finds a slice's data. It changes the speed, never the result.
type Placement uint8

const (
	// Automatic chooses by size and by how the kernel uses the binding.
	Automatic = Placement(plan.Automatic)
	// OnDevice copies the data to the GPU's own memory and back. That suits a kernel that rereads it or uses atomics.
	OnDevice = Placement(plan.OnDevice)
	// InHostMemory lets the kernel reach across the bus, which suits one that touches each word once.
	// Data beyond about a third of the staging limit goes to the device all the same.
	InHostMemory = Placement(plan.InHostMemory)
)

// Place overrides the automatic placement of a slice.
func (a Arg) Place(placement Placement) Arg {
	a.open().Placement = plan.Placement(placement)
	return a
}
