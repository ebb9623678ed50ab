package materializer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/materializer"
	"github.com/vkcompute/vkcompute/materializer/internal/native"
)

func TestAPreciseModuleNeedsVersion2(t *testing.T) {
	manifest := chain()
	manifest.Modules[1].Precise = true
	file := pack(t, manifest)
	assert.Contains(t, string(file), `"integers":[],"checked":true,"precise":false,"workgroup_size"`)
	artifact, err := materializer.Decode(file)
	require.NoError(t, err)
	assert.Equal(t, "vkcompute artifact 2", artifact.Format())
	for i, module := range artifact.Modules() {
		assert.Equal(t, i == 1, module.Precise)
	}

	_, err = materializer.Decode(native.Seal(bodyOf(file)))
	assert.ErrorContains(t, err, "checked", "version 1 has no such field")
}
