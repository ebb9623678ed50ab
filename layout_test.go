package vkcompute_test

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

func TestCheckLayoutNeedsNoDevice(t *testing.T) {
	module, err := spirv.Compile(`@group(0) @binding(0) var<storage, read_write> points: array<vec3f>;
		@compute @workgroup_size(1) fn main() { points[0] = vec3f(); }`, spirv.Options{})
	require.NoError(t, err)
	points := module.Bindings[0]

	require.NoError(t, vkcompute.CheckLayout(points, reflect.TypeFor[[4]float32](), 2))
	require.ErrorAs(t, vkcompute.CheckLayout(points, reflect.TypeFor[[3]float32](), 2), new(*vkerr.LayoutError))
	require.ErrorAs(t, vkcompute.CheckLayout(points, nil, 2), new(*vkerr.ArgumentError))
	require.ErrorAs(t, vkcompute.CheckLayout(spirv.Binding{}, reflect.TypeFor[byte](), 2), new(*vkerr.ArgumentError))
}
