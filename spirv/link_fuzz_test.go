package spirv_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/spirv"
)

// FuzzLink runs with: go test -run '^$' -fuzz FuzzLink ./spirv
func FuzzLink(f *testing.F) {
	for _, text := range sevens {
		f.Add(text, uint64(len(text)))
	}
	f.Add(chainOfModules(3), uint64(0))
	f.Add("-- saved\n"+savedBundle, uint64(0))
	f.Add("-- m.wgsl\n# 1 \"a\" 1\nfn f() {\n#line 9\n@if(A) { let a = 1; } @else loop { @if(B) continuing {} } }", uint64(0))
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		linksAlike(t, text)
		linksAlike(t, mutate(text, rand.New(rand.NewPCG(seed, 0))))
	})
}

// linksAlike checks that a project and its bundle get the same verdict, with the same messages or the same code.
func linksAlike(t *testing.T, text string) {
	// No file is a link, since a MapFS recurses without end on those that go round.
	source, options := project(strings.ReplaceAll(text, " -> ", " ->\t"))
	module, err := spirv.Compile(source, options)
	linked, linkErr := spirv.Link(source, options)
	if linkErr != nil {
		require.ErrorAs(t, linkErr, new(*spirv.Error))
		require.EqualError(t, err, linkErr.Error())
		return
	}
	if linked != source {
		options.Root, options.Packages, options.Defines = nil, nil, nil
	}
	again, againErr := spirv.Compile(linked, options)
	if err != nil {
		require.ErrorAs(t, err, new(*spirv.Error))
		require.Error(t, againErr)
		require.Equal(t, strings.Count(err.Error(), "error: "), strings.Count(againErr.Error(), "error: "))
		return
	}
	require.NoError(t, againErr)
	require.Equal(t, module.Code, again.Code)
}
