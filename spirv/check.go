package spirv

import (
	"cmp"

	"github.com/vkcompute/vkcompute/internal/override"
	"github.com/vkcompute/vkcompute/spirv/internal/check"
	"github.com/vkcompute/vkcompute/spirv/internal/link"
)

// Check gives the verdict on a whole WGSL module, which needs no entry point. Of the options, only File, Strict,
// Precise and those for imports matter. A refusal is an [*Error].
// What depends on the entry point or on overrides' values is left to compilation.
func Check(source string, options Options) (warnings []Diagnostic, err error) {
	return verdict(check.Module(source, checkConfig(options)))
}

func checkConfig(options Options) check.Config {
	return check.Config{
		File:      cmp.Or(options.File, "shader.wgsl"),
		Strict:    options.Strict,
		Supplies:  link.Supplies{Root: options.Root, Packages: options.Packages, Defines: options.Defines},
		Precise:   options.Precise,
		Entry:     options.Entry,
		Constants: override.Merge(options.Constants, options.Integers),
	}
}
