package vk

import (
	"bytes"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Handles and sizes are 64 bits wide and travel in one uintptr, so this must not compile for a 32-bit target.
const _ uintptr = 1<<64 - 1

// An entryPoint is a C function, whose address is known once its level is resolved.
type entryPoint struct {
	name    string
	address uintptr
}

// A variadic call of purego.SyscallN allocates its argument list, so the lists are recycled.
var argumentLists = sync.Pool{New: func() any { return new([10]uintptr) }}

// call10 calls the function, and narrows the register that it returns to a Result. C ignores surplus arguments.
// A pointer must be converted to uintptr in the argument list itself: the directive then keeps it alive and off the
// stack, which may move.
//
//go:uintptrescapes
func (e *entryPoint) call10(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9 uintptr) Result {
	list := argumentLists.Get().(*[10]uintptr)
	*list = [...]uintptr{a0, a1, a2, a3, a4, a5, a6, a7, a8, a9}
	result, _, _ := purego.SyscallN(e.address, list[:]...)
	argumentLists.Put(list)
	return Result(int32(result))
}

//go:uintptrescapes
func (e *entryPoint) call6(a0, a1, a2, a3, a4, a5 uintptr) Result {
	return e.call10(a0, a1, a2, a3, a4, a5, 0, 0, 0, 0)
}

//go:uintptrescapes
func (e *entryPoint) call4(a0, a1, a2, a3 uintptr) Result {
	return e.call10(a0, a1, a2, a3, 0, 0, 0, 0, 0, 0)
}

// first returns the address of the first element, or nil if there is none.
func first[T any](s []T) unsafe.Pointer {
	if len(s) == 0 {
		return nil
	}
	return unsafe.Pointer(&s[0])
}

func cString(s string) *byte { return &append([]byte(s), 0)[0] }

func cStrings(names []string) (count uint32, array **byte) {
	pointers := make([]*byte, len(names))
	for i, name := range names {
		pointers[i] = cString(name)
	}
	return uint32(len(names)), (**byte)(first(pointers))
}

func goString(p *byte) string {
	if p == nil {
		return ""
	}
	length := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(p), length)) != 0 {
		length++
	}
	return string(unsafe.Slice(p, length))
}

// fixedString reads a NUL-ended string from a char array.
func fixedString(array []byte) string {
	text, _, _ := bytes.Cut(array, []byte{0})
	return string(text)
}

// listsName reports whether a C array of strings holds name.
func listsName(count uint32, array **byte, name string) bool {
	for _, p := range unsafe.Slice(array, count) {
		if goString(p) == name {
			return true
		}
	}
	return false
}
