package gen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// maxPieces is how many parts a literal may have, since Go's parser bounds the depth of a + b + ...
const maxPieces = 1000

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

// stringLiteral spells text exactly, and as readably as it allows. It stays exact in a checkout that converts line
// ends, since Go drops carriage returns from raw strings.
func stringLiteral(text string) string {
	// go generate obeys any line that starts with its directive, even inside a raw string.
	if isPlain(text) && !strings.Contains(text, "//go:") {
		return "`" + text + "`"
	}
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

// binaryLiteral spells data in ASCII, over several lines.
func binaryLiteral(data string) string {
	const bytesPerLine = 32
	var text strings.Builder
	text.WriteString(`""`)
	for piece := range slices.Chunk([]byte(data), max(bytesPerLine, len(data)/maxPieces+1)) {
		text.WriteString(" +\n\"")
		for _, b := range piece {
			fmt.Fprintf(&text, `\x%02x`, b)
		}
		text.WriteString(`"`)
	}
	return text.String()
}
