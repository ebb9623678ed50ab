package datafile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/vkcompute/vkcompute/internal/half"
	"github.com/vkcompute/vkcompute/spirv"
)

// Scalar is a type of number, stored little-endian.
type Scalar struct {
	// Kind is Uint, Int or Float.
	Kind spirv.Kind
	// Size is in bytes.
	Size int
}

// ScalarNamed finds one of WGSL's number types.
func ScalarNamed(name string) (Scalar, bool) {
	for _, s := range []Scalar{
		{spirv.Uint, 4}, {spirv.Int, 4}, {spirv.Float, 4}, {spirv.Float, 2}, {spirv.Uint, 8}, {spirv.Int, 8}, {spirv.Float, 8},
		{spirv.Uint, 2}, {spirv.Int, 2},
	} {
		if s.String() == name {
			return s, true
		}
	}
	return Scalar{}, false
}

// String is the type as WGSL spells it.
func (s Scalar) String() string { return s.letter() + strconv.Itoa(8*s.Size) }

func (s Scalar) letter() string {
	switch s.Kind {
	case spirv.Uint:
		return "u"
	case spirv.Int:
		return "i"
	default:
		return "f"
	}
}

// Bits reads the number at the start of data, as it is stored.
func (s Scalar) Bits(data []byte) uint64 {
	var word [8]byte
	copy(word[:], data[:s.Size])
	return binary.LittleEndian.Uint64(word[:])
}

// PutBits is the reverse of [Scalar.Bits].
func (s Scalar) PutBits(dst []byte, bits uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	copy(dst[:s.Size], word[:])
}

// Integer gives the value of an integer type's bits.
func (s Scalar) Integer(bits uint64) (negative bool, magnitude uint64) {
	unused := 64 - 8*s.Size
	if signed := int64(bits<<unused) >> unused; s.Kind == spirv.Int && signed < 0 {
		return true, -uint64(signed)
	}
	return false, bits
}

