package spirv

import "errors"

// Compile translates one compute entry point of a WGSL module to SPIR-V.
func Compile(source string, options Options) (*Module, error) {
	_, _ = source, options
	return nil, errors.New("the compiler has no back end yet")
}
