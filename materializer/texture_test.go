package materializer_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/materializer"
	"github.com/vkcompute/vkcompute/vkerr"
)

func TestTexturesAreRefused(t *testing.T) {
	const declared = `@group(0) @binding(0) var<storage, read_write> o: u32; @group(1) @binding(0) var t: texture_2d<u32>;`
	const used = declared + `@compute @workgroup_size(1) fn main() { o = textureDimensions(t).x; }`
	manifest := materializer.Manifest{
		Values:  []materializer.ValueSpec{{Name: "o", Kind: materializer.KindOutput}},
		Modules: []materializer.ModuleSpec{{Source: declared + "@compute @workgroup_size(1) fn main() { o = 1; }", Groups: []uint32{1}}},
	}
	pack(t, manifest) // one that is only declared does no harm
	manifest.Modules[0].Source = used
	_, packing := materializer.Pack(manifest)

	target, err := json.Marshal(map[string]any{"schema_version": 2, "wgsl": used})
	require.NoError(t, err)
	_, decoding := materializer.Decode(target)
	_, loading := materializer.Load(gputest.Open(t), repacked(t, "{ calls++; }\\n}",
		"{ calls += textureDimensions(t).x; } } @group(1) @binding(0) var t: texture_2d<u32>;"))
	for _, err := range []error{packing, decoding, loading} {
		assert.ErrorContains(t, err, `uses "t", a texture_2d<u32>, and an artifact cannot hold textures`)
		assert.Equal(t, vkerr.CodeUnsupported, vkerr.CodeOf(err))
	}
}
