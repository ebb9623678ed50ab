package spirv

import (
	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/spirv/internal/check"
	"github.com/vkcompute/vkcompute/spirv/internal/reader"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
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

// Bindings lists the bindings of one compute entry point of WGSL or SPIR-V.
//
// WGSL is checked but not compiled, so its overrides need no values. For the same reason Usage is only an upper bound:
// a binding that the entry point names counts as read, and as written too if it is declared read_write. SPIR-V is
// loaded as by [LoadWith], and needs the same constants.
func Bindings(code []byte, options Options) ([]Binding, error) {
	if spirvcode.HasMagic(code) {
		module, err := LoadWith(code, options)
		if err != nil {
			return nil, err
		}
		return module.Bindings, nil
	}
	program, list := check.Interface(string(code), checkConfig(options))
	c := compilation{options: options, program: program, list: list, module: new(Module)}
	if program != nil {
		c.findSidecar()
	}
	if _, err := verdict(list); err != nil {
		return nil, err
	}
	for i, v := range c.reflectGlobals() {
		if v.Used {
			c.module.Bindings[i].Usage = allowedUsage(v)
		}
	}
	return c.module.Bindings, nil
}

func allowedUsage(v *sem.Var) Usage {
	switch {
	case !v.HostWritable():
		return Referenced | Reads
	case v.Type.IsTexture() && v.Type.Resource.Access == types.Write:
		return Referenced | Writes
	}
	return Referenced | Reads | Writes
}
