// Package sealed lets this module's packages see inside a public type that users cannot.
package sealed

// Box is the underlying type of such a public type, which gains neither fields nor methods from it.
type Box[T any] struct {
	contents T
}

// Of puts a value in a box.
func Of[T any](contents T) Box[T] { return Box[T]{contents} }

// Open gives what a box holds.
func (b *Box[T]) Open() *T { return &b.contents }
