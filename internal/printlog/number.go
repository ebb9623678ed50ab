package printlog

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/vkcompute/vkcompute/internal/half"
)

// A numeral is a number as text, before it is padded. Package fmt makes only its digits, as its flags differ from C's.
type numeral struct {
	sign, prefix, digits string
	// takesZeros says that the flag 0 applies, which pads between the prefix and the digits.
	takesZeros bool
}

func (s *Specifier) has(flag byte) bool { return strings.IndexByte(s.flags, flag) >= 0 }

// appendScalar writes one component as C's printf does.
func (s *Specifier) appendScalar(text []byte, bits uint64) []byte {
	var n numeral
	switch {
	case s.Class() != Float:
		n = s.integer(bits)
	case s.operand.Bits == 16:
		n = s.float(half.ToFloat(uint16(bits)))
	case s.operand.Bits == 32:
		n = s.float(float64(math.Float32frombits(uint32(bits))))
	default:
		n = s.float(math.Float64frombits(bits))
	}
	number := n.sign + n.prefix + n.digits
	switch short := max(0, s.width-len(number)); {
	case s.has('-'):
		number += strings.Repeat(" ", short)
	case s.has('0') && n.takesZeros:
		number = n.sign + n.prefix + strings.Repeat("0", short) + n.digits
	default:
		number = strings.Repeat(" ", short) + number
	}
	if s.verb < 'a' {
		number = strings.ToUpper(number)
	}
	return append(text, number...)
}

func (s *Specifier) sign(negative bool) string {
	switch {
	case negative:
		return "-"
	case s.has('+'):
		return "+"
	case s.has(' '):
		return " "
	}
	return ""
}

func (s *Specifier) integer(bits uint64) numeral {
	n, unused := numeral{takesZeros: s.precision < 0}, 64-s.operand.Bits
	size, base := bits<<unused>>unused, 10
	switch s.verb {
	case 'd', 'i':
		signed := int64(bits<<unused) >> unused
		if n.sign = s.sign(signed < 0); signed < 0 {
			size = -uint64(signed)
		}
	case 'o':
		base = 8
	case 'x', 'X', 'p':
		if base = 16; s.verb == 'p' || s.has('#') && size != 0 {
			n.prefix = "0x"
		}
	}
	if size != 0 || s.precision != 0 {
		n.digits = strconv.FormatUint(size, base)
	}
	n.digits = strings.Repeat("0", max(0, s.precision-len(n.digits))) + n.digits
	if base == 8 && s.has('#') && !strings.HasPrefix(n.digits, "0") {
		n.prefix = "0"
	}
	return n
}

func (s *Specifier) float(x float64) numeral {
	const defaultPrecision = 6
	if math.IsNaN(x) { // whose sign means nothing, and differs between devices
		return numeral{sign: s.sign(false), digits: "nan"}
	}
	n, size := numeral{sign: s.sign(math.Signbit(x)), takesZeros: !math.IsInf(x, 0)}, math.Abs(x)
	verb, precision := s.verb|('a'-'A'), s.precision
	if precision < 0 {
		precision = defaultPrecision
	}
	switch {
	case math.IsInf(x, 0):
		n.digits = "inf"
	case verb == 'a':
		n.prefix, n.digits = "0x", s.hexadecimal(size)
	case s.has('#'):
		n.digits = fmt.Sprintf("%#.*"+string(verb), precision, size)
	default:
		n.digits = strconv.FormatFloat(size, verb, precision, 64)
	}
	return n
}

// hexadecimal gives the digits of %a, whose exponent has no leading zero.
func (s *Specifier) hexadecimal(size float64) string {
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(size, 'x', s.precision, 64)[len("0x"):], "p")
	if s.has('#') && len(mantissa) == 1 {
		mantissa += "."
	}
	return mantissa + "p" + exponent[:1] + strings.TrimPrefix(exponent[1:], "0")
}
