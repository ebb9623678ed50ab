package materializer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"unicode/utf8"

	"github.com/vkcompute/vkcompute/internal/override"
	"github.com/vkcompute/vkcompute/internal/suggest"
	"github.com/vkcompute/vkcompute/materializer/internal/model"
	"github.com/vkcompute/vkcompute/materializer/internal/native"
	"github.com/vkcompute/vkcompute/spirv"
)

// Manifest says what to put in an artifact. As JSON, it is the file that "vkc pack" reads.
type Manifest struct {
	// Values declares everything that a module writes. A variable that is only read and is not declared here is
	// an input. Ids count from 0 through this list, and then through those inputs in the order of first use.
	Values []ValueSpec `json:"values"`
	// Modules run in this order.
	Modules []ModuleSpec `json:"modules"`
}

// ValueSpec declares a value. Its type is that of the variables that are bound to it.
type ValueSpec struct {
	Name string    `json:"name"`
	Kind ValueKind `json:"kind"`
	// Count fixes the length of the type's runtime-sized array. Without it, a value that the caller binds takes its
	// length from the data, and any other needs CountFrom.
	Count uint32 `json:"count,omitempty"`
	// CountFrom names an input or a retained value whose length this one takes in each submission.
	CountFrom string `json:"count_from,omitempty"`
	// Range holds the start and end of the bytes to return, if not all.
	Range []uint64 `json:"range,omitempty"`
}

// ValueKind says who supplies a value and who gets it.
type ValueKind string

// The kinds of value.
const (
	KindInput        ValueKind = "input"        // the caller binds it, and no module writes it
	KindOutput       ValueKind = "output"       // it starts as zeros and is returned
	KindRetained     ValueKind = "retained"     // the caller binds it, and it is returned
	KindIntermediate ValueKind = "intermediate" // it starts as zeros and stays on the device
)

// ModuleSpec is one dispatch. It needs exactly one of Threads, Groups and ThreadsFrom.
type ModuleSpec struct {
	// File names the source in diagnostics and traps. "vkc pack" reads it, relative to the manifest; [Pack] does not.
	File string `json:"file"`
	// Source is the WGSL. If it has imports or needs defines, give what [spirv.Link] makes of it.
	Source string `json:"-"`
	// Entry, Constants, Integers, Checked and Precise are as in [spirv.Options].
	Entry     string              `json:"entry,omitempty"`
	Constants map[string]float64  `json:"constants,omitempty"`
	Integers  map[string]*big.Int `json:"integers,omitempty"`
	Checked   bool                `json:"checked,omitempty"`
	Precise   bool                `json:"precise,omitempty"`
	// Threads counts invocations on up to three axes, and is rounded up to whole workgroups.
	Threads []uint32 `json:"threads,omitempty"`
	// Groups counts workgroups on up to three axes.
	Groups []uint32 `json:"groups,omitempty"`
	// ThreadsFrom names a value. Each submission runs an invocation for each of its elements, rounded up likewise.
	ThreadsFrom string `json:"threads_from,omitempty"`
	// Bind maps the shader's variables to values. A variable that is not here is bound to the value of its own name.
	Bind map[string]string `json:"bind,omitempty"`
	// TrapTags names the codes, from 1, that the shader writes to its own vyre_wgpu_trap_sidecar.
	// The trap and assert builtins need none.
	TrapTags []string `json:"trap_tags,omitempty"`
}

// Pack compiles each module to check it, and returns an artifact in vkcompute's own format. It needs no device.
// The same manifest always gives the same bytes.
func Pack(manifest Manifest) ([]byte, error) {
	var p packer
	for _, spec := range manifest.Values {
		if err := p.declare(spec); err != nil {
			return nil, manifestError(err)
		}
	}
	for i, spec := range manifest.Modules {
		spec.File = cmp.Or(spec.File, fmt.Sprintf("module%d.wgsl", i))
		spec.Constants, spec.Integers = override.Split(override.Merge(spec.Constants, spec.Integers))
		compiled, err := compile(spec.Source, spirv.Options{
			File: spec.File, Entry: spec.Entry, Constants: spec.Constants, Integers: spec.Integers, Checked: spec.Checked, Precise: spec.Precise,
		})
		if err != nil {
			return nil, err
		}
		if err := p.add(spec, compiled); err != nil {
			return nil, manifestError(fmt.Errorf("module %q: %w", spec.File, err))
		}
	}
	for i, spec := range manifest.Values {
		var err error
		if p.Values[i].Type == "" {
			return nil, manifestError(fmt.Errorf("no module uses the value %q", spec.Name))
		}
		if p.Values[i].CountFrom, err = p.reference(spec.CountFrom); err != nil {
			return nil, manifestError(fmt.Errorf("count_from of %q: %w", spec.Name, err))
		}
	}
	file, err := native.Encode(p.Body)
	if err == nil {
		_, err = decode(file)
	}
	if refusal, refused := errors.AsType[*model.Refusal](err); refused {
		return nil, manifestError(errors.New(refusal.Detail))
	}
	return file, err
}

