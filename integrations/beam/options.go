package vkbeam

import (
	"fmt"
	"reflect"
	"slices"
)

const (
	defaultBatchElements = 1 << 18
	defaultBatchBytes    = 16 << 20
	// maxBatchBytes keeps the numbers in spans well within 32 bits.
	maxBatchBytes = 1 << 30
)

// Option changes how [Map] runs a program.
type Option struct {
	apply func(*settings) error
}

type settings struct {
	values                           []sharedValue
	grid                             Grid
	outputLen, maxElements, maxBytes int
	borrowsSlices                    bool
}

// A sharedValue is the data of a binding that is the same for all elements.
type sharedValue struct {
	name string
	item reflect.Type
	// count is the number of items in data.
	count int
	data  []byte
}

func newSettings(options []Option) (*settings, error) {
	s := &settings{maxElements: defaultBatchElements, maxBytes: defaultBatchBytes}
	for _, option := range options {
		if option.apply != nil {
			if err := option.apply(s); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

// WithValue supplies a binding that all elements share, typically a uniform. Its layout must match, as for vkcompute.Value.
func WithValue[T any](name string, value T) Option { return WithSlice(name, []T{value}) }

// WithSlice supplies a binding that all elements share, such as a table or a model's weights. The data travels inside
// the pipeline, whose size runners limit, and stays on each device unless it is small. The kernel may only read it.
func WithSlice[T any](name string, data []T) Option {
	item := reflect.TypeFor[T]()
	value := sharedValue{name, item, len(data), slices.Clone(sliceBytes(&data, int(item.Size())))}
	return Option{func(s *settings) error {
		if slices.ContainsFunc(s.values, func(other sharedValue) bool { return other.name == name }) {
			return mistake(name, "it is supplied twice", "remove one")
		}
		s.values = append(s.values, value)
		return nil
	}}
}

// WithOutputLen gives every result n items, where Out is a slice. The result of element i then starts at item i*n of the
// output. Without it, a result is as long as its element, and lies where that does in the input.
func WithOutputLen(n int) Option {
	return positive("WithOutputLen", n, func(s *settings) { s.outputLen = n })
}

// WithBatchElements sets the most elements in a batch. The default is 262,144.
func WithBatchElements(n int) Option {
	return positive("WithBatchElements", n, func(s *settings) { s.maxElements = n })
}

// WithBatchBytes sets the most bytes that a batch's elements, spans and results take together. The default is 16 MiB, and
// the limit is 1 GiB. An element that is larger runs by itself.
func WithBatchBytes(n int) Option {
	return positive("WithBatchBytes", n, func(s *settings) { s.maxBytes = n })
}

// WithBorrowedSlices saves the copy that [Map] makes of each slice as it arrives, which can take longer than a quick
// kernel does. A slice is then read when its batch runs, so the DoFn that emitted it must never change it again.
// A change may fail the bundle, or may go unnoticed and give a wrong result.
func WithBorrowedSlices() Option {
	return Option{func(s *settings) error {
		s.borrowsSlices = true
		return nil
	}}
}

func positive(name string, n int, set func(*settings)) Option {
	return Option{func(s *settings) error {
		if n < 1 || n > maxBatchBytes {
			return mistake(name, fmt.Sprintf("%d is out of range", n), fmt.Sprintf("give a number from 1 to %d", maxBatchBytes))
		}
		set(s)
		return nil
	}}
}

// Grid says how many invocations a batch gets, along the x axis. Threads are rounded up to whole workgroups.
type Grid uint8

const (
	// ThreadPerElement has global_invocation_id.x count the elements. It is the default for records.
	ThreadPerElement Grid = iota + 1
	// GroupPerElement has workgroup_id.x count the elements. It is the default for slices whose results have a fixed size.
	GroupPerElement
	// ThreadPerEntry has global_invocation_id.x count the entries of the input array. It is the default for slices whose
	// results are as long as they are.
	ThreadPerEntry
)

// WithGrid sets the grid. Without it, an artifact's modules keep their own.
func WithGrid(grid Grid) Option {
	return Option{func(s *settings) error {
		if grid < ThreadPerElement || grid > ThreadPerEntry {
			return mistake("WithGrid", fmt.Sprintf("%d is no grid", grid), "pass ThreadPerElement, GroupPerElement or ThreadPerEntry")
		}
		s.grid = grid
		return nil
	}}
}
