package printlog

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const (
	// MaxScalars is how many numbers one call may print, a vector counting for each component.
	MaxScalars = 64
	// MaxFormatBytes and maxDigits bound the length of a line. The second applies to a width and to a precision.
	MaxFormatBytes = 4096
	maxDigits      = 99
)

// Class is a kind of scalar.
type Class uint8

// The classes. An Address is a pointer into a buffer, which only other compilers' SPIR-V has.
const (
	Bool Class = iota
	Signed
	Unsigned
	Float
	Address
)

// Operand is the type of a printed value.
type Operand struct {
	Class Class
	Bits  uint32
	Lanes int
}

// Words is the room that the value takes in a record: one word for each component, or two for 64 bits.
func (o Operand) Words() int {
	if o.Bits == 64 {
		return 2 * o.Lanes
	}
	return o.Lanes
}

// Specifier is one conversion of a format, such as %8.3f, with the text that follows it.
type Specifier struct {
	// Text is the specifier as it is written, and Offset its place in the format.
	Text   string
	Offset int
	// Long says that it is for 64 bits.
	Long bool
	// Lanes is the size that %v3f states, or 0.
	Lanes int

	flags string
	// precision is negative if there is none.
	width, precision int
	// lanesAt is where in Text the size of a vector belongs.
	lanesAt int
	verb    byte
	after   string
	operand Operand
}

// Format is a parsed format string.
type Format struct {
	start      string
	Specifiers []Specifier
}

// Fault is what is wrong with some bytes of a format.
type Fault struct {
	Offset, Length int
	Message        string
}

// specifierPattern matches all that starts with a percent sign. Its groups are the flags, the width, the precision, the
// vector's size, the length and the verb.
var specifierPattern = regexp.MustCompile(`%([-+ #0]*)(\d*)(\.\d*)?(?:v(\d))?(l{0,2})((?s).?)`)

// Parse reads a format.
func Parse(text string) (*Format, *Fault) {
	if len(text) > MaxFormatBytes {
		return nil, &Fault{0, len(text), fmt.Sprintf("the format is longer than the limit of %d bytes", MaxFormatBytes)}
	}
	f, done := new(Format), 0
	literal := &f.start
	for _, at := range specifierPattern.FindAllStringSubmatchIndex(text, -1) {
		*literal, done = *literal+text[done:at[0]], at[1]
		if text[at[0]:at[1]] == "%%" {
			*literal += "%"
			continue
		}
		s, problem := parseSpecifier(text[at[0]:at[1]])
		if problem != "" {
			return nil, &Fault{at[0], at[1] - at[0], problem}
		}
		s.Offset = at[0]
		f.Specifiers = append(f.Specifiers, s)
		literal = &f.Specifiers[len(f.Specifiers)-1].after
	}
	*literal += text[done:]
	return f, nil
}

func parseSpecifier(text string) (s Specifier, problem string) {
	parts := specifierPattern.FindStringSubmatch(text)
	flags, width, precision, lanes, length, verb := parts[1], parts[2], parts[3], parts[4], parts[5], parts[6]
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // none is 0, and too many is the largest int
		return n
	}
	s = Specifier{Text: text, Long: length != "", Lanes: number(lanes), flags: flags, width: number(width), precision: -1,
		lanesAt: len("%" + flags + width + precision)}
	if precision != "" {
		s.precision = number(precision[1:])
	}
	switch {
	case verb == "" || !strings.Contains("diouxXeEfFgGaAp", verb):
		return s, fmt.Sprintf("%q is not a specifier; use %%d, %%u, %%x, %%f, %%e or %%g, or %%%% for a percent sign", text)
	case max(s.width, s.precision) > maxDigits:
		return s, fmt.Sprintf("%s asks for more than the limit of %d digits", text, maxDigits)
	case lanes != "" && (lanes < "2" || lanes > "4"):
		return s, text + " is for a vector, which has 2, 3 or 4 components"
	}
	s.verb = verb[0]
	return s, ""
}

// Class is the kind of number that the specifier is for.
func (s *Specifier) Class() Class {
	switch s.verb {
	case 'd', 'i':
		return Signed
	case 'o', 'u', 'x', 'X':
		return Unsigned
	case 'p':
		return Address
	}
	return Float
}

// Bind gives the specifier its operand, and reports whether it can show that. As in C, an integer's sign is the
// specifier's to decide.
func (s *Specifier) Bind(o Operand) bool {
	if s.operand = o; s.verb == 'u' && !s.Long && o.Bits == 64 && strings.HasPrefix(s.after, "l") {
		s.verb, s.Long, s.after = 'x', true, s.after[1:] // GLSL's %ul
	}
	return (s.Class() == Float) == (o.Class == Float) && (s.Lanes == 0 || s.Lanes == o.Lanes)
}

// Explicit is Text with the size of its vector stated, as other hosts need it.
func (s *Specifier) Explicit() string {
	if s.Lanes != 0 || s.operand.Lanes == 1 {
		return s.Text
	}
	return s.Text[:s.lanesAt] + "v" + strconv.Itoa(s.operand.Lanes) + s.Text[s.lanesAt:]
}

// Words is the room that the values of a bound format take in a record.
func (f *Format) Words() (words int) {
	for i := range f.Specifiers {
		words += f.Specifiers[i].operand.Words()
	}
	return words
}

// Append formats the values of a record.
func (f *Format) Append(text []byte, words []uint32) []byte {
	text = append(text, f.start...)
	for i := range f.Specifiers {
		s := &f.Specifiers[i]
		for lane := range s.operand.Lanes {
			if lane > 0 {
				text = append(text, ", "...)
			}
			bits := uint64(words[0])
			if words = words[1:]; s.operand.Bits == 64 {
				bits, words = bits|uint64(words[0])<<32, words[1:]
			}
			text = s.appendScalar(text, bits)
		}
		text = append(text, s.after...)
	}
	return text
}
