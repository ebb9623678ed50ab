package semantics

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Bindings are declared by the shader, and their roles chosen by the argument, so there is no metadata to disagree.

func TestBindingsComeFromTheParsedShader(t *testing.T) {
	r := sharedRig(t, unified)
	kernel := r.kernel("// @group(0) @binding(7) var<storage> ghost: u32;\n" + rolesSource)
	var described []string
	for _, b := range kernel.Module().Bindings {
		described = append(described, fmt.Sprint(b.Name, " ", b.Slot, " ", b.Type.Name, " ", b.Writable))
	}
	assert.Equal(t, []string{"product {0 9} array<u32> true", "a {0 4} array<u32> false", "scale {2 2} u32 false", "total {0 6} array<u32> true"}, described)
}

func TestRolesDecideWhatIsSentAndReturned(t *testing.T) {
	onEveryPath(t, func(r rig) {
		a, product, total := []uint32{7}, stale(2), []uint32{100, 5}
		r.run(rolesSource, once, vkc.In("a", a), vkc.Value("scale", uint32(3)), vkc.Out("product", product), vkc.InOut("total", total))
		assert.Equal(r, [][]uint32{{7}, {21, 0}, {107, 5}}, [][]uint32{a, product, total})

		r.run(rolesSource, once, vkc.In("a", a), vkc.Value("scale", uint32(3)), vkc.Out("product", product), vkc.Out("total", total))
		assert.Equal(r, []uint32{7, 0}, total, "an Out sends nothing")
	})
}

func TestRolesMustFitTheAccess(t *testing.T) {
	r := sharedRig(t, unified)
	for name, args := range map[string][]vkc.Arg{
		"src":    {vkc.Out("src", zeros(1)), vkc.Out("dst", zeros(1))},
		"dst":    {vkc.In("src", zeros(1)), vkc.In("dst", zeros(1))},
		"staged": {vkc.In("staged", zeros(1))},
	} {
		source := affineSource
		if name == "staged" {
			source = rolesSource
		}
		assert.Equal(t, name, refusedRun[*vkerr.ArgumentError](r, source, once, args...).Name)
	}
}

func TestGroupsMayBeEmptyOrShareNumbers(t *testing.T) {
	const source = `
@group(7) @binding(0) var<storage, read_write> dst: u32;
@group(1) @binding(0) var<uniform> a: u32;
@group(3) @binding(900) var<storage> b: u32;
@compute @workgroup_size(1) fn main() { dst = a - b; }`
	r, dst := sharedRig(t, unified), zeros(1)
	r.run(source, once, vkc.Value("b", uint32(2)), vkc.Out("dst", dst), vkc.Value("a", uint32(9)))
	assert.Equal(t, []uint32{7}, dst)
}

func TestTheShaderChoosesTheDescriptorType(t *testing.T) {
	const source = `
@group(0) @binding(0) var<storage, read_write> dst: u32;
@group(1) @binding(1) var<storage, read> stored: u32;
@group(1) @binding(2) var<uniform> constant: u32;
@compute @workgroup_size(1) fn main() { dst = stored - constant; }`
	r, dst := sharedRig(t, unified), zeros(1)
	r.run(source, once, vkc.Out("dst", dst), vkc.Value("stored", uint32(9)), vkc.Value("constant", uint32(4)))
	assert.Equal(t, []uint32{5}, dst)
}

func TestUnnamedArgumentsFollowSlotsAndOutputsDeclarations(t *testing.T) {
	onEveryPath(t, func(r rig) {
		pending := r.start(rolesSource, once,
			vkc.Value("", uint32(3)), vkc.In("", []uint32{7}), vkc.InOut("", []uint32{100}), vkc.OutLen[uint32]("", 2))
		assert.Equal(r, [][]byte{bytesOf([]uint32{21, 0}), bytesOf([]uint32{107})}, r.outputs(pending))

		pending = r.start(rolesSource, once,
			vkc.Value("", uint32(3)), vkc.InOut("", []uint32{1}), vkc.OutLen[uint32]("product", 1), vkc.In("a", []uint32{2}))
		assert.Equal(r, [][]byte{bytesOf([]uint32{6}), bytesOf([]uint32{3})}, r.outputs(pending), "named arguments take their slots first")
	})
}

func TestMissingSurplusAndMisspeltArgumentsAreRefused(t *testing.T) {
	r := sharedRig(t, unified)
	src, dst := vkc.In("src", ramp(1)), vkc.Out("dst", zeros(1))
	for says, args := range map[string][]vkc.Arg{
		`"src": it is missing`:                 {dst},
		`"extra": the kernel has no such`:      {src, dst, vkc.In("extra", ramp(1))},
		`more arguments than bindings`:         {src, dst, vkc.In("", ramp(1))},
		`"src": it is given twice`:             {src, src, dst},
		`"scr": .*did you mean ["'\x60]?src\b`: {vkc.In("scr", ramp(1)), dst},
		`the zero Arg`:                         {src, dst, {}},
	} {
		assert.Regexp(t, says, refusedRun[*vkerr.ArgumentError](r, affineSource, once, args...).Error())
	}
}

