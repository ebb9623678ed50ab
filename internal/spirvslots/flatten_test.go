package spirvslots

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/spirv"
)

// decorated gives variable i+1 the group and binding slots[i], and an unrelated decoration.
func decorated(slots ...[2]uint32) []uint32 {
	const decorate, arrayStride = 4<<16 | uint32(spv.OpDecorate), uint32(spv.DecorateArrayStride)
	code := make([]uint32, spirvcode.HeaderWords)
	for i, slot := range slots {
		id := uint32(i + 1)
		code = append(code, decorate, id, uint32(spv.DecorateBinding), slot[1], decorate, id, arrayStride, 16,
			decorate, id, uint32(spv.DecorateDescriptorSet), slot[0])
	}
	return code
}

func TestFlatten(t *testing.T) {
	slots := [][2]uint32{{0, 0}, {3, 7}, {0, 7}, {0, 1}, {3, 7}}
	code := decorated(slots...)
	flat := Flatten(code, []spirv.Slot{{Group: 0, Binding: 7}, {Group: 3, Binding: 7}})
	require.Equal(t, decorated([][2]uint32{{0, 2}, {0, 1}, {0, 0}, {0, 3}, {0, 1}}...), flat)
	require.Equal(t, decorated(slots...), code, "the original must stay as it was")
}
