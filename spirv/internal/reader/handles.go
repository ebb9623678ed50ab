package reader

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/vkcompute/vkcompute/internal/spv"
)

// maxHandleSteps bounds the search, since each call repeats all that its function does with its parameters.
const maxHandleSteps = 1 << 22

// Handle says where the image and the sampler in a value come from. Both are the same for a combined image sampler.
type Handle struct{ Image, Sampler uint32 }

// handleUses holds what a function does, with its callees, to each image. Sampler is 0 where it uses none.
// The ids are of variables, or of the function's own parameters.
type handleUses map[Handle]Access

// handleFlow follows images and samplers from their variables to the instructions that use them. Vulkan lets no code
// store them or choose between them, so each value has one origin, and the pairs that it finds are exact.
type handleFlow struct {
	*Entry
	origins map[uint32]Handle
	uses    map[uint32]handleUses // by function
	steps   int
}

// findHandleUses sets the accesses of the images and samplers, and the Samplings.
func (e *Entry) findHandleUses() error {
	f := handleFlow{Entry: e, origins: map[uint32]Handle{}, uses: map[uint32]handleUses{}}
	for _, variable := range e.Variables {
		if e.used[variable] && e.isHandle(variable) {
			f.origins[variable], e.Accesses[variable] = Handle{variable, variable}, Named
		}
	}
	if len(f.origins) == 0 {
		return nil
	}
	for _, function := range e.calleesFirst {
		f.uses[function] = handleUses{}
		for _, in := range e.bodies[function] {
			if err := f.visit(in, function); err != nil {
				return err
			}
		}
	}
	if len(e.parameters[e.function]) > 0 {
		return Malformed("entry point %q has parameters", e.EntryName)
	}
	uses := f.uses[e.function]
	byIDs := func(a, b Handle) int { return cmp.Or(cmp.Compare(a.Image, b.Image), cmp.Compare(a.Sampler, b.Sampler)) }
	for _, handle := range slices.SortedFunc(maps.Keys(uses), byIDs) {
		access := uses[handle]
		if handle.Sampler != 0 {
			e.Samplings = append(e.Samplings, Sampling{handle, access&Compared != 0, access&Filtered != 0})
		}
		e.Accesses[handle.Image] |= access &^ (Compared | Filtered)
	}
	return nil
}

// Sampling is a pair of variables that the entry point samples with.
type Sampling struct {
	Handle
	// Compares says that it compares depths, and Filters that it takes the texels' values.
	Compares, Filters bool
}

// isHandle reports whether a value is an image or a sampler, or points to one or to a texel.
func (b *Binary) isHandle(value uint32) bool {
	t := b.typeOf(value)
	class := spv.StorageClass(t.Word(2))
	return b.definitions[value].Op() != spv.OpFunction && (t.Op().Within(spv.OpTypeImage, spv.OpTypeSampledImage) ||
		t.Op() == spv.OpTypePointer && (class == spv.UniformConstant || class == spv.ImageTexel))
}

func (f *handleFlow) visit(in Instruction, function uint32) error {
	op, result := in.Op(), f.result(in)
	if op == spv.OpFunctionParameter && f.isHandle(result) {
		f.origins[result] = Handle{result, result}
	}
	operands := f.operands(in)
	if f.isDebugInfo(in) || op != spv.OpFunctionCall && !slices.ContainsFunc(operands, f.isHandle) {
		return nil
	}
	for _, id := range operands {
		if _, known := f.origins[id]; !known && f.isHandle(id) {
			return untraceable()
		}
	}
	first, known := f.origins[Instruction(operands).Word(0)]
	switch access := handleAccessOf(op); {
	case op == spv.OpFunctionCall:
		return f.call(in, f.uses[function])
	case !known:
		return untraceable()
	case access&(Compared|Filtered) != 0:
		f.uses[function][first] |= access
	case access != 0:
		f.uses[function][Handle{Image: first.Image}] |= access
	case op == spv.OpSampledImage && f.isHandle(in.Word(4)):
		f.origins[result] = Handle{first.Image, f.origins[in[4]].Sampler}
	case op == spv.OpLoad, op == spv.OpCopyObject, op == spv.OpImage, op == spv.OpImageTexelPointer,
		op.Within(spv.OpAccessChain, spv.OpPtrAccessChain):
		f.origins[result] = first
	default:
		return untraceable()
	}
	return nil
}

func untraceable() error {
	return Unsupported("an image or a sampler that is stored, returned or chosen as the code runs",
		"compile with optimisation, or run spirv-opt --legalize-hlsl; and branch around each use rather than choose the image")
}

// handleAccessOf says what an instruction does to the image or the texel that is its first operand.
func handleAccessOf(op spv.Op) Access {
	switch {
	case op.ComparesDepth():
		return Read | Compared
	case op == spv.OpImageFetch, op == spv.OpImageRead:
		return Read
	case op == spv.OpImageWrite:
		return Written
	case op.ImageMask() != 0:
		return Read | Filtered
	case op.Within(spv.OpImageQuerySizeLod, spv.OpImageQuerySamples):
		return Named
	case op.IsAtomic():
		return accessOf(op, 0)
	}
	return 0
}

// call adds a callee's uses to its caller's, with the arguments in place of the parameters.
func (f *handleFlow) call(in Instruction, uses handleUses) error {
	callee := in[3]
	if f.steps += len(f.uses[callee]); f.steps > maxHandleSteps {
		return Unsupported(fmt.Sprintf("images and samplers in over %d ways, counting each call", maxHandleSteps), "simplify the shader")
	}
	parameters := f.parameters[callee]
	if len(parameters) != len(in)-4 {
		return Malformed("the call of %%%d has the wrong number of arguments", callee)
	}
	arguments := map[uint32]Handle{}
	for i, parameter := range parameters {
		argument, isHandle := f.origins[in[4+i]]
		if isHandle != f.isHandle(parameter) {
			return Malformed("an argument in the call of %%%d has the wrong type", callee)
		} else if isHandle {
			arguments[parameter] = argument
		}
	}
	for handle, access := range f.uses[callee] {
		uses[Handle{cmp.Or(arguments[handle.Image].Image, handle.Image), cmp.Or(arguments[handle.Sampler].Sampler, handle.Sampler)}] |= access
	}
	return nil
}
