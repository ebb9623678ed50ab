package datafile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/vkcompute/vkcompute/internal/remedy"
)

// line is a line of a text file that is neither blank nor a comment.
type line struct {
	number int
	text   string
}

func (ln line) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %w", ln.number, fmt.Errorf(format, args...))
}

func (ln line) refuse(fix, format string, args ...any) error {
	return &remedy.Error{Fault: ln.errorf(format, args...), Fix: fix}
}

// locate adds the line to an error, and keeps any remedy apart.
func (ln line) locate(err error) error {
	if fault, fix := remedy.Split(err); fix != "" {
		return ln.refuse(fix, "%s", fault)
	}
	return ln.errorf("%w", err)
}

// declaredSeparator reads a line such as "sep=;", which Excel reads and writes.
func (ln line) declaredSeparator() (byte, bool) {
	rest, ok := strings.CutPrefix(strings.Trim(ln.text, `" `), "sep=")
	if !ok || len(rest) != 1 {
		return 0, false
	}
	return rest[0], true
}

var (
	blankBrackets = strings.NewReplacer("[", " ", "]", " ", "(", " ", ")", " ", "{", " ", "}", " ")
	// typography undoes what editors, spreadsheets and joining files put into text.
	typography     = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\u200b", "", "\x1a", "", "\u2212", "-")
	straightQuotes = strings.NewReplacer("\u201c", `"`, "\u201d", `"`)
	// missingValue matches what spreadsheets and data frames write for no value.
	missingValue = regexp.MustCompile(`^(?i:n/?a|<na>|null|none|nil|-|\?|#(n/a|div/0!|value!|ref!|num!|name\?|null!|error!|spill!|nv|wert!|bezug!)|err:\d+)$`)
)

// ToUTF8 decodes UTF-16. Other text is left alone: the characters of numbers are the same in every code page.
func ToUTF8(contents []byte) (string, error) {
	var order binary.ByteOrder
	switch {
	case len(contents) < 2:
	case contents[0] == 0xff && contents[1] == 0xfe, contents[0] != 0 && contents[1] == 0:
		order = binary.LittleEndian
	case contents[0] == 0xfe && contents[1] == 0xff, contents[0] == 0 && contents[1] != 0:
		order = binary.BigEndian
	}
	text := string(contents)
	if order != nil && len(contents)%2 == 0 {
		units := make([]uint16, len(contents)/2)
		for i := range units {
			units[i] = order.Uint16(contents[2*i:])
		}
		text = string(utf16.Decode(units))
	}
	if strings.ContainsAny(text, "\x00\x01\x02\x03") {
		if kind := binaryKind(contents); kind != "" {
			return "", fmt.Errorf("it is not text: it looks like %s. Fix: give it its own extension, or export it as CSV", kind)
		}
		return "", errors.New("it is not UTF-8 or UTF-16 text. Fix: save it as UTF-8, or name it .bin if it holds raw bytes")
	}
	return text, nil
}

func splitLines(text string) []line {
	var lines []line
	number := 0
	for text := range strings.SplitSeq(text, "\n") {
		number++
		text = cutComment(text)
		bare := strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;[](){}", r) })
		if bare != "" && !strings.HasPrefix(bare, "```") {
			lines = append(lines, line{number, text})
		}
	}
	return lines
}

// cutComment drops what follows a # or // that starts a word, unless that is a spreadsheet's error value.
func cutComment(text string) string {
	for i := range len(text) {
		if (text[i] == '#' || strings.HasPrefix(text[i:], "//")) && (i == 0 || text[i-1] == ' ' || text[i-1] == '\t') {
			if missingValue.MatchString(words(text[i:])[0]) {
				return text
			}
			return text[:i]
		}
	}
	return text
}

// words splits text at everything that might separate numbers.
func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;|"[](){}`, r) })
}

// looksLikeValue says whether word is a number or a failed attempt at one, such as "12kg", "$5" or "N/A".
func looksLikeValue(word string) bool {
	rest := strings.TrimLeftFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	first, _ := utf8.DecodeRuneInString(rest)
	return unicode.IsDigit(first) || isNumber(word) || missingValue.MatchString(word)
}

// row is the cells of a line, without the empty ones at its ends.
type row struct {
	line
	cells []string
	// before and after count the empty cells that were dropped.
	before, after int
}

// spaces stands for runs of spaces and tabs where a separator is expected.
const spaces = ' '

// split cuts a line into cells, which it appends to cells[:0].
func (ln line) split(separator byte, cells []string) row {
	text := ln.text
	if strings.ContainsAny(text, "[](){}") {
		text = unbracket(text, separator)
	}
	return ln.splitText(text, separator, cells)
}

// titles cuts a header into cells. Brackets stay where they are part of a title, as in "Price (USD)".
func (ln line) titles(separator byte) []string {
	bare, whole := ln.split(separator, nil).cells, ln.splitText(ln.text, separator, nil).cells
	if len(bare) != len(whole) || strings.IndexAny(strings.TrimSpace(ln.text), "[({") == 0 {
		return bare
	}
	return whole
}

func (ln line) splitText(text string, separator byte, cells []string) row {
	r := row{line: ln, cells: cells[:0]}
	quoted, start := false, 0
	for i := 0; i <= len(text); i++ {
		if i < len(text) {
			quoted = quoted != (text[i] == '"')
			if quoted || text[i] != separator && (separator != spaces || text[i] != '\t') {
				continue
			}
		}
		cell := strings.TrimSpace(text[start:i])
		start = i + 1
		if cell == "" && separator == spaces {
			continue
		}
		if len(cell) >= 2 && cell[0] == '"' && cell[len(cell)-1] == '"' {
			cell = strings.TrimSpace(cell[1 : len(cell)-1])
		}
		if cell == "" && len(r.cells) == 0 {
			r.before++
		} else {
			r.cells = append(r.cells, cell)
		}
	}
	for len(r.cells) > 0 && r.cells[len(r.cells)-1] == "" {
		r.cells, r.after = r.cells[:len(r.cells)-1], r.after+1
	}
	return r
}

// A spreadsheet may show -5 as (5). With a comma inside, that is a pair unless it is quoted or commas separate nothing.
var (
	accountingNegative  = regexp.MustCompile(`\([\d.]+\)|"\([\d.,]+\)"`)
	accountingWithComma = regexp.MustCompile(`\([\d.]+,\d+\)`)
)

// unbracket drops the brackets of a printed list or array.
func unbracket(text string, separator byte) string {
	if accountingNegative.MatchString(text) || separator != ',' && accountingWithComma.MatchString(text) {
		return text
	}
	return blankBrackets.Replace(text)
}
