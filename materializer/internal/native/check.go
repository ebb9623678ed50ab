package native

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/vkcompute/vkcompute/materializer/internal/model"
	"github.com/vkcompute/vkcompute/spirv"
)

var lifetimes = map[Kind]model.Lifetime{
	Input: model.Invocation, Intermediate: model.Invocation, Retained: model.Retained, Output: model.Output,
}

// bound says whether the caller supplies values of this kind.
func (k Kind) bound() bool { return k == Input || k == Retained }

// artifact checks that the body makes sense. The builder shows these messages too, so they suit a manifest.
func (b *Body) artifact() (*model.Artifact, error) {
	if len(b.Modules) == 0 {
		return nil, errors.New("there are no modules")
	}
	artifact, names := new(model.Artifact), map[string]bool{}
	for i, v := range b.Values {
		if v.Name == "" || names[v.Name] {
			return nil, fmt.Errorf("value %d has the empty or repeated name %q", i, v.Name)
		}
		names[v.Name] = true
		value, err := b.value(v)
		if err != nil {
			return nil, fmt.Errorf("value %q %w", v.Name, err)
		}
		value.ID = uint32(i)
		artifact.Values = append(artifact.Values, value)
	}
	used, written := make([]bool, len(b.Values)), make([]bool, len(b.Values))
	for _, m := range b.Modules {
		module, err := b.module(m)
		if err != nil {
			return nil, fmt.Errorf("module %q %w", m.Name, err)
		}
		if module.Buffers, err = b.buffers(m, artifact.Values, written); err != nil {
			return nil, fmt.Errorf("module %q %w", m.Name, err)
		}
		for _, buffer := range module.Buffers {
			used[buffer.Value] = true
		}
		if from := module.ThreadsFrom; from != model.NoValue && !used[from] {
			return nil, fmt.Errorf("module %q takes its threads from %q, which no module has used by then", m.Name, b.Values[from].Name)
		}
		artifact.Modules = append(artifact.Modules, module)
	}
	for i, v := range b.Values {
		if !used[i] {
			return nil, fmt.Errorf("no module uses the value %q", v.Name)
		}
		if v.Kind == Retained && !written[i] {
			return nil, fmt.Errorf("no module writes the retained value %q, so it should be an input", v.Name)
		}
	}
	return artifact, nil
}

func (b *Body) value(v Value) (value model.Value, err error) {
	shape := model.Shape{Fixed: v.Fixed, Stride: v.Stride, Count: v.Count, Runtime: v.Stride > 0 && v.Count == 0}
	value = model.Value{Name: v.Name, Lifetime: lifetimes[v.Kind], Type: v.Type, Shape: shape}
	if value.CountFrom, err = b.arrayIndex(v.CountFrom); err != nil {
		return value, fmt.Errorf("takes its count from %w", err)
	}
	if v.Range != nil {
		value.Returned = &model.Range{Start: v.Range[0], End: v.Range[1]}
	}
	follows := value.CountFrom != model.NoValue
	switch {
	case value.Lifetime == 0:
		return value, fmt.Errorf("has the kind %q, which is none of input, output, retained and intermediate", v.Kind)
	case v.Stride == 0 && (v.Count > 0 || follows):
		return value, fmt.Errorf("has a count, but %s has a fixed size", v.Type)
	case !shape.Runtime && (shape.Bytes() == 0 || shape.Bytes() > model.MaxValueBytes):
		return value, fmt.Errorf("has %d bytes, and must have from 1 to %d", shape.Bytes(), uint64(model.MaxValueBytes))
	case follows && (v.Count > 0 || v.Kind.bound()):
		return value, errors.New("has count_from, which is for an output or intermediate without a count")
	case follows && !b.Values[value.CountFrom].Kind.bound():
		return value, errors.New("must take its count from an input or a retained value")
	case shape.Runtime && !follows && !v.Kind.bound():
		return value, errors.New("needs a count or count_from, since no caller supplies it")
	case v.Range != nil && (shape.Runtime || value.Lifetime == model.Invocation):
		return value, errors.New("has a range, which is for an output or retained value of fixed size")
	case v.Range != nil && !value.Returned.Within(shape.Bytes()):
		return value, fmt.Errorf("has %d bytes and the range %d..%d", shape.Bytes(), v.Range[0], v.Range[1])
	}
	return value, nil
}

