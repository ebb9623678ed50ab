package spirv_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/spirv"
)

// The tests in this file are of faults that a run on lavapipe would not show.

const testBuffers = `
@group(0) @binding(0) var<storage, read_write> u: array<u32, 8>;
@group(0) @binding(1) var<storage, read_write> s: array<i32, 8>;
@group(0) @binding(2) var<storage, read_write> f: array<f32, 8>;
@group(0) @binding(3) var<storage, read_write> dst: array<u32>;
`

// kernelOf wraps statements in an entry point. Declarations may follow it.
func kernelOf(body string) string {
	return testBuffers + `@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32,
	@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u) {
` + body + "\n}\n"
}

type emitted struct {
	*spirv.Module
	insts []emittedInst
}

type emittedInst struct {
	op       spv.Op
	operands []uint32
}

func emit(t *testing.T, source string, options spirv.Options) emitted {
	t.Helper()
	module, err := spirv.Compile(source, options)
	require.NoError(t, err)
	spirvtest.Validate(t, module.Code)
	e := emitted{Module: module}
	for words := module.Code[5:]; len(words) > 0; words = words[words[0]>>16:] {
		e.insts = append(e.insts, emittedInst{spv.Op(words[0]), words[1 : words[0]>>16]})
	}
	return e
}

func emitBody(t *testing.T, body string) emitted {
	t.Helper()
	return emit(t, kernelOf(body), spirv.Options{})
}

// all lists the operands of each instruction with the opcode.
func (e emitted) all(op spv.Op) (found [][]uint32) {
	for _, inst := range e.insts {
		if inst.op == op {
			found = append(found, inst.operands)
		}
	}
	return found
}

func (e emitted) first(op spv.Op) int {
	return slices.IndexFunc(e.insts, func(inst emittedInst) bool { return inst.op == op })
}

func (e emitted) math(ext spv.Ext) [][]uint32 {
	return slices.DeleteFunc(e.all(spv.OpExtInst), func(operands []uint32) bool { return spv.Ext(operands[3]) != ext })
}

// madeBy gives the operands of the instruction with the opcode that defines id, or nil.
func (e emitted) madeBy(op spv.Op, id uint32) []uint32 {
	for _, operands := range e.all(op) {
		if operands[1] == id {
			return operands
		}
	}
	return nil
}

func (e emitted) constant(id uint32) uint32 { return e.madeBy(spv.OpConstant, id)[2] }

func (e emitted) decorated(decoration spv.Decoration) int {
	return len(slices.DeleteFunc(e.all(spv.OpDecorate), func(operands []uint32) bool { return spv.Decoration(operands[1]) != decoration }))
}

func TestSignedRemainderAvoidsOpSRem(t *testing.T) {
	e := emitBody(t, "s[0] = s[1] % s[2]; s[3] %= -7; f[0] %= f[1];")
	assert.Empty(t, slices.Concat(e.all(spv.OpSRem), e.all(spv.OpSMod), e.all(spv.OpFMod)))
	assert.Len(t, e.all(spv.OpSDiv), 2)
	assert.Len(t, e.all(spv.OpFRem), 1)
}

func TestDivisorsAndShiftCountsAreGuarded(t *testing.T) {
	e := emitBody(t, "s[0] = s[1] / s[2]; u[0] = u[1] % u[2]; u[3] = u[4] >> u[5];")
	divisor := e.madeBy(spv.OpSelect, e.all(spv.OpSDiv)[0][3])
	assert.EqualValues(t, 1, e.constant(divisor[3]))
	assert.Len(t, e.all(spv.OpIEqual), 3, "zero, and the least integer over -1")
	assert.Equal(t, e.math(spv.UMax)[0][1], e.all(spv.OpUMod)[0][3])
	assert.NotNil(t, e.madeBy(spv.OpBitwiseAnd, e.all(spv.OpShiftRightLogical)[0][3]))

	e = emitBody(t, "s[0] = s[1] / -1;")
	assert.Len(t, e.all(spv.OpSelect), 1)
}

