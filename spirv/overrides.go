package spirv

import "github.com/vkcompute/vkcompute/spirv/internal/check"

// Override is a value that [Options.Constants] can set.
type Override struct {
	// Name is what to set it by.
	Name string
	// ID is its @id, or -1 if it has none.
	ID int
	// Type is a scalar type as WGSL spells it, such as "bool", "u32" or "f16".
	Type string
	// Required says that it has no default.
	Required bool
}

// Overrides lists the overrides that one compute entry point uses, in declaration order. The code is WGSL.
func Overrides(code []byte, options Options) ([]Override, error) {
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
