package vkerr

import (
	"fmt"
	"strings"
)

// Origin says where in the caller's code a step of a batch came from.
type Origin struct {
	// Call is the position, from 0, of the call that added the step to the batch. Each Dispatch and each transfer is
	// one call. So is a function that adds many steps, such as shaders.AddSort.
	Call int
	// CallName is the name of such a function, as given to the batch's method Call. It is otherwise empty.
	CallName string
	// InnerName is the name of the innermost call, if named calls were nested. CallName is then that of the outermost.
	InnerName string
	// Label is what the batch's Label was when the step was added.
	Label string
	// Kernel is the entry point, and File its source. They are empty for a transfer.
	Kernel, File string
}

// Describe formats the origin and a step's position as errors do: `call 1 (shaders.AddSort), step 20, label "ranks",
// kernel count in sort.wgsl`.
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
