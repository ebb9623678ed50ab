package check

// Ray queries and arrays of bindings are never compiled. Libraries mix them with code that can be, so default mode sets
// aside, unchecked, each declaration that needs them. An entry point is refused only if it is among those.

import (
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
)

func addUnsupportedNames(names map[string]*predeclared) {
	add := func(feature, list string) {
		p := &predeclared{kind: unsupportedName, feature: feature}
		for name := range strings.FieldsSeq(list) {
			names[name] = p
		}
	}
	add("arrays of bindings", "binding_array")
	add("ray queries", `acceleration_structure ray_query RayDesc RayIntersection rayQueryInitialize rayQueryProceed
		rayQueryGenerateIntersection rayQueryConfirmIntersection rayQueryTerminate rayQueryGetCommittedIntersection
		rayQueryGetCandidateIntersection getCommittedHitVertexPositions getCandidateHitVertexPositions
		RAY_FLAG_NONE RAY_FLAG_FORCE_OPAQUE RAY_FLAG_FORCE_NO_OPAQUE RAY_FLAG_TERMINATE_ON_FIRST_HIT
		RAY_FLAG_SKIP_CLOSEST_HIT_SHADER RAY_FLAG_CULL_BACK_FACING RAY_FLAG_CULL_FRONT_FACING RAY_FLAG_CULL_OPAQUE
		RAY_FLAG_CULL_NO_OPAQUE RAY_FLAG_SKIP_TRIANGLES RAY_FLAG_SKIP_AABBS RAY_QUERY_INTERSECTION_NONE
		RAY_QUERY_INTERSECTION_TRIANGLE RAY_QUERY_INTERSECTION_GENERATED RAY_QUERY_INTERSECTION_AABB`)
}

// setAside takes the declarations that need an unsupported name out of the module. An entry point stays in c.globals,
// without a body, so that it can be chosen and refused.
func (c *checker) setAside() {
	for _, g := range c.order {
		if g.unsupported = c.firstUnsupported(g.decl); g.unsupported != nil && g.decl.Kind == syntax.DeclFunc {
			if s := declaredStage(c.file, g.decl); s != notEntry {
				g.function = &function{Func: sem.Func{Name: c.name(g.decl.Name), Span: g.decl.Span}, stage: s}
			}
		}
	}
	c.order = slices.DeleteFunc(c.order, func(g *global) bool { return g.unsupported != nil })
	c.globals = slices.DeleteFunc(c.globals, func(g *global) bool { return g.unsupported != nil && g.function == nil })
}

func (c *checker) firstUnsupported(d *syntax.Decl) *syntax.Ident {
	for i, use := range d.Uses {
		g := c.meanings[use.Name].global
		if g != nil && g.unsupported != nil {
			return g.unsupported
		} else if g == nil && c.predeclaredAs(use.Name).kind == unsupportedName {
			return &d.Uses[i]
		}
	}
	return nil
}

// refuseSetAside reports a compute entry point that was set aside.
func (c *checker) refuseSetAside(g *global) bool {
	if g.unsupported == nil || g.function.stage != computeStage {
		return false
	}
	c.unsupportedUse(g.unsupported.Name, g.unsupported.Span).Notef(g.decl.Span, "it is reached from this entry point")
	return true
}

func (c *checker) unsupportedUse(name syntax.Name, span diag.Span) *diag.Message {
	return c.errorf(span, "'%s' cannot be used, since %s are not supported", c.name(name), c.predeclaredAs(name).feature)
}
