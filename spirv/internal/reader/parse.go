// Package reader takes apart SPIR-V that another compiler wrote.
//
// [Parse] checks the structure: lengths, the order of sections, that ids are defined once, and that declarations come
// before their uses, which rules out cycles. It does not check types or control flow, as spirv-val does. [Binary.Entry]
// then finds what one entry point touches, [Entry.Specialize] turns its specialisation constants into plain ones, and
// [Entry.Code] writes just that entry point as SPIR-V 1.3. The last two change the Binary, so it serves one entry point.
package reader

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
)

const (
	// MaxBytes is the size of the largest module that is read.
	MaxBytes = 64 << 20

	headerWords = spirvcode.HeaderWords
	maxBound    = 4_194_303 // the specification's universal limit
	version16   = 0x00010600
)

// Instruction is an instruction's words, the first included.
type Instruction = spirvcode.Instruction

func instruction(op spv.Op, operands ...[]uint32) Instruction {
	return spirvcode.New(op, slices.Concat(operands...)...)
}

// Target is what a name or decoration applies to: an id, or with Member from 1, a member of that struct.
type Target struct{ ID, Member uint32 }

type decorated struct {
	Target
	spv.Decoration
}

// Binary is a parsed module.
type Binary struct {
	// Strings holds the OpString texts in order.
	Strings []string
	// Variables lists the module-scope variables in order.
	Variables []uint32

	header      []uint32
	globals     []Instruction
	functions   []uint32
	bodies      map[uint32][]Instruction // by function, from OpFunction to OpFunctionEnd
	parameters  map[uint32][]uint32      // by function
	definitions map[uint32]Instruction
	names       map[Target]string
	decorations map[decorated]uint32
	nonSemantic map[uint32]bool // instruction sets that change no result
	// printsLeftOut makes a call of debugPrintf count as debug information.
	printsLeftOut bool
	// reflection holds the instructions in which clspv describes its kernels.
	reflection []Instruction
}

// Malformed returns the error for a module that breaks SPIR-V's rules.
func Malformed(format string, args ...any) error {
	return remedy.Errorf("compile it again, and check the file with spirv-val", "the SPIR-V is malformed: %s",
		fmt.Sprintf(format, args...))
}

// Unsupported returns the error for a valid module that cannot be run.
func Unsupported(what, fix string) error {
	return remedy.Errorf(fix, "the SPIR-V uses %s, which is not supported", what)
}

// Parse reads a module in either byte order.
func Parse(file []byte) (*Binary, error) {
	words, err := decodeWords(file)
	if err != nil {
		return nil, err
	}
	return parseWords(words)
}

func parseWords(words []uint32) (*Binary, error) {
	p := parser{Binary: &Binary{
		header: words[:headerWords], bodies: map[uint32][]Instruction{}, definitions: map[uint32]Instruction{},
		names: map[Target]string{}, decorations: map[decorated]uint32{},
		nonSemantic: map[uint32]bool{}, parameters: map[uint32][]uint32{},
	}, announced: map[uint32]bool{}}
	for at := headerWords; at < len(words); {
		end := at + int(words[at]>>16)
		if end == at || end > len(words) {
			return nil, Malformed("the instruction at byte %d is cut short", 4*at)
		}
		if err := p.add(words[at:end:end]); err != nil {
			return nil, err
		}
		at = end
	}
	return p.Binary, p.finish()
}

func decodeWords(file []byte) ([]uint32, error) {
	var order binary.ByteOrder = binary.LittleEndian
	switch {
	case len(file) > MaxBytes:
		return nil, remedy.Errorf("split the shader", "the SPIR-V has %d bytes, over the limit of 64 MiB", len(file))
	case len(file) >= 4 && order.Uint32(file) == bits.ReverseBytes32(spv.Magic):
		order = binary.BigEndian
	case len(file) < 4 || order.Uint32(file) != spv.Magic:
		return nil, remedy.Errorf("pass a binary .spv file, not source or assembly text",
			"this is not SPIR-V: it does not start with the number %#08x", spv.Magic)
	}
	if len(file)%4 != 0 || len(file) < 4*headerWords {
		return nil, Malformed("%d bytes are not a header and whole words", len(file))
	}
	words := make([]uint32, len(file)/4)
	for i := range words {
		words[i] = order.Uint32(file[4*i:])
	}
	if version := words[1]; version>>16 != 1 || version > version16 {
		return nil, Unsupported(fmt.Sprintf("version %d.%d", version>>16, version>>8&0xff), compileWithout)
	}
	if words[3] > maxBound {
		return nil, Malformed("its id bound %d is over the limit of %d", words[3], maxBound)
	}
	return words, nil
}

