package check

import (
	"math"
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/consteval"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

type attributeKind uint8

const (
	attrAlign attributeKind = iota
	attrBinding
	attrBlendSrc
	attrBuiltin
	attrGroup
	attrID
	attrLocation
	attrSize
	attrSubgroupSize
	attrInterpolate
	attrWorkgroupSize
	attrDiagnostic
	attrCompute
	attrFragment
	attrVertex
	attrInvariant
	attrMustUse
	attrCoherent
	attrVolatile
	attrCount
)

var attributeNames = [attrCount]string{
	"align", "binding", "blend_src", "builtin", "group", "id", "location", "size", "subgroup_size", "interpolate", "workgroup_size",
	"diagnostic", "compute", "fragment", "vertex", "invariant", "must_use", "coherent", "volatile",
}

func (k attributeKind) arguments() (least, most int) {
	switch {
	case k == attrInterpolate, k == attrBuiltin:
		return 1, 2
	case k == attrWorkgroupSize:
		return 1, 3
	case k == attrDiagnostic:
		return 2, 2
	case k >= attrCompute:
		return 0, 0
	}
	return 1, 1
}

// attributeSet has a bit for each attributeKind.
type attributeSet uint32

const (
	ioAttributes       attributeSet = 1<<attrBuiltin | 1<<attrLocation | 1<<attrInterpolate | 1<<attrInvariant
	memberAttributes                = ioAttributes | 1<<attrAlign | 1<<attrSize | 1<<attrBlendSrc
	functionAttributes attributeSet = 1<<attrCompute | 1<<attrFragment | 1<<attrVertex | 1<<attrWorkgroupSize |
		1<<attrSubgroupSize | 1<<attrMustUse | 1<<attrDiagnostic
)

// attributes holds the well-formed attributes of one declaration or statement, by kind.
type attributes [attrCount]*syntax.Attribute

func (c *checker) attributes(list []syntax.Attribute, allowed attributeSet, owner string) (found attributes) {
	for i := range list {
		a := &list[i]
		name := c.name(a.Name)
		index := slices.Index(attributeNames[:], name)
		if index < 0 {
			c.errorf(a.Span, "unknown attribute '%s'%s", name, didYouMean(name, attributeNames[:]))
			continue
		}
		kind := attributeKind(index)
		switch least, most := kind.arguments(); {
		case allowed&(1<<kind) == 0:
			c.errorf(a.Span, "@%s does not apply to %s", name, withArticle(owner))
		case found[kind] != nil && kind != attrDiagnostic:
			c.errorf(a.Span, "@%s is given twice", name).Notef(found[kind].Span, "the other is here")
		case a.Args.Count() < least || a.Args.Count() > most:
			c.errorf(a.Span, "@%s takes %s", name, countRange(least, most, "argument"))
		default:
			found[kind] = a
		}
	}
	return found
}

// attributeNumber evaluates an attribute's argument. After an error it returns least.
func (c *checker) attributeNumber(a *syntax.Attribute, least, most int64) uint32 {
	e := c.value(a.Args)
	switch name := c.name(a.Name); {
	case e == c.invalid:
	case !isWordInt(e.Type):
		c.errorf(e.Span, "@%s takes an i32 or u32, not %s", name, e.Type)
	case !c.needPhase(e, sem.PhaseConst, "the argument of @"+name):
	case e.Value.Int() < least || e.Value.Int() > most:
		c.errorf(e.Span, "@%s must be from %d to %d, not %s", name, least, most, consteval.Format(e.Value))
	default:
		if c.concrete(e) != c.invalid {
			return uint32(e.Value.Int())
		}
	}
	return uint32(least)
}

const anyNumber = math.MaxUint32

// isWordInt reports whether t is i32 or u32, or can become one.
func isWordInt(t *types.Type) bool { return t == types.AbstractInt || t == types.I32 || t == types.U32 }
