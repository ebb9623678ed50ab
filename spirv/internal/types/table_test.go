package types

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLayout(t *testing.T) {
	var table Table
	vec3 := Vector(F32, 3)
	inner := table.Struct("Inner", []Member{{Type: vec3}, {Type: F16}})
	for _, c := range []struct {
		t                   *Type
		size, align, stride uint32
	}{
		{vec3, 12, 16, 4},
		{Vector(F16, 3), 6, 8, 2},
		{Vector(F64, 3), 24, 32, 8},
		{Matrix(F32, 2, 3), 32, 16, 16},
		{Matrix(F16, 3, 2), 12, 4, 4},
		{table.Array(vec3, 3), 48, 16, 16},
		{table.Array(inner, 0), 0, 16, 16},
		{inner, 16, 16, 0},
	} {
		require.Equal(t, [3]uint32{c.size, c.align, c.stride}, [3]uint32{c.t.Size, c.t.Align, c.t.Stride}, c.t.String())
	}

	outer := table.Struct("Outer", []Member{{Type: U32, Size: 20}, {Type: U32}, {Type: U32, Align: 32}, {Type: table.Array(Vector(F32, 2), 0)}})
	var offsets []uint32
	for _, m := range outer.Members {
		offsets = append(offsets, m.Offset)
	}
	require.Equal(t, []uint32{0, 20, 32, 40}, offsets)
	require.Equal(t, [2]uint32{40, 32}, [2]uint32{outer.Size, outer.Align})
}

func TestIdentityAndSizeLimit(t *testing.T) {
	var table Table
	require.Same(t, table.Array(U32, 4), table.Array(U32, 4))
	require.NotSame(t, table.Pointer(Storage, U32, Read), table.Pointer(Storage, U32, ReadWrite))
	largest := table.Array(U32, 1<<30-1)
	require.NotNil(t, largest)
	require.Nil(t, table.Array(U32, 1<<30))
	require.Nil(t, table.Struct("Over", []Member{{Type: largest}, {Type: U32}}))
}
