// Package override holds the values that a host gives to WGSL's overrides and SPIR-V's specialisation constants.
//
// The public API takes them in two maps, of floats and of integers, because a float64 cannot carry every 64-bit
// integer. Everything behind the API sees one kind of Value.
package override

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// exactBelow is the magnitude from which a float64 stands for several integers.
const exactBelow = 1 << 53

// Value is a number as the host gave it. A bool is 0 or 1.
type Value struct {
	float float64
	// integer is nil if the value was given as a float.
	integer *big.Int
}

// Float makes a Value.
func Float(f float64) Value { return Value{float: f} }

// Integer makes a Value that does not share n. A nil n is not a number.
func Integer(n *big.Int) Value {
	if n == nil {
		return Float(math.NaN())
	}
	f, _ := n.Float64()
	return Value{f, new(big.Int).Set(n)}
}

// Merge joins the API's two maps. A name that is in both has its integer.
func Merge(floats map[string]float64, integers map[string]*big.Int) map[string]Value {
	if len(floats)+len(integers) == 0 {
		return nil
	}
	values := make(map[string]Value, len(floats)+len(integers))
	for name, f := range floats {
		values[name] = Float(f)
	}
	for name, n := range integers {
		values[name] = Integer(n)
	}
	return values
}

// Split undoes Merge. Only integers that a float64 cannot carry go to the second map, and an empty map is nil.
func Split(values map[string]Value) (floats map[string]float64, integers map[string]*big.Int) {
	for name, v := range values {
		if v.integer != nil && math.Abs(v.float) >= exactBelow {
			if integers == nil {
				integers = map[string]*big.Int{}
			}
			integers[name] = v.integer
			continue
		}
		if floats == nil {
			floats = map[string]float64{}
		}
		floats[name] = v.float
	}
	return floats, integers
}

// Parse reads true, false or a finite number, with or without one of WGSL's suffixes. An integer is exact.
func Parse(text string) (Value, error) {
	switch text {
	case "true":
		return Float(1), nil
	case "false":
		return Float(0), nil
	}
	for _, suffix := range []string{"", "u", "i", "f", "h", "lu", "li", "lf"} {
		if v, ok := parseNumber(strings.TrimSuffix(text, suffix)); ok {
			return v, nil
		}
	}
	return Value{}, fmt.Errorf("%q is not a finite number, true or false", text)
}

func parseNumber(text string) (Value, bool) {
	asFloat := text
	if strings.Contains(strings.ToLower(text), "0x") && !strings.ContainsAny(text, "pP") {
		asFloat += "p0" // ParseFloat reads hexadecimal only with an exponent
	}
	f, err := strconv.ParseFloat(asFloat, 64)
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		return Value{}, false
	}
	if size := math.Abs(f); size >= exactBelow && size <= 1<<64 {
		if exact, ok := new(big.Rat).SetString(asFloat); ok && exact.IsInt() {
			return Integer(exact.Num()), true
		}
	}
	return Float(f), true
}

// Float64 gives the nearest float64.
func (v Value) Float64() float64 { return v.float }

// Bits gives the value as an integer of a width, extended to 64 bits by its sign. It fails for a fraction, and for a
// value that is out of range.
func (v Value) Bits(width int, signed bool) (bits uint64, ok bool) {
	n := v.integer
	if n == nil {
		if v.float != math.Trunc(v.float) || math.IsInf(v.float, 0) {
			return 0, false
		}
		n, _ = big.NewFloat(v.float).Int(nil)
	}
	if signed {
		rest := n.Int64() >> (width - 1)
		return uint64(n.Int64()), n.IsInt64() && (rest == 0 || rest == -1)
	}
	return n.Uint64(), n.Sign() >= 0 && n.BitLen() <= width
}

// MayBeRounded reports whether the value came as a float64 so large that the host may have meant another integer.
func (v Value) MayBeRounded() bool { return v.integer == nil && math.Abs(v.float) >= exactBelow }

// String writes the value so that no two different ones look the same.
func (v Value) String() string {
	switch {
	case v.integer != nil:
		return v.integer.String()
	case v.MayBeRounded():
		return strconv.FormatFloat(v.float, 'e', -1, 64)
	}
	return strconv.FormatFloat(v.float, 'f', -1, 64)
}
