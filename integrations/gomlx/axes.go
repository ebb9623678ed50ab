package gomlx

import (
	"strings"

	"github.com/gomlx/compute/shapes"
)

// scope is where the name of a dynamic axis has one size. That of the main function is "". Each other function and
// each call adds a part that ends in scopeEnd, so a scope starts with all those around it.
type scope string

// scopeEnd is in no sensible name.
const scopeEnd = "\x00"

// outwards lists a scope and those around it.
func (s scope) outwards() (all []string) {
	for end := len(s); end > 0; end = strings.LastIndex(string(s[:end-1]), scopeEnd) + 1 {
		all = append(all, string(s[:end]))
	}
	return append(all, "")
}

// axisSizes has the sizes of dynamic axes, by their scope followed by their name.
type axisSizes map[string]int

// bind notes the sizes of a value's dynamic axes. A name keeps the first size that it gets in a scope. The scopes
// around that learn it too, as they may get the value as a result.
func (a axisSizes) bind(v *value, dims []int) {
	for _, axis := range dynamicAxes(v.shape.Dimensions) {
		for _, prefix := range v.scope.outwards() {
			key := prefix + v.shape.AxisName(axis)
			if _, found := a[key]; !found {
				a[key] = dims[axis]
			}
		}
	}
}

// in gives the sizes that names have in a scope, which hides those around it.
func (a axisSizes) in(s scope) shapes.AxisBindings {
	visible := shapes.AxisBindings{}
	for _, prefix := range s.outwards() {
		for key, size := range a {
			name, hasPrefix := strings.CutPrefix(key, prefix)
			if _, isHidden := visible[name]; hasPrefix && !isHidden && !strings.Contains(name, scopeEnd) {
				visible[name] = size
			}
		}
	}
	return visible
}