func TestAnUnusedBindingNeedsNoArgument(t *testing.T) {
	const spare = "@group(0) @binding(5) var<storage, read_write> spare: array<u32>;"
	onEveryPath(t, func(r rig) {
		data, kept := ramp(30), ramp(40)
		r.run(spare+bumpSource, once, vkc.InOut("data", data))
		r.run(spare+bumpSource, once, vkc.InOut("data", data), vkc.InOut("spare", kept))
		assert.Equal(r, affine(ramp(30), 2), data)
		assert.Equal(r, ramp(40), kept)
		r.run(spare+bumpSource, once, vkc.InOut("data", data), vkc.Out("spare", kept))
		assert.Equal(r, zeros(40), kept)
	})
}

func TestArrayLengthIsTheLogicalSize(t *testing.T) {
	onEveryPath(t, func(r rig) {
		for size, want := range map[int]uint32{0: 1, 1: 1, 4: 1, 5: 2, 1028: 257, 5001: 1251} {
			data := make([]byte, size)
			for i, src := range []vkc.Arg{vkc.In("src", data), vkc.In("src", data).Place(vkc.OnDevice),
				vkc.Resident("src", buffer(r, data)), vkc.Resident("src", resident.Temp[byte](size))} {
				dst := stale(1)
				r.run(echoSource, once, src, vkc.Out("dst", dst))
				assert.Equal(r, want, dst[0], "%d bytes, form %d", size, i)
			}
		}
	})
}

func TestAPartOfAnElementIsNotBound(t *testing.T) {
	const source = `
struct List { count: u32, items: array<vec4u> }
@group(0) @binding(0) var<storage, read_write> list: List;
@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) {
    if i == 0u { list.count = arrayLength(&list.items); }
    list.items[i] = vec4u(7u);
}`
	onEveryPath(t, func(r rig) {
		list := make([]byte, 16+2*16+12)
		r.run(source, once, vkc.Out("list", list))
		assert.Equal(r, bytesOf([]uint32{2, 0, 0, 0, 7, 7, 7, 7, 7, 7, 7, 7, 0, 0, 0}), list)
	})
}

func TestAKernelNeedsAnEffect(t *testing.T) {
	r := sharedRig(t, unified)
	const readOnly = "@group(0) @binding(0) var<uniform> n: u32; @compute @workgroup_size(1) fn main() { %s }"
	err := refusedRun[*vkerr.Error](r, fmt.Sprintf(readOnly, "_ = n;"), once, vkc.Value("n", uint32(1)))
	assert.Equal(t, vkerr.CodeInvalidProgram, err.Code)

	trapping := r.kernel(fmt.Sprintf(readOnly, `assert(n == 0u, "zero");`))
	assert.NoError(t, trapping.Run(r.ctx, once, vkc.Value("n", uint32(0))))
	_ = errorAs[*trapsidecar.Error](t, trapping.Run(r.ctx, once, vkc.Value("n", uint32(1))))

	assert.Zero(t, r.submits(func() { assert.Empty(t, r.outputs(r.start("@compute @workgroup_size(1) fn main() {}", once))) }))
}

// vyre refuses a runtime-sized output for want of a size. Here the slice gives it.
func TestAnOutputTakesItsSizeFromItsSlice(t *testing.T) {
	onEveryPath(t, func(r rig) {
		for _, n := range []int{0, 1, 77} {
			pending := r.start(affineSource, vkc.Threads(200), vkc.In("src", ramp(200)), vkc.OutLen[uint32]("dst", n))
			assert.Equal(r, string(bytesOf(affine(ramp(n), 1))), string(r.outputs(pending)[0]))
		}
	})
}

func TestOneDispatchCannotWriteWhatItAlsoReads(t *testing.T) {
	onEveryPath(t, func(r rig) {
		b, data := buffer(r, ramp(256)), ramp(100)
		for _, args := range [][]vkc.Arg{
			{vkc.Resident("src", b), vkc.Resident("dst", b)},
			{vkc.Resident("src", b.Slice(0, 65)), vkc.Resident("dst", b.Slice(64, 128))},
			{vkc.In("src", data), vkc.InOut("dst", data)},
		} {
			assert.Contains(r, refusedRun[*vkerr.ArgumentError](r, affineSource, once, args...).Problem, "shares memory")
		}
		r.run(affineSource, once, vkc.Resident("src", b.Slice(0, 64)), vkc.Resident("dst", b.Slice(64, 128)))
		assert.Equal(r, slices.Concat(ramp(64), affine(ramp(64), 1), ramp(256)[128:]), download(r, b))
		r.run(affineSource, vkc.Threads(100), vkc.In("src", data), vkc.Out("dst", data))
		assert.Equal(r, affine(ramp(100), 1), data, "In and Out are separate buffers")
	})
}