func TestSignedArithmeticIsDoneUnsigned(t *testing.T) {
	e := emitBody(t, "s[0] = abs(-(s[1] + s[2] - s[3] * s[4]) << u[0]);")
	unsigned := e.all(spv.OpTypeInt)[slices.IndexFunc(e.all(spv.OpTypeInt), func(o []uint32) bool { return o[2] == 0 })][0]
	for _, op := range []spv.Op{spv.OpIAdd, spv.OpISub, spv.OpIMul, spv.OpShiftLeftLogical} {
		require.NotEmpty(t, e.all(op))
		for _, operands := range e.all(op) {
			assert.Equal(t, unsigned, operands[0])
		}
	}
	assert.Empty(t, slices.Concat(e.all(spv.OpSNegate), e.math(spv.SAbs)))
}

func TestFloatsAreClampedBeforeConversion(t *testing.T) {
	e := emitBody(t, "s[0] = i32(f[0]); u[0] = u32(f[1]);")
	for op, largest := range map[spv.Op]uint32{spv.OpConvertFToS: 0x4effffff, spv.OpConvertFToU: 0x4f7fffff} {
		upper := e.madeBy(spv.OpExtInst, e.all(op)[0][2])
		assert.EqualValues(t, spv.NMin, upper[3])
		assert.Equal(t, largest, e.constant(upper[5]))
		assert.EqualValues(t, spv.NMax, e.madeBy(spv.OpExtInst, upper[4])[3])
	}
}

func TestNaNTestsCannotBeAssumedAway(t *testing.T) {
	e := emitBody(t, "let x = f[0]; var y = x; u[0] = u32(x == x) + u32(y != x);")
	assert.Empty(t, e.all(spv.OpFOrdEqual))
	assert.NotEmpty(t, e.all(spv.OpULessThan))
}

func TestWorkgroupMemoryIsClearedByASharedLoop(t *testing.T) {
	e := emit(t, kernelOf("u[0] = tile[lane];")+"var<workgroup> tile: array<u32, 1000>;", spirv.Options{})
	for _, variable := range e.all(spv.OpVariable) {
		assert.Len(t, variable, 3, "no initialiser")
	}
	assert.Len(t, e.all(spv.OpLoopMerge), 1)
	assert.Less(t, e.first(spv.OpLoopMerge), e.first(spv.OpControlBarrier))
	step := e.all(spv.OpIAdd)[0]
	assert.EqualValues(t, 64, e.constant(step[3]))
	assert.EqualValues(t, 4000, e.WorkgroupBytes)
}

func TestRobustnessIsTrustedOnlyWithPlainAccessesToRuntimeArrays(t *testing.T) {
	const declarations = `
var<workgroup> tile: array<u32, 8>;
@group(1) @binding(0) var<storage, read_write> counts: array<atomic<u32>>;`
	robust := target.Seal(target.Traits{RobustBuffers: true})
	for _, body := range []string{
		"u[id.x] = 1;", "u[0] = tile[id.x];", "var a: array<u32, 4>; u[0] = a[id.x];", "var v: vec4u; v[id.x] = 1; u[0] = v.x;",
		"u[0] = atomicAdd(&counts[id.x], 1);", "u[0] = dst[id.x];",
	} {
		plain := emit(t, kernelOf(body)+declarations, spirv.Options{})
		assert.NotEmpty(t, plain.all(spv.OpULessThan), body)
		assert.Equal(t, plain.Code, emit(t, kernelOf(body)+declarations, spirv.Options{Target: robust}).Code, body)
	}

	e := emit(t, kernelOf("dst[id.x] = 1;"), spirv.Options{Target: robust})
	assert.Empty(t, e.all(spv.OpULessThan))
	assert.EqualValues(t, 1<<30-1, e.constant(e.math(spv.UMin)[0][5]), "the byte offset must not wrap")

	robust = target.Seal(target.Traits{RobustBuffers: true, HostLaunch: true})
	e = emit(t, kernelOf("dst[id.x] = arrayLength(&dst);"), spirv.Options{Target: robust})
	assert.NotEmpty(t, e.all(spv.OpULessThan))
	assert.Empty(t, e.all(spv.OpArrayLength))
}

func TestTrapsDoNotReturnEarly(t *testing.T) {
	e := emit(t, kernelOf(`trap("t", 1); assert(u[0] > 1, "a"); u[id.x] /= u[1]; workgroupBarrier();`), spirv.Options{Checked: true})
	assert.Len(t, e.TrapSites, 4)
	assert.Len(t, e.all(spv.OpReturn), len(e.all(spv.OpFunction)))
	assert.Len(t, e.all(spv.OpAtomicCompareExchange), 1)
	assert.Less(t, e.first(spv.OpAtomicLoad), e.first(spv.OpAtomicCompareExchange))
}

