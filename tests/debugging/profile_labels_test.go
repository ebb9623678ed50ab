package debugging_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/shaders"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

const labelledSource = `
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@compute @workgroup_size(1) fn halve() {
	assert(data[0] % 2u == 0u, "odd");
	data[0] /= 2u;
}`

func TestLabelsNameThePlaceOfAnError(t *testing.T) {
	ctx, device := t.Context(), gputest.Open(t)
	halve := gputest.Compile(t, device, labelledSource, vkc.WithFile("halve.wgsl"))
	keys, one := resident.Temp[uint32](200_000), vkc.Groups(1)
	refusal := func(t *testing.T, batch *vkc.Batch) (step *vkerr.StepError) {
		require.ErrorAs(t, batch.Run(ctx), &step)
		return step
	}
	trapOf := func(t *testing.T, err error) (trap *trapsidecar.Error) {
		require.ErrorAs(t, err, &trap)
		return trap
	}

	t.Run("after a ready-made call", func(t *testing.T) {
		batch := device.NewBatch()
		require.NoError(t, shaders.AddSort(batch, keys))
		steps := batch.Len()
		batch.Label("second")
		batch.Dispatch(halve, one)
		err := refusal(t, batch)
		assert.Equal(t, steps, err.Step)
		assert.Equal(t, vkerr.Origin{Call: 1, Label: "second", Kernel: "halve", File: "halve.wgsl"}, err.Origin)
		assert.ErrorContains(t, err, fmt.Sprintf(`call 1, step %d, label "second", kernel halve in halve.wgsl: argument "data"`, steps))
	})

	t.Run("inside a ready-made call", func(t *testing.T) {
		freed, err := resident.New[uint32](device, 100)
		require.NoError(t, err)
		batch := device.NewBatch()
		require.NoError(t, shaders.AddSort(batch, keys))
		require.NoError(t, shaders.AddReduce(batch, shaders.Sum, resident.Temp[uint32](1), freed))
		nested := device.NewBatch()
		nested.Call("rank", func() { require.NoError(t, shaders.AddSort(nested, freed)) })
		require.NoError(t, freed.Free())
		assert.ErrorContains(t, refusal(t, nested), "call 0 (rank, in shaders.AddSort), step ")
		assert.Regexp(t, `^call 1 \(shaders.AddReduce\), step \d\d+, kernel reduce in \S*reduce\.\w+: buffer`, refusal(t, batch).Error())
	})

	t.Run("calls nest, and their labels end with them", func(t *testing.T) {
		want := []vkerr.Origin{{Call: 0}, {Call: 1, Label: "a"}, {Call: 2, CallName: "outer", Label: "a"}, {Call: 2, CallName: "outer", InnerName: "inner", Label: "c"},
			{Call: 2, CallName: "outer", Label: "b"}, {Call: 4, Label: "a"}, {Call: 5, Label: "a"}, {Call: 6}}
		batch := device.NewBatch()
		for bad := range want {
			step := func() {
				if batch.Len() == bad {
					batch.Transfer(resident.Transfer{})
				} else {
					batch.Transfer(resident.Clear(keys))
				}
			}
			batch.Label("left over")
			batch.Reset()
			step()
			batch.Label("a")
			step()
			batch.Call("outer", func() {
				step()
				batch.Label("b")
				batch.Call("inner", func() {
					batch.Label("c")
					step()
				})
				step()
			})
			batch.Call("empty", func() {})
			step()
			step()
			batch.Label("")
			step()
			assert.Equal(t, want[bad], refusal(t, batch).Origin)
		}
	})

	t.Run("a trap has the labels of its own batch", func(t *testing.T) {
		batch := device.NewBatch()
		for round := range 4 { // the plan is remembered from the second on
			batch.Reset()
			data := []uint32{1 << 5}
			for layer := range 10 {
				batch.Label(fmt.Sprintf("round %d layer %d", round, layer))
				batch.Dispatch(halve, one, vkc.InOut("data", data))
			}
			trap := trapOf(t, batch.Run(ctx))
			assert.Equal(t, vkerr.Origin{Call: 5, Label: fmt.Sprintf("round %d layer 5", round), Kernel: "halve", File: "halve.wgsl"}, trap.Origin)
		}
		recording, err := batch.Record()
		require.NoError(t, err)
		defer recording.Close()
		batch.Reset()
		assert.ErrorContains(t, recording.Run(ctx), `, step 5, label "round 3 layer 5", kernel halve in halve.wgsl. Fix:`)
	})

	t.Run("one step is named only if it has a label", func(t *testing.T) {
		odd := vkc.InOut("data", []uint32{1})
		assert.Zero(t, trapOf(t, halve.Run(ctx, one, odd)).Origin)
		batch := device.NewBatch()
		batch.Label("only")
		batch.Dispatch(halve, one, odd)
		assert.ErrorContains(t, batch.Run(ctx), `step 0, label "only", kernel halve`)
	})

	t.Run("an indirect grid past the limit names the caller's kernel", func(t *testing.T) {
		counts, batch := resident.Temp[uint32](3), device.NewBatch()
		batch.Transfer(resident.Write(counts, 0, []uint32{1, 1<<32 - 1, 1}))
		batch.Dispatch(halve, vkc.Indirect(counts, 0), vkc.InOut("data", []uint32{0}))
		assert.Equal(t, vkerr.Origin{Call: 1, Kernel: "halve", File: "halve.wgsl"}, refusal(t, batch).Origin)
	})
}
