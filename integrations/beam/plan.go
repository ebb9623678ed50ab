package vkbeam

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/spirv"
)

const (
	spansName = "spans"
	// A buffer is bound in whole words.
	wordBytes = 4
)

// A plan is all that a worker needs to know. It is made and checked where the pipeline is built, and travels as JSON.
type plan struct {
	code
	// Input and Output name the bindings. They are equal if the kernel works in place.
	Input, Output string
	HasSpans      bool
	Shared        []sharedBinding

	In, Out shape
	// EntryBytes is the stride of the input array. An entry holds one item, or several, as a u32 does bytes.
	EntryBytes int
	// OutputLen is the items in a result, or 0 if it has as many as its element.
	OutputLen int

	Grid       Grid
	GroupWidth int
	// HasOwnGrids says that an artifact's grids are kept. Grid is then only a guess at them.
	HasOwnGrids bool
	// Multiple is what the number of entries in the input is made a multiple of.
	Multiple              int
	MaxElements, MaxBytes int
	BorrowsSlices         bool
}

type sharedBinding struct {
	Name       string
	Data       []byte
	IsResident bool
}

func (p *plan) isInPlace() bool { return p.Input == p.Output }

// outputBytes is the size of the results of some elements.
func (p *plan) outputBytes(elements, inputBytes int) int {
	if p.OutputLen > 0 {
		return elements * p.OutputLen * p.Out.ItemBytes
	}
	return inputBytes / p.In.ItemBytes * p.Out.ItemBytes
}

// costOf is what an element of a size adds to a batch.
func (p *plan) costOf(bytes int) int {
	if !p.In.IsSlice {
		return bytes + p.outputBytes(1, bytes)
	}
	bytes = roundUp(bytes, p.EntryBytes)
	return bytes + spanBytes + p.outputBytes(1, bytes)
}

func newPlan(program Program, in, out reflect.Type, options []Option) (*plan, error) {
	if program.err != nil {
		return nil, program.err
	}
	if program.code.Format == 0 {
		return nil, mistake("program", "it is the zero value", "make it with WGSL, WGSLFile, SPIRV or Artifact")
	}
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	p := &plan{code: program.code, In: shapeOf(in), Out: shapeOf(out),
		MaxElements: s.maxElements, MaxBytes: s.maxBytes, BorrowsSlices: s.borrowsSlices}
	if err := p.setOutputLen(s.outputLen); err != nil {
		return nil, err
	}
	rest, err := p.bindShared(program.ports, s.values)
	if err != nil {
		return nil, err
	}
	if rest, err = p.bindSpans(rest); err != nil {
		return nil, err
	}
	input, output, err := findInputAndOutput(rest)
	if err != nil {
		return nil, err
	}
	if err := p.bindElements(input, output, in, out); err != nil {
		return nil, err
	}
	if err := p.setGrid(program.dispatch, s.grid); err != nil {
		return nil, err
	}
	return p, p.fitSizes(input, output, program.dispatch)
}

func (p *plan) setOutputLen(n int) error {
	switch p.OutputLen = n; {
	case !p.Out.IsSlice && n > 0:
		return mistake("WithOutputLen", "Out is not a slice", "make it one, or remove the option")
	case !p.Out.IsSlice:
		p.OutputLen = 1
	case !p.In.IsSlice && n == 0:
		return mistake("Out", "it is a slice of unknown length", "add WithOutputLen")
	}
	return nil
}