func manifestError(err error) error {
	return invalid("correct the manifest", "cannot pack: %v", err)
}

// packer fills in a file's body. It leaves to the reader every check that the reader can make.
type packer struct {
	native.Body
}

func (p *packer) position(name string) int {
	return slices.IndexFunc(p.Values, func(v native.Value) bool { return v.Name == name })
}

// reference resolves an optional name of a value.
func (p *packer) reference(name string) (*uint32, error) {
	if name == "" {
		return nil, nil
	}
	if at := p.position(name); at >= 0 {
		return new(uint32(at)), nil
	}
	var names []string
	for _, value := range p.Values {
		names = append(names, value.Name)
	}
	return nil, fmt.Errorf("there is no value %q%s", name, suggest.Hint(name, names))
}

func (p *packer) declare(spec ValueSpec) error {
	value := native.Value{Name: spec.Name, Kind: native.Kind(spec.Kind), Count: spec.Count}
	switch {
	case p.position(spec.Name) >= 0:
		return fmt.Errorf("the value %q is declared twice", spec.Name)
	case len(spec.Range) == 2:
		value.Range = new([2]uint64(spec.Range))
	case spec.Range != nil:
		return fmt.Errorf("the range of %q must be a start and an end", spec.Name)
	}
	p.Values = append(p.Values, value)
	return nil
}

func (p *packer) add(spec ModuleSpec, compiled *spirv.Module) error {
	module := native.Module{
		Name: spec.File, Entry: compiled.Entry, Checked: spec.Checked, Precise: &spec.Precise,
		WorkgroupSize: compiled.WorkgroupSize, TrapTags: spec.TrapTags, WGSL: spec.Source,
	}
	if !utf8.ValidString(spec.Source) {
		return errors.New("the source is not UTF-8")
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Constants)) {
		module.Constants = append(module.Constants, native.Constant{Name: name, Value: spec.Constants[name]})
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Integers)) {
		module.Integers = append(module.Integers, native.Integer{Name: name, Value: spec.Integers[name].String()})
	}
	if len(spec.TrapTags) > 0 && compiled.Sidecar == nil {
		return errors.New("it has trap tags, but declares no vyre_wgpu_trap_sidecar")
	}
	var variables []string
	for _, binding := range compiled.Bindings {
		if binding.Usage == 0 {
			continue
		}
		buffer, err := p.bind(binding, cmp.Or(spec.Bind[binding.Name], binding.Name))
		if err != nil {
			return err
		}
		module.Buffers, variables = append(module.Buffers, buffer), append(variables, binding.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(spec.Bind)) {
		if !slices.Contains(variables, name) {
			return fmt.Errorf("bind names %q, which is no variable that %s uses%s", name, compiled.Entry, suggest.Hint(name, variables))
		}
	}
	if err := p.setGrid(&module, spec); err != nil {
		return err
	}
	p.Modules = append(p.Modules, module)
	return nil
}

func (p *packer) bind(binding spirv.Binding, name string) (native.Buffer, error) {
	shape, err := shapeOf(binding)
	if err != nil {
		return native.Buffer{}, err
	}
	writes, at := binding.Usage&spirv.Writes != 0, p.position(name)
	if at < 0 && writes {
		return native.Buffer{}, fmt.Errorf("it writes %q, so values must declare that as an output, retained or intermediate", name)
	}
	if at < 0 {
		at, p.Values = len(p.Values), append(p.Values, native.Value{Name: name, Kind: native.Input})
	}
	value := &p.Values[at]
	if value.Type == "" {
		value.Type, value.Fixed, value.Stride = binding.Type.Name, shape.Fixed, shape.Stride
	}
	if value.Fixed != shape.Fixed || value.Stride != shape.Stride {
		return native.Buffer{}, fmt.Errorf("it sees %q as %s, whose size differs from that of the %s seen before",
			name, binding.Type.Name, value.Type)
	}
	return native.Buffer{Value: uint32(at), Slot: [2]uint32{binding.Slot.Group, binding.Slot.Binding}, Writes: writes}, nil
}

func (p *packer) setGrid(module *native.Module, spec ModuleSpec) (err error) {
	given := slices.Concat(spec.Threads, spec.Groups)
	if (len(given) > 0) == (spec.ThreadsFrom != "") || len(spec.Threads) > 0 && len(spec.Groups) > 0 {
		return errors.New("it needs exactly one of threads, groups and threads_from")
	}
	if spec.ThreadsFrom != "" {
		module.ThreadsFrom, err = p.reference(spec.ThreadsFrom)
		return err
	}
	if len(given) > 3 || slices.Contains(given, 0) {
		return fmt.Errorf("its grid %v must be one to three numbers above 0", given)
	}
	module.Groups = &[3]uint32{1, 1, 1}
	for axis, count := range given {
		if len(spec.Threads) > 0 {
			count = (count-1)/module.WorkgroupSize[axis] + 1
		}
		module.Groups[axis] = count
	}
	return nil
}
