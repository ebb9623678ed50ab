package check

import (
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// structInfo is what the checker knows of a declared struct beyond its type.
type structInfo struct {
	decl      *syntax.Decl
	positions map[syntax.Name]int
	io        []ioItem
}

func (c *checker) structType(d *syntax.Decl) *types.Type {
	if len(d.Fields) == 0 {
		return c.badTypef(d.Span, "a struct needs at least one member")
	} else if len(d.Fields) > sem.MaxMembers {
		return c.badTypef(d.Span, "this struct has more than the limit of %d members", sem.MaxMembers)
	}
	info := &structInfo{decl: d, positions: make(map[syntax.Name]int, len(d.Fields)), io: make([]ioItem, len(d.Fields))}
	members := make([]types.Member, len(d.Fields))
	valid := true
	for i, field := range d.Fields {
		if other, ok := info.positions[field.Name]; ok {
			c.errorf(field.Span, "the member '%s' is already declared", c.name(field.Name)).
				Notef(d.Fields[other].Span, "the other declaration is here")
		}
		info.positions[field.Name] = i
		t := c.memberType(field, i == len(d.Fields)-1)
		if t == types.Invalid {
			valid = false
			continue
		}
		found := c.attributes(field.Attributes, memberAttributes, "member")
		members[i] = c.member(field, t, &found)
		info.io[i] = c.ioItem(&found, t, field.Span)
	}
	if !valid {
		return types.Invalid
	}
	c.checkDistinct(info.io, true)
	c.checkBlending(info.io)
	t := c.types.Struct(c.name(d.Name), members)
	if t == nil {
		return c.tooLarge(d.Span)
	}
	put(&c.structs, t, info)
	return t
}

func (c *checker) memberType(field *syntax.Decl, last bool) *types.Type {
	t := c.typ(field.Type)
	isRuntimeArray := t.Kind == types.KindArray && t.Has(types.RuntimeSized)
	if isRuntimeArray && !last {
		return c.badTypef(field.Type.Span, "only a struct's last member can be a runtime-sized array")
	}
	if !isRuntimeArray && !c.needPart(t, field.Type.Span, "a member") {
		return types.Invalid
	}
	return t
}

func (c *checker) member(field *syntax.Decl, t *types.Type, found *attributes) types.Member {
	m := types.Member{Name: c.name(field.Name), Type: t}
	if a := found[attrAlign]; a != nil {
		if m.Align = c.attributeNumber(a, int64(t.Align), anyNumber); m.Align&(m.Align-1) != 0 {
			c.errorf(a.Args.Span, "@align must be a power of two, not %d", m.Align)
			m.Align = 0
		}
	}
	if a := found[attrSize]; a != nil && t.Has(types.RuntimeSized) {
		c.errorf(a.Span, "@size does not apply to a runtime-sized array")
	} else if a != nil {
		m.Size = c.attributeNumber(a, int64(t.Size), anyNumber)
	}
	return m
}

// resultKey identifies the struct that frexp, modf or atomicCompareExchangeWeak returns.
type resultKey struct {
	builtin sem.Builtin
	first   *types.Type
}

// resultStruct returns the result type of such a function, given its first member's.
func (c *checker) resultStruct(b sem.Builtin, first *types.Type) *types.Type {
	t := c.resultStructs[resultKey{b, first}]
	if t != nil {
		return t
	}
	members := []types.Member{{Name: "fract", Type: first}, {Name: "whole", Type: first}}
	switch {
	case b == sem.AtomicCompareExchangeWeak:
		members = []types.Member{{Name: "old_value", Type: first}, {Name: "exchanged", Type: types.Bool}}
	case b == sem.Frexp && first.Has(types.Abstract):
		members[1] = types.Member{Name: "exp", Type: types.Vector(types.AbstractInt, first.Lanes())}
	case b == sem.Frexp:
		members[1] = types.Member{Name: "exp", Type: types.Vector(types.I32, first.Lanes())}
	}
	t = c.types.Struct("__"+b.String()+"_result<"+first.String()+">", members)
	put(&c.resultStructs, resultKey{b, first}, t)
	return t
}

// splitter returns the function, frexp or modf, that returns an abstract struct.
func splitter(t *types.Type) sem.Builtin {
	if t.Members[1].Name == "exp" {
		return sem.Frexp
	}
	return sem.Modf
}
