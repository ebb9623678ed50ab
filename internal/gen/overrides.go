package gen

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/vkcompute/vkcompute/internal/override"
	"github.com/vkcompute/vkcompute/spirv"
)

// option is the function that sets one override.
type option struct {
	spirv.Override
	function, goType string
	// key is the override's name, unless a fixed value goes by its id: the compiler refuses to have both.
	key string
}

// overrideTypes has float32 for f16, since a Float16 would take the constant 2 for a pattern of bits.
var overrideTypes = map[string]string{
	"bool": "bool", "f16": "float32", "f32": "float32", "f64": "float64",
	"i8": "int8", "i16": "int16", "i32": "int32", "i64": "int64",
	"u8": "uint8", "u16": "uint16", "u32": "uint32", "u64": "uint64",
}

// optionsOf has one option for each override that any of the kernels uses.
func optionsOf(s *shader) (options []*option) {
	byName := map[string]*option{}
	for _, k := range s.Kernels {
		for _, used := range k.Overrides {
			if byName[used.Name] == nil {
				byName[used.Name] = &option{Override: used, goType: overrideTypes[used.Type], key: used.Name}
				options = append(options, byName[used.Name])
			}
			if _, byID := k.Set[strconv.Itoa(used.ID)]; byID {
				byName[used.Name].key = strconv.Itoa(used.ID)
			}
		}
	}
	return options
}

func (s *shader) option(name string) *option {
	return s.options[slices.IndexFunc(s.options, func(o *option) bool { return o.Name == name })]
}

func (g *generator) writeOptions(s *shader) {
	for _, o := range s.options {
		g.printf("// %s sets %s: %s, for a kernel of %s.\nfunc %[1]s(value %[5]s) vkcompute.KernelOption {\n",
			o.function, commentText(o.Name), o.Type, commentText(s.File), o.goType)
		switch o.goType {
		case "bool":
			g.printf("if value {\nreturn vkcompute.WithConstant(%q, 1)\n}\nreturn vkcompute.WithConstant(%[1]q, 0)\n", o.key)
		case "int64", "uint64":
			g.printf("return vkcompute.WithIntegerConstant(%q, value)\n", o.key)
		case "float64":
			g.printf("return vkcompute.WithConstant(%q, value)\n", o.key)
		default:
			g.printf("return vkcompute.WithConstant(%q, float64(value))\n", o.key)
		}
		g.printf("}\n\n")
	}
}

// fixedOption spells the option for a value that was given when the code was generated.
func fixedOption(key string, value override.Value) string {
	floats, integers := override.Split(map[string]override.Value{key: value})
	switch exact := integers[key]; {
	case len(floats) > 0:
	case exact.IsInt64():
		return fmt.Sprintf("vkcompute.WithIntegerConstant(%q, int64(%s))", key, exact)
	case exact.IsUint64():
		return fmt.Sprintf("vkcompute.WithIntegerConstant(%q, uint64(%s))", key, exact)
	}
	return fmt.Sprintf("vkcompute.WithConstant(%q, %s)", key, strconv.FormatFloat(value.Float64(), 'g', -1, 64))
}