// bindShared returns the ports that the program uses and that are still to be bound.
func (p *plan) bindShared(ports []port, values []sharedValue) ([]port, error) {
	rest := slices.Clone(ports)
	for _, value := range values {
		at := slices.IndexFunc(rest, func(port port) bool { return port.Name == value.name })
		if at < 0 {
			return nil, mistake(value.name, "the program has no such binding", "name one of "+names(ports))
		}
		port := rest[at]
		rest = slices.Delete(rest, at, at+1)
		if port.isWritten {
			return nil, mistake(value.name, "the kernel writes it, and all batches share it", "only read it")
		}
		if err := vkcompute.CheckLayout(port.Binding, value.item, value.count); err != nil {
			return nil, err
		}
		data := value.data
		if port.size > 0 && len(data) > port.size {
			if value.count > 1 {
				return nil, mistake(value.name, fmt.Sprintf("it has %d bytes, and the binding holds %d", len(data), port.size), "pass fewer")
			}
			data = data[:port.size] // the rest is padding
		}
		data = slices.Concat(data, make([]byte, max(0, max(port.size, int(port.MinSize))-len(data))))
		// Small data is as quick to send with each batch, and an artifact does not say which values are uniforms.
		const largestUniform = 64 << 10
		if port.isRead {
			p.Shared = append(p.Shared, sharedBinding{value.name, data, port.Space == spirv.Storage && len(data) > largestUniform})
		}
	}
	return slices.DeleteFunc(rest, func(port port) bool { return !port.isRead && !port.isWritten }), nil
}

func (p *plan) bindSpans(ports []port) ([]port, error) {
	at := slices.IndexFunc(ports, func(port port) bool { return port.Name == spansName })
	if !p.In.IsSlice || at < 0 {
		return ports, nil
	}
	spans := ports[at]
	array := arrayOf(spans.Type)
	fits := func(t reflect.Type) bool { return vkcompute.CheckLayout(spans.Binding, t, 2) == nil }
	if spans.isWritten || spans.size > 0 || array == nil || array.Stride != spanBytes || !fits(reflect.TypeFor[uint32]()) {
		return nil, mistake(spansName, "it is not an array of pairs of u32 that is only read", "declare it as var<storage> spans: array<vec2u>")
	}
	p.HasSpans = true
	return slices.Delete(ports, at, at+1), nil
}

func findInputAndOutput(ports []port) (input, output port, err error) {
	var inputs, outputs []port
	for _, port := range ports {
		if port.isWritten {
			outputs = append(outputs, port)
		} else {
			inputs = append(inputs, port)
		}
	}
	switch {
	case len(outputs) == 0:
		err = mistake("program", "it writes no binding", "have it write the results to an array")
	case len(outputs) > 1:
		err = mistake("program", "it writes "+names(outputs), "write the results to one array, of structs if need be")
	case len(inputs) > 1:
		err = mistake("program", "it reads "+names(inputs)+", and only one can hold the elements", "supply the others with WithValue or WithSlice")
	case len(inputs) == 1:
		return inputs[0], outputs[0], nil
	case !outputs[0].isRead:
		err = mistake("program", "it reads no binding that could hold the elements", "have it read them from an array")
	default:
		return outputs[0], outputs[0], nil
	}
	return input, output, err
}

// bindElements checks that elements and results lie in their arrays as the kernel expects, and that none share an entry.
func (p *plan) bindElements(input, output port, in, out reflect.Type) (err error) {
	p.Input, p.Output = input.Name, output.Name
	if p.EntryBytes, err = strideOf(input, in); err != nil {
		return err
	}
	outputStride, err := strideOf(output, out)
	if err != nil {
		return err
	}
	switch {
	case !p.In.IsSlice && p.In.ItemBytes != p.EntryBytes || p.EntryBytes%p.In.ItemBytes != 0:
		return mistake(input.Name, fmt.Sprintf("its entries take %d bytes, and a %v takes %d", p.EntryBytes, itemOf(in), p.In.ItemBytes),
			"use a type that matches one entry")
	case p.outputBytes(1, p.EntryBytes)%outputStride != 0:
		return mistake(output.Name, fmt.Sprintf("its entries take %d bytes, so results of type %v would share some", outputStride, out),
			"use a type, or a WithOutputLen, that fills whole entries")
	case p.isInPlace() && (p.In != p.Out || p.In.IsSlice && p.OutputLen > 0):
		return mistake(output.Name, "the kernel works in place, and a result differs in size from its element", "read the elements from another binding")
	case !p.isInPlace() && p.Format == artifactFormat && output.isRead:
		return mistake(output.Name, "it is a retained value, and nothing is kept between batches", "make it an output")
	}
	return nil
}

