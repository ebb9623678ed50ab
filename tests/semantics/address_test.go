package semantics

import (
	_ "embed"
	"encoding/binary"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

var (
	//go:embed testdata/affine.spv
	affineByAddress []byte
	//go:embed testdata/rows.spv
	rowSumsByAddress []byte
)

type wordBuffer = *resident.Buffer[uint32]

// affineJob is the push constants of affine.comp.
type affineJob struct {
	Src, Dst resident.Address
	Count    uint32
}

// affineReaches tells the simulated device what affine.comp touches. No other kernel here has as many push constants.
func affineReaches(push []byte) []vksim.Reach {
	if len(push) < 20 {
		return nil
	}
	size := 4 * uint64(binary.LittleEndian.Uint32(push[16:]))
	if size == 0 {
		return nil
	}
	return []vksim.Reach{{Address: binary.LittleEndian.Uint64(push), Size: size}, {Address: binary.LittleEndian.Uint64(push[8:]), Size: size, Write: true}}
}

// addressRig is a rig with affine.comp loaded.
type addressRig struct {
	rig
	affine *vkc.Kernel
}

func withAddresses(r rig) addressRig {
	r.needs(shaderfeature.BufferAddresses)
	return addressRig{r, r.load(affineByAddress)}
}

// watchedRig runs on hardware that sees accesses by address, and forgives no missing barrier or flush.
func watchedRig(t *testing.T, report func(string)) addressRig {
	return withAddresses(ownRig(t, discrete, []vksim.Layer{vksim.Hardware{SeparateMemory: true, NonCoherent: true, Reaches: affineReaches, Report: report}}))
}

// withAndWithoutSimulation runs a test on the device itself, through every path, and then on watched hardware.
func withAndWithoutSimulation(t *testing.T, test func(r addressRig)) {
	onEveryPath(t, func(r rig) { test(withAddresses(r)) })
	t.Run("watched", func(t *testing.T) { test(watchedRig(t, func(message string) { t.Error(message) })) })
}

func (r rig) load(code []byte) *vkc.Kernel {
	r.Helper()
	kernel, err := r.device.Load(code)
	require.NoError(r, err)
	r.Cleanup(kernel.Close)
	return kernel
}

func addressOf[T any](r rig, b *resident.Buffer[T]) resident.Address {
	r.Helper()
	address, err := b.Address()
	require.NoError(r, err)
	return address
}

func (r addressRig) job(dst, src wordBuffer) vkc.Arg {
	return vkc.Value("job", affineJob{addressOf(r.rig, src), addressOf(r.rig, dst), uint32(dst.Len())})
}

func (r addressRig) args(dst, src wordBuffer) []vkc.Arg {
	return []vkc.Arg{vkc.ReadsByAddress(src), r.job(dst, src), vkc.WritesByAddress(dst)}
}

func TestAKernelFollowsTheAddressesOfSlices(t *testing.T) {
	withAndWithoutSimulation(t, func(r addressRig) {
		src, dst := buffer(r.rig, ramp(300)), buffer(r.rig, stale(300))
		assert.Zero(r, addressOf(r.rig, src)%16)
		assert.Equal(r, addressOf(r.rig, src)+12, addressOf(r.rig, src.Slice(1, 9).Slice(2, 4)))
		assert.Equal(r, addressOf(r.rig, src)+5, addressOf(r.rig, resident.As[byte](src).Slice(5, 6)))

		require.NoError(r, r.affine.Run(r.ctx, vkc.FitOutputs(), r.args(dst.Slice(3, 203), src.Slice(7, 207))...))
		assert.Equal(r, slices.Concat(stale(3), affine(ramp(300)[7:207], 1), stale(97)), download(r.rig, dst))
	})
}

func TestAddressesTravelInUniformsAndBuffers(t *testing.T) {
	type row struct {
		Data  resident.Address
		Count uint32
	}
	onEveryPath(t, func(r rig) {
		r.needs(shaderfeature.BufferAddresses)
		short, long := buffer(r, []uint32{1, 2, 3}), buffer(r, zeros(100))
		table := buffer(r, []row{{addressOf(r, short), 3}, {addressOf(r, long.Slice(90, 100)), 10}, {addressOf(r, short), 0}})
		sums := stale(3)
		batch := r.device.NewBatch()
		batch.Transfer(resident.Write(long, 89, []uint32{1000, 20, 30}))
		batch.Dispatch(r.load(rowSumsByAddress), vkc.Threads(3), vkc.ReadsByAddress(table), vkc.Value("", addressOf(r, table)), vkc.Out("", sums),
			vkc.ReadsByAddress(short), vkc.ReadsByAddress(long))
		require.NoError(r, batch.Run(r.ctx))
		assert.Equal(r, []uint32{6, 50, 0}, sums)
	})
}

func TestReachedBuffersAreOrderedWithEveryKindOfStep(t *testing.T) {
	const n = 256
	withAndWithoutSimulation(t, func(r addressRig) {
		a, b, counts := buffer(r.rig, stale(n)), buffer(r.rig, stale(n)), buffer(r.rig, zeros(3))
		seed, between, got := buffer(r.rig, []uint32{1, 0, 0}), stale(n), stale(n)
		batch := r.device.NewBatch()
		batch.Transfer(resident.Write(a, 0, ramp(n)))
		batch.Dispatch(r.affine, vkc.Threads(n), r.args(b, a)...)
		batch.Transfer(resident.Read(b, 0, between), resident.Clear(a))
		batch.Dispatch(r.kernel(bumpSource), vkc.Threads(n), vkc.Resident("data", b))
		batch.Dispatch(r.affine, vkc.Threads(n).Times(3), r.args(b, b)...)
		batch.Dispatch(r.affine, once, r.args(counts, seed)...) // 4, 1 and 1 workgroups
		batch.Dispatch(r.affine, vkc.Indirect(counts, 0), r.args(a, b)...)
		batch.Transfer(resident.Read(a, 0, got), resident.Write(b, 0, stale(n)))
		for name, run := range r.everyEntry(batch) {
			for range 3 { // the third has its plan from the memo
				clear(between)
				clear(got)
				require.NoError(r, run(), name)
				require.Equal(r, affine(ramp(n), 1), between, name)
				require.Equal(r, affine(ramp(n), 6), got, name)
			}
		}
	})
}

func TestReachedBuffersAreOrderedBetweenSubmissionsAndOutliveFree(t *testing.T) {
	withAndWithoutSimulation(t, func(r addressRig) {
		a, b, c := buffer(r.rig, ramp(64)), buffer(r.rig, zeros(64)), buffer(r.rig, zeros(64))
		require.NoError(r, r.device.Flush(r.ctx))
		r.gate.Shut()
		r.started(r.affine.Start(r.ctx, once, r.args(b, a)...))
		r.started(r.affine.Start(r.ctx, once, r.args(c, b)...))
		require.NoError(r, a.Free())
		require.NoError(r, b.Free())
		assert.EqualValues(r, 3, r.device.Stats().ResidentBuffers)
		r.gate.Open()
		assert.Equal(r, affine(ramp(64), 2), download(r.rig, c))
		require.NoError(r, r.device.Flush(r.ctx))
		assert.EqualValues(r, 1, r.device.Stats().ResidentBuffers)
	})
}

func TestTheWatchedDeviceNoticesAnIncompleteDeclaration(t *testing.T) {
	var (
		mu      sync.Mutex
		reports []string
	)
	r := watchedRig(t, func(message string) {
		mu.Lock()
		defer mu.Unlock()
		reports = append(reports, message)
	})
	a, b, c := buffer(r.rig, ramp(64)), buffer(r.rig, zeros(64)), buffer(r.rig, zeros(64))
	batch := r.single(r.affine, once, r.args(b, a)...)
	batch.Dispatch(r.affine, once, r.job(c, b), vkc.WritesByAddress(c))
	require.NoError(t, batch.Run(r.ctx))
	mu.Lock()
	defer mu.Unlock()
	assert.Equal(t, []string{"shader read after shader write of bytes 0 to 256, with no barrier that covers it"}, reports)
}

func TestAMappedBufferIsReachedInTurnWithTheHost(t *testing.T) {
	withAndWithoutSimulation(t, func(r addressRig) {
		mapped, err := resident.NewMapped[uint32](r.device, 64)
		require.NoError(r, err)
		defer func() { require.NoError(r, mapped.Free()) }()
		require.NoError(r, mapped.Access(r.ctx, func(data []uint32) error {
			copy(data, ramp(64))
			refusal := errorAs[*vkerr.HandleError](r, r.affine.Run(r.ctx, once, r.args(mapped, mapped)...))
			assert.Equal(r, vkerr.Mapped, refusal.Reason)
			return nil
		}))
		r.started(r.affine.Start(r.ctx, once, r.args(mapped, mapped)...))
		require.NoError(r, mapped.Access(r.ctx, func(data []uint32) error {
			assert.Equal(r, affine(ramp(64), 1), data)
			return nil
		}))
	})
}

func TestWritesByAddressAreRolledBack(t *testing.T) {
	withAndWithoutSimulation(t, func(r addressRig) {
		data := buffer(r.rig, ramp(200))
		run := func(key uint32) error {
			batch, part := r.device.NewBatch(vkc.WithRollBack()), data.Slice(101, 165)
			batch.Dispatch(r.affine, once, r.args(part, part)...)
			batch.Dispatch(r.kernel(mixSource), once, vkc.Out("data", stale(64)), keyArg(key))
			return batch.Run(r.ctx)
		}
		require.ErrorAs(r, run(16), new(*trapsidecar.Error))
		assert.Equal(r, ramp(200), download(r.rig, data))
		require.NoError(r, run(17))
		assert.Equal(r, slices.Concat(ramp(101), affine(ramp(165)[101:], 1), ramp(200)[165:]), download(r.rig, data))
	})
}

func TestARecordingKeepsReachedBuffersAndWillNotSwapThem(t *testing.T) {
	r := withAddresses(sharedRig(t, discrete))
	src, dst, copied, other := buffer(r.rig, ramp(128)), buffer(r.rig, zeros(64)), buffer(r.rig, zeros(64)), buffer(r.rig, zeros(64))
	job := []affineJob{{addressOf(r.rig, src), addressOf(r.rig, dst), 64}}
	batch := r.single(r.affine, once, vkc.In("job", job), vkc.ReadsByAddress(src), vkc.WritesByAddress(dst))
	batch.Transfer(resident.Copy(copied, dst))
	recording := r.record(batch)
	require.NoError(t, src.Free())
	require.NoError(t, recording.Run(r.ctx))
	assert.Equal(t, affine(ramp(64), 1), download(r.rig, copied))

	job[0].Src += 4 * 64
	require.NoError(t, recording.RunWith(r.ctx, vkc.SwapBuffer(copied, other)))
	assert.Equal(t, affine(ramp(128)[64:], 1), download(r.rig, other))

	for problem, swap := range map[string]vkc.Swap{"by its address": vkc.SwapBuffer(dst, other), "stand for two": vkc.SwapBuffer(copied, dst)} {
		assert.ErrorContains(t, refused[*vkerr.ArgumentError](r.rig, func() error { return recording.RunWith(r.ctx, swap) }), problem)
	}
}

func TestMistakenDeclarationsAreRefused(t *testing.T) {
	r := withAddresses(sharedRig(t, unified))
	data := buffer(r.rig, ramp(128))
	job, written := r.job(data, data), vkc.WritesByAddress(data)
	run := func(args ...vkc.Arg) func() error {
		return func() error { return r.affine.Run(r.ctx, once, args...) }
	}
	for problem, try := range map[string]func() error{
		"declares no buffer that it reaches": run(job),
		"declares no buffer as written":      run(job, vkc.ReadsByAddress(data)),
		"a Temp has no address":              run(job, written, vkc.ReadsByAddress(resident.Temp[uint32](4))),
		"it is nil":                          run(job, vkc.WritesByAddress[uint32](nil)),
		"are for bindings":                   run(job, written.Zeroed()),
		`shares memory with the binding "sums"`: func() error {
			return r.load(rowSumsByAddress).Run(r.ctx, once, vkc.Value("root", addressOf(r.rig, data)), vkc.Resident("sums", data.Slice(0, 64)),
				vkc.ReadsByAddress(data.Slice(63, 128)))
		},
	} {
		assert.ErrorContains(t, refused[*vkerr.ArgumentError](r.rig, try), problem)
	}
	assert.Error(t, refused[*vkerr.RangeError](r.rig, run(job, vkc.WritesByAddress(data.Slice(0, 129)))))
	if most := int(r.device.Adapter().Limits.MaxComputeWorkGroupCount[1]); most < 1<<31 {
		assert.Error(t, refused[*vkerr.LimitError](r.rig, func() error { return r.affine.Run(r.ctx, vkc.Groups(1, most+1), job, written) }))
	}
	require.NoError(t, run(vkc.Value("job", affineJob{}), vkc.WritesByAddress(data.Slice(0, 0)))(), "a run that reaches nothing")
	assert.Equal(t, ramp(128), download(r.rig, data))
}

func TestOnlyALiveBufferHasAnAddress(t *testing.T) {
	r, elsewhere := withAddresses(ownRig(t, unified, nil)), sharedRig(t, unified)
	errorOf := func(b wordBuffer) error {
		address, err := b.Address()
		assert.Zero(t, address)
		return err
	}
	live, freed := buffer(r.rig, zeros(64)), buffer(r.rig, zeros(64))
	require.NoError(t, freed.Free())
	assert.ErrorContains(t, errorAs[*vkerr.ArgumentError](t, errorOf(resident.Temp[uint32](1))), "a Temp has no address")
	assert.ErrorAs(t, errorOf(nil), new(*vkerr.ArgumentError))
	assert.ErrorAs(t, errorOf(live.Slice(2, 1)), new(*vkerr.RangeError))
	assert.ErrorAs(t, errorOf(freed), new(*vkerr.HandleError))
	for _, dead := range []wordBuffer{freed, buffer(elsewhere, zeros(64))} {
		assert.Error(t, refused[*vkerr.HandleError](r.rig, func() error {
			return r.affine.Run(r.ctx, once, append(r.args(live, live), vkc.ReadsByAddress(dead))...)
		}))
	}
	r.device.MarkLost("for the test")
	assert.ErrorIs(t, errorOf(live), vkerr.ErrDeviceLost)
}

func TestADeviceWithoutAddressesSaysSo(t *testing.T) {
	r := ownRig(t, unified, []vksim.Layer{vksim.Hardware{Vulkan11: true, NoExtensions: true}})
	data := buffer(r, ramp(64))
	_, noAddress := data.Address()
	_, noKernel := r.device.Load(affineByAddress)
	noRun := r.kernel(bumpSource).Run(r.ctx, once, vkc.InOut("data", ramp(64)), vkc.ReadsByAddress(data))
	for _, err := range []error{noAddress, noKernel, noRun} {
		require.ErrorIs(t, err, vkerr.ErrUnsupported)
		assert.ErrorContains(t, err, "bufferDeviceAddress")
	}
}

func TestVulkan11HasAddressesThroughTheExtension(t *testing.T) {
	r := withAddresses(ownRig(t, unified, []vksim.Layer{vksim.Hardware{Vulkan11: true}}))
	data := buffer(r.rig, ramp(64))
	require.NoError(t, r.affine.Run(r.ctx, once, r.args(data, data)...))
	assert.Equal(t, affine(ramp(64), 1), download(r.rig, data))
}

func TestPrecompiledBindingsAnswerToTheirSlots(t *testing.T) {
	r := withAddresses(sharedRig(t, unified))
	data := buffer(r.rig, ramp(64))
	at := addressOf(r.rig, data)
	require.NoError(t, r.affine.Run(r.ctx, once, vkc.Value("push_constants", affineJob{at, at, 64}), vkc.WritesByAddress(data)))
	assert.Equal(t, affine(ramp(64), 1), download(r.rig, data))

	dst := stale(64)
	args := []vkc.Arg{vkc.Out("binding_0_1", dst), vkc.In("binding_0_0", ramp(64))}
	require.NoError(t, r.load(bytesOf(compiled(t, affineSource).Code)).Run(r.ctx, once, args...))
	assert.Equal(t, affine(ramp(64), 1), dst)
	assert.ErrorContains(t, refusedRun[*vkerr.ArgumentError](r.rig, affineSource, once, args...), "no such binding")
}
