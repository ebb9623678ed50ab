package semantics

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

// vyreTrapSource has vyre's trap site. Where codes[i] is not 0, lane i traps with that code and the address 1000 + i.
const vyreTrapSource = `
@group(0) @binding(0) var<storage, read> codes: array<u32>;
@group(0) @binding(1) var<storage, read_write> dst: array<u32>;
@group(0) @binding(2) var<storage, read_write> vyre_wgpu_trap_sidecar: array<atomic<u32>>;
@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) gid: vec3<u32>) {
    if (codes[gid.x] != 0u) {
        let claim = atomicCompareExchangeWeak(&vyre_wgpu_trap_sidecar[0u], 0u, 1u);
        if (claim.old_value == 0u) {
            let a = atomicExchange(&vyre_wgpu_trap_sidecar[1u], 1000u + gid.x);
            let b = atomicExchange(&vyre_wgpu_trap_sidecar[2u], codes[gid.x]);
            let c = atomicExchange(&vyre_wgpu_trap_sidecar[3u], gid.x);
        }
        return;
    }
    dst[gid.x] = arrayLength(&vyre_wgpu_trap_sidecar);
}`

const lanes = 200

func (r rig) vyreTrap() *vkc.Kernel {
	return r.kernel(vyreTrapSource, vkc.WithTrapTags("first", "second `tag`"))
}

func codesWith(lane int, code uint32) []uint32 {
	codes := zeros(lanes)
	codes[lane] = code
	return codes
}

func (r rig) trapOf(kernel *vkc.Kernel, codes []uint32) *trapsidecar.Error {
	r.Helper()
	return errorAs[*trapsidecar.Error](r, kernel.Run(r.ctx, vkc.Threads(len(codes)), vkc.In("codes", codes), vkc.Out("dst", zeros(len(codes)))))
}

func TestTheBackendOwnsASidecarOfFourWords(t *testing.T) {
	onEveryPath(t, func(r rig) {
		batch := r.device.NewBatch(vkc.WithOutputBudget(4))
		batch.Dispatch(r.vyreTrap(), once, vkc.In("", zeros(1)), vkc.OutLen[uint32]("", 1))
		assert.Equal(r, [][]byte{bytesOf([]uint32{4})}, r.outputs(r.started(batch.Start(r.ctx))))

		err := refusedRun[*vkerr.ArgumentError](r, vyreTrapSource, once,
			vkc.In("codes", zeros(1)), vkc.Out("dst", zeros(1)), vkc.Out("vyre_wgpu_trap_sidecar", zeros(4)))
		assert.Equal(r, "vyre_wgpu_trap_sidecar", err.Name)
	})
}

func TestOnlyAKernelThatCanTrapGetsASidecar(t *testing.T) {
	r := sharedRig(t, unified)
	assert.Nil(t, r.kernel(affineSource).Module().Sidecar)
	assert.Equal(t, &spirv.Slot{Group: 0, Binding: 2}, r.vyreTrap().Module().Sidecar)
	module := r.kernel(mixSource).Module()
	require.NotNil(t, module.Sidecar)
	for _, binding := range module.Bindings {
		assert.NotEqual(t, binding.Slot, *module.Sidecar)
	}
}

func TestTheSidecarIsFoundBySlot(t *testing.T) {
	r := sharedRig(t, unified)
	source, slot := strings.ReplaceAll(vyreTrapSource, "vyre_wgpu_trap_sidecar", "faults"), vkc.WithSidecar(spirv.Slot{Binding: 2})
	assert.Equal(t, uint32(1007), r.trapOf(r.kernel(source, slot), codesWith(7, 1)).Address)

	module, err := spirv.Compile(source, spirv.Options{})
	require.NoError(t, err)
	loaded, err := r.device.Load(spirvtest.Bytes(module.Code), slot, vkc.WithTrapTags("loaded"))
	require.NoError(t, err)
	defer loaded.Close()
	err = loaded.Run(r.ctx, once, vkc.In("", codesWith(7, 1)), vkc.Out("", zeros(lanes)))
	assert.Equal(t, "loaded", errorAs[*trapsidecar.Error](t, err).Tag)
}

