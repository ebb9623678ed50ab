package shaders

import (
	"context"
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

func addEmptyScan(b *vkcompute.Batch) error {
	return AddInclusiveScan(b, resident.Temp[uint32](0), resident.Temp[uint32](0))
}

func TestNoSizeCompilesAfterAWarmUp(t *testing.T) {
	r := newRig(t)
	require.NoError(t, WarmUp(t.Context(), r.device, addEmptyScan))
	compiled := len(libraryOf(r.device).kernels)
	for _, n := range []int{1, 4, 100_000, 100_001} {
		data := repeated(uint32(1), n)
		require.NoError(t, InclusiveScan(t.Context(), r.device, data, data))
		require.EqualValues(t, n, data[n-1])
	}
	require.Len(t, libraryOf(r.device).kernels, compiled)
}

func TestCallersShareOneCompile(t *testing.T) {
	r := newOwnRig(t)
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() { assert.NoError(t, AddReduce(r.device.NewBatch(), Sum, temp[uint32](), temp[uint32]())) })
	}
	callers.Wait()
	require.EqualValues(t, 1, r.device.Stats().KernelMisses)
}

func TestWarmUpReportsFailures(t *testing.T) {
	r, mistake := newRig(t), errors.New("the caller's own")
	require.ErrorIs(t, WarmUp(t.Context(), r.device, func(*vkcompute.Batch) error { return mistake }), mistake)
	require.ErrorAs(t, WarmUp(t.Context(), r.device, nil), new(*vkerr.ArgumentError))
	require.ErrorAs(t, WarmUp(t.Context(), nil, addEmptyScan), new(*vkerr.ArgumentError))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, WarmUp(ended, r.device, addEmptyScan), context.Canceled)
}

func TestTheAuditFindsAnUndeclaredKernel(t *testing.T) {
	err := add(newRig(t).device.NewBatch(), "Test", func(p *plan) { p.dispatch(variant{file: "scan", entry: "scan"}, 1) })
	require.ErrorContains(t, err, "not declared")
}
