package suggest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestHint(t *testing.T) {
	names := []string{"check", "compile", "devices", "run", "--threads"}
	for word, want := range map[string]string{
		"chekc": "check", "comp": "compile", "device": "devices", "RUN": "run", "rnu": "run", "--thread": "--threads",
	} {
		assert.Equal(t, ` (did you mean "`+want+`"?)`, Hint(word, names), word)
	}
	for _, word := range []string{"", "x", "frobnicate", "--zz"} {
		assert.Empty(t, Hint(word, names), word)
	}
}

func TestDistanceIsExactUpToItsLimit(t *testing.T) {
	long := strings.Repeat("abc", 20_000)
	for pair, want := range map[[2]string]int{
		{"", ""}: 0, {"", "abc"}: 3, {"mix", "mxi"}: 1, {"größe", "grösse"}: 2, {"kitten", "sitting"}: 3, {"abcdef", "cdefgh"}: 4,
		{"abcde", "vwxyz"}: 5, {"x" + long, long + "y"}: 2,
	} {
		for limit := range 7 {
			assert.Equal(t, min(want, limit+1), Distance(pair[0], pair[1], limit), "%.10q within %d", pair, limit)
			assert.Equal(t, min(want, limit+1), Distance(pair[1], pair[0], limit), "%.10q reversed, within %d", pair, limit)
		}
	}
}
