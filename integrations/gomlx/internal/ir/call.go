package ir

import (
	"strconv"

	"github.com/gomlx/compute/shapes"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// Buffer is the memory of a whole node, rounded up to 4 bytes.
type Buffer = *resident.Buffer[byte]

// As views a buffer as elements. It gives nil for that of an absent input.
func As[T any](buffer Buffer) *resident.Buffer[T] {
	if buffer == nil {
		return nil
	}
	return resident.As[T](buffer)
}

// AddFunc adds steps to a batch that write all of every output. It must use every buffer, and may be called many
// times, also at once.
type AddFunc func(batch *vkcompute.Batch, out, in []Buffer) error

// Shader is one dispatch of WGSL. Its bindings are in0, in1 and so on for the inputs that exist, out0 and so on for the
// outputs, and settings for the push constants. It uses all of them.
type Shader struct {
	Source string
	// Name is the source's file name in errors and profiles.
	Name    string
	Precise bool
	Grid    vkcompute.Grid
	// Settings is the value of an array of u32, or of a struct of them. It may be empty.
	Settings []uint32
}

// SettingsName and the two functions below name the bindings of a [Shader].
const SettingsName = "settings"

func InputName(i int) string  { return "in" + strconv.Itoa(i) }
func OutputName(i int) string { return "out" + strconv.Itoa(i) }

// Call is work that package shaders does, or else one written kernel.
type Call struct {
	// Inputs are stored before the call. Add gets the buffer of each one's node, so pass [Tensor.Dense] unless Add heeds
	// the offset and the strides. An absent one has a nil buffer.
	Inputs []Tensor
	// Initial, if it exists, is what the first output holds when the call starts.
	Initial Tensor
	// Outputs are dense, and not empty.
	Outputs []shapes.Shape
	// One of Add and Shader does the work.
	Add    AddFunc
	Shader *Shader

	// Results has the node of each output.
	Results []*Node
	product *product
}

// Operands lists the tensors that the call reads.
func (c *Call) Operands() (operands []Tensor) {
	for _, input := range append(c.Inputs[:len(c.Inputs):len(c.Inputs)], c.Initial) {
		if input.Exists() {
			operands = append(operands, input)
		}
	}
	return operands
}

// Call adds a call, and returns its outputs.
func (g *Graph) Call(call Call) []Tensor {
	if call.Initial.Exists() {
		call.Initial = call.Initial.Dense()
	}
	outputs := make([]Tensor, len(call.Outputs))
	for i, shape := range call.Outputs {
		node := Node{Kind: Library, DType: shape.DType, Size: SizeOf(shape.Dimensions), Inputs: call.Operands(), Call: &call}
		if node.Size == 0 {
			Failf("output %d of a call is empty", i)
		}
		if i > 0 {
			node.Kind, node.Inputs = Sibling, outputs[:1]
		}
		outputs[i] = g.append(node).shaped(shape.Dimensions)
		call.Results = append(call.Results, outputs[i].Node)
	}
	return outputs
}
