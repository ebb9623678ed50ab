package spirv

import (
	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/spirv/internal/check"
)

// Override is a value that [Options.Constants] can set.
type Override struct {
	// Name is what to set it by.
	Name string
	// ID is its @id, or -1 if it has none.
	ID int
	// Type is a scalar type as WGSL spells it, such as "bool", "u32" or "f16".
	Type string
	// Required says that it has no default, or in SPIR-V that it has two.
	Required bool
}

// Overrides lists the overrides that one compute entry point uses, in declaration order. The code is WGSL, or SPIR-V,
// whose specialization constants it lists. One of those that has no name of its own is named by its id.
func Overrides(code []byte, options Options) ([]Override, error) {
	if spirvcode.HasMagic(code) {
		return specializationConstants(code, options.Entry)
	}
	used, list := check.Overrides(string(code), checkConfig(options))
	if _, err := verdict(list); err != nil {
		return nil, err
	}
	var overrides []Override
	for _, o := range used {
		overrides = append(overrides, Override{Name: o.Name, ID: o.ID, Type: o.Type.String(), Required: o.Init == nil})
	}
	return overrides, nil
}

func specializationConstants(code []byte, entry string) (overrides []Override, err error) {
	chosen, err := readEntry(code, entry)
	if err != nil {
		return nil, err
	}
	for _, c := range chosen.Constants {
		if len(c.Defaults) > 0 {
			overrides = append(overrides, Override{Name: c.Name, ID: int(c.ID), Type: c.Type, Required: c.Required})
		}
	}
	return overrides, nil
}
