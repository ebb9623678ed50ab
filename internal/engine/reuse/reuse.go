// Package reuse keeps the memory of lists from one call to the next, so that steady work allocates nothing.
package reuse

import "slices"

// Append lengthens a list that is only ever shortened by Emptied, and returns the new, zero element.
// Filling that in place is several times faster than having append copy a large struct from the stack.
func Append[T any](list *[]T) *T {
	n := len(*list)
	if n == cap(*list) {
		*list = slices.Grow(*list, 1)
	}
	*list = (*list)[:n+1]
	return &(*list)[n]
}

// Emptied also drops what the elements point at.
func Emptied[T any](list []T) []T {
	clear(list)
	return list[:0]
}
