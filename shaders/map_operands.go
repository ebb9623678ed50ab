package shaders

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute"
	engineplan "github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/sealed"
	"github.com/vkcompute/vkcompute/resident"
)

// jobLength is the type of the value that [Length] makes.
type jobLength int64

// operand is an argument of a Map, or its output.
type operand struct {
	parameter
	// host is a value's bytes or a slice's, which prepare then puts in buffer.
	host    []byte
	buffer  *resident.Buffer[byte]
	isSlice bool
	length  int
}

func outputOf[T Scalar | Float](b *resident.Buffer[T], isSlice bool) operand {
	return operand{parameter: parameter{name: "dst", element: elementOf[T]()}, buffer: resident.As[byte](b), isSlice: isSlice, length: b.Len()}
}

// part gives a piece of the buffer. A binding is whole words, so it may take in an element that no kernel touches.
func (o *operand) part(c piece) *resident.Buffer[byte] {
	return o.buffer.Slice(c.from*o.element.bytes, min(roundUp((c.from+c.length)*o.element.bytes, wordBytes), o.buffer.Len()))
}

func (o *operand) isBound() bool { return o.isUsed && o.role == inputRole }

// mostOperands leaves one of a WGSL function's parameters for the index.
const mostOperands = 254

// acceptMap checks all that it can without the compiler. dst is nil for a reduction.
func (p *plan) acceptMap(dst *operand, expression string, args []vkcompute.Arg) (job *mapJob, ok bool) {
	if !p.limit("arguments of an expression", uint64(len(args)), mostOperands, "split the expression into several calls") {
		return nil, false
	}
	job = &mapJob{expression: expression, operands: make([]operand, 0, len(args)), length: -1}
	for i := range args {
		arg := (*sealed.Box[engineplan.Arg])(&args[i]).Open()
		if arg.Element == reflect.TypeFor[jobLength]() {
			p.acceptLength(job, int64(binary.NativeEndian.Uint64(arg.Host)))
			continue
		}
		if job.find(arg.Name) != nil {
			p.refuse(arg.Name, "two arguments have this name", "rename one")
		}
		job.operands = append(job.operands, p.acceptOperand(arg))
	}
	if p.err != nil {
		return nil, false
	}
	p.err = scanExpression(expression, func(name string, _ int) {
		if o := job.find(name); o != nil {
			o.isUsed = true
		}
	})
	return job, p.err == nil && p.matchLengths(job, dst)
}

func (p *plan) acceptLength(job *mapJob, n int64) {
	switch {
	case job.length >= 0:
		p.refuse("Length", "it is given twice", "give it once")
	case n < 0:
		p.refuse("Length", fmt.Sprintf("it is %d", n), "give a length of 0 or more")
	}
	job.length = int(n)
}

func (p *plan) acceptOperand(arg *engineplan.Arg) operand {
	o := operand{parameter: parameter{name: arg.Name, role: inputRole}, host: arg.Host, isSlice: arg.Mode == engineplan.In}
	if arg.IsValue {
		o.role, o.isSlice = valueRole, false
	}
	switch {
	case arg.Mode != engineplan.In && arg.Mode != engineplan.Resident || !arg.IsBuffer() || arg.Zeroed || arg.Windowed || arg.Placement != engineplan.Automatic:
		p.refuse(arg.Name, "an expression takes only plain inputs", "make it with vkcompute.In, Resident or Value, and nothing more")
		return o
	case !isWord(arg.Name):
		p.refuse(arg.Name, "an expression cannot use this name", "name it with letters, digits and underscores, and start with a letter")
	case strings.HasPrefix(arg.Name, ownPrefix):
		p.refuse(arg.Name, reservedPrefix, "rename it")
	case arg.Mode == engineplan.Resident && arg.View == nil:
		p.refuse(arg.Name, "it is nil", "pass a buffer from package resident")
	}
	if o.element = elementFor(arg.Element); arg.IsValue && arg.Element.Kind() == reflect.Bool {
		o.element = boolean
	}
	if !slices.Contains(parameterElements, o.element) {
		p.refuse(arg.Name, "an expression cannot take the Go type "+arg.Element.String(),
			"convert it to int32, uint32 or float32, to one of their 64-bit forms, or to vkcompute.Float16 or BFloat16")
		return o
	}
	o.length = int(arg.Length) / o.element.bytes
	if arg.Mode == engineplan.Resident && p.err == nil {
		o.buffer = (*resident.Buffer[byte])(arg.View)
		if o.length == 0 {
			accept(p, o.name, o.buffer)
		}
	}
	return o
}

// matchLengths settles the job's length, and holds the output and the inputs to it.
func (p *plan) matchLengths(job *mapJob, dst *operand) bool {
	arrays := make([]*operand, 0, 8)
	for i := range job.operands {
		if o := &job.operands[i]; o.role == inputRole {
			arrays = append(arrays, o)
		}
	}
	if dst != nil {
		arrays = append(arrays, dst)
	}
	leader := "the job"
	if job.length < 0 {
		if len(arrays) == 0 {
			p.refuse("args", "no slice or buffer says how many elements there are", "add one, or shaders.Length(n)")
			return false
		}
		first := arrays[max(0, slices.IndexFunc(arrays, func(o *operand) bool { return o.isSlice }))]
		job.length, leader = first.length, first.name
	}
	for _, o := range arrays {
		if o.length < job.length || o.isSlice && o.length > job.length {
			reason := "the length of " + leader
			if o.length == 1 && o != dst {
				reason += ", or pass one number for all elements with vkcompute.Value"
			}
			p.hasLen(o.name, o.length, job.length, reason)
		}
	}
	return p.limit("elements of an expression", uint64(job.length), math.MaxUint32, "work on them in parts")
}

// findInPlace marks the inputs that the kernel must read through dst, since it cannot bind the same memory twice.
func (p *plan) findInPlace(job *mapJob, dst *operand) bool {
	whole := piece{length: job.length}
	out := extentOfFirst(dst.name, dst.buffer, job.length*dst.element.bytes)
	for i := range job.operands {
		o := &job.operands[i]
		if !o.isUsed || o.buffer == nil {
			continue
		}
		switch in := extentOfFirst(o.name, o.buffer, job.length*o.element.bytes); {
		case in.coincides(out) && o.element == dst.element:
			o.role = inPlaceRole
		case in.coincides(out):
			// One binding has one type.
			from := o.part(whole)
			o.buffer = uncleared[byte](from.Len())
			p.transfer(resident.Copy(o.buffer, from))
		case in.overlaps(out):
			p.refuse(o.name, "it overlaps dst, but not element for element", "give dst the very same elements, or a buffer of its own")
		}
	}
	return p.err == nil
}