func TestTheErrorHoldsTheFourWords(t *testing.T) {
	onEveryPath(t, func(r rig) {
		trap := r.trapOf(r.vyreTrap(), codesWith(133, 2))
		assert.Equal(r, trapsidecar.Error{Site: trapsidecar.Site{Tag: "second `tag`"}, Address: 1133, Code: 2, Lane: 133, Invocation: [3]uint32{133}}, *trap)
		assert.Regexp(r, "^dispatch trapped: address=1133, tag_code=2, lane=133, tag=`second `tag``", trap.Error())
		assert.Equal(r, "first", r.trapOf(r.vyreTrap(), codesWith(0, 1)).Tag)
	})
}

func TestTheLaneIsXAlone(t *testing.T) {
	const source = `@compute @workgroup_size(4, 2, 2) fn main(@builtin(global_invocation_id) id: vec3u) {
    if all(id == vec3u(5, 3, 2)) { trap("corner", 9u); }
}`
	onEveryPath(t, func(r rig) {
		trap := errorAs[*trapsidecar.Error](r, r.kernel(source).Run(r.ctx, vkc.Groups(2, 2, 2)))
		assert.Equal(r, uint32(5), trap.Lane)
		assert.Equal(r, [3]uint32{5, 3, 2}, trap.Invocation)
	})
}

func TestAllWordsComeFromOneLane(t *testing.T) {
	onEveryPath(t, func(r rig) {
		codes := zeros(40000) // a grid so large that its sidecar is in device memory
		for i := range codes {
			codes[i] = uint32(i) + 1
		}
		for _, n := range []int{64, 4096, len(codes)} {
			trap := r.trapOf(r.vyreTrap(), codes[:n])
			assert.Equal(r, []uint32{1000 + trap.Lane, trap.Lane + 1}, []uint32{trap.Address, trap.Code})
		}
	})
}

func TestOtherLanesRunOnAndNothingIsRolledBack(t *testing.T) {
	onEveryPath(t, func(r rig) {
		b, want := buffer(r, stale(lanes)), slices.Repeat([]uint32{4}, lanes)
		want[70] = stale(1)[0]
		_ = errorAs[*trapsidecar.Error](r, r.vyreTrap().Run(r.ctx, vkc.Threads(lanes), vkc.In("codes", codesWith(70, 1)), vkc.Resident("dst", b)))
		assert.Equal(r, want, download(r, b))
	})
}

func TestRollBackRestoresWhatTheBatchWrote(t *testing.T) {
	onEveryPath(t, func(r rig) {
		written, uploaded, key := buffer(r, ramp(500)), buffer(r, ramp(100)), []uint32{16}
		batch := r.device.NewBatch(vkc.WithRollBack())
		batch.Transfer(resident.Write(uploaded, 30, stale(50)))
		for range 130 { // more sidecars than one workgroup looks at
			batch.Dispatch(r.kernel(mixSource), once, vkc.Out("data", zeros(0)), keyArg(1))
		}
		batch.Dispatch(r.kernel(mixSource), vkc.Threads(100), vkc.Resident("data", written.Slice(128, 228)), vkc.In("key", key))
		batch.Transfer(resident.Clear(written.Slice(401, 450)))

		assert.Equal(r, 131, errorAs[*trapsidecar.Error](r, batch.Run(r.ctx)).Step)
		assert.Equal(r, ramp(500), download(r, written))
		assert.Equal(r, ramp(100), download(r, uploaded))

		key[0] = 1
		require.NoError(r, batch.Run(r.ctx))
		was := ramp(500)
		assert.Equal(r, slices.Concat(was[:128], mix(was[128:228], 1), was[228:401], zeros(49), was[450:]), download(r, written))
		assert.Equal(r, slices.Concat(was[:30], stale(50), was[80:100]), download(r, uploaded))
	})
}

func TestCodesCountDistinctTagsAndTagsNeedASidecar(t *testing.T) {
	const source = `
@group(0) @binding(0) var<uniform> key: u32;
@compute @workgroup_size(1) fn main() {
    assert(key != 0u, "a");
    assert(key != 1u, "b");
    assert(key != 2u, "a");
}`
	r := sharedRig(t, unified)
	for key, code := range []uint32{1, 2, 1} {
		trap := errorAs[*trapsidecar.Error](t, r.kernel(source).Run(r.ctx, once, keyArg(uint32(key))))
		assert.Equal(t, code, trap.Code)
		assert.Equal(t, 4+key, trap.Line)
	}
	_, err := r.device.Compile(affineSource, vkc.WithTrapTags("orphan"))
	assert.Equal(t, vkerr.CodeCompileFailed, errorAs[*vkerr.Error](t, err).Code)
}

