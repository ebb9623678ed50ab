package spirv

import (
	"fmt"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/tile"
	"github.com/vkcompute/vkcompute/spirv/internal/passes"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
	"github.com/vkcompute/vkcompute/spirv/internal/writer"
)

// maxCoverageProofs bounds the buffers for which a proof is tried, as each try walks the entry point.
const maxCoverageProofs = 32

var hostSpaces = map[types.Space]Space{types.Storage: Storage, types.Uniform: Uniform, types.Immediate: PushConstant, types.Handle: Handle}

// reflectGlobals fills in the workgroup memory and the bindings, and gives the variable behind each binding.
func (c *compilation) reflectGlobals() (bound []*sem.Var) {
	reflected := typeReflector{}
	c.module.WorkgroupBytes = c.program.WorkgroupBytes()
	for _, v := range c.program.Globals {
		space, ok := hostSpaces[v.Space]
		if !ok || v == c.declared {
			continue
		}
		if space == Handle && !v.Used {
			c.module.UnusedHandles = append(c.module.UnusedHandles, v.Name)
			continue
		}
		t := reflected.of(v.Type)
		binding := Binding{Name: v.Name, Slot: slotOf(v), Space: space, Writable: v.HostWritable(), Type: t, MinSize: t.Size}
		if array, offset := t.RuntimeArray(); array != nil {
			binding.MinSize = offset + uint64(array.Stride)
		}
		c.module.Bindings, bound = append(c.module.Bindings, binding), append(bound, v)
	}
	return bound
}

// makeRoomForTiles raises the least size of each binding that the code loads or stores subgroup matrices in.
func (m *Module) makeRoomForTiles() {
	rooms := tile.RoomsOf(m.Code)
	for i := range m.Bindings {
		if b := &m.Bindings[i]; b.Usage != 0 && b.Space == Storage {
			b.MinSize = max(b.MinSize, rooms.At(b.Slot.Group, b.Slot.Binding))
		}
	}
}

var usages = [...]struct {
	of    passes.Access
	usage Usage
}{
	{passes.PlainLoad | passes.AtomicLoad, Reads},
	{passes.PlainStore | passes.AtomicStore, Writes},
	{passes.AtomicLoad | passes.AtomicStore, Atomics},
	{passes.Revisit, Revisits},
}

var coverages = [...]Coverage{passes.NoIndex: CoversUnknown, passes.IndexX: CoversX, passes.IndexXY: CoversXY}

func (c *compilation) reflectUsage(bound []*sem.Var, accesses []passes.Access) {
	proofs, samples := 0, false
	for i, v := range bound {
		if !v.Used {
			continue
		}
		binding, global := &c.module.Bindings[i], c.globals[v.Index]
		binding.Usage = Referenced
		for _, u := range usages {
			if accesses[c.code.Insts[global].Imm]&u.of != 0 {
				binding.Usage |= u.usage
			}
		}
		if binding.Usage&(Reads|Writes|Atomics) == Writes && !binding.Type.Opaque && proofs < maxCoverageProofs {
			proofs++
			binding.Coverage = coverages[passes.Covers(c.code, global)]
		}
		samples = samples || binding.Type.Kind == Sampler || binding.Type.Kind == ComparisonSampler
	}
	if samples {
		c.reflectSamplings()
	}
}

// typeReflector describes each type once, however often it is nested.
type typeReflector map[*types.Type]*Type

var kinds = [...]Kind{
	types.KindI32: Int, types.KindI64: Int, types.KindU32: Uint, types.KindU64: Uint, types.KindI16: Int, types.KindU16: Uint,
	types.KindF16: Float, types.KindF32: Float, types.KindF64: Float,
	types.KindAtomic: Atomic, types.KindVector: Vector, types.KindMatrix: Matrix, types.KindArray: Array, types.KindStruct: Struct,
}

func (r typeReflector) of(t *types.Type) *Type {
	if known := r[t]; known != nil {
		return known
	}
	if t.Kind == types.KindBuffer {
		return bufferType(t.Size)
	} else if t.Kind == types.KindHandle {
		return reflectHandle(*t.Resource)
	}
	described := &Type{Kind: kinds[t.Kind], Size: uint64(t.Size), Align: t.Align, Len: t.Len, Stride: t.Stride}
	if t.Elem != nil {
		described.Elem = r.of(t.Elem)
	}
	if t.Kind == types.KindArray {
		described.Name = arrayName(described.Elem.Name, t.Len)
	} else {
		described.Name = t.String()
	}
	for _, member := range t.Members {
		described.Fields = append(described.Fields, Field{Name: member.Name, Offset: member.Offset, Type: r.of(member.Type)})
	}
	r[t] = described
	return described
}

// bufferType describes buffer<size>, or buffer if size is 0.
func bufferType(size uint32) *Type {
	unit, name := &Type{Kind: Uint, Name: "u32", Size: 4, Align: 4}, "buffer"
	if size%unit.Align != 0 {
		unit = &Type{Kind: Uint, Name: "u16", Size: 2, Align: 2}
	}
	if size != 0 {
		name = fmt.Sprintf("buffer<%d>", size)
	}
	return &Type{Kind: Array, Name: name, Opaque: true, Size: uint64(size), Align: unit.Align, Elem: unit, Len: size / unit.Align, Stride: unit.Align}
}

// arrayName abbreviates an enormous element name, which aliases could repeat in thousands of types.
func arrayName(element string, length uint32) string {
	const longest = 4096
	if len(element) > longest {
		element = "..."
	}
	if length == 0 {
		return "array<" + element + ">"
	}
	return fmt.Sprintf("array<%s, %d>", element, length)
}

func featuresFor(out writer.Output) (features Features) {
	for _, capability := range out.Capabilities {
		switch capability {
		case spv.CapFloat16:
			features |= F16
		case spv.CapFloat64:
			features |= F64
		case spv.CapInt16:
			features |= Int16
		case spv.CapInt64:
			features |= Int64
		case spv.CapInt64Atomics:
			features |= Int64Atomics
		case spv.CapGroupNonUniform:
			features |= Subgroups
		case spv.CapInt8:
			features |= Int8
		case spv.CapCooperativeMatrix:
			features |= SubgroupMatrices
		}
	}
	if out.WideSubgroups {
		features |= SubgroupExtendedTypes
	}
	return features
}
