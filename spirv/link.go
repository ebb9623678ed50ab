package spirv

import "github.com/vkcompute/vkcompute/spirv/internal/link"

// Link reads all that a shader imports, and returns one text that holds it. [Compile] takes that in place of the
// source, with no need of [Options.Root], Packages or Defines, and still names the true files in diagnostics and traps.
// Use it to store a shader or to send it elsewhere. The defines that it reads are fixed, even those that are unset,
// and to give one another value later is an error. A source that uses no import and no define comes back as it is.
//
// A refusal is an [*Error]. Link does not check the shader, so one that it accepts may fail to compile.
func Link(source string, options Options) (string, error) {
	config := checkConfig(options)
	linked, list := link.Bundle(source, link.Config{File: config.File, Strict: config.Strict, Supplies: config.Supplies})
	if _, err := verdict(list); err != nil {
		return "", err
	}
	return linked, nil
}