// arrayIndex checks a reference to a value that has an element count.
func (b *Body) arrayIndex(position *uint32) (model.ValueIndex, error) {
	switch {
	case position == nil:
		return model.NoValue, nil
	case uint64(*position) >= uint64(len(b.Values)):
		return model.NoValue, fmt.Errorf("value %d, which does not exist", *position)
	case b.Values[*position].Stride == 0:
		return model.NoValue, fmt.Errorf("%q, which has no runtime-sized array", b.Values[*position].Name)
	}
	return model.ValueIndex(*position), nil
}

func (b *Body) module(m Module) (module model.Module, err error) {
	module = model.Module{
		Source: m.WGSL, TrapTags: m.TrapTags, WorkgroupSize: m.WorkgroupSize,
		Options: spirv.Options{File: m.Name, Entry: m.Entry, Checked: m.Checked, Precise: m.isPrecise(), Constants: map[string]float64{}},
	}
	for i, constant := range m.Constants {
		if i > 0 && m.Constants[i-1].Name >= constant.Name {
			return module, errors.New("has constants that are not in the order of their names")
		}
		module.Options.Constants[constant.Name] = constant.Value
	}
	if module.Options.Integers, err = m.integers(); err != nil {
		return module, err
	}
	if m.Groups != nil {
		module.Groups = *m.Groups
	}
	if module.ThreadsFrom, err = b.arrayIndex(m.ThreadsFrom); err != nil {
		return module, fmt.Errorf("takes its threads from %w", err)
	}
	switch {
	case m.Name == "" || m.Entry == "":
		return module, errors.New("has no name or no entry point")
	case len(m.WGSL) > model.MaxSourceBytes:
		return module, fmt.Errorf("has %d bytes of WGSL and the limit is %d", len(m.WGSL), model.MaxSourceBytes)
	case (m.Groups == nil) == (m.ThreadsFrom == nil):
		return module, errors.New("needs either groups or threads_from")
	case slices.Contains(m.WorkgroupSize[:], 0) || m.Groups != nil && slices.Contains(m.Groups[:], 0):
		return module, errors.New("has a zero in its workgroup size or its grid")
	case m.ThreadsFrom != nil && (m.WorkgroupSize[1] > 1 || m.WorkgroupSize[2] > 1):
		return module, errors.New("has threads_from, which needs a workgroup of one dimension")
	}
	return module, nil
}

func (m Module) integers() (integers map[string]*big.Int, err error) {
	const longest = len("-9223372036854775808")
	for i, integer := range m.Integers {
		if i == 0 {
			integers = map[string]*big.Int{}
		} else if m.Integers[i-1].Name >= integer.Name {
			return nil, errors.New("has integers that are not in the order of their names")
		}
		n, ok := new(big.Int).SetString(integer.Value[:min(len(integer.Value), longest)], 10)
		if !ok || n.String() != integer.Value {
			return nil, fmt.Errorf("gives %q a value that is no whole number of 64 bits", integer.Name)
		}
		integers[integer.Name] = n
	}
	return integers, nil
}

// buffers gives each use its role: the first module to write an output or an intermediate finds zeros there.
func (b *Body) buffers(m Module, values []model.Value, written []bool) (buffers []model.Buffer, err error) {
	slots, seen := map[[2]uint32]bool{}, map[uint32]bool{}
	for _, use := range m.Buffers {
		if uint64(use.Value) >= uint64(len(values)) {
			return nil, fmt.Errorf("binds value %d, which does not exist", use.Value)
		}
		v := b.Values[use.Value]
		if slots[use.Slot] || seen[use.Value] {
			return nil, fmt.Errorf("binds %q or its slot twice", v.Name)
		}
		slots[use.Slot], seen[use.Value] = true, true
		role, exists := model.Reads, v.Kind.bound() || written[use.Value]
		switch {
		case use.Writes && v.Kind == Input:
			return nil, fmt.Errorf("writes the input %q, which should be an output, retained or intermediate", v.Name)
		case use.Writes && exists:
			role = model.Updates
		case use.Writes:
			role = model.Produces
		case !exists:
			return nil, fmt.Errorf("reads the %s %q before any module writes it", v.Kind, v.Name)
		}
		written[use.Value] = written[use.Value] || use.Writes
		buffers = append(buffers, model.Buffer{
			Value: model.ValueIndex(use.Value), Slot: spirv.Slot{Group: use.Slot[0], Binding: use.Slot[1]},
			Role: role, Shape: values[use.Value].Shape,
		})
	}
	return buffers, nil
}