type parser struct {
	*Binary
	section  spv.Section
	hasModel bool
	function uint32 // the one being read, or 0
	inBlock  bool
	// announced holds the pointer types that may be used before they are declared, as a list's node uses its link.
	announced map[uint32]bool
}

func (p *parser) add(in Instruction) error {
	op := in.Op()
	if p.function != 0 || op == spv.OpFunction {
		return p.addToFunction(in)
	}
	shape := spv.FormOf(op)
	if op == spv.OpExtInst && p.definitions[in.Word(3)].Op() == spv.OpExtInstImport && strings.HasPrefix(p.definitions[in[3]].Text(2), clspvReflection) {
		p.reflection = append(p.reflection, in)
	}
	switch {
	case len(p.functions) > 0 && (op == spv.OpLine || op == spv.OpNoLine || op.IsExtInst()):
		return nil // debug information between functions
	case shape.Section == 0:
		if err := p.checkRequirements(); err != nil {
			return err // a likelier cause than the instruction that it brought
		}
		return Unsupported(fmt.Sprintf("opcode %d outside a function", op), compileWithout)
	case len(in) < shape.Words:
		return Malformed("opcode %d lacks operands", op)
	case shape.Section < p.section || len(p.functions) > 0:
		return Malformed("opcode %d is out of order", op)
	case shape.Result == 2 && !p.definitions[in[1]].Op().IsType():
		return Malformed("%%%d is not a type", in[1])
	}
	p.section = shape.Section
	p.globals = append(p.globals, in)
	if !op.IsExtInst() {
		if err := p.checkDefined(p.operands(in), op.IsType()); err != nil {
			return err
		}
	}
	p.record(in)
	if shape.Result != 0 {
		return p.define(in[shape.Result], in)
	}
	return nil
}

func (p *parser) record(in Instruction) {
	switch in.Op() {
	case spv.OpMemoryModel:
		p.hasModel = true
	case spv.OpExtInstImport:
		p.nonSemantic[in[1]] = strings.HasPrefix(in.Text(2), "NonSemantic.")
	case spv.OpString:
		p.Strings = append(p.Strings, in.Text(2))
	case spv.OpName:
		p.names[Target{ID: in[1]}] = in.Text(2)
	case spv.OpMemberName:
		p.names[Target{in[1], in[2] + 1}] = in.Text(3)
	case spv.OpDecorate:
		p.decorations[decorated{Target{ID: in[1]}, spv.Decoration(in[2])}] = in.Word(3)
	case spv.OpMemberDecorate:
		p.decorations[decorated{Target{in[1], in[2] + 1}, spv.Decoration(in[3])}] = in.Word(4)
	case spv.OpVariable:
		p.Variables = append(p.Variables, in[2])
	case spv.OpTypeForwardPointer:
		p.announced[in[1]] = true
	}
}

func (p *parser) addToFunction(in Instruction) error {
	op := in.Op()
	var inPlace bool
	switch op {
	case spv.OpFunction:
		inPlace = p.function == 0 && len(in) == 5 && p.result(in) != 0
		p.function = in.Word(2)
		p.functions = append(p.functions, p.function)
	case spv.OpLabel:
		inPlace, p.inBlock = !p.inBlock && len(in) == 2, true
	case spv.OpFunctionParameter:
		inPlace = !p.inBlock
		p.parameters[p.function] = append(p.parameters[p.function], in.Word(2))
	case spv.OpFunctionEnd:
		inPlace = !p.inBlock
	case spv.OpLine, spv.OpNoLine, spv.OpExtInst, spv.OpExtInstWithForwardRefsKHR:
		inPlace = true
	default:
		inPlace, p.inBlock = p.inBlock && allowedInBlocks(op), !op.EndsBlock()
	}
	if !inPlace {
		return Malformed("opcode %d is out of place in function %%%d", op, p.function)
	}
	p.bodies[p.function] = append(p.bodies[p.function], in)
	if op == spv.OpFunctionEnd {
		p.function = 0
	}
	if id := p.result(in); id != 0 {
		return p.define(id, in)
	}
	return nil
}

