package spirv

import (
	"fmt"
	"strconv"

	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/spirv/internal/check"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// Override is a value that [Options.Constants] can set.
type Override struct {
	// Name is what to set it by.
	Name string
	// ID is its @id, or -1 if it has none.
	ID int
	// Type is a scalar type as WGSL spells it, such as "bool", "u32" or "f16".
	Type string
	// Required says that it has no default, or in SPIR-V that it has two or only a placeholder.
	Required bool
	// Default is the value that it has unless it is set, as text. It is empty if that depends on other overrides.
	Default string
}

// Overrides lists the overrides that one compute entry point uses, in declaration order. The code is WGSL, or SPIR-V,
// whose specialisation constants it lists. One of those that has no name of its own is named by its id.
func Overrides(code []byte, options Options) ([]Override, error) {
	if spirvcode.HasMagic(code) {
		return specialisationConstants(code, options.Entry)
	}
	used, list := check.Overrides(string(code), checkConfig(options))
	if _, err := verdict(list); err != nil {
		return nil, err
	}
	var overrides []Override
	for _, o := range used {
		overrides = append(overrides, Override{Name: o.Name, ID: o.ID, Type: o.Type.String(), Required: o.Init == nil, Default: defaultOf(o.Var)})
	}
	return overrides, nil
}

func defaultOf(v *sem.Var) string {
	switch {
	case v.Init == nil || v.Init.Value == nil:
		return ""
	case v.Type == types.Bool:
		return fmt.Sprint(v.Init.Value.Int() != 0)
	case v.Type.IsFloat():
		return strconv.FormatFloat(v.Init.Value.Float(), 'g', -1, max(int(v.Type.Bits()), 32))
	case v.Type.IsSigned():
		return fmt.Sprint(v.Init.Value.Int())
	}
	return fmt.Sprint(uint64(v.Init.Value.Int()))
}

func specialisationConstants(code []byte, entry string) (overrides []Override, err error) {
	chosen, err := readEntry(code, entry)
	if err != nil {
		return nil, err
	}
	for _, c := range chosen.Constants {
		if len(c.Defaults) > 0 {
			overrides = append(overrides, Override{Name: c.Name, ID: int(c.ID), Type: c.Type, Required: c.Required, Default: c.Default()})
		}
	}
	return overrides, nil
}
