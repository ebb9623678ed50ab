package gen

import (
	"slices"
	"strconv"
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

// isPlain says whether text can stand as it is in a comment or a raw string.
func isPlain(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return r == '`' || r == unicode.ReplacementChar || !unicode.IsPrint(r) && r != '\t' && r != '\n'
	})
}

// commentText makes a name safe to put in a line comment.
func commentText(text string) string {
	if isPlain(text) && !strings.Contains(text, "\n") {
		return text
	}
	return strconv.QuoteToASCII(text)
}

// stringLiteral spells text exactly, and as readably as it allows.
func stringLiteral(text string) string {
	// go generate obeys any line that starts with its directive, even inside a raw string.
	if isPlain(text) && !strings.Contains(text, "//go:") {
		return "`" + text + "`"
	}
	const maxPieces = 1000 // Go's parser bounds the depth of a + b + ...
	lines := strings.SplitAfter(text, "\n")
	linesEach := len(lines)/maxPieces + 1
	pieces := []string{`""`}
	for piece := range slices.Chunk(lines, linesEach) {
		if joined := strings.Join(piece, ""); joined != "" {
			pieces = append(pieces, strconv.Quote(joined))
		}
	}
	return strings.Join(pieces, " +\n")
}
