package diskcache

import (
	"reflect"
	"runtime/debug"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/spirv"
)

// fill gives every field under v a value of its own, following pointers and slices depth deep.
func fill(t testing.TB, v reflect.Value, next *int, depth int) {
	*next++
	switch kind := v.Kind(); {
	case v.CanUint():
		v.SetUint(uint64(*next)<<(v.Type().Bits()-8) | 1)
	case v.CanInt():
		v.SetInt(int64(-*next) | 1)
	case kind == reflect.Bool:
		v.SetBool(true)
	case kind == reflect.String:
		v.SetString(strconv.Itoa(*next))
	case kind == reflect.Struct:
		for i := range v.NumField() {
			fill(t, field(v, i), next, depth)
		}
	case kind == reflect.Slice || kind == reflect.Array:
		if kind == reflect.Slice && depth > 0 {
			v.Set(reflect.MakeSlice(v.Type(), 2, 2))
			depth--
		}
		for i := range v.Len() {
			fill(t, v.Index(i), next, depth)
		}
	case kind == reflect.Pointer:
		if depth > 0 {
			v.Set(reflect.New(v.Type().Elem()))
			fill(t, v.Elem(), next, depth-1)
		}
	default:
		t.Fatalf("the codec does not know %s", v.Type())
	}
}

func fullEntry(t testing.TB) (entry Entry) {
	fill(t, reflect.ValueOf(&entry).Elem(), new(int), 5)
	return entry
}

func TestEveryFieldSurvives(t *testing.T) {
	for _, entry := range []Entry{fullEntry(t), {}, {Module: &spirv.Module{Bindings: []spirv.Binding{}}, Pipeline: []byte{}}} {
		decoded, ok := decode(encode(entry))
		require.True(t, ok)
		require.Equal(t, entry, decoded)
	}
}

func TestSharedTypesStayShared(t *testing.T) {
	doubled := &spirv.Type{Kind: spirv.Uint}
	for range 100 {
		doubled = &spirv.Type{Kind: spirv.Struct, Fields: []spirv.Field{{Type: doubled}, {Type: doubled}}}
	}
	decoded, ok := decode(encode(Entry{Module: &spirv.Module{Bindings: []spirv.Binding{{Type: doubled}}}}))
	require.True(t, ok)
	depth := 0
	for level := decoded.Module.Bindings[0].Type; level.Kind == spirv.Struct; level = level.Fields[0].Type {
		require.True(t, level.Fields[0].Type == level.Fields[1].Type)
		depth++
	}
	require.Equal(t, 100, depth)
}

func TestMangledPayloadsNeverPanic(t *testing.T) {
	payload := encode(fullEntry(t))
	for i, original := range payload {
		_, ok := decode(payload[:i])
		require.False(t, ok, "cut at %d", i)
		for _, payload[i] = range []byte{0, 1, 2, 0x7f, 0xff} {
			decode(payload)
		}
		payload[i] = original
	}
}

func TestBuildID(t *testing.T) {
	id, err := executableID()
	require.NoError(t, err)
	require.Equal(t, id, BuildID(), "a test binary is no release")

	release := func(module debug.Module) string { return releaseID(&debug.BuildInfo{Deps: []*debug.Module{&module}}) }
	first := release(debug.Module{Path: modulePath, Version: "v1.0.0", Sum: "h1:a"})
	require.NotEmpty(t, first)
	require.NotEqual(t, first, release(debug.Module{Path: modulePath, Version: "v1.0.0", Sum: "h1:b"}))
	require.Empty(t, release(debug.Module{Path: modulePath, Version: "v1.0.0", Sum: "h1:a", Replace: &debug.Module{}}))
	require.Empty(t, release(debug.Module{Path: modulePath, Version: "v1.0.0"}), "vendored code can be edited")

	const stamp = "aaaaaaaaaaaaaaaaaaaa/bbbbbbbbbbbbbbbbbbbb/cccccccccccccccccccc/dddddddddddddddddddd"
	require.Equal(t, stamp, linkerID([]byte("MZ\xff Go build ID: \""+stamp+"\"")))
	require.Empty(t, linkerID([]byte("MZ\xff Go build ID: \"redacted\""+stamp)))
}
