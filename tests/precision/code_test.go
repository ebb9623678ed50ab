package precision_test

import (
	"bytes"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/spirv"
)

func shaderWithEveryFunction() string {
	var expressions []string
	for _, f := range functions {
		expressions = append(expressions, f.expression, f.expression)
	}
	return shaderFor("", expressions...)
}

func TestFunctionsAreLinkedOnceAndNeedNothingOfTheDevice(t *testing.T) {
	module, err := spirv.Compile(shaderWithEveryFunction(), spirv.Options{Precise: true})
	require.NoError(t, err)
	spirvtest.Validate(t, module.Code)
	assert.Zero(t, module.Features)
	for _, name := range []string{"soft_pow", "soft_sin", "encode_as"} {
		assert.Equal(t, 1, bytes.Count(spirvtest.Bytes(module.Code), []byte(name)), name)
	}
}

func TestCheckedModeAddsNoTrapToTheFunctions(t *testing.T) {
	module, err := spirv.Compile(`@group(0) @binding(0) var<storage, read_write> v: vec2f;
		@compute @workgroup_size(1) fn main() { v = pow(tan(v), tanh(v)) / sqrt(v) % log(exp(sin(v))); }`,
		spirv.Options{Precise: true, Checked: true})
	require.NoError(t, err)
	assert.Empty(t, module.TrapSites)
	assert.Nil(t, module.Sidecar)
}

// The checked form of the functions is shared between compilations.
func TestConcurrentCompilationsAgree(t *testing.T) {
	var modules [4]*spirv.Module
	var group sync.WaitGroup
	for i := range modules {
		group.Go(func() { modules[i], _ = spirv.Compile(shaderWithEveryFunction(), spirv.Options{Precise: true}) })
	}
	group.Wait()
	require.NotNil(t, modules[0])
	for _, module := range modules[1:] {
		assert.Equal(t, modules[0], module)
	}
}

func TestOnlyPreciseModeAcceptsConstantsOutsideWGSLsDomains(t *testing.T) {
	for _, constant := range []string{"pow(-2.0, 2.0)", "log(0f)", "exp(100f)", "1.0 / 0.0"} {
		for _, options := range []spirv.Options{{}, {Precise: true}, {Precise: true, Strict: true}} {
			_, err := spirv.Check("const c = "+constant+";", options)
			assert.Equal(t, options.Precise && !options.Strict, err == nil, "%s with %+v: %v", constant, options, err)
		}
	}
}
