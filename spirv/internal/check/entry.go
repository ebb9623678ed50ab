package check

import (
	"cmp"
	"math"
	"slices"

	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/link"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// stage is a shader stage. The stages are in the order of their attributes.
type stage uint8

const (
	notEntry stage = iota
	computeStage
	fragmentStage
	vertexStage
	stageCount
)

func (s stage) attribute() attributeKind { return attrCompute + attributeKind(s-computeStage) }

func (s stage) String() string { return attributeNames[s.attribute()] }

func (s stage) ports() (in, out port) {
	switch s {
	case vertexStage:
		return vertexIn, vertexOut
	case fragmentStage:
		return fragmentIn, fragmentOut
	}
	return computeIn, 0
}

// declaredStage reads a function's stage without checking its attributes.
func declaredStage(file *link.Shader, d *syntax.Decl) stage {
	for s := computeStage; s < stageCount; s++ {
		if slices.ContainsFunc(d.Attributes, func(a syntax.Attribute) bool { return file.Names[a.Name] == s.String() }) {
			return s
		}
	}
	return notEntry
}

func (c *checker) entryAttributes(f *function, found *attributes) {
	for s := computeStage; s < stageCount; s++ {
		if a := found[s.attribute()]; a != nil && f.stage != notEntry {
			c.errorf(a.Span, "'%s' is already a %s entry point", f.Name, f.stage)
		} else if a != nil {
			f.stage = s
		}
	}
	switch size := found[attrWorkgroupSize]; {
	case size == nil && f.stage == computeStage:
		c.errorf(f.Span, "a compute entry point needs @workgroup_size, as in @workgroup_size(64)")
	case size != nil && f.stage != computeStage:
		c.errorf(size.Span, "@workgroup_size needs @compute")
	case size != nil:
		f.workgroupSize = c.workgroupSize(size)
	}
	if size := found[attrSubgroupSize]; size != nil && f.stage != computeStage {
		c.errorf(size.Span, "@subgroup_size needs @compute")
	} else if size != nil {
		f.subgroupSize = c.subgroupSize(size)
	}
}

func (c *checker) subgroupSize(a *syntax.Attribute) *sem.Expr {
	c.needExtension(extensionSubgroupSize, a.Span, "@subgroup_size")
	e := c.concrete(c.value(a.Args))
	if !c.needPhase(e, sem.PhaseOverride, "a subgroup size") {
		return nil
	} else if !isWordInt(e.Type) {
		c.errorf(e.Span, "@subgroup_size takes an i32 or u32, not %s", e.Type)
		return nil
	}
	c.knownSubgroupSize(e)
	return e
}

// knownSubgroupSize checks a size if it is constant, and gives it, or else 0.
func (c *checker) knownSubgroupSize(e *sem.Expr) uint32 {
	if e == nil || e.Phase != sem.PhaseConst {
		return 0
	}
	if n := e.Value.Int(); n <= 0 || n&(n-1) != 0 {
		c.errorf(e.Span, "a subgroup size must be a power of two, not %d", n)
		return 0
	}
	return uint32(e.Value.Bits)
}

// finishEntry makes the checks that had to wait for the overrides and the workgroup size.
func (c *checker) finishEntry(program *sem.Program, f *function) {
	if c.list.Failed() {
		return
	}
	size := c.knownSubgroupSize(c.settle(f.subgroupSize))
	if program.SubgroupSize = size; size != 0 && program.WorkgroupSize[0]%size != 0 {
		c.errorf(f.subgroupSize.Span, "the workgroup's x size, %d, must be a multiple of the subgroup size, %d", program.WorkgroupSize[0], size)
	}
	c.finishBuffers(program)
	c.finishTiles(program)
}

func (c *checker) workgroupSize(a *syntax.Attribute) (axes []*sem.Expr) {
	t := types.AbstractInt
	for arg := a.Args; arg != nil; arg = arg.Next {
		e := c.value(arg)
		if !c.needPhase(e, sem.PhaseOverride, "a workgroup size") {
			return nil
		}
		if t = c.common(t, e.Type); t == nil || !isWordInt(t) {
			c.errorf(e.Span, "the workgroup sizes must be all i32 or all u32, and this is %s", e.Type)
			return nil
		}
		axes = append(axes, e)
	}
	for i, e := range axes {
		axes[i] = c.convert(e, c.concreteType(t), "")
	}
	c.knownWorkgroupSize(axes)
	return axes
}

// knownWorkgroupSize checks the axes that are constant, and takes the others to be 1.
func (c *checker) knownWorkgroupSize(axes []*sem.Expr) [3]uint32 {
	size, total := [3]uint32{1, 1, 1}, uint64(1)
	for i, e := range axes {
		if e.Phase != sem.PhaseConst || !c.needPositive(e, "a workgroup size") {
			continue
		}
		if total *= e.Value.Bits; total > math.MaxUint32 {
			c.errorf(e.Span, "a workgroup cannot have more than %d invocations", uint32(math.MaxUint32))
			break
		}
		size[i] = uint32(e.Value.Bits)
	}
	return size
}

// spend counts steps against the limit, and reports whether there is more to spend.
func (c *checker) spend(steps int, span diag.Span) bool {
	if c.work += steps; c.work > sem.MaxAnalysisSteps {
		c.errorf(span, "checking this module takes more than the limit of %d steps; split it", sem.MaxAnalysisSteps)
		return false
	}
	return true
}

// slotOf returns a number that two variables share if they cannot both be used by one entry point.
func slotOf(v *sem.Var) (slot [3]uint32, ok bool) {
	if v.Space == types.Immediate {
		return [3]uint32{2: 1}, true
	}
	return [3]uint32{v.Group, v.Binding}, isResource(v)
}

// sharing finds two variables with one slot.
func sharing(variables []*sem.Var) (first, second *sem.Var) {
	seen := map[[3]uint32]*sem.Var{}
	for _, v := range variables {
		if slot, ok := slotOf(v); ok && seen[slot] != nil {
			return seen[slot], v
		} else if ok {
			seen[slot] = v
		}
	}
	return nil, nil
}

// withoutDerivatives says what other stages can use for the functions that only the fragment stage has.
var withoutDerivatives = map[string]string{
	sem.TextureSample.String():        "; use textureSampleLevel, which is given its mip level",
	sem.TextureSampleBias.String():    "; use textureSampleLevel, which is given its mip level",
	sem.TextureSampleCompare.String(): "; use textureSampleCompareLevel",
}

// checkEntryPoints applies the rules about all that an entry point uses.
func (c *checker) checkEntryPoints() {
	anySharing, _ := sharing(c.variables)
	for _, g := range c.globals {
		f := g.function
		if f == nil || f.stage == notEntry || g.unsupported != nil {
			continue
		}
		if cause := f.barred[f.stage]; cause.name != "" {
			c.errorf(cause.span, "the %s stage cannot use '%s'%s", f.stage, cause.name, withoutDerivatives[cause.name]).
				Notef(f.Span, "it is reached from this entry point")
		}
		if f.stage == computeStage && f.inlinedSize > c.moduleSize+sem.MaxInlinedGrowth {
			c.errorf(f.Span, "with every call expanded, as drivers do, '%s' grows by more than the limit of %d operations; use loops",
				f.Name, sem.MaxInlinedGrowth)
		}
		if anySharing != nil {
			if c.checkSlots(g); !c.spend(0, f.Span) {
				return
			}
		}
	}
}

func (c *checker) checkSlots(entry *global) {
	var used []*sem.Var
	for _, g := range c.reach(entry, func(*global) bool { return false }) {
		g.reachedBy = nil
		if g.decl.Kind == syntax.DeclVar {
			used = append(used, g.variable)
		}
	}
	slices.SortFunc(used, func(a, b *sem.Var) int { return cmp.Compare(a.Index, b.Index) })
	switch first, second := sharing(used); {
	case first == nil:
	case first.Space == types.Immediate:
		c.errorf(second.Span, "'%s' uses two push constant variables, and may use one", entry.function.Name).
			Notef(first.Span, "the other is here")
	default:
		c.errorf(second.Span, "'%s' uses both '%s' and '%s' at @group(%d) @binding(%d)",
			entry.function.Name, first.Name, second.Name, first.Group, first.Binding).Notef(first.Span, "the other is declared here")
	}
}
