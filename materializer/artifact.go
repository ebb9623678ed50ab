package materializer

import (
	"encoding/hex"
	"maps"
	"math/big"
	"slices"

	"github.com/vkcompute/vkcompute/internal/override"
	"github.com/vkcompute/vkcompute/internal/suggest"
	"github.com/vkcompute/vkcompute/materializer/internal/model"
	"github.com/vkcompute/vkcompute/materializer/internal/vyre"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Artifact is a verified file, tied to no device. It never changes.
type Artifact struct {
	model *model.Artifact
}

// Digest is a BLAKE3-256 hash. It shows damage and tells artifacts apart; it is no signature.
type Digest [32]byte

// String gives the digest in hexadecimal.
func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// Format names the file's format and version: "vkcompute artifact 1", "vyre envelope 2" or "vyre target module 2".
func (a *Artifact) Format() string { return a.contents().Format }

// Digest identifies the artifact. In a vyre envelope it is the neutral artifact's, which is the same for all targets.
func (a *Artifact) Digest() Digest { return a.contents().Digest }

// PayloadDigest identifies the code. It differs from [Artifact.Digest] only in a vyre envelope.
func (a *Artifact) PayloadDigest() Digest { return a.contents().PayloadDigest }

// ValueID is a value's number in its artifact.
type ValueID uint32

// Value describes a buffer that modules share by name.
type Value struct {
	ID       ValueID
	Name     string
	Lifetime Lifetime
	// Type is the type as WGSL spells it. vyre's narrow integers are u8, i8, u16 and i16.
	Type string
	// Size is in bytes, or 0 if a submission decides it.
	Size int64
	// Required says that a submission must bind the value.
	Required bool
}

// Lifetime says what a submission does with a value.
type Lifetime string

// The lifetimes.
const (
	// Constant is bound by the caller like any input. An artifact holds no data.
	Constant Lifetime = "constant"
	// Invocation is an input, or is passed from one module to another. It is not returned.
	Invocation Lifetime = "invocation"
	// Retained is returned, for the caller to bind in the next submission.
	Retained Lifetime = "retained"
	// Output is returned.
	Output Lifetime = "output"
)

var lifetimes = map[model.Lifetime]Lifetime{
	model.Constant: Constant, model.Invocation: Invocation, model.Retained: Retained, model.Output: Output,
}

// Values lists the artifact's values.
func (a *Artifact) Values() []Value {
	firstRoles := make([]model.Role, len(a.contents().Values))
	for _, module := range slices.Backward(a.contents().Modules) {
		for _, buffer := range module.Buffers {
			firstRoles[buffer.Value] = buffer.Role
		}
	}
	values := make([]Value, len(a.contents().Values))
	for i, v := range a.contents().Values {
		values[i] = Value{ID: ValueID(v.ID), Name: v.Name, Lifetime: lifetimes[v.Lifetime], Type: v.Type}
		values[i].Required = firstRoles[i] != model.Produces && (firstRoles[i] != 0 || isReturned(v))
		if !v.Shape.Runtime {
			values[i].Size = int64(v.Shape.Bytes())
		}
	}
	return values
}

// contents is empty for an artifact that is nil or that Decode did not make.
func (a *Artifact) contents() *model.Artifact {
	if a == nil || a.model == nil {
		return new(model.Artifact)
	}
	return a.model
}

func isReturned(v model.Value) bool {
	return v.Lifetime == model.Output || v.Lifetime == model.Retained
}

// Layout describes how a value lies in memory, for tools that convert data. It may have to compile a module.
// A value that no module uses is described as bytes.
func (a *Artifact) Layout(name string) (*spirv.Type, error) {
	index, err := a.find(name)
	if err != nil {
		return nil, err
	}
	if layout := a.contents().Values[index].Layout; layout != nil {
		return layout, nil
	}
	for _, module := range a.contents().Modules {
		at := slices.IndexFunc(module.Buffers, func(b model.Buffer) bool { return b.Value == index })
		if at < 0 {
			continue
		}
		compiled, err := compile(module.Source, module.Options)
		if err != nil {
			return nil, publish(explainRefusal(&module, err))
		}
		for _, binding := range compiled.Bindings {
			if binding.Usage != 0 && binding.Slot == module.Buffers[at].Slot {
				return binding.Type, nil
			}
		}
	}
	element := &spirv.Type{Kind: spirv.Uint, Name: "u8", Size: 1, Align: 1}
	return &spirv.Type{Kind: spirv.Array, Name: "array<u8>", Align: 1, Elem: element, Stride: 1}, nil
}

func (a *Artifact) find(name string) (model.ValueIndex, error) {
	if i := slices.IndexFunc(a.contents().Values, func(v model.Value) bool { return v.Name == name }); i >= 0 {
		return model.ValueIndex(i), nil
	}
	var names []string
	for _, value := range a.contents().Values {
		names = append(names, value.Name)
	}
	return model.NoValue, &vkerr.ArgumentError{
		Name: name, Problem: "the artifact has no such value" + suggest.Hint(name, names), Fix: "use a name that vkc inspect lists",
	}
}

// Module describes one dispatch of an artifact.
type Module struct {
	// Name stands for the source in diagnostics and traps.
	Name, Entry, Source string
	Constants           map[string]float64
	// Integers holds the constants that a float64 cannot carry.
	Integers         map[string]*big.Int
	Checked, Precise bool
	WorkgroupSize    [3]uint32
	// Groups is the grid that the artifact pins. If it is zero, there is an invocation for each element of the value
	// ThreadsFrom, or in a bare target module for each word of the largest writable value.
	Groups      [3]uint32
	ThreadsFrom string
	Buffers     []Buffer
	// TrapTags names the codes, from 1, that the shader writes to a sidecar of its own.
	TrapTags []string
}

// Buffer is a module's use of a value.
type Buffer struct {
	Value  string
	Slot   spirv.Slot
	Writes bool
	// Range holds the start and end of the bytes that are kept of what is written, or is nil if all are.
	Range *[2]uint64
}

// Modules lists the modules in the order in which they run.
func (a *Artifact) Modules() []Module {
	var modules []Module
	for _, m := range a.contents().Modules {
		module := Module{
			Name: m.Options.File, Entry: m.Options.Entry, Source: m.Source, Constants: maps.Clone(m.Options.Constants),
			Checked: m.Options.Checked, Precise: m.Options.Precise,
			WorkgroupSize: m.WorkgroupSize, Groups: m.Groups, TrapTags: slices.Clone(m.TrapTags),
		}
		_, module.Integers = override.Split(override.Merge(nil, m.Options.Integers)) // a copy
		if m.ThreadsFrom != model.NoValue {
			module.ThreadsFrom = a.contents().Values[m.ThreadsFrom].Name
		}
		for _, b := range m.Buffers {
			value := a.contents().Values[b.Value]
			buffer := Buffer{Value: value.Name, Slot: b.Slot, Writes: b.Role != model.Reads}
			for _, kept := range []*model.Range{b.Kept, value.Returned} {
				if kept != nil && buffer.Writes {
					buffer.Range = &[2]uint64{kept.Start, kept.End}
				}
			}
			module.Buffers = append(module.Buffers, buffer)
		}
		modules = append(modules, module)
	}
	return modules
}

// Profile is the target that a vyre payload was compiled for. Its limits are vyre's constants, not a device's.
type Profile struct {
	// Format and FormatVersion name the language of the code.
	Format        string
	FormatVersion uint32
	// Identity and Generation name the limits.
	Identity         string
	Generation       uint64
	MaxWorkgroupSize [3]uint32
	MaxInvocations   uint32
	MaxSharedBytes   uint32
	SubgroupSize     uint32
}

// TargetProfile gives the one profile that a vyre payload may have.
func TargetProfile() Profile {
	p := vyre.WGSLProfile
	return Profile{vyre.WGSLFormat.Identity, vyre.WGSLFormat.Version,
		p.Identity, p.Generation, p.MaxWorkgroupSize, p.MaxInvocations, p.MaxSharedBytes, p.SubgroupSize}
}
