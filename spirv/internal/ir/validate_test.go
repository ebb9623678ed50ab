package ir_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
)

// module makes a module whose entry point is what fill emits.
func module(fill func(b *ir.Builder)) *ir.Module {
	b := &ir.Builder{Module: ir.NewModule(16)}
	entry := &ir.Func{Name: "main"}
	b.AddFunc(entry)
	entry.Body = b.Block(func() { fill(b) })
	return b.Module
}

func lane(b *ir.Builder) ir.Value { return b.Builtin(spv.LocalInvocationIndex) }

func loop(b *ir.Builder, body, continuing func()) {
	b.EmitRegion(ir.Loop, ir.Void, []ir.Block{b.Block(body), b.Block(continuing)})
}

func TestEachRuleIsEnforced(t *testing.T) {
	const mistyped, undefined = "do not fit its operation", "not defined on every way"
	for name, c := range map[string]struct {
		fill func(b *ir.Builder)
		want string
	}{
		"mixed operands":        {func(b *ir.Builder) { b.Binary(ir.Add, lane(b), b.Zero(ir.I32)) }, mistyped},
		"variable as value":     {func(b *ir.Builder) { b.Binary(ir.Add, b.NewLocal(ir.U32, 0), lane(b)) }, mistyped},
		"integer condition":     {func(b *ir.Builder) { b.When(lane(b), func() {}) }, mistyped},
		"wider bitcast":         {func(b *ir.Builder) { b.Bitcast(ir.U64, lane(b)) }, mistyped},
		"short vector":          {func(b *ir.Builder) { b.Emit(ir.Construct, ir.U32.Vector(3), 0, lane(b), lane(b)) }, mistyped},
		"missing component":     {func(b *ir.Builder) { b.Extract(b.Builtin(spv.WorkgroupID), 3) }, mistyped},
		"store of another type": {func(b *ir.Builder) { b.Store(b.NewLocal(ir.F32, 0), lane(b)) }, mistyped},
		"store to a read-only variable": {func(b *ir.Builder) {
			b.Store(b.NewGlobal(ir.U32, ir.Variable{Class: spv.Uniform, ReadOnly: true}), lane(b))
		}, mistyped},
		"missing argument": {func(b *ir.Builder) {
			b.Emit(ir.Call, ir.Void, uint64(b.AddFunc(&ir.Func{Params: []ir.Value{b.New(ir.Param, ir.U32, 0)}})))
		}, mistyped},
		"value from an arm": {func(b *ir.Builder) {
			var inner ir.Value
			b.When(b.Truth(true), func() { inner = lane(b) })
			b.Not(inner)
		}, undefined},
		"value that a continue skips": {func(b *ir.Builder) {
			var late ir.Value
			loop(b, func() {
				b.When(b.Truth(true), func() { b.Emit(ir.Continue, ir.Void, 0) })
				late = lane(b)
			}, func() { b.Not(late) })
		}, undefined},
		"placed twice":                   {func(b *ir.Builder) { b.Place(lane(b)) }, "two places"},
		"stray break":                    {func(b *ir.Builder) { b.Emit(ir.Break, ir.Void, 0) }, "nowhere to go"},
		"arm with no result":             {func(b *ir.Builder) { b.EmitRegion(ir.If, ir.U32, []ir.Block{{Result: b.Uint(1)}, {}}, b.Truth(true)) }, "no result"},
		"no default":                     {func(b *ir.Builder) { b.EmitRegion(ir.Switch, ir.Void, []ir.Block{{Cases: []uint32{1}}}, lane(b)) }, "one default"},
		"return from a continuing block": {func(b *ir.Builder) { loop(b, func() {}, func() { b.Emit(ir.Return, ir.Void, 0) }) }, "continuing"},
		"shared local": {func(b *ir.Builder) {
			local := b.NewLocal(ir.U32, lane(b))
			b.AddFunc(&ir.Func{Body: b.Block(func() { b.Load(local) })})
		}, "another function's"},
		"no result after an endless loop": {func(b *ir.Builder) {
			b.AddFunc(&ir.Func{Name: "f", Result: ir.U32, Body: b.Block(func() {
				loop(b, func() { b.Emit(ir.Return, ir.Void, 0, lane(b)) }, func() {})
			})})
		}, "f can end without a result"},
	} {
		assert.ErrorContains(t, module(c.fill).Validate(), c.want, name)
	}
}

func TestAValidModuleIsListed(t *testing.T) {
	m := module(func(b *ir.Builder) {
		sums := b.NewGlobal(b.Array(ir.I32, 8, 4), ir.Variable{Name: "sums", Class: spv.Workgroup})
		b.Count(lane(b), b.Uint(8), 2, func(i ir.Value) { b.Emit(ir.Store, ir.Void, 0, sums, i, b.Const(ir.I32, 1<<32-3)) })
	})
	assert.NoError(t, m.Validate())
	assert.Equal(t, `var @sums: array<i32, 8>, class 4
fn main(): void
  %2: u32 = builtin[29]
  store $4, %2
  loop
    %6: u32 = load $4
    %7: bool = less %6, u32(8)
    if %7
    else
      break
    store @sums, %6, i32(-3)
  continuing
    %12: u32 = load $4
    %14: u32 = add %12, u32(2)
    store $4, %14
`, m.String())
}