// result returns the id that an instruction in a function defines, or 0.
func (b *Binary) result(in Instruction) uint32 {
	if in.Op() == spv.OpLabel {
		return in[1]
	}
	// No instruction in a function starts with a type, unless it is the result's.
	if b.definitions[in.Word(1)].Op().IsType() {
		return in.Word(2)
	}
	return 0
}

// operands returns the ids that an instruction uses, without its result's type.
func (b *Binary) operands(in Instruction) []uint32 {
	if in.Op() == spv.OpSpecConstantOp {
		in = operationOf(in)
	}
	return spv.Operands(in, b.result(in) != 0)
}

// operationOf returns the instruction that an OpSpecConstantOp stands for.
func operationOf(in Instruction) Instruction {
	op := spv.Op(in[3])
	if spv.FormOf(op).Section != 0 {
		op = spv.OpUndef // no declaration is an operation
	}
	return instruction(op, in[1:3], in[4:])
}

func (p *parser) define(id uint32, in Instruction) error {
	if id == 0 || id >= p.header[3] || p.definitions[id] != nil {
		return Malformed("%%%d is defined twice or out of range", id)
	}
	p.definitions[id] = in
	return nil
}

func allowedInBlocks(op spv.Op) bool {
	return spv.FormOf(op).Section == 0 || op == spv.OpVariable || op == spv.OpUndef
}

func (p *parser) checkDefined(ids []uint32, inType bool) error {
	for _, id := range ids {
		if p.definitions[id] == nil && !(inType && p.announced[id]) {
			return Malformed("%%%d is used and not defined", id)
		}
	}
	return nil
}

func (p *parser) finish() error {
	if !p.hasModel || p.function != 0 || len(p.functions) == 0 {
		return Malformed("it ends early")
	}
	// Unknown instructions come with unknown capabilities, which are the better thing to name.
	if err := p.checkRequirements(); err != nil {
		return err
	}
	for _, function := range p.functions {
		for _, in := range p.bodies[function] {
			if p.isDebugInfo(in) {
				continue
			}
			if err := p.checkDefined(p.operands(in), false); err != nil {
				return err
			}
		}
	}
	for _, in := range p.globals {
		if in.Op() == spv.OpEntryPoint && p.bodies[in[2]] == nil {
			return Malformed("entry point %q has no function", in.Text(3))
		}
		if in.Op() == spv.OpTypeForwardPointer && !p.IsAddress(in[1]) {
			return Malformed("%%%d is announced as the address of a buffer, and is none", in[1])
		}
	}
	return nil
}

func (b *Binary) isDebugInfo(in Instruction) bool {
	return in.Op().IsExtInst() && b.nonSemantic[in.Word(3)] && !b.isPrint(in)
}

// Definition returns the instruction that defines id, or nil.
func (b *Binary) Definition(id uint32) Instruction { return b.definitions[id] }

// Name returns the target's debug name, which may be empty.
func (b *Binary) Name(target Target) string { return b.names[target] }

// Decoration returns the decoration's first operand, and whether the target has it.
func (b *Binary) Decoration(target Target, decoration spv.Decoration) (uint32, bool) {
	operand, ok := b.decorations[decorated{target, decoration}]
	return operand, ok
}

// Has reports whether the target has the decoration.
func (b *Binary) Has(target Target, decoration spv.Decoration) bool {
	_, ok := b.Decoration(target, decoration)
	return ok
}

// IsAddress reports whether a type is a pointer that holds a buffer's device address.
func (b *Binary) IsAddress(id uint32) bool {
	in := b.definitions[id]
	return in.Op() == spv.OpTypePointer && spv.StorageClass(in[2]) == spv.PhysicalStorageBuffer
}

// typeOf returns the declaration of a value's type.
func (b *Binary) typeOf(value uint32) Instruction { return b.definitions[b.definitions[value].Word(1)] }
