package shaders

import (
	"strconv"
	"strings"
)

// variant names one compiled form of an entry point. Its methods give changed copies. Two are equal if they were given
// the same defines in the same order.
type variant struct {
	// file is a name in the folder wgsl, without its ending.
	file, entry string
	// defines is a list such as "RAGGED= ROWS=4u ".
	defines string
	// formula is set for a kernel that is made from a caller's expression.
	formula formula
}

func (v variant) withEntry(entry string) variant {
	v.entry = entry
	return v
}

// with sets constants::name, which is a u32.
func (v variant) with(name string, value int) variant {
	v.defines += name + "=" + strconv.Itoa(value) + "u "
	return v
}

// when sets a flag for @if.
func (v variant) when(flag string, set bool) variant {
	if set {
		v.defines += flag + "= "
	}
	return v
}

// withSubgroups overrules the device's choice for squads.wesl.
func (v variant) withSubgroups(uses bool) variant {
	v.defines += "SUBGROUPS=" + strconv.FormatBool(uses) + " "
	return v
}

// of chooses the types in variant.wesl and element.wesl.
func (v variant) of(e element) variant { return v.when(e.flag, true) }

// comparing chooses the order in order.wesl.
func (v variant) comparing(e element) variant {
	return v.with("KIND", int(e.kind)).when("WIDE", e.bytes == 8)
}

// withAndWithout gives each variant as it is, and with a flag set.
func withAndWithout(flag string, variants ...variant) []variant {
	both := make([]variant, 0, 2*len(variants))
	for _, v := range variants {
		both = append(both, v, v.when(flag, true))
	}
	return both
}

// allDefines are what the variant's file and its imports read. Its own take the place of the device's.
func (v variant) allDefines(t *tuning) map[string]string {
	defines := map[string]string{"SUBGROUPS": strconv.FormatBool(t.subgroups), "WIDTH": strconv.Itoa(t.width)}
	for define := range strings.FieldsSeq(v.defines) {
		name, value, _ := strings.Cut(define, "=")
		defines[name] = value
		if !t.features.SubgroupExtendedTypes && (name == u64.flag || name == i64.flag || name == f64.flag) {
			defines["SUBGROUPS"] = "false"
		}
	}
	return defines
}
