package materializer_test

import (
	"context"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/internal/testrig/vyretest"
	"github.com/vkcompute/vkcompute/materializer"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

func load(t testing.TB, device *vkcompute.Device, file []byte) *materializer.Instance {
	t.Helper()
	instance, err := materializer.Load(device, file)
	require.NoError(t, err)
	return instance
}

func loadFixture(t *testing.T, device *vkcompute.Device, name string) *materializer.Instance {
	t.Helper()
	return load(t, device, vyretest.Named(t, name).Loadable(t))
}

func words(values ...uint32) materializer.Data { return materializer.Host(values) }

func onDevice(t testing.TB, device *vkcompute.Device, values ...uint32) *resident.Buffer[uint32] {
	t.Helper()
	buffer, err := resident.From(t.Context(), device, values)
	require.NoError(t, err)
	return buffer
}

func download(t *testing.T, buffer *resident.Buffer[uint32]) []uint32 {
	t.Helper()
	values, err := buffer.Download(t.Context())
	require.NoError(t, err)
	return values
}

func run(t *testing.T, instance *materializer.Instance, bindings *materializer.Bindings) *materializer.Completion {
	t.Helper()
	completion, err := instance.Run(t.Context(), bindings)
	require.NoError(t, err)
	return completion
}

func result(t *testing.T, completion *materializer.Completion, name string) []uint32 {
	t.Helper()
	values, err := materializer.Result[uint32](completion, name)
	require.NoError(t, err)
	return values
}

// chainBindings suits version1, whose summary is then 78 and 103.
func chainBindings(instance *materializer.Instance) *materializer.Bindings {
	return instance.NewBindings().Set("x", words(1, 2, 3)).Set("tally", words(10, 20, 30)).Set("calls", words(7)).Set("bias", words(100))
}

// Every subset of the six values is resident in turn.
func TestThreeModulesInOneSubmit(t *testing.T) {
	device := gputest.Open(t)
	instance := load(t, device, version1)
	for subset := range 1 << 6 {
		before := map[string][]uint32{"x": {1, 33, 3}, "tally": {10, 20, 30}, "calls": {7}, "bias": {100}, "scaled": {5, 5, 5}, "summary": {5, 5, 5, 5}}
		bindings, buffers, slicesBound := instance.NewBindings(), map[string]*resident.Buffer[uint32]{}, map[string][]uint32{}
		for _, value := range instance.Artifact().Values() {
			if subset>>value.ID&1 == 1 {
				buffers[value.Name] = onDevice(t, device, before[value.Name]...)
				bindings.SetID(value.ID, materializer.Resident(buffers[value.Name]))
			} else {
				slicesBound[value.Name] = slices.Clone(before[value.Name])
				bindings.SetID(value.ID, materializer.Host(slicesBound[value.Name]))
			}
		}

		// 33 makes the second module trap, after the first has written calls and before the third writes summary.
		completion, err := instance.Run(t.Context(), bindings)
		var trap *trapsidecar.Error
		require.ErrorAs(t, err, &trap)
		require.Nil(t, completion)
		require.Equal(t, []any{"ninety-nine", 1, uint32(1)}, []any{trap.Tag, trap.Step, trap.Address})
		for name, buffer := range buffers {
			require.Equal(t, before[name], download(t, buffer), "subset %b, %s", subset, name)
		}

		if x := buffers["x"]; x != nil {
			require.NoError(t, x.UploadAt(t.Context(), 1, []uint32{2}))
		} else {
			bindings.Set("x", words(1, 2, 3))
		}
		require.NoError(t, device.Flush(t.Context()))
		submits := device.Stats().Submits
		completion = run(t, instance, bindings)
		require.Equal(t, submits+1, device.Stats().Submits)
		require.Equal(t, instance.Artifact().Digest(), completion.Artifact)
		require.Equal(t, []string{"summary"}, slices.Collect(maps.Keys(completion.Outputs)))
		require.Equal(t, []string{"calls", "tally"}, slices.Sorted(maps.Keys(completion.Retained)))
		require.Equal(t, []uint32{78, 103}, result(t, completion, "summary"))
		require.Equal(t, []uint32{13, 26, 39}, result(t, completion, "tally"))
		require.Equal(t, []uint32{8}, result(t, completion, "calls"))

		after := map[string][]uint32{"x": {1, 2, 3}, "tally": {13, 26, 39}, "calls": {8}, "bias": {100}, "scaled": {3, 6, 9}, "summary": {0, 78, 103, 0}}
		for name, buffer := range buffers {
			require.Equal(t, after[name], download(t, buffer), "subset %b, %s", subset, name)
			require.NoError(t, buffer.Free())
		}
		for name, slice := range slicesBound {
			require.Equal(t, before[name], slice, name)
		}
	}
}

func TestSubmitRefusesMistakesAndSubmitsNothing(t *testing.T) {
	device := gputest.Open(t)
	instance := load(t, device, version1)
	good := func() *materializer.Bindings { return chainBindings(instance) }
	shared, foreign := materializer.Resident(onDevice(t, device, 1, 2, 3)), onDevice(t, gputest.Open(t), 1)
	require.NoError(t, device.Flush(t.Context()))
	submits := device.Stats().Submits
	for message, bindings := range map[string]*materializer.Bindings{
		"not for artifact": decodeFixture(t, "range_aligned").NewBindings(),
		`"x": value 4 is unbound, and @group(0) @binding(0)`: nil,
		`module 2, summarise.wgsl: argument "bias": value 5 is unbound, and @group(1) @binding(0)`: instance.NewBindings().
			Set("x", words(1)).Set("tally", words(1)).Set("calls", words(1)),
		`no such value (did you mean "tally"`:         good().Set("taly", words(1)),
		"this instance's NewBindings":                 new(materializer.Bindings).Set("x", words(1)).SetID(0, words(1)),
		"axis of 0":                                   good().SetGroups(1, 0, 1),
		"8 bytes, and the artifact declares 4":        good().Set("bias", words(1, 2)),
		"that is empty":                               good().Set("tally", words()),
		"float32":                                     good().Set("x", materializer.Host([]float32{1})),
		"string":                                      good().Set("x", materializer.Host([]string{"1"})),
		"zero Data":                                   good().Set("x", materializer.Data{}),
		`value "x": argument "buffer": it is nil`:     good().Set("x", materializer.Resident[uint32](nil)),
		"another device":                              good().Set("x", materializer.Resident(foreign)),
		"12 bytes, and the value needs 16":            good().Set("summary", shared),
		"kernel main of module 1, add.wgsl: argument": good().Set("scaled", shared).Set("tally", shared),
	} {
		_, err := instance.Submit(t.Context(), bindings)
		assert.ErrorContains(t, err, message)
		assert.Equal(t, vkerr.CodeInvalidProgram, vkerr.CodeOf(err), message)
	}
	assert.Equal(t, submits, device.Stats().Submits)
}

func TestBindingsByIDOrNameReplaceEachOther(t *testing.T) {
	device := gputest.Open(t)
	instance := load(t, device, version1)
	bindings := chainBindings(load(t, device, version1)).SetID(5, words(1)).SetID(99, words(1))
	assert.Equal(t, []uint32{78, 4}, result(t, run(t, instance, bindings), "summary"))
	assert.Equal(t, []uint32{78, 5}, result(t, run(t, instance, bindings.Set("bias", words(2))), "summary"))
}

func TestInvocationGridAppliesToEveryModule(t *testing.T) {
	instance := load(t, gputest.Open(t), version1)
	bindings := chainBindings(instance).Set("x", words(1, 1, 1, 1, 1)).Set("tally", words(0, 0, 0, 0, 0))
	assert.Equal(t, []uint32{3, 3, 3, 3, 3}, result(t, run(t, instance, bindings), "tally"))
	assert.Equal(t, []uint32{3, 3, 0, 0, 0}, result(t, run(t, instance, bindings.SetGroups(1, 1, 1)), "tally"))
}

func TestEmptyInputRunsNoThreads(t *testing.T) {
	instance := load(t, gputest.Open(t), version1)
	completion := run(t, instance, chainBindings(instance).Set("x", words()))
	assert.Equal(t, []uint32{7}, result(t, completion, "calls"))
	assert.Equal(t, []uint32{60, 103}, result(t, completion, "summary"))
}

func TestLengthsFollowTheDeclaration(t *testing.T) {
	device := gputest.Open(t)
	instance := loadFixture(t, device, "retained_accumulator")
	completion := run(t, instance, instance.NewBindings().Set("a", materializer.Host([]byte{1, 0, 0, 0, 2})).Set("sum", words(5)).
		Set("out", materializer.Host(slices.Repeat([]byte{9}, 1000))))
	assert.Equal(t, []uint32{6, 2, 0, 0, 0, 0, 0, 0, 0, 0}, result(t, completion, "sum"))
	assert.Equal(t, []uint32{5, 0, 0, 0, 0, 0, 0, 0, 0, 0}, result(t, completion, "out"))

	// The kernel stores past the 13 elements that it declares, which must not reach the rest of a longer buffer.
	instance, long := loadFixture(t, device, "bounds_unguarded_tail"), onDevice(t, device, slices.Repeat([]uint32{9}, 15)...)
	completion = run(t, instance, instance.NewBindings().Set("a", words()).Set("out", materializer.Resident(long)))
	assert.Len(t, result(t, completion, "out"), 13)
	assert.Equal(t, append(slices.Repeat([]uint32{1}, 13), 9, 9), download(t, long))
}

func TestPartialElementOfARuntimeSizedValueIsDropped(t *testing.T) {
	instance := loadFixture(t, gputest.Open(t), "runtime_sized_retained")
	completion := run(t, instance, instance.NewBindings().Set("data", materializer.Host([]byte{1, 0, 0, 0, 2, 0, 0, 0, 3})))
	assert.Equal(t, []uint32{3, 4}, result(t, completion, "data"))
}

func TestLaterModulesSeeOnlyTheRange(t *testing.T) {
	// Give b, the first module's output, the range 5..8, which lengthens the metadata record by two bytes.
	const declaration = "b\x01\x00\x00\x00\x40\x00\x00\x00\x00\x01"
	layers := layersOf(t, "graph_three_modules").Replace(t, vyretest.Program, declaration+"\x00", declaration+"\x01\x05\x08")
	layers.Bodies[vyretest.Program][len("\x02\x15vyre.program.metadata")] += 2
	instance := load(t, gputest.Open(t), layers.Join())
	out := result(t, run(t, instance, instance.NewBindings().Set("a", words(7, 0x1000))), "out")
	assert.Equal(t, []uint32{(0x30*5+1)*7 + 1, 8, 8}, out[:3])
}

func TestModulesPairByGroupAndEntriesByNode(t *testing.T) {
	// Swap the ids of the first and last groups in the plan, and with them the order of the plan's records.
	layers := layersOf(t, "graph_three_modules").
		Replace(t, vyretest.Neutral, `{"id":0,"members":[0],"stage":0`, `{"id":5,"members":[2],"stage":2`).
		Replace(t, vyretest.Neutral, `{"id":2,"members":[2],"stage":2`, `{"id":7,"members":[0],"stage":0`).
		Replace(t, vyretest.Bundle, `"group":0,"stage":0`, `"group":7,"stage":0`).
		Replace(t, vyretest.Bundle, `"group":2,"stage":2`, `"group":5,"stage":2`).
		// The first entry becomes the last node's, and launches one workgroup of 32 instead of two.
		Replace(t, vyretest.Payload, `"node":2`, `"node":0`).
		Replace(t, vyretest.Payload, `"node":0,"workgroup_size":[32,1,1],"grid_size":[2`, `"node":2,"workgroup_size":[32,1,1],"grid_size":[1`)
	instance := load(t, gputest.Open(t), layers.Join())
	out := result(t, run(t, instance, instance.NewBindings().Set("a", words())), "out")
	assert.Equal(t, []uint32{43, 0}, out[31:33])
}

func TestRetainedValueThatNoModuleWrites(t *testing.T) {
	device := gputest.Open(t)
	instance := load(t, device, layersOf(t, "range_aligned").Replace(t, vyretest.Neutral, `"invocation"`, `"retained"`).
		Replace(t, vyretest.Neutral, `"resources":[{"value"`,
			`"resources":[{"value":9,"name":"spare","element_count":1,"byte_count":4,"lifetime":"retained","first_stage":0,"last_stage":0},{"value"`).Join())
	a := []uint32{1, 2}
	bindings := instance.NewBindings().Set("a", materializer.Host(a))
	_, err := instance.Submit(t.Context(), bindings)
	require.ErrorContains(t, err, "value 9 is unbound, and no module writes it")

	completion := run(t, instance, bindings.Set("spare", words(3)))
	a[0] = 0
	assert.Equal(t, []uint32{1, 2}, result(t, completion, "a"))
	assert.Equal(t, []uint32{3}, result(t, completion, "spare"))

	spare := []uint32{0}
	submission, err := instance.Submit(t.Context(), bindings.Collect("spare", words(spare...)))
	require.NoError(t, err)
	assert.Zero(t, spare[0], "only Wait writes")
	_, err = submission.Wait(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []uint32{3}, spare)

	_, err = instance.Submit(t.Context(), bindings.Set("spare", materializer.Resident(onDevice(t, device, 3))))
	require.ErrorContains(t, err, "no module writes it")
}

func TestResidentValuesCanStayOnTheDevice(t *testing.T) {
	instance := load(t, gputest.Open(t), version1)
	tally := onDevice(t, instance.Device(), 0, 0, 0)
	bindings := chainBindings(instance).Set("tally", materializer.Resident(tally)).SkipResidentReadback()
	run(t, instance, bindings)
	completion := run(t, instance, bindings)
	assert.Equal(t, []string{"calls"}, slices.Collect(maps.Keys(completion.Retained)))
	assert.Equal(t, []uint32{6, 12, 18}, download(t, tally))

	_, err := materializer.Result[uint32](completion, "tally")
	assert.ErrorAs(t, err, new(*vkerr.ArgumentError))
	_, err = materializer.Result[float32](completion, "calls")
	assert.ErrorAs(t, err, new(*vkerr.LayoutError))

	require.NoError(t, tally.Free())
	_, err = instance.Submit(t.Context(), bindings)
	assert.ErrorAs(t, err, new(*vkerr.HandleError))
}

func TestSubmitReturnsOnceQueuedAndWaitConsumesOnce(t *testing.T) {
	var gate vksim.Gate
	instance := load(t, gputest.OpenOver(t, []vksim.Layer{&gate}), version1)
	x := []uint32{1, 2, 3}
	gate.Shut()
	submission, err := instance.Submit(t.Context(), chainBindings(instance).Set("x", materializer.Host(x)))
	require.NoError(t, err)
	clear(x)
	instance.Close()
	assert.False(t, submission.Ready())
	soon, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	_, err = submission.Wait(soon)
	assert.ErrorIs(t, err, context.DeadlineExceeded)

	gate.Open()
	<-submission.Done()
	completion, err := submission.Wait(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []uint32{78, 103}, result(t, completion, "summary"))
	_, err = submission.Wait(t.Context())
	assert.ErrorIs(t, err, vkerr.ErrConsumed)
	assert.Equal(t, vkerr.CodeInvalidProgram, vkerr.CodeOf(err))

	_, err = instance.Submit(t.Context(), chainBindings(instance))
	assert.ErrorIs(t, err, vkerr.ErrClosed)
}

func TestInstanceIsSharedAndKeepsNoState(t *testing.T) {
	device := gputest.Open(t)
	file := slices.Clone(version1)
	instance := load(t, device, file)
	clear(file)
	instance.Artifact().Modules()[0].Constants["factor"] = 0
	assert.Equal(t, device.Identity(), instance.Identity())
	assert.Equal(t, materializer.Digest(version1[len(version1)-32:]), instance.Artifact().Digest())
	var group sync.WaitGroup
	for worker := range uint32(8) {
		group.Go(func() {
			bindings := chainBindings(instance).Set("bias", words(worker))
			for range 10 {
				if completion, err := instance.Run(t.Context(), bindings); assert.NoError(t, err) {
					summary, err := materializer.Result[uint32](completion, "summary")
					assert.NoError(t, err)
					assert.Equal(t, []uint32{78, 3 + worker}, summary)
				}
			}
		})
	}
	group.Wait()
}

func TestDeviceTimeIsReportedOnlyByAClock(t *testing.T) {
	for _, hardware := range []vksim.Hardware{{}, {NoTimestamps: true}} {
		device := gputest.OpenOver(t, []vksim.Layer{hardware})
		instance := load(t, device, version1)
		completion := run(t, instance, chainBindings(instance))
		hasClock := !hardware.NoTimestamps && device.Adapter().Limits.TimestampValidBits > 0
		assert.Equal(t, hasClock, completion.HasDeviceTime)
		assert.Equal(t, hasClock, completion.DeviceTime > 0)
	}
}

func TestLostGenerationRefusesEverything(t *testing.T) {
	device := gputest.Open(t)
	instance := load(t, device, version1)
	requireLost := func(_ any, err error) {
		t.Helper()
		var lost *vkerr.LostError
		require.ErrorAs(t, err, &lost)
		require.Equal(t, instance.Identity(), vkcompute.Identity{Backend: lost.Backend, Device: lost.Device, Generation: lost.Generation})
	}
	wrong := decodeFixture(t, "range_aligned").NewBindings()
	device.MarkLost("test")
	requireLost(materializer.Load(device, []byte("no artifact")))
	requireLost(instance.Artifact().Materialize(device))
	requireLost(instance.Submit(t.Context(), wrong))

	require.NoError(t, device.Recover())
	requireLost(instance.Submit(t.Context(), wrong))
	again, err := instance.Artifact().Materialize(device)
	require.NoError(t, err)
	assert.Greater(t, again.Identity().Generation, instance.Identity().Generation)
	assert.Equal(t, []uint32{78, 103}, result(t, run(t, again, chainBindings(instance)), "summary"))
}

func TestLossDuringASubmissionIsReportedAsLoss(t *testing.T) {
	for _, isResident := range []bool{false, true} {
		var faults vksim.Injector
		device := gputest.OpenOver(t, []vksim.Layer{&faults})
		instance := load(t, device, version1)
		bindings := chainBindings(instance)
		if isResident {
			bindings.Set("tally", materializer.Resident(onDevice(t, device, 1, 2, 3)))
		}
		faults.FailNth(1, vk.ErrorDeviceLost, "QueueSubmit")
		_, err := instance.Run(t.Context(), bindings)
		assert.ErrorAs(t, err, new(*vkerr.LostError))
	}
}

func TestHugeOutputIsRefusedBeforeItIsAllocated(t *testing.T) {
	instance := load(t, gputest.Open(t), repacked(t, `"count":4,"count_from":null,"range":[4,12]`, `"count":4294967295,"count_from":null,"range":null`))
	_, err := instance.Submit(t.Context(), chainBindings(instance))
	assert.ErrorAs(t, err, new(*vkerr.LimitError))
}

func BenchmarkThreeModules(b *testing.B) {
	device, err := vkcompute.Open(vkcompute.WithLogger(nil))
	require.NoError(b, err)
	defer func() { assert.NoError(b, device.Close()) }()
	instance := load(b, device, version1)
	bindings := chainBindings(instance)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := instance.Run(b.Context(), bindings); err != nil {
			b.Fatal(err)
		}
	}
}