func TestTrapsLeaveEarlyReturnsAsExits(t *testing.T) {
	e := emitBody(t, `if u[lane % 8] > 0 { trap("t", 1); return; } workgroupBarrier();`)
	entry := emitted{insts: e.insts[:e.first(spv.OpFunctionEnd)]}
	assert.Len(t, entry.all(spv.OpReturn), 2)
	assert.Len(t, entry.all(spv.OpControlBarrier), 1)
}

func TestBarriersOrderTheirOwnMemory(t *testing.T) {
	for call, memory := range map[string]spv.Semantics{"storageBarrier": spv.UniformMemory, "workgroupBarrier": spv.WorkgroupMemory} {
		e := emitBody(t, call+"();")
		barrier := e.all(spv.OpControlBarrier)[0]
		assert.EqualValues(t, spv.ScopeWorkgroup, e.constant(barrier[0]))
		assert.EqualValues(t, memory|spv.AcquireRelease, e.constant(barrier[2]))
	}
}

func TestBuffersAreCoherentWhereInvocationsCanCommunicate(t *testing.T) {
	const declarations = `
@group(1) @binding(0) var<storage, read_write> flag: atomic<u32>;
fn wait() { if u[1] > 0 { return; } storageBarrier(); }`
	for body, coherent := range map[string]int{
		"dst[id.x] += u[0];": 0,
		"dst[id.x] = 1; workgroupBarrier(); u[0] = dst[0];":       0,
		"dst[id.x] = 1; wait(); s[0] = i32(dst[0]);":              2,
		"dst[1] = 1; if atomicAdd(&flag, 1) > 0 { dst[2] += 1; }": 1,
		"dst[atomicAdd(&flag, 1)] = 1;":                           0,
	} {
		assert.Equal(t, coherent, emit(t, kernelOf(body)+declarations, spirv.Options{}).decorated(spv.DecorateCoherent), body)
	}
}

func TestPaddedValuesAreStoredInPieces(t *testing.T) {
	e := emit(t, kernelOf("padded[id.x] = Padded();")+`
struct Padded { a: u32, m: mat2x3f, v: array<vec3f, 2> }
@group(1) @binding(0) var<storage, read_write> padded: array<Padded>;`, spirv.Options{})
	assert.Len(t, e.all(spv.OpStore), 5)
}

func TestFloatSignOpsCanBeAvoided(t *testing.T) {
	for _, typ := range []string{"f32", "vec3<f32>", "f16", "vec2<f16>", "f64", "vec4<f64>"} {
		source := "enable f16;" + kernelOf("x = -abs(x);") + fmt.Sprintf("@group(1) @binding(0) var<storage, read_write> x: %s;", typ)
		plain := emit(t, source, spirv.Options{})
		assert.Len(t, slices.Concat(plain.all(spv.OpFNegate), plain.math(spv.FAbs)), 2)
		e := emit(t, source, spirv.Options{Target: target.Seal(target.Traits{AvoidFloatSignOps: true})})
		assert.Empty(t, slices.Concat(e.all(spv.OpFNegate), e.math(spv.FAbs)))
		assert.Equal(t, plain.Features, e.Features)
	}
}

// spirv-val applies the strict uniform layout, as no option relaxes it.
func TestUniformsNeedNoLayoutFeature(t *testing.T) {
	for typ, read := range map[string]string{
		"mat3x2f": "x[id.x].y", "mat4x4h": "x[id.x][1]", "array<f32, 100>": "x[id.x]", "array<mat2x2f, 3>": "x[id.x][1].x",
		"Outer": "x.inner.a + x.b", "array<vec2<f64>, 2>": "x[id.x].y", "array<f64, 3>": "x[id.x]",
	} {
		emit(t, "enable f16;"+kernelOf(fmt.Sprintf("f[0] = f32(%s); let all = x; var copy = all;", read))+fmt.Sprintf(`
struct Inner { a: f32 }
struct Outer { first: f32, inner: Inner, b: f32 }
@group(1) @binding(0) var<uniform> x: %s;`, typ), spirv.Options{})
	}
}

