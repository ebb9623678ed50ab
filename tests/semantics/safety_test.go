package semantics

import (
	"context"
	"fmt"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/materializer"
	"github.com/vkcompute/vkcompute/readback"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/vkerr"
)

func TestAConvertedBufferCannotForgePointers(t *testing.T) {
	r := sharedRig(t, unified)
	forged, pointers := (*resident.Buffer[*int])(r.mapped(4)), make([]*int, 2)
	for name, use := range map[string]func() error{
		"Download":   func() error { _, err := forged.Download(r.ctx); return err },
		"DownloadAt": func() error { return forged.DownloadAt(r.ctx, 0, pointers) },
		"Upload":     func() error { return forged.Upload(r.ctx, pointers) },
		"UploadAt":   func() error { return forged.UploadAt(r.ctx, 0, pointers) },
		"Access":     func() error { return forged.Access(r.ctx, func([]*int) error { return nil }) },
		"Copy":       func() error { return resident.Run(r.ctx, resident.Copy(forged.Slice(0, 1), forged.Slice(1, 2))) },
		"Resident":   func() error { return r.kernel(bumpSource).Run(r.ctx, once, vkc.Resident("data", forged)) },
		"a later read of a batch": func() error {
			return resident.Run(r.ctx, resident.Read((*resident.Buffer[uint32])(forged), 0, zeros(1)), resident.Read(forged, 0, pointers))
		},
	} {
		assert.Contains(t, refused[*vkerr.LayoutError](r, use).Problem, "pointer", name)
	}
}

// Lines that the CPU has written and not flushed could reach memory at any later time.
func TestWhatAVisitorWritesIsFlushedBeforeTheMemoryIsReused(t *testing.T) {
	var calls vksim.Recorder
	r := ownRig(t, unified, []vksim.Layer{vksim.Hardware{NonCoherent: true}, &calls})
	require.NoError(t, r.startSmall(1).Visit(r.ctx, func(_ int, data []byte) error {
		clear(data)
		calls.Take()
		return nil
	}))
	assert.Len(t, calls.Take("FlushMappedMemoryRanges"), 1)
}

// Every method is called with zero arguments but for a context, on a nil receiver and on a zero one.
func TestZeroAndNilValuesDoNotPanic(t *testing.T) {
	for _, zero := range []any{new(vkc.Device), new(vkc.Kernel), new(vkc.Batch), new(vkc.Recording), new(readback.Pending),
		new(resident.Buffer[uint32]), new(materializer.Artifact), new(materializer.Instance), new(materializer.Bindings), new(materializer.Submission)} {
		for _, receiver := range []reflect.Value{reflect.ValueOf(zero), reflect.Zero(reflect.TypeOf(zero))} {
			for i := range receiver.NumMethod() {
				method, name := receiver.Method(i), fmt.Sprintf("%T.%s", zero, receiver.Type().Method(i).Name)
				var args []reflect.Value
				for in := range method.Type().Ins() {
					if in == reflect.TypeFor[context.Context]() {
						args = append(args, reflect.ValueOf(t.Context()))
					} else {
						args = append(args, reflect.Zero(in))
					}
				}
				if method.Type().IsVariadic() {
					args = args[:len(args)-1]
				}
				assert.NotPanics(t, func() {
					for _, result := range method.Call(args) {
						if result.Type() == reflect.TypeFor[error]() && assert.False(t, result.IsNil(), name) {
							assert.ErrorContains(t, result.Interface().(error), "Fix: ", name)
						}
					}
				}, name)
			}
		}
	}
	_, err := resident.New[uint32](new(vkc.Device), 1)
	_ = errorAs[*vkerr.ArgumentError](t, err)
	_, err = materializer.Result[uint32](nil, "x")
	_ = errorAs[*vkerr.ArgumentError](t, err)
}
