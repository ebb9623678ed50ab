package gen

import (
	"strings"
	"unicode"
)

// ExportedName turns any text into an exported Go identifier: "max_count" becomes "MaxCount", and "名" "X名".
// No keyword or predeclared name is exported, so none can result.
func ExportedName(text string) string {
	var name []rune
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		runes := []rune(word)
		runes[0] = unicode.ToUpper(runes[0])
		name = append(name, runes...)
	}
	if len(name) == 0 || !unicode.IsUpper(name[0]) {
		return "X" + string(name)
	}
	return string(name)
}

// unexportedName turns "max_count", "MaxCount" and "MAX_COUNT" into "maxCount". The result may be a keyword.
func unexportedName(text string) string {
	if text == strings.ToUpper(text) {
		text = strings.ToLower(text)
	}
	name := []rune(ExportedName(text))
	name[0] = unicode.ToLower(name[0])
	return string(name)
}

// splitPath takes apart a name that the linker has qualified: "package::a::b::Item" gives "b" and "Item".
func splitPath(qualified string) (module, name string) {
	segments := strings.Split("::"+qualified, "::")
	return segments[len(segments)-2], segments[len(segments)-1]
}

// shortPath keeps only the last module of a qualified name.
func shortPath(qualified string) string {
	if module, name := splitPath(qualified); module != "" {
		return module + "_" + name
	}
	return qualified
}

// scope is the names taken in one Go block or struct.
type scope map[string]bool

// claim takes name, with underscores after it if that is what makes it free.
func (s scope) claim(name string) string {
	for s[name] {
		name += "_"
	}
	s[name] = true
	return name
}

// fieldNames names the Go fields for WGSL's members.
func fieldNames(members []string) []string {
	// The library takes a field that is named like another member, but for case and underscores, to be out of order.
	fold := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	folded, fields := scope{}, scope{}
	for _, member := range members {
		folded[fold(member)] = true
	}
	names := make([]string, len(members))
	for i, member := range members {
		name := ExportedName(member)
		for fold(name) != fold(member) && folded[fold(name)] {
			name += "X"
		}
		names[i] = fields.claim(name)
	}
	return names
}