func TestEveryEntryTrapsLeavesOutputsAndRecovers(t *testing.T) {
	onEveryPath(t, func(r rig) {
		for _, grid := range []vkc.Grid{vkc.Threads(lanes), vkc.Threads(20000)} {
			codes, dst := zeros(lanes), zeros(lanes)
			for entry, run := range r.everyEntry(r.single(r.vyreTrap(), grid, vkc.In("codes", codes), vkc.Out("dst", dst))) {
				copy(dst, stale(lanes))
				codes[9] = 1
				assert.Equal(r, uint32(9), errorAs[*trapsidecar.Error](r, run()).Lane, entry)
				assert.Equal(r, stale(lanes), dst, entry)

				codes[9] = 0
				require.NoError(r, run(), entry)
				assert.Equal(r, slices.Repeat([]uint32{4}, lanes), dst, entry)
			}
		}
	})
}

func TestATrapOutlastsLaterIterations(t *testing.T) {
	const source = `
@group(0) @binding(0) var<storage, read_write> round: u32;
@compute @workgroup_size(1) fn main() {
    if round == 1u || round == 2u { trap("round", round); }
    round++;
}`
	onEveryPath(t, func(r rig) {
		err := r.kernel(source).Run(r.ctx, once.Times(5), vkc.Out("round", zeros(1)))
		assert.Equal(r, uint32(1), errorAs[*trapsidecar.Error](r, err).Address)
	})
}

func TestAnyFlagAndAnyCodeIsATrap(t *testing.T) {
	const source = `
@group(0) @binding(0) var<storage, read_write> vyre_wgpu_trap_sidecar: array<atomic<u32>>;
@compute @workgroup_size(1) fn main() { atomicStore(&vyre_wgpu_trap_sidecar[0], 0x80000000u); }`
	r := sharedRig(t, unified)
	assert.Equal(t, "unknown Node::Trap tag code", errorAs[*trapsidecar.Error](t, r.kernel(source).Run(r.ctx, once)).Tag)
	assert.Equal(t, "unknown Node::Trap tag code", r.trapOf(r.vyreTrap(), codesWith(1, 3)).Tag)
}

func TestTooFewBytesAreNeverNoTrap(t *testing.T) {
	for _, sidecar := range [][]byte{nil, {0, 0, 0}, bytesOf([]uint32{1, 2, 3, 4})[:15]} {
		trap, err := trapsidecar.Decode(sidecar, nil, nil)
		assert.Nil(t, trap)
		assert.Error(t, err)
	}
}

func TestNoAwaitShowsATrappedRunsBytes(t *testing.T) {
	onEveryPath(t, func(r rig) {
		start := func() *readback.Pending { return r.start(mixSource, once, vkc.Out("data", zeros(40)), keyArg(0)) }
		reuse := [][]byte{bytesOf(stale(40))}
		outputs, err := start().Bytes(r.ctx, reuse)
		_ = errorAs[*trapsidecar.Error](r, err)
		assert.Nil(r, outputs)
		assert.Equal(r, [][]byte{bytesOf(stale(40))}, reuse)

		_ = errorAs[*trapsidecar.Error](r, start().Visit(r.ctx, func(int, []byte) error { return errors.New("visited") }))
	})
}

func TestCheckedModeTrapsWithItsSourcePosition(t *testing.T) {
	onEveryPath(t, func(r rig) {
		kernel := r.kernel(affineSource, vkc.WithChecks(), vkc.WithFile("affine.wgsl"))
		err := kernel.Run(r.ctx, once, vkc.In("src", ramp(9)), vkc.Out("dst", zeros(10)))
		assert.Regexp(r, `^affine\.wgsl:6:\d+: index 9 is out of bounds for src \(length 9\), invocation \(9, 0, 0\)\. Fix`, err)
	})
}
