package semantics

import (
	"context"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

func TestClassesHaveStableNumbers(t *testing.T) {
	r := sharedRig(t, unified)
	_, compileErr := r.device.Compile("fn")
	_, limitErr := r.device.Compile("@compute @workgroup_size(64, 64, 64) fn main() {}")
	for want, err := range map[vkerr.Code]error{
		1002: limitErr,
		1004: compileErr,
		1006: r.kernel(affineSource).Run(r.ctx, once),
		1999: buffer(r, ramp(1)).DownloadAt(r.ctx, 1, zeros(1)),
		0:    nil,
	} {
		assert.Equal(t, want, vkerr.CodeOf(err), "%v", err)
	}

	var injector vksim.Injector
	r = ownRig(t, unified, []vksim.Layer{&injector})
	kernel := r.kernel(bumpSource)
	for _, c := range []struct {
		result vk.Result
		want   vkerr.Code
	}{{vk.ErrorOutOfDeviceMemory, 1001}, {vk.ErrorInitializationFailed, 1005}, {vk.ErrorDeviceLost, 1008}} {
		injector.FailNth(1, c.result, "QueueSubmit")
		err := kernel.Run(r.ctx, once, vkc.InOut("data", ramp(1)))
		assert.Equal(t, c.want, vkerr.CodeOf(errorAs[error](t, err)), "%v", err)
	}
}

func TestMessagesNameTheFaultAndARemedy(t *testing.T) {
	r := sharedRig(t, unified)
	err := r.kernel(affineSource).Run(r.ctx, once, vkc.In("src", ramp(1)))
	assert.EqualError(t, err, `argument "dst": it is missing, and the kernel uses it as array<u32>. Fix: add Out("dst", ...)`)
}

func TestEachUnknownClassErrorHasATypeWithFields(t *testing.T) {
	r := sharedRig(t, unified)
	b, freed := buffer(r, ramp(4)), buffer(r, ramp(1))
	require.NoError(t, freed.Free())
	overBudget := r.device.NewBatch(vkc.WithOutputBudget(3))
	overBudget.Transfer(resident.Read(b, 0, zeros(1)))
	past, cancel := context.WithDeadline(r.ctx, time.Now().Add(-time.Second))
	defer cancel()

	trap := errorAs[*trapsidecar.Error](t, r.kernel(mixSource).Run(r.ctx, once, vkc.Resident("data", b), keyArg(32)))
	timeout := errorAs[*vkerr.TimeoutError](t, b.DownloadAt(past, 0, zeros(1)))
	handle := errorAs[*vkerr.HandleError](t, freed.Free())
	outside := errorAs[*vkerr.RangeError](t, b.DownloadAt(r.ctx, 3, zeros(2)))
	budget := errorAs[*vkerr.BudgetError](t, overBudget.Run(r.ctx))

	assert.Equal(t, uint32(32), trap.Address)
	assert.ErrorIs(t, timeout, context.DeadlineExceeded)
	assert.Equal(t, vkerr.Freed, handle.Reason)
	assert.Equal(t, vkerr.RangeError{Offset: 12, Length: 8, Size: 16}, *outside)
	assert.Equal(t, vkerr.BudgetError{Need: 4, Budget: 3}, *budget)
	for _, err := range []error{trap, timeout, handle, outside, budget} {
		assert.Equal(t, vkerr.CodeUnknown, vkerr.CodeOf(err), "%v", err)
	}
}

func TestSizesNeverWrap(t *testing.T) {
	r := sharedRig(t, unified)
	b := buffer(r, ramp(64))
	// In bytes, the first two wrap round to 0 and 4.
	for _, n := range []int{1 << 62, 1<<62 + 1, math.MaxInt, math.MinInt, -1} {
		for name, try := range map[string]func() error{
			"New":        func() error { _, err := resident.New[uint32](r.device, n); return err },
			"UploadAt":   func() error { return b.UploadAt(r.ctx, n, ramp(1)) },
			"DownloadAt": func() error { return b.DownloadAt(r.ctx, n, zeros(1)) },
			"Slice to":   func() error { _, err := b.Slice(0, n).Download(r.ctx); return err },
			"Slice from": func() error { _, err := b.Slice(n, n).Download(r.ctx); return err },
			"Temp": func() error {
				return r.kernel(bumpSource).Run(r.ctx, once, vkc.Resident("data", resident.Temp[uint32](n)))
			},
			"Indirect": func() error { return r.kernel(bumpSource).Run(r.ctx, vkc.Indirect(b, n), vkc.InOut("data", ramp(1))) },
			"Window":   func() error { return r.kernel(bumpSource).Run(r.ctx, once, vkc.InOut("data", ramp(1)).Window(n, 64)) },
		} {
			t.Run(fmt.Sprint(name, n), func(t *testing.T) { _ = refused[*vkerr.RangeError](rig{t, r.bench, r.ctx}, try) })
		}
		for _, try := range []func() error{
			func() error {
				_, err := r.kernel(bumpSource).Start(r.ctx, once, vkc.OutLen[uint32]("data", n))
				return err
			},
			func() error { return r.kernel(bumpSource).Run(r.ctx, once, vkc.InOut("data", ramp(1)).Window(0, n)) },
			func() error { return r.kernel(bumpSource).Run(r.ctx, vkc.Threads(n), vkc.InOut("data", ramp(1))) },
			func() error { return r.kernel(bumpSource).Run(r.ctx, vkc.Groups(1, n, n), vkc.InOut("data", ramp(1))) },
			func() error { return r.kernel(bumpSource).Run(r.ctx, once.Times(n), vkc.InOut("data", ramp(1))) },
		} {
			_ = refused[error](r, try)
		}
	}
	huge := vkc.Groups(1<<26, math.MaxUint32, math.MaxUint32) // its count of pieces overflows
	_ = refusedRun[*vkerr.LimitError](r, bumpSource, huge, vkc.InOut("data", ramp(1)))
}
