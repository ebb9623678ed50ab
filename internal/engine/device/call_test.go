package device

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/engine/coord"
	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

func begin(ctx context.Context, t *testing.T) (*Device, *Call) {
	d := New(new(vk.Context), time.Minute, slog.New(slog.DiscardHandler))
	c, err := d.Begin(ctx)
	require.NoError(t, err)
	return d, &c
}

func TestACommittedCallHeedsItsContextOnlyOnAStalledDevice(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	d, c := begin(ctx, t)
	d.Timeout = time.Millisecond
	cancel()
	assert.ErrorIs(t, c.Expired(), context.Canceled)
	c.Commit()
	assert.NoError(t, c.Expired())
	assert.ErrorIs(t, c.Block(nil), context.Canceled, "nothing moves")

	d.Timeout = time.Minute
	ready := make(chan struct{})
	time.AfterFunc(200*time.Millisecond, func() { close(ready) })
	assert.NoError(t, c.Block(ready), "a long kernel is no stall")
	c.Settle()
	assert.ErrorIs(t, c.Expired(), context.Canceled)
}

func TestLossEndsEveryWaitAndOutlastsClosing(t *testing.T) {
	d, c := begin(t.Context(), t)
	downs := 0
	d.OnDown = func() { downs++ }
	c.Commit()
	lost := d.Check("vkQueueSubmit", vk.ErrorDeviceLost)
	assert.ErrorIs(t, lost, vkerr.ErrDeviceLost)
	assert.Equal(t, lost, c.Block(nil))
	d.Shut()
	_, err := d.Begin(t.Context())
	assert.Equal(t, lost, err)
	assert.Equal(t, 1, downs)
}

func TestClosingWaitsForCallsAndThenForCallbacks(t *testing.T) {
	d, c := begin(t.Context(), t)
	callsEnded := d.Shut()
	assert.False(t, coord.Ready(callsEnded))
	c.EnterCallback()
	require.True(t, coord.Ready(callsEnded))
	callbacksEnded := d.Callbacks()
	assert.False(t, coord.Ready(callbacksEnded))
	c.End()
	assert.True(t, coord.Ready(callbacksEnded))
}

func TestALowerLayersRemedyIsKept(t *testing.T) {
	err, typed := errors.AsType[*vkerr.Error](Classify(remedy.Errorf("free some", "a name like %q: %w", ". Fix: ", vk.ErrorOutOfDeviceMemory)))
	require.True(t, typed)
	assert.Equal(t, []string{`a name like ". Fix: ": VK_ERROR_OUT_OF_DEVICE_MEMORY`, "free some"}, []string{err.Message, err.Fix})
	assert.ErrorIs(t, err, vkerr.ErrOutOfMemory)
}
