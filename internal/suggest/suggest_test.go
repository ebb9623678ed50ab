package suggest

import (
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
