package shaders

import (
	"maps"
	"slices"
	"testing"
)

// rigTests holds tests by their names.
type rigTests map[string]func(*testing.T, rig)

// onOneRig runs tests on one device, so that they compile each kernel once. Each starts with the shipped tuning, and
// may change what no kernel is compiled with.
func onOneRig(t *testing.T, tests rigTests) {
	r := newRig(t)
	shipped := *r.tuning
	for _, name := range slices.Sorted(maps.Keys(tests)) {
		*r.tuning = shipped
		r.productTiles = maps.Clone(shipped.productTiles)
		t.Run(name, func(t *testing.T) { tests[name](t, r) })
	}
}
