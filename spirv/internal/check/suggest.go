package check

import (
	"strings"

	"github.com/vkcompute/vkcompute/internal/suggest"
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
)

// foreignNames translates what people bring from other shading languages.
var foreignNames = map[string]string{
	"float": "f32", "int": "i32", "uint": "u32", "half": "f16", "double": "f64", "float2": "vec2f", "float3": "vec3f",
	"float4": "vec4f", "ivec2": "vec2i", "ivec3": "vec3i", "ivec4": "vec4i", "uvec2": "vec2u", "uvec3": "vec3u",
	"uvec4": "vec4u", "mat2": "mat2x2f", "mat3": "mat3x3f", "mat4": "mat4x4f", "lerp": "mix", "frac": "fract",
	"rsqrt": "inverseSqrt", "barrier": "workgroupBarrier", "bitCount": "countOneBits", "popcount": "countOneBits",
	"print": "debugPrintf", "printf": "debugPrintf", "debugPrintfEXT": "debugPrintf",
	"imageLoad": "textureLoad", "texelFetch": "textureLoad", "imageStore": "textureStore", "textureLod": "textureSampleLevel",
	"imageSize": "textureDimensions", "textureSize": "textureDimensions",
	"rgba8": "rgba8unorm", "rgba16f": "rgba16float", "rgba32f": "rgba32float", "r32f": "r32float", "r32ui": "r32uint", "r32i": "r32sint",
	// No format has three channels, and the nearest spelling would lose blue.
	"rgb8unorm": "rgba8unorm", "rgb16float": "rgba16float", "rgb32float": "rgba32float",
}

// misplaced reports that e is not what is wanted. fits says which predeclared names would do.
func (c *checker) misplaced(e *syntax.Expr, wanted string, fits func(predeclaredKind) bool) {
	switch p := c.predeclared(e); {
	case e.Kind == syntax.ExprLocal:
		local := c.locals[e.Name]
		c.errorf(e.Span, "expected %s, but '%s' is a value", wanted, local.Name).Notef(local.Span, "it is declared here")
	case e.Kind != syntax.ExprName:
		c.errorf(e.Span, "expected %s, found an expression", wanted)
	case c.meanings[e.Name].global != nil:
		d := c.meanings[e.Name].global.decl
		c.errorf(e.Span, "expected %s, but '%s' is %s", wanted, c.name(e.Name), withArticle(d.Kind.String())).
			Notef(d.Span, "it is declared here")
	case p.kind == unsupportedName:
		c.unsupportedUse(e.Name, e.Span)
	case p.kind != undeclared:
		c.errorf(e.Span, "expected %s, but '%s' is %s", wanted, c.name(e.Name), p.kind)
	case !c.list.Full():
		c.undeclared(e, fits)
	}
}

func withArticle(noun string) string {
	if strings.ContainsRune("aeiou", rune(noun[0])) {
		return "an " + noun
	}
	return "a " + noun
}

func (c *checker) undeclared(e *syntax.Expr, fits func(predeclaredKind) bool) {
	name := c.name(e.Name)
	guess := newGuess(name)
	var ended diag.Span
	for _, local := range c.locals {
		if local.Name == name {
			ended = local.Span
		} else if fits(undeclared) {
			guess.consider(local.Name)
		}
	}
	if ended != (diag.Span{}) {
		c.errorf(e.Span, "'%s' is not declared in this scope", name).Notef(ended, "the scope of this declaration has ended")
		return
	}
	for _, g := range c.globals {
		switch known := c.name(g.decl.Name); {
		case g.decl.Kind == syntax.DeclAssert:
		case known == name:
			c.errorf(e.Span, "'%s' is not declared in this file; import it", name).Notef(g.decl.Span, "it is declared here")
			return
		case fits(declaredKind(g.decl.Kind)):
			guess.consider(known)
		}
	}
	for known, p := range predeclaredNames {
		if fits(p.kind) {
			guess.consider(known)
		}
	}
	if native := foreignNames[name]; native != "" && fits(predeclaredNames[native].kind) {
		guess.best = native
	}
	c.errorf(e.Span, "'%s' is not declared%s", name, guess)
}

// declaredKind returns the kind of predeclared name that is used as a declaration is. Values count as undeclared.
func declaredKind(kind syntax.DeclKind) predeclaredKind {
	switch kind {
	case syntax.DeclAlias, syntax.DeclStruct:
		return predeclaredType
	case syntax.DeclFunc:
		return builtinFunction
	}
	return undeclared
}

// guess finds the candidate that a name is most likely a misspelling of.
type guess struct {
	name, best string
	distance   int
}

func newGuess(name string) *guess {
	return &guess{name: strings.ToLower(name), distance: min((len(name)+1)/3, 3)}
}

// didYouMean returns a suggestion to append to a message, or "".
func didYouMean(name string, candidates []string) string {
	g := newGuess(name)
	for _, candidate := range candidates {
		g.consider(candidate)
	}
	return g.String()
}

func (g *guess) String() string {
	if g.best == "" {
		return ""
	}
	return "; did you mean '" + g.best + "'?"
}

func (g *guess) consider(candidate string) {
	d := suggest.Distance(g.name, strings.ToLower(candidate), g.distance)
	if d < g.distance || d == g.distance && (g.best == "" || candidate < g.best) {
		g.best, g.distance = candidate, d
	}
}