func TestPushConstantsGetOnlyUniformIndicesAndNoHalves(t *testing.T) {
	e := emit(t, kernelOf("u[0] = pushed[id.x];")+"var<push_constant> pushed: array<u32, 4>;", spirv.Options{})
	pushed := e.all(spv.OpVariable)[1]
	require.EqualValues(t, spv.PushConstant, pushed[2])
	for _, chain := range e.all(spv.OpAccessChain) {
		if chain[2] == pushed[1] {
			assert.NotNil(t, e.madeBy(spv.OpConstant, chain[4]))
		}
	}
	emit(t, "enable f16;"+kernelOf("f[0] = f32(pushed[id.x]);")+"var<push_constant> pushed: vec3h;", spirv.Options{})
}

func TestOnlyTheChosenEntryPointIsEmitted(t *testing.T) {
	e := emit(t, kernelOf("u[0] = 1;")+"@compute @workgroup_size(2) fn other() { s[0] = 1; f[0] = 1; }", spirv.Options{Entry: "main"})
	assert.Len(t, e.all(spv.OpEntryPoint), 1)
	assert.Equal(t, 1, e.decorated(spv.DecorateBinding))
	assert.Equal(t, 1, e.decorated(spv.DecorateBlock))
	assert.Len(t, e.Bindings, 4)
}

func TestOnlyBuffersDecoratedAlikeShareABlock(t *testing.T) {
	const declarations = `
@group(1) @binding(0) var<storage> src: array<u32>;
@group(1) @binding(1) var<storage, read_write> other: array<u32>;`
	for body, blocks := range map[string]int{"dst[id.x] = other[id.x];": 1, "dst[id.x] = src[id.x];": 2} {
		assert.Equal(t, blocks, emit(t, kernelOf(body)+declarations, spirv.Options{}).decorated(spv.DecorateBlock), body)
	}
}

func TestPaddingIsDismissedOnlyFromPaddedRowsWithLoops(t *testing.T) {
	const loop = "while u[1] > 0 { u[1]--; }"
	dismisses := func(body string, lanes uint32) bool {
		return len(emit(t, kernelOf(body), spirv.Options{Target: target.Seal(target.Traits{PaddedLanes: lanes})}).all(spv.OpGroupNonUniformBallot)) > 0
	}
	assert.True(t, dismisses(loop, 128))
	assert.False(t, dismisses(loop, 8))
	assert.False(t, dismisses("u[1]--;", 128))
}

func TestMemoryAttributesDecorateAndVolatileLoadsStay(t *testing.T) {
	const source = `%s @group(0) @binding(0) var<storage> flag: u32;
@group(0) @binding(1) var<storage, read_write> dst: u32;
@compute @workgroup_size(1) fn main() { _ = flag; dst = flag + flag; }`
	for attribute, want := range map[string]struct{ coherent, volatile, loads int }{"": {0, 0, 1}, "@coherent": {1, 0, 2}, "@volatile": {1, 1, 3}} {
		e := emit(t, fmt.Sprintf(source, attribute), spirv.Options{})
		assert.Equal(t, want.coherent, e.decorated(spv.DecorateCoherent), attribute)
		assert.Equal(t, want.volatile, e.decorated(spv.DecorateVolatile), attribute)
		assert.Len(t, e.all(spv.OpLoad), want.loads, attribute)
	}
}

func TestLoadsFromLateUniformsAreVeiled(t *testing.T) {
	for _, c := range []struct {
		uniforms, veils int
		launch          bool
	}{{3, 0, false}, {5, 2, false}, {2, 0, true}, {3, 1, true}} {
		source := "@group(0) @binding(0) var<storage, read_write> o: array<u32>;"
		sum := "arrayLength(&o)"
		for i := range c.uniforms {
			source, sum = source+fmt.Sprintf("@group(1) @binding(%d) var<uniform> u%[1]d: u32;", i), sum+fmt.Sprint(" + u", i)
		}
		source += "@compute @workgroup_size(1) fn main() { o[0] = " + sum + "; }"
		selects := func(veil bool) int {
			options := spirv.Options{Target: target.Seal(target.Traits{VeilLateUniforms: veil, HostLaunch: c.launch})}
			return len(emit(t, source, options).all(spv.OpSelect))
		}
		assert.Equal(t, c.veils, selects(true)-selects(false), "%+v", c)
	}
}
