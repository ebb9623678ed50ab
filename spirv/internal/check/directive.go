package check

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
)

// extensions is a set of positions in extensionNames.
type extensions uint32

const (
	extensionF16 extensions = 1 << iota
	extensionSubgroups
	extensionSubgroupSize
	extensionInt16
	extensionMatrices
	extensionChromiumMatrices
	extensionNagaMatrices
	extensionDualSource
)

// dialectPrefix starts the names of naga's own extensions.
const dialectPrefix = "wgpu_"

var extensionNames = []string{
	"f16", "subgroups", "subgroup_size_control", "wgpu_int16", "subgroup_matrix", "chromium_experimental_subgroup_matrix",
	"wgpu_cooperative_matrix", "dual_source_blending", "wgpu_f64", "clip_distances", "primitive_index", "wgpu_debug_printf",
	"wgpu_binding_array", "wgpu_ray_query", "wgpu_ray_query_vertex_return",
}

// unsupportedExtensions holds those that other compilers know, so that they are not taken for misspellings.
var unsupportedExtensions = []string{
	"draw_index", "wgpu_mesh_shader", "wgpu_per_vertex", "wgpu_ray_tracing_invocation_reorder", "wgpu_ray_tracing_pipeline",
}

var languageFeatures = []string{
	"buffer_view", "fragment_depth", "immediate_address_space", "packed_4x8_integer_dot_product", "pointer_composite_access",
	"linear_indexing", "readonly_and_readwrite_storage_textures", "subgroup_id", "subgroup_uniformity", "swizzle_assignment",
	"texture_and_sampler_let", "texture_formats_tier1", "uniform_buffer_standard_layout", "unrestricted_pointer_parameters",
}

func (c *checker) directives() {
	for _, ident := range c.file.Enables {
		if name := c.name(ident.Name); slices.Contains(unsupportedExtensions, name) {
			c.errorf(ident.Span, "the extension '%s' is not supported", name)
		} else if i := c.oneOf(ident, "extension", extensionNames); i >= 0 {
			if c.enabled |= 1 << i; strings.HasPrefix(name, dialectPrefix) {
				c.dialect(ident.Span, name)
			}
		}
	}
	if c.enabled&extensionChromiumMatrices != 0 {
		c.enabled |= extensionMatrices
	}
	if c.enabled&(extensionSubgroupSize|extensionMatrices) != 0 {
		c.enabled |= extensionSubgroups
	}
	for _, ident := range c.file.Require {
		c.oneOf(ident, "language feature", languageFeatures)
	}
	c.applyFilters(c.file.Filters, true)
}

// oneOf finds a name in a short list, or reports it and returns -1.
func (c *checker) oneOf(ident syntax.Ident, what string, names []string) int {
	name := c.name(ident.Name)
	i := slices.Index(names, name)
	if i < 0 {
		hint := didYouMean(name, names)
		if hint == "" {
			hint = "; the known ones are " + strings.Join(names, ", ")
		}
		c.errorf(ident.Span, "unknown %s '%s'%s", what, name, hint)
	}
	return i
}

// contextName does the same for the argument of an attribute.
func (c *checker) contextName(e *syntax.Expr, what string, names []string) int {
	if e.Kind != syntax.ExprName {
		c.errorf(e.Span, "unknown %s '%s'", what, c.text(e.Span))
		return -1
	}
	return c.oneOf(syntax.Ident{Name: e.Name, Span: e.Span}, what, names)
}

// needExtension reports the first use of an extension that is not enabled.
func (c *checker) needExtension(extension extensions, span diag.Span, what string) {
	if c.enabled&extension == 0 {
		c.errorf(span, "%s needs 'enable %s;' at the top of the file", what, extensionNames[bits.TrailingZeros32(uint32(extension))])
		c.enabled |= extension
	}
}

func (c *checker) needSubgroups(span diag.Span, what string) {
	if c.strict {
		c.needExtension(extensionSubgroups, span, what)
	}
}

// The rules that a diagnostic filter can name, as positions in ruleNames.
const (
	derivativeRule = iota
	subgroupRule
	matrixRule
)

// severities holds each rule's severity.
type severities [3]diag.Severity

var (
	ruleNames     = []string{"derivative_uniformity", "subgroup_uniformity", "subgroup_matrix_uniformity"}
	severityNames = []string{diag.Error: "error", diag.Warning: "warning", diag.Info: "info", diag.Off: "off"}
)

// applyFilters obeys the diagnostic filters in a list. Directives, unlike attributes, may repeat a filter.
func (c *checker) applyFilters(list []syntax.Attribute, mayRepeat bool) {
	type filter struct {
		severity int
		span     diag.Span
	}
	var seen map[string]filter
	for _, a := range list {
		if c.name(a.Name) != "diagnostic" {
			continue
		}
		if a.Args.Count() != 2 {
			c.errorf(a.Span, "a diagnostic filter takes a severity and a rule")
			continue
		}
		severity, rule := c.contextName(a.Args, "severity", severityNames), a.Args.Next
		name := c.name(rule.Name)
		if rule.Kind == syntax.ExprMember {
			name = c.name(rule.X.Name) + "." + name
		}
		if name == "chromium."+ruleNames[matrixRule] {
			name = ruleNames[matrixRule]
		}
		if i := slices.Index(ruleNames, name); i < 0 && rule.Kind != syntax.ExprMember {
			c.list.Addf(diag.Warning, rule.Span, "unknown diagnostic rule '%s'%s", name, didYouMean(name, ruleNames))
		} else if i >= 0 && severity >= 0 {
			c.severities[i] = diag.Severity(severity)
		}
		if other, ok := seen[name]; ok && (other.severity != severity || !mayRepeat) {
			c.errorf(a.Span, "the rule '%s' already has a filter here", name).Notef(other.span, "the other filter is here")
		}
		put(&seen, name, filter{severity, a.Span})
	}
}
