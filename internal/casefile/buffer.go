package casefile

import (
	"encoding/base64"
	"errors"
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute/internal/datafile"
	"github.com/vkcompute/vkcompute/internal/suggest"
	"github.com/vkcompute/vkcompute/spirv"
)

// buffer is the memory behind one of a case's buffers, before the run and after it.
type buffer struct {
	label string
	// binding is nil for a slot at which the shader declares nothing.
	binding *spirv.Binding
	data    []byte
}

func (c *variable) names(b *spirv.Binding) bool {
	if c.Binding != nil {
		return b.Space != spirv.PushConstant && b.Slot == spirv.Slot{Group: c.Group, Binding: *c.Binding}
	}
	return b.Name == c.Name
}

// locate finds the buffer that c is about. The label is the same however c names it.
func (c *variable) locate(module *spirv.Module) (binding *spirv.Binding, label string, err error) {
	var names []string
	for i := range module.Bindings {
		b := &module.Bindings[i]
		if b.Space == spirv.Handle {
			if c.names(b) {
				return nil, "", fmt.Errorf(`%s is a %s. Fix: list it in %q`, b.Name, b.Type.Name, listOf(b))
			}
			continue
		}
		names = append(names, b.Name)
		if c.names(b) && (binding == nil || b.Usage != 0) { // of the variables at one slot, at most one is used
			binding = b
		}
	}
	switch {
	case binding != nil:
		return binding, binding.Name, nil
	case c.Binding != nil:
		return nil, fmt.Sprintf("@group(%d) @binding(%d)", c.Group, *c.Binding), nil
	case c.Name == "":
		return nil, "", errors.New(`it needs "group" and "binding", or "name"`)
	}
	return nil, "", fmt.Errorf("the shader has no buffer %q%s", c.Name, suggest.Hint(c.Name, names))
}

// layout is a plain array of "type" if that is given, and else the variable's own.
func (c *contents) layout(binding *spirv.Binding) (*datafile.Layout, error) {
	if scalar, ok := datafile.ScalarNamed(c.Type); ok {
		return datafile.ArrayOf(scalar), nil
	}
	if c.Type != "" || binding == nil {
		return nil, fmt.Errorf(`"type" is %q, and must be u32, i32, f32, f16, u64, i64, f64, u16 or i16`, c.Type)
	}
	return datafile.NewLayout(binding.Type), nil
}

// decode gives the bytes of "base64" or "values", and how many values there were.
func (c *contents) decode(binding *spirv.Binding) (data []byte, values int, err error) {
	switch {
	case c.Base64 != nil && c.Values != nil:
		return nil, 0, errors.New(`it has both "base64" and "values"`)
	case c.Base64 != nil:
		if data, err = base64.StdEncoding.DecodeString(*c.Base64); err != nil {
			return nil, 0, fmt.Errorf(`"base64": %w`, err)
		}
		return data, 0, nil
	case c.Values == nil:
		return nil, 0, nil
	}
	layout, err := c.layout(binding)
	if err != nil {
		return nil, 0, err
	}
	numbers := flatten(nil, c.Values)
	decoded, err := layout.FromNumbers(numbers)
	if err != nil {
		return nil, 0, fmt.Errorf(`"values": %w`, err)
	}
	return decoded.Bytes, len(numbers), nil
}

// flatten spells the numbers of nested lists. Strings serve for what JSON cannot spell: "nan", "inf", "0xff".
func flatten(numbers []string, values []any) []string {
	for _, value := range values {
		switch value := value.(type) {
		case []any:
			numbers = flatten(numbers, value)
		case nil:
			numbers = append(numbers, "null")
		default:
			numbers = append(numbers, fmt.Sprint(value))
		}
	}
	return numbers
}

func (s *bufferSpec) build(module *spirv.Module) (*buffer, error) {
	binding, label, err := s.locate(module)
	if err != nil {
		return nil, err
	}
	data, _, err := s.decode(binding)
	if err != nil {
		return nil, err
	}
	size := uint64(len(data))
	switch {
	case s.Size != nil && s.Elements != nil:
		return nil, errors.New(`it has both "size" and "elements"`)
	case s.Size != nil:
		size = *s.Size
	case s.Elements != nil:
		if size, err = s.sizeOfElements(binding); err != nil {
			return nil, err
		}
	case s.Base64 == nil && s.Values == nil:
		return nil, errors.New(`it needs "base64", "values", "size" or "elements"`)
	}
	if size < uint64(len(data)) {
		return nil, fmt.Errorf("its contents take %d bytes, more than its size of %d", len(data), size)
	}
	if size > datafile.MaxBytes {
		return nil, fmt.Errorf("its size of %d bytes is past the limit of 4 GiB", size)
	}
	b := &buffer{label, binding, make([]byte, size)}
	copy(b.data, data)
	return b, nil
}

func (s *bufferSpec) sizeOfElements(binding *spirv.Binding) (uint64, error) {
	layout, err := s.layout(binding)
	if err != nil {
		return 0, err
	}
	if !layout.Resizable() {
		return 0, fmt.Errorf(`"elements" needs a runtime-sized array, and the type is %s`, binding.Type.Name)
	}
	return layout.Size(*s.Elements)
}

func findBuffer(buffers []*buffer, label string) *buffer {
	if i := slices.IndexFunc(buffers, func(b *buffer) bool { return b.label == label }); i >= 0 {
		return buffers[i]
	}
	return nil
}

func (s *spec) buildBuffers(module *spirv.Module) ([]*buffer, error) {
	var buffers []*buffer
	for i := range s.Buffers {
		b, err := s.Buffers[i].build(module)
		if err == nil && findBuffer(buffers, b.label) != nil {
			err = fmt.Errorf("%s is given twice", b.label)
		}
		if err != nil {
			return nil, fmt.Errorf("buffers[%d]: %w", i, err)
		}
		buffers = append(buffers, b)
	}
	for _, binding := range module.Bindings {
		if binding.Usage != 0 && binding.Space != spirv.Handle && findBuffer(buffers, binding.Name) == nil {
			return nil, fmt.Errorf(`"buffers" lacks %s, which the entry point uses`, binding.Name)
		}
	}
	return buffers, nil
}
