package materializer_test

import (
	"errors"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/vyretest"
	"github.com/vkcompute/vkcompute/materializer"
	"github.com/vkcompute/vkcompute/materializer/internal/native"
	"github.com/vkcompute/vkcompute/spirv"
)

// FuzzDecode puts its input in one place of a good file and then makes every digest right, since no fuzzer would
// get past a digest. The places are each layer's body, each layer with its framing, the body of a packed artifact,
// and the whole file.
func FuzzDecode(f *testing.F) {
	const (
		layers     = uint8(vyretest.LayerCount)
		packedBody = 2 * layers
		wholeFile  = packedBody + 1
	)
	base := layersOf(f, "trap_without_outputs")
	// Each layer triples the size of those inside it, so leaving out what Decode skips makes a run much quicker.
	base.Bodies[vyretest.Target] = []byte(`{"schema_version":2,"wgsl":""}`)
	base.Bodies[vyretest.Neutral] = regexp.MustCompile(`\[[0-9,]{60,}]`).ReplaceAll(base.Bodies[vyretest.Neutral], []byte("[]"))
	base.Bodies[vyretest.Bundle] = regexp.MustCompile(`\{"kind":"\w+"[^}]*},`).ReplaceAll(base.Bodies[vyretest.Bundle], nil)
	_, err := materializer.Decode(base.Join())
	require.NoError(f, err)
	for layer := range vyretest.LayerCount {
		f.Add(uint8(layer), base.Bodies[layer])
	}
	f.Add(uint8(vyretest.Program), layersOf(f, "outputs_with_hints").Bodies[vyretest.Program])
	seeder := base
	seeder.Tamper = func(layer vyretest.Layer, sealed []byte) []byte {
		f.Add(layers+uint8(layer), sealed[:min(len(sealed), 400)])
		return sealed
	}
	seeder.Join()
	f.Add(packedBody, bodyOf(version1))
	f.Add(wholeFile, version1)
	f.Add(wholeFile, []byte(`{"schema_version":2,"wgsl":"@group(0) @binding(0) var<storage,read_write> v:u32; @compute @workgroup_size(1) fn main(){v++;}"}`))

	f.Fuzz(func(t *testing.T, place uint8, data []byte) {
		file, envelope := data, base
		switch place %= wholeFile + 1; {
		case place < layers:
			envelope.Bodies[place] = data
			file = envelope.Join()
		case place < packedBody:
			envelope.Tamper = func(layer vyretest.Layer, sealed []byte) []byte {
				if uint8(layer) == place-layers {
					return data
				}
				return sealed
			}
			file = envelope.Join()
		case place == packedBody:
			file = native.Seal(data)
		}
		artifact, err := materializer.Decode(file)
		if err != nil {
			require.True(t, errors.As(err, new(*materializer.Error)) || errors.As(err, new(*spirv.Error)), "untyped: %v", err)
			return
		}
		names := map[string]bool{}
		for _, value := range artifact.Values() {
			require.False(t, names[value.Name])
			require.GreaterOrEqual(t, value.Size, int64(0))
			names[value.Name] = true
		}
		require.NotEmpty(t, artifact.Modules())
		for _, module := range artifact.Modules() {
			require.NotContains(t, module.WorkgroupSize, uint32(0))
			for _, buffer := range module.Buffers {
				require.True(t, names[buffer.Value])
			}
		}
	})
}
