package spirv

import (
	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/spirv/internal/check"
	"github.com/vkcompute/vkcompute/spirv/internal/reader"
)

// Entries names the compute entry points of WGSL or SPIR-V, in declaration order. There may be none.
// WGSL is only parsed: its imports are not read, and it may still fail to compile.
func Entries(code []byte, options Options) ([]string, error) {
	if spirvcode.HasMagic(code) {
		binary, err := reader.Parse(code)
		if err != nil {
			return nil, err
		}
		return binary.EntryNames(), nil
	}
	names, list := check.Entries(string(code), checkConfig(options))
	if _, err := verdict(list); err != nil {
		return nil, err
	}
	return names, nil
}

// Bindings describes the bindings of one entry point of WGSL without compiling it, so no override needs a value.
// The Usage of a binding that it names is all the reading and writing that the declaration allows.
func Bindings(source string, options Options) ([]Binding, error) {
	program, list := check.Interface(source, checkConfig(options))
	c := compilation{options: options, program: program, list: list, module: new(Module)}
	if program != nil {
		c.findSidecar()
	}
	if _, err := verdict(list); err != nil {
		return nil, err
	}
	for i, v := range c.reflectGlobals() {
		if binding := &c.module.Bindings[i]; v.Used && binding.Writable {
			binding.Usage = Referenced | Reads | Writes
		} else if v.Used {
			binding.Usage = Referenced | Reads
		}
	}
	return c.module.Bindings, nil
}
