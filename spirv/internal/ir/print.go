package ir

import (
	"fmt"
	"strings"
)

var opNames = [...]string{
	Const: "const", Composite: "composite", Global: "global", Local: "local", Param: "param", RefParam: "refparam",
	Add: "add", Sub: "sub", Mul: "mul", Div: "div", Rem: "rem", Neg: "neg", And: "and", Or: "or", Xor: "xor", Not: "not",
	Shl: "shl", Shr: "shr", Min: "min", Max: "max", Equal: "equal", Less: "less", LessEqual: "lessequal",
	Select: "select", Convert: "convert", Bitcast: "bitcast", Construct: "construct", Extract: "extract",
	Shuffle: "shuffle", Math: "math", Native: "native", Builtin: "builtin", ArrayLength: "arraylength",
	Load: "load", Store: "store", Atomic: "atomic", Subgroup: "subgroup", Barrier: "barrier", Call: "call", Trap: "trap",
	MarkRead: "markread", MarkWrite: "markwrite", Print: "print", Tile: "tile", LoadTile: "loadtile", StoreTile: "storetile",
	TileBarrier: "tilebarrier", ImageQuery: "imagequery", ImageRead: "imageread", ImageWrite: "imagewrite", ImageAtomic: "imageatomic",
	LoopPass: "looppass", If: "if", Loop: "loop", Switch: "switch", Break: "break", Continue: "continue", Return: "return",
}

func (op Op) String() string {
	if int(op) < len(opNames) && opNames[op] != "" {
		return opNames[op]
	}
	return fmt.Sprintf("op%d", uint8(op))
}

var scalarNames = [...]string{
	Void: "void", Bool: "bool", U32: "u32", I32: "i32", U64: "u64", I64: "i64", U16: "u16", I16: "i16", F16: "f16", F32: "f32", F64: "f64",
}

// TypeName spells t much as WGSL does.
func (m *Module) TypeName(t TypeID) string {
	switch info := &m.Types[t]; {
	case info.Kind == VectorKind:
		return fmt.Sprintf("vec%d<%s>", info.Len, m.TypeName(info.Elem))
	case info.Kind == MatrixKind:
		return fmt.Sprintf("mat%dx%d<%s>", info.Len, info.Elem.Lanes(), m.TypeName(info.Elem.Scalar()))
	case info.Kind == ArrayKind && info.Len == 0:
		return fmt.Sprintf("array<%s>", m.TypeName(info.Elem))
	case info.Kind == ArrayKind:
		return fmt.Sprintf("array<%s, %d>", m.TypeName(info.Elem), info.Len)
	case info.Kind == TileKind:
		return info.Tile.String()
	case info.Kind == ImageKind:
		return fmt.Sprintf("image<%s, %+v>", m.TypeName(info.Elem), *info.Image)
	case info.Kind == SamplerKind:
		return "sampler"
	case info.Kind == StructKind:
		return info.Name
	default:
		return scalarNames[t]
	}
}

// String lists the module for people. A result is %N, a local $N and a module-scope variable @name.
// An instruction's Imm follows its operation in brackets.
func (m *Module) String() string {
	p := printer{m: m}
	for _, variable := range m.Globals {
		text := fmt.Sprintf("var %s: %s, class %d", p.operand(variable.Value), m.TypeName(m.TypeOf(variable.Value)), variable.Class)
		if variable.Init != 0 {
			text += " = " + p.operand(variable.Init)
		}
		p.line("%s", text)
	}
	for _, f := range m.Funcs {
		params := make([]string, len(f.Params))
		for i, param := range f.Params {
			params[i] = p.operand(param) + ": " + m.TypeName(m.TypeOf(param))
		}
		p.line("fn %s(%s): %s", f.Name, strings.Join(params, ", "), m.TypeName(f.Result))
		p.block(&f.Body)
	}
	return p.text.String()
}

type printer struct {
	m     *Module
	text  strings.Builder
	depth int
}

