package printlog

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/vkcompute/vkcompute/internal/half"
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

	// shape holds the flags and the width, and precision starts with its point, if there is one.
	shape, precision string
	verb             byte
	after            string
	operand          Operand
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
	tooLarge := func(digits string) bool {
		n, _ := strconv.Atoi(digits) // none is 0, and too many is the largest int
		return n > maxDigits
	}
	switch {
	case verb == "" || !strings.Contains("diouxXeEfFgGaAp", verb):
		return s, fmt.Sprintf("%q is not a specifier; use %%d, %%u, %%x, %%f, %%e or %%g, or %%%% for a percent sign", text)
	case tooLarge(width) || tooLarge(strings.TrimPrefix(precision, ".")):
		return s, fmt.Sprintf("%s asks for more than the limit of %d digits", text, maxDigits)
	case lanes != "" && (lanes < "2" || lanes > "4"):
		return s, text + " is for a vector, which has 2, 3 or 4 components"
	}
	s = Specifier{Text: text, Long: length != "", shape: flags + width, precision: precision, verb: verb[0]}
	s.Lanes, _ = strconv.Atoi(lanes)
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
	at := 1 + len(s.shape) + len(s.precision)
	return s.Text[:at] + "v" + strconv.Itoa(s.operand.Lanes) + s.Text[at:]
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

func (s *Specifier) appendScalar(text []byte, bits uint64) []byte {
	layout, unused := "%"+s.shape+s.precision, 64-s.operand.Bits
	switch s.verb {
	case 'd', 'i':
		return fmt.Appendf(text, layout+"d", int64(bits<<unused)>>unused)
	case 'u':
		return fmt.Appendf(text, layout+"d", bits<<unused>>unused)
	case 'o', 'x', 'X':
		return fmt.Appendf(text, layout+string(s.verb), bits<<unused>>unused)
	case 'p':
		return fmt.Appendf(text, "%#"+s.shape+"x", bits)
	}
	switch s.operand.Bits {
	case 16:
		return s.appendFloat(text, half.ToFloat(uint16(bits)))
	case 32:
		return s.appendFloat(text, float64(math.Float32frombits(uint32(bits))))
	}
	return s.appendFloat(text, math.Float64frombits(bits))
}

// appendFloat follows C where package fmt differs: in the names of what is not finite, in the default precision of %g,
// and in the exponent of %a.
func (s *Specifier) appendFloat(text []byte, x float64) []byte {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return s.appendPadded(text, s.nameOf(x))
	case s.verb == 'a' || s.verb == 'A':
		signed := strings.Repeat("+", min(1, strings.Count(s.shape, "+")))
		number := fmt.Appendf(nil, "%"+signed+s.precision+"x", x)
		if exponent := bytes.IndexByte(number, 'p') + 2; number[exponent] == '0' {
			number = append(number[:exponent], number[exponent+1:]...)
		}
		return s.appendPadded(text, string(number))
	case s.precision == "":
		return fmt.Appendf(text, "%"+s.shape+".6"+string(s.verb), x)
	}
	return fmt.Appendf(text, "%"+s.shape+s.precision+string(s.verb), x)
}

func (s *Specifier) nameOf(x float64) string {
	switch {
	case math.IsNaN(x):
		return "nan"
	case x < 0:
		return "-inf"
	case strings.Contains(s.shape, "+"):
		return "+inf"
	}
	return "inf"
}

// appendPadded pads with spaces only, and takes its case from the verb.
func (s *Specifier) appendPadded(text []byte, number string) []byte {
	if s.verb < 'a' {
		number = strings.ToUpper(number)
	}
	width, _ := strconv.Atoi(strings.TrimLeft(s.shape, "-+ #0")) // none is 0
	if strings.Contains(s.shape, "-") {
		width = -width
	}
	return fmt.Appendf(text, "%*s", width, number)
}
