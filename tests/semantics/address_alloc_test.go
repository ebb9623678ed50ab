//go:build !race

package semantics

import (
	"testing"

	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
)

// The race detector makes sync.Pool drop what it is given, and the layers of other tests allocate.
func TestASteadyRunByAddressAllocatesNothing(t *testing.T) {
	device, err := vkc.Open(vkc.WithLogger(nil), vkc.WithCacheDir(""))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, device.Close()) })
	r := withAddresses(rig{t, &bench{device: device}, t.Context()})
	data := buffer(r.rig, ramp(64))
	job := []affineJob{{Count: 64}}
	const runs = 200
	require.Zero(t, testing.AllocsPerRun(runs, func() {
		if job[0].Src, err = data.Address(); err == nil {
			job[0].Dst = job[0].Src
			err = r.affine.Run(r.ctx, once, vkc.In("job", job), vkc.WritesByAddress(data))
		}
		if err != nil {
			t.Fatal(err)
		}
	}))
	require.Equal(t, affine(ramp(64), runs+1), download(r.rig, data))
}