func (p *printer) line(format string, args ...any) {
	fmt.Fprintf(&p.text, "%*s%s\n", 2*p.depth, "", fmt.Sprintf(format, args...))
}

func (p *printer) operand(v Value) string {
	if v <= 0 || int(v) >= len(p.m.Insts) {
		return fmt.Sprintf("?%d", v)
	}
	switch inst := p.m.Insts[v]; {
	case inst.Op == Const && inst.Type.Float():
		return fmt.Sprintf("%s(%#x)", p.m.TypeName(inst.Type), inst.Imm)
	case inst.Op == Const && inst.Type.Signed():
		unused := 64 - inst.Type.Bits()
		return fmt.Sprintf("%s(%d)", p.m.TypeName(inst.Type), int64(inst.Imm<<unused)>>unused)
	case inst.Op == Const:
		return fmt.Sprintf("%s(%d)", p.m.TypeName(inst.Type), inst.Imm)
	case inst.Op == Composite && inst.Type.Numeric():
		return "{" + p.operands(p.m.Args(v)) + "}"
	case inst.Op == Composite:
		return fmt.Sprintf("%s(#%d)", p.m.TypeName(inst.Type), v) // it may have a million parts
	case inst.Op == Global && p.m.Variable(v).Name != "":
		return "@" + p.m.Variable(v).Name
	case inst.Op == Global:
		return fmt.Sprintf("@%d", v)
	case inst.Op == Local, inst.Op == RefParam:
		return fmt.Sprintf("$%d", v)
	default:
		return fmt.Sprintf("%%%d", v)
	}
}

func (p *printer) operands(values []Value) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = p.operand(v)
	}
	return strings.Join(texts, ", ")
}

// instruction spells v without its blocks.
func (p *printer) instruction(v Value) string {
	inst := p.m.Insts[v]
	text := inst.Op.String()
	switch inst.Op {
	case Call:
		if inst.Imm < uint64(len(p.m.Funcs)) {
			text += " " + p.m.Funcs[inst.Imm].Name
		}
	case Extract, Math, Native, Builtin, Atomic, Trap, LoopPass, MarkRead, MarkWrite, Print, Tile, LoadTile, StoreTile, ImageQuery, ImageAtomic:
		text += fmt.Sprintf("[%d]", inst.Imm)
	case Shuffle, Subgroup, Barrier, ImageRead:
		text += fmt.Sprintf("[%#x]", inst.Imm)
	case Loop:
		text += p.loopFacts(p.m.Region(v).LoopFacts)
	}
	if args := p.m.Args(v); len(args) > 0 {
		text += " " + p.operands(args)
	}
	if inst.Type != Void {
		text = fmt.Sprintf("%%%d: %s = %s", v, p.m.TypeName(inst.Type), text)
	}
	return text
}

func (p *printer) loopFacts(facts LoopFacts) (text string) {
	if facts.MaxPasses != 0 {
		text += fmt.Sprintf(", at most %d passes", facts.MaxPasses)
	}
	if facts.Count != 0 {
		text += ", counted by " + p.operand(facts.Count)
	}
	if facts.UniformCount {
		text += " for all invocations alike"
	}
	return text
}

func (p *printer) block(b *Block) {
	p.depth++
	for _, v := range b.Insts {
		p.line("%s", p.instruction(v))
		if !p.m.Op(v).HasBlocks() {
			continue
		}
		for i := range p.m.Region(v).Blocks {
			switch inner := &p.m.Region(v).Blocks[i]; {
			case p.m.Op(v) == Switch && inner.Default:
				p.line("default")
			case p.m.Op(v) == Switch:
				p.line("case %v", inner.Cases)
			case i == 0, len(inner.Insts) == 0 && inner.Result == 0:
			case p.m.Op(v) == If:
				p.line("else")
			default:
				p.line("continuing")
			}
			p.block(&p.m.Region(v).Blocks[i])
		}
	}
	if b.Result != 0 {
		p.line("gives %s", p.operand(b.Result))
	}
	p.depth--
}
