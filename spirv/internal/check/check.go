// Package check turns WGSL source into a checked program.
package check

import (
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
)

// Config says what to check.
type Config struct {
	File   string
	Strict bool
	// Entry and Constants matter only to [Program].
	Entry     string
	Constants map[string]float64
}

// Module gives the verdict on a whole module.
func Module(text string, config Config) *diag.List {
	list := &diag.List{Source: diag.NewSource(config.File, text)}
	list.Errorf(diag.Span{}, "this build has no WGSL checker")
	return list
}

// Program checks a module, picks a compute entry point and applies the overrides. The program is nil after an error.
func Program(text string, config Config) (*sem.Program, *diag.List) {
	return nil, Module(text, config)
}
