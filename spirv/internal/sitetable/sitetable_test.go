package sitetable

import (
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute/trapsidecar"
)

func TestSitesSurviveEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		site := trapsidecar.Site{
			Kind:     trapsidecar.Kind(rapid.Uint8().Draw(t, "kind")),
			Tag:      rapid.String().Draw(t, "tag"),
			Variable: rapid.String().Draw(t, "variable"),
			File:     string(rapid.SliceOf(rapid.Byte()).Draw(t, "file")),
			Line:     rapid.IntMin(0).Draw(t, "line"),
			Column:   rapid.IntMin(0).Draw(t, "column"),
		}
		text := Encode(site)
		require.NotContains(t, text, "\x00")
		require.True(t, utf8.ValidString(text))
		got, ok := Decode(text)
		require.True(t, ok)
		require.Equal(t, site, got)
	})
}

func TestOtherStringsAreNotSites(t *testing.T) {
	for _, text := range []string{"", "shader.comp", prefix, prefix + "1 2"} {
		_, ok := Decode(text)
		require.False(t, ok, text)
	}
}