// Float gives the value of bits, rounded if it is a 64-bit integer.
func (s Scalar) Float(bits uint64) float64 {
	switch {
	case s.Kind != spirv.Float:
		return signedFloat(s.Integer(bits))
	case s.Size == 2:
		return half.ToFloat(uint16(bits))
	case s.Size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

func signedFloat(negative bool, magnitude uint64) float64 {
	if negative {
		return -float64(magnitude)
	}
	return float64(magnitude)
}

var (
	errRange    = errors.New("out of range")
	errFraction = errors.New("not a whole number")
	errSyntax   = errors.New("not a number")
)

// explain words one of the errors above for the number that text spells.
func (s Scalar) explain(text string, err error) error {
	if errors.Is(err, errSyntax) {
		return fmt.Errorf("%s is not a number", excerpt(text))
	}
	if errors.Is(err, errFraction) {
		return fmt.Errorf("%.40s is not a whole number, which %s needs", text, s)
	}
	most := uint64(1)<<(8*s.Size-1) - 1 // the bits of the greatest signed integer
	least := most + 1
	switch s.Kind {
	case spirv.Uint:
		least, most = 0, 2*most+1
	case spirv.Float:
		most = s.roundFloat(math.Inf(1)) - 1
		least |= most
	default:
	}
	return fmt.Errorf("%.40s is out of range for %s (%s to %s)", text, s, s.Append(nil, least), s.Append(nil, most))
}

func (s Scalar) fromInteger(negative bool, magnitude uint64) (uint64, error) {
	if s.Kind == spirv.Float {
		return s.fromFloat(signedFloat(negative, magnitude))
	}
	bits := magnitude
	if negative {
		bits = -magnitude
	}
	bits &= math.MaxUint64 >> (64 - 8*s.Size)
	if n, m := s.Integer(bits); m != magnitude || (n != negative && m != 0) {
		return 0, errRange
	}
	return bits, nil
}

func (s Scalar) fromFloat(x float64) (uint64, error) {
	if s.Kind == spirv.Float {
		bits := s.roundFloat(x)
		if math.IsInf(s.Float(bits), 0) && !math.IsInf(x, 0) {
			return 0, errRange
		}
		return bits, nil
	}
	if x != math.Trunc(x) {
		return 0, errFraction
	}
	if math.Abs(x) >= 1<<64 {
		return 0, errRange
	}
	return s.fromInteger(x < 0, uint64(math.Abs(x)))
}

func (s Scalar) roundFloat(x float64) uint64 {
	switch s.Size {
	case 2:
		return uint64(half.FromFloat(x))
	case 4:
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// Convert gives the bits in s of a number of another type.
func (s Scalar) Convert(from Scalar, bits uint64) (converted uint64, err error) {
	switch {
	case from == s:
		return bits, nil
	case from.Kind == spirv.Float:
		converted, err = s.fromFloat(from.Float(bits))
	default:
		converted, err = s.fromInteger(from.Integer(bits))
	}
	if err != nil {
		err = s.explain(string(from.Append(nil, bits)), err)
	}
	return converted, err
}

// Parse stores the number that text spells at the start of dst. Floats are rounded; nothing else is changed to fit.
func (s Scalar) Parse(dst []byte, text string) error {
	bits, err := s.parse(text)
	if err != nil {
		return s.explain(text, err)
	}
	s.PutBits(dst, bits)
	return nil
}

func (s Scalar) parse(text string) (uint64, error) {
	digits, negative := strings.CutPrefix(text, "-")
	if !negative {
		digits = strings.TrimPrefix(digits, "+")
	}
	base := 10
	switch {
	case strings.Contains(digits, "_"):
		return 0, errSyntax
	case strings.EqualFold(text, "true"):
		return s.fromInteger(false, 1)
	case strings.EqualFold(text, "false"):
		return 0, nil
	case strings.EqualFold(digits, "nan"): // C prints -nan
		return s.fromFloat(math.NaN())
	case len(digits) > 2 && strings.EqualFold(digits[:2], "0x"):
		base, digits = 16, digits[2:]
	}
	if base == 16 || s.Kind != spirv.Float {
		if magnitude, err := strconv.ParseUint(digits, base, 64); err == nil {
			return s.fromInteger(negative, magnitude)
		}
	}
	precision := 64
	if s == (Scalar{spirv.Float, 4}) {
		precision = 32 // rounding twice could miss the nearest f32
	}
	x, err := strconv.ParseFloat(text, precision)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, errRange
	case err != nil:
		return 0, errSyntax
	case s.Kind == spirv.Float || x != math.Trunc(x) || math.IsInf(x, 0):
		return s.fromFloat(x)
	}
	// An integer spelt like "1.000e+00". float64 may have hidden a fraction or lost low digits.
	exact, ok := new(big.Rat).SetString(text)
	if !ok || !exact.IsInt() {
		return 0, errFraction
	}
	magnitude := exact.Abs(exact).Num()
	if !magnitude.IsUint64() {
		return 0, errRange
	}
	return s.fromInteger(negative, magnitude.Uint64())
}

// Append spells bits with the fewest digits that read back as the same number. Whole numbers are spelt in full.
func (s Scalar) Append(text []byte, bits uint64) []byte {
	if s.Kind != spirv.Float {
		negative, magnitude := s.Integer(bits)
		if negative {
			text = append(text, '-')
		}
		return strconv.AppendUint(text, magnitude, 10)
	}
	x := s.Float(bits)
	switch size := math.Abs(x); {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return append(text, strings.ToLower(strings.TrimPrefix(fmt.Sprint(x), "+"))...)
	case x == math.Trunc(x) && size < 1e16:
		return strconv.AppendFloat(text, x, 'f', 0, 64)
	case s.Size == 2:
		return strconv.AppendFloat(text, half.Shortest(uint16(bits)), 'g', -1, 64)
	case size >= 1e-4 && size < 1e16:
		return strconv.AppendFloat(text, x, 'f', -1, 8*s.Size)
	}
	return strconv.AppendFloat(text, x, 'e', -1, 8*s.Size)
}

// excerpt quotes the start of text for a message.
func excerpt(text string) string {
	if short := fmt.Sprintf("%.40s", text); len(short) < len(text) {
		text = short + "..."
	}
	return strconv.Quote(text)
}
