//go:build linux

package abi_test

import (
	"fmt"
	"go/types"
	"testing"

	"github.com/stretchr/testify/require"
)

// Package vk does not export these, so the test of its exports passes them by.
func TestFloatControlsMatchTheHeaders(t *testing.T) {
	header, err := compileC(t, "", "-E")
	require.NoError(t, err, header)
	var source string
	equal := func(expression string, value any) {
		source += fmt.Sprintf("_Static_assert((%s) == (%v), %[1]q);\n", expression, value)
	}
	const cType = "VkPhysicalDeviceFloatControlsProperties"
	scope, sizes := typeCheck(t, vkSources, stubImporter{}).Scope(), types.SizesFor("gc", "amd64")
	properties := scope.Lookup("floatControlsProperties").Type()
	equal("sizeof("+cType+")", sizes.Sizeof(properties))
	assertFields(t, header, cType, properties.Underlying().(*types.Struct), sizes, equal)
	for name, macro := range map[string]string{
		"structureTypeFloatControlsProperties": "VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES",
		"independence32BitOnly":                "VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY",
		"independenceAll":                      "VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL",
	} {
		equal(macro, scope.Lookup(name).(*types.Const).Val())
	}
	output, err := compileC(t, source, "-fsyntax-only")
	require.NoError(t, err, output)
}
