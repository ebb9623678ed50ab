package vkerr

import (
	"fmt"
	"strings"
)

// Origin says where in the caller's code a step of a batch came from.
type Origin struct {
	// Call is which of the caller's own additions to the batch made the step, from 0. A dispatch and a transfer count
	// one each, and so does a call that adds many steps, such as those of package shaders.
	Call int
	// CallName names a call of that last kind, as in "shaders.AddSort".
	CallName string
	// InnerName is that of the innermost such call, if the step came from one that was made within another.
	InnerName string
	// Label is what the batch's Label was when the step was added.
	Label string
	// Kernel is the entry point, and File its source. They are empty for a transfer.
	Kernel, File string
}

// Describe names a step of this origin, as in `call 1 (shaders.AddSort), step 20, label "ranks", kernel count in sort.wgsl`.
func (o Origin) Describe(step int) string {
	var text strings.Builder
	if o.CallName != "" && o.InnerName != "" {
		fmt.Fprintf(&text, "call %d (%s, in %s), ", o.Call, o.CallName, o.InnerName)
	} else if name := o.CallName + o.InnerName; name != "" {
		fmt.Fprintf(&text, "call %d (%s), ", o.Call, name)
	} else if o.Call != step && o != (Origin{}) {
		fmt.Fprintf(&text, "call %d, ", o.Call)
	}
	fmt.Fprintf(&text, "step %d", step)
	if o.Label != "" {
		fmt.Fprintf(&text, ", label %q", o.Label)
	}
	if o.Kernel != "" {
		fmt.Fprintf(&text, ", kernel %s in %s", o.Kernel, o.File)
	}
	return text.String()
}
