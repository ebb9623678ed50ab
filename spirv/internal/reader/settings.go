package reader

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/vkcompute/vkcompute/internal/override"
	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/internal/spv"
)

// maxListed is how many constants an error names.
const maxListed = 20

// Constant is what a host sets with one SpecId. Several declarations may share it, each with a default of its own:
// glslang makes one for "local_size_x_id = 0" and another for "constant_id = 0".
type Constant struct {
	ID uint32
	// Name is the id in decimal, unless a name sets this constant and no other.
	Name string
	// Type is that of the first declaration that is used, as WGSL spells it.
	Type string
	// Defaults holds the different defaults of the declarations that the entry point uses. With none it is unused.
	Defaults []string
	// Required says that no default will do.
	Required bool

	names        []string
	declarations []uint32
	// fixed is the only value that the kernel allows, if it is not 0.
	fixed uint32
	// purpose says what an OpenCL runtime would set it to, if its default is only a placeholder.
	purpose string
}

func (c *Constant) String() string {
	if len(c.names) == 0 {
		return c.Name
	}
	return fmt.Sprintf("%q (id %d)", c.names[0], c.ID)
}

// Default gives the value that the entry point sees unless the constant is set, or "" if there is none.
func (c *Constant) Default() string {
	switch {
	case c.fixed != 0:
		return fmt.Sprint(c.fixed)
	case c.Required || len(c.Defaults) == 0:
		return ""
	}
	return c.Defaults[0]
}

// require makes the host set the constant, if the entry point uses it.
func (c *Constant) require(purpose string) { c.Required, c.purpose = len(c.Defaults) > 0, purpose }

func (e *Entry) findConstants() error {
	byID := map[uint32]*Constant{}
	defaults := map[[2]uint64]bool{} // by id and bits
	for _, in := range e.globals {
		if !in.Op().Within(spv.OpSpecConstantTrue, spv.OpSpecConstant) {
			continue
		}
		target := Target{ID: in[2]}
		value, ok := e.scalar(target.ID)
		if !ok {
			return Malformed("the constant %%%d is not a scalar", target.ID)
		}
		id, settable := e.Decoration(target, spv.DecorateSpecID)
		if !settable {
			continue
		}
		c := byID[id]
		if c == nil {
			c = &Constant{ID: id, Name: fmt.Sprint(id), Type: value.String()}
			byID[id], e.Constants = c, append(e.Constants, c)
		}
		c.declarations = append(c.declarations, target.ID)
		c.addName(e.Name(target))
		if key := [2]uint64{uint64(id), value.bits}; e.used[target.ID] && !defaults[key] {
			if len(c.Defaults) == 0 {
				c.Type = value.String()
			}
			defaults[key], c.Defaults = true, append(c.Defaults, value.text())
			c.Required = len(c.Defaults) > 1
		}
	}
	return nil
}

// addName leaves out a name that would be taken for an id.
func (c *Constant) addName(name string) {
	if _, err := strconv.Atoi(name); name != "" && err != nil {
		c.names = append(c.names, name)
	}
}

// byKey finds constants by each of their names and by their ids. Where several have one name, those that the entry
// point uses hide the rest.
func (e *Entry) byKey() map[string][]*Constant {
	index := map[string][]*Constant{}
	for _, isUsed := range [...]bool{true, false} {
		for _, c := range e.Constants {
			if isUsed != (len(c.Defaults) > 0) {
				continue
			}
			for _, key := range append([]string{fmt.Sprint(c.ID)}, c.names...) {
				if others := index[key]; len(others) == 0 || isUsed && others[len(others)-1] != c {
					index[key] = append(others, c)
				}
			}
		}
	}
	return index
}

func (e *Entry) chooseNames() {
	index := e.byKey()
	for _, c := range e.Constants {
		if at := slices.IndexFunc(c.names, func(name string) bool { return slices.Equal(index[name], []*Constant{c}) }); at >= 0 {
			c.Name = c.names[at]
		}
	}
}

// settle gives the value of each declaration that the host has set, and a warning for each that may have been rounded.
func (e *Entry) settle(given map[string]override.Value) (values map[uint32]scalar, warnings []string, err error) {
	index, chosen := e.byKey(), map[*Constant]override.Value{}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		switch found := index[key]; {
		case len(e.Constants) == 0:
			return nil, nil, remedy.Errorf("set nothing, or declare it as one", "there is no specialisation constant %q: the SPIR-V has none", key)
		case len(found) == 0:
			return nil, nil, remedy.Errorf("choose one of: "+list(e.Constants), "there is no specialisation constant %q", key)
		case len(found) > 1:
			return nil, nil, remedy.Errorf("set it by its id", "%q names several specialisation constants: %s", key, list(found))
		}
		c := index[key][0]
		if earlier, twice := chosen[c]; twice && earlier.String() != given[key].String() {
			return nil, nil, remedy.Errorf("set it once", "the specialisation constant %s is set both to %s and to %s", c, earlier, given[key])
		}
		chosen[c] = given[key]
	}
	values = map[uint32]scalar{}
	for _, c := range e.Constants {
		value, isSet := chosen[c]
		if !isSet && c.fixed != 0 {
			value, isSet = override.Float(float64(c.fixed)), true
		}
		switch {
		case !isSet && c.Required:
			return nil, nil, c.missing()
		case !isSet:
			continue
		case c.fixed != 0 && value.Float64() != float64(c.fixed):
			return nil, nil, remedy.Errorf("leave it unset", "the specialisation constant %s is %s, and the kernel requires %d", c, value, c.fixed)
		}
		for _, id := range c.declarations {
			t, _ := e.scalarType(e.definitions[id][1])
			var fits bool
			if values[id], fits = t.hold(value); !fits {
				return nil, nil, remedy.Errorf("give it a value of that type", "the specialisation constant %s has type %s, which cannot hold %s", c, t, value)
			}
		}
		if value.MayBeRounded() && values[c.declarations[0]].op == spv.OpTypeInt {
			warnings = append(warnings, fmt.Sprintf("the specialisation constant %s was given %.0f as a float64, which may have rounded it; "+
				"use WithIntegerConstant", c, value.Float64()))
		}
	}
	return values, warnings, nil
}

func (c *Constant) missing() error {
	fix := fmt.Sprintf("set it, with WithConstant(%q, VALUE) or --set %s=VALUE", c.Name, shellWord(c.Name))
	if c.purpose != "" {
		return remedy.Errorf(fix, "the specialisation constant %s %s, and has no default", c, c.purpose)
	}
	return remedy.Errorf(fix, "the specialisation constant %s has the defaults %s and %s, so parts of the shader would disagree about it",
		c, c.Defaults[0], c.Defaults[1])
}

// shellWord quotes a name from a file if it is not plain.
func shellWord(name string) string {
	if quoted := strconv.Quote(name); quoted != `"`+name+`"` || strings.Contains(name, " ") {
		return quoted
	}
	return name
}

func list(constants []*Constant) string {
	var names []string
	for _, c := range constants[:min(len(constants), maxListed)] {
		names = append(names, c.String())
	}
	if len(constants) > maxListed {
		names = append(names, "...")
	}
	return strings.Join(names, ", ")
}