// strideOf checks that a port is an array of a type's items.
func strideOf(port port, t reflect.Type) (int, error) {
	array := arrayOf(port.Type)
	if array == nil {
		return 0, mistake(port.Name, "it is a "+port.Type.Name+", and must hold a whole batch", "declare it as an array, or supply it with WithValue")
	}
	return int(array.Stride), vkcompute.CheckLayout(port.Binding, itemOf(t), 2)
}

// arrayOf looks through a struct that holds only an array, as GLSL's blocks do. It returns nil for any other type.
func arrayOf(t *spirv.Type) *spirv.Type {
	for t.Kind == spirv.Struct && len(t.Fields) == 1 && t.Fields[0].Offset == 0 {
		t = t.Fields[0].Type
	}
	if t.Kind != spirv.Array {
		return nil
	}
	return t
}

func (p *plan) setGrid(dispatches []dispatch, grid Grid) error {
	usual := ThreadPerEntry
	if !p.In.IsSlice {
		usual = ThreadPerElement
	} else if p.OutputLen > 0 {
		usual = GroupPerElement
	}
	p.Grid, p.HasOwnGrids = cmp.Or(grid, usual), grid == 0 && p.Format == artifactFormat
	if p.In.IsSlice && !p.HasSpans && (p.OutputLen > 0 || p.Grid != ThreadPerEntry) {
		return mistake(spansName, "the kernel does not use it, so it cannot tell where a slice ends",
			"declare var<storage> spans: array<vec2u>, which has the start and the length of each")
	}
	p.GroupWidth, p.Multiple = 1, leastCommonMultiple(p.EntryBytes, wordBytes)/p.EntryBytes
	for i, d := range dispatches {
		switch width := int(d.workgroup[0]); {
		case p.HasOwnGrids:
		case p.Grid != GroupPerElement && d.workgroup[1]*d.workgroup[2] != 1:
			return mistake(d.name, fmt.Sprintf("its workgroup is %v, and the grid has one axis", d.workgroup), "give the workgroup one axis, or use WithGrid(GroupPerElement)")
		case p.Grid != GroupPerElement && i > 0 && width != p.GroupWidth:
			return mistake("WithGrid", "the artifact's modules differ in workgroup size", "remove the option, and give each module threads_from")
		}
		p.GroupWidth = max(int(d.workgroup[0]), 1)
		if !p.HasSpans && p.Grid != GroupPerElement {
			p.Multiple = leastCommonMultiple(p.Multiple, p.GroupWidth)
		}
	}
	return nil
}

// fitSizes deals with arrays of fixed size, which every batch must fill exactly.
func (p *plan) fitSizes(input, output port, dispatches []dispatch) error {
	if input.size == 0 && output.size == 0 {
		if at := slices.IndexFunc(dispatches, func(d dispatch) bool { return d.isPinned }); at >= 0 && p.HasOwnGrids {
			return mistake(dispatches[at].name, "its grid is fixed, and batches vary in size", "pack it with threads_from, or add WithGrid")
		}
		return nil
	}
	entries := input.size / p.EntryBytes
	switch {
	case p.In.IsSlice:
		return mistake("program", "its arrays have a fixed size, and slices vary", "declare the input and the output without a length")
	case output.size != p.outputBytes(entries, input.size):
		return mistake(output.Name, "it does not hold one result for each entry of "+input.Name, "declare both without a length, or with the same")
	}
	p.Multiple, p.MaxElements = entries, min(p.MaxElements, entries)
	return nil
}

func leastCommonMultiple(a, b int) int {
	multiple := a
	for multiple%b != 0 {
		multiple += a
	}
	return multiple
}

func names(ports []port) string {
	list := make([]string, len(ports))
	for i, port := range ports {
		list[i] = port.Name
	}
	return strings.Join(list, ", ")
}
