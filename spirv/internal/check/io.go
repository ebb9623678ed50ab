package check

import (
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// port is a set of the inputs and outputs of stages.
type port uint8

const (
	computeIn port = 1 << iota
	vertexIn
	vertexOut
	fragmentIn
	fragmentOut
)

// builtinValue is a name that @builtin takes.
type builtinValue struct {
	name  string
	ports port
	// typ is nil for clip_distances, which has several.
	typ   *types.Type
	value sem.BuiltinValue
}

var builtinValues = []builtinValue{
	{"local_invocation_id", computeIn, types.Vector(types.U32, 3), sem.LocalInvocationID},
	{"local_invocation_index", computeIn, types.U32, sem.LocalInvocationIndex},
	{"global_invocation_id", computeIn, types.Vector(types.U32, 3), sem.GlobalInvocationID},
	{"workgroup_id", computeIn, types.Vector(types.U32, 3), sem.WorkgroupID},
	{"num_workgroups", computeIn, types.Vector(types.U32, 3), sem.NumWorkgroups},
	{"workgroup_index", computeIn, types.U32, sem.WorkgroupIndex},
	{"global_invocation_index", computeIn, types.U32, sem.GlobalInvocationIndex},
	{"subgroup_invocation_id", computeIn | fragmentIn, types.U32, sem.SubgroupInvocationID},
	{"subgroup_size", computeIn | fragmentIn, types.U32, sem.SubgroupSize},
	{"subgroup_id", computeIn, types.U32, sem.SubgroupID},
	{"num_subgroups", computeIn, types.U32, sem.NumSubgroups},
	{"vertex_index", vertexIn, types.U32, 0},
	{"instance_index", vertexIn, types.U32, 0},
	{"clip_distances", vertexOut, nil, 0},
	{"position", vertexOut | fragmentIn, types.Vector(types.F32, 4), 0},
	{"front_facing", fragmentIn, types.Bool, 0},
	{"primitive_index", fragmentIn, types.U32, 0},
	{"sample_index", fragmentIn, types.U32, 0},
	{"sample_mask", fragmentIn | fragmentOut, types.U32, 0},
	{"frag_depth", fragmentOut, types.F32, 0},
}

var builtinValueNames = func() (names []string) {
	for _, b := range builtinValues {
		names = append(names, b.name)
	}
	return names
}()

// ioItem is how a parameter, result or member crosses a stage's boundary.
type ioItem struct {
	span    diag.Span
	builtin *builtinValue
	// location spells the @location and any @blend_src, or is empty.
	location       string
	locationNumber uint32
	typ            *types.Type
	// flat and blended say that it has @interpolate(flat) and @blend_src.
	flat, blended bool
	// broken is set after an error in the attributes.
	broken bool
}

func (c *checker) ioItem(found *attributes, t *types.Type, span diag.Span) ioItem {
	item := ioItem{span: span, typ: t}
	if a := found[attrBuiltin]; a != nil {
		item.builtin = c.builtinValue(a, t)
		item.broken = item.builtin == nil
	}
	if a := found[attrLocation]; a != nil {
		item.locationNumber, item.blended = c.attributeNumber(a, 0, anyNumber), found[attrBlendSrc] != nil
		item.location = fmt.Sprintf("@location(%d)", item.locationNumber)
		if source := found[attrBlendSrc]; source != nil {
			item.location += fmt.Sprintf(" @blend_src(%d)", c.attributeNumber(source, 0, 1))
		}
		if found[attrBuiltin] != nil {
			c.errorf(a.Span, "@location and @builtin exclude each other")
		} else if !isLanes(t) || t.Scalar() == types.Bool {
			c.errorf(a.Span, "@location needs a number or a vector of them, not %s", t)
		}
	}
	for _, a := range []*syntax.Attribute{found[attrInterpolate], found[attrBlendSrc]} {
		if a != nil && item.location == "" {
			c.errorf(a.Span, "@%s needs @location", c.name(a.Name))
		}
	}
	if a := found[attrInterpolate]; a != nil {
		item.flat = c.interpolation(a)
	}
	if a := found[attrInvariant]; a != nil && !item.broken && (item.builtin == nil || item.builtin.name != "position") {
		c.errorf(a.Span, "@invariant needs @builtin(position)")
	}
	return item
}

func (c *checker) builtinValue(a *syntax.Attribute, t *types.Type) *builtinValue {
	i := c.contextName(a.Args, "built-in value", builtinValueNames)
	if i < 0 {
		return nil
	}
	b := &builtinValues[i]
	if mode := a.Args.Next; mode != nil && b.name != "frag_depth" {
		c.errorf(mode.Span, "@builtin takes a second argument only for frag_depth")
	} else if mode != nil {
		c.contextName(mode, "depth mode", []string{"less", "greater"})
	}
	if b.typ == nil && c.strict {
		c.checkClipDistances(a, t)
	} else if b.typ != nil && b.typ != t {
		c.errorf(a.Span, "@builtin(%s) has type %s, not %s", b.name, b.typ, t)
	}
	if b.value >= sem.SubgroupInvocationID && b.value <= sem.NumSubgroups {
		c.needSubgroups(a.Span, b.name)
	} else if bit := slices.Index(extensionNames, b.name); c.strict && bit >= 0 && c.enabled&(1<<bit) == 0 {
		c.errorf(a.Span, "%s needs 'enable %[1]s;' at the top of the file", b.name)
	}
	return b
}

// checkDistinct refuses a repeated location and, unless onlyLocations is set, a repeated built-in value.
func (c *checker) checkDistinct(items []ioItem, onlyLocations bool) {
	var seen map[string]diag.Span
	for _, item := range items {
		key := item.location
		if item.builtin != nil && !onlyLocations {
			key = "@builtin(" + item.builtin.name + ")"
		}
		if other, ok := seen[key]; ok && other != item.span {
			c.errorf(item.span, "%s is used twice", key).Notef(other, "the other use is here")
		} else if ok {
			c.errorf(item.span, "%s is used twice, through two parameters of this struct", key)
		} else if key != "" {
			put(&seen, key, item.span)
		}
	}
}

// entryInterface checks an entry point's parameters and result, and fills in its inputs.
func (c *checker) entryInterface(f *function, d *syntax.Decl) {
	in, out := f.stage.ports()
	var inputs []ioItem
	for i, field := range d.Fields {
		t := c.locals[i].Type
		items := c.portItems(field.Attributes, t, field.Span, f.stage, in)
		for member, item := range items {
			if t.Kind != types.KindStruct {
				member = -1
			}
			input := sem.Input{Param: i, Member: member}
			if item.builtin != nil && f.stage == computeStage {
				input.Value = item.builtin.value
			}
			f.inputs = append(f.inputs, input)
		}
		inputs = append(inputs, items...)
	}
	c.checkDistinct(inputs, false)
	var outputs []ioItem
	if f.Result != nil && f.stage == computeStage {
		c.errorf(d.Type.Span, "a compute entry point cannot return a value; write it to a storage buffer")
	} else if f.Result != nil {
		outputs = c.portItems(d.ResultAttributes, f.Result, d.Type.Span, f.stage, out)
		c.checkDistinct(outputs, false)
	}
	isPosition := func(item ioItem) bool { return item.builtin != nil && item.builtin.name == "position" }
	if f.stage == vertexStage && f.Result != types.Invalid && !slices.ContainsFunc(outputs, isPosition) {
		c.errorf(d.Span, "a vertex entry point must return @builtin(position)")
	}
}

// portItems checks a parameter or result of an entry point, and returns it or its members.
func (c *checker) portItems(list []syntax.Attribute, t *types.Type, span diag.Span, s stage, p port) []ioItem {
	if t == types.Invalid || c.list.Full() {
		return nil
	}
	found := c.attributes(list, ioAttributes, "parameter or result")
	items := []ioItem{c.ioItem(&found, t, span)}
	items[0].broken = items[0].broken || len(list) > 0 && found == attributes{}
	if info := c.structs[t]; info != nil {
		items = info.io
		c.spend(len(items), span)
	}
	for _, item := range items {
		switch {
		case item.broken:
		case item.builtin != nil && item.builtin.ports&p == 0:
			c.errorf(item.span, "the %s stage has no @builtin(%s) in this position", s, item.builtin.name)
		case item.builtin == nil && s == computeStage:
			c.errorf(item.span, "every input of a compute entry point needs @builtin; pass data in a buffer")
		case item.builtin == nil && item.location == "":
			c.errorf(item.span, "an entry point's input or output needs @builtin or @location")
		case item.builtin == nil:
			c.checkLocated(item, p)
		}
	}
	return items
}
