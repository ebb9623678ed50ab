package check

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/syntax"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

func suffixType(suffix string, isFloat bool) *types.Type {
	switch suffix {
	case "":
		if isFloat {
			return types.AbstractFloat
		}
		return types.AbstractInt
	case "i":
		return types.I32
	case "u":
		return types.U32
	case "f":
		return types.F32
	case "h":
		return types.F16
	case "li":
		return types.I64
	case "lu":
		return types.U64
	case "lf":
		return types.F64
	}
	return nil
}

func (c *checker) number(e *syntax.Expr) *sem.Expr {
	text := c.text(e.Span)
	digits, suffix := text[:e.Name], text[e.Name:]
	isFloat, isHex := e.Kind == syntax.ExprFloat, len(digits) > 1 && digits[1]|0x20 == 'x'
	t := suffixType(suffix, isFloat)
	switch {
	case t == nil, isFloat && !t.IsFloat(), isHex && t.IsFloat() && suffix != "" && !strings.ContainsAny(digits, "pP"):
		return c.badf(e.Span, "'%s' is not a valid suffix for this number", suffix)
	case !isFloat && !isHex && len(digits) > 1 && digits[0] == '0':
		return c.badf(e.Span, "an integer cannot start with 0; WGSL has no octal")
	case isHex && strings.IndexAny(strings.TrimPrefix(digits[2:], ".")+"p", "pP") == 0:
		return c.badf(e.Span, "this hexadecimal number has no digits")
	}
	c.needScalar(t, e.Span)
	if t.IsFloat() {
		return c.floatLiteral(e, t, digits, isHex)
	}
	base, width := 10, int(t.Bits())
	if isHex {
		base, digits = 16, digits[2:]
	}
	if t.IsSigned() {
		width--
	}
	bits, err := strconv.ParseUint(digits, base, width)
	if err != nil {
		return c.badf(e.Span, "%s does not fit in %s", text, t)
	}
	return c.constExpr(c.eval.Scalar(t, bits), e.Span)
}

func (c *checker) floatLiteral(e *syntax.Expr, t *types.Type, digits string, isHex bool) *sem.Expr {
	if isHex && !strings.ContainsAny(digits, "pP") {
		digits += "p0"
	}
	f, _ := strconv.ParseFloat(digits, 64) // the only error left is an overflow, which gives an infinity
	v := c.eval.Float(t, f)
	if c.eval.TakeFault() != "" {
		return c.badf(e.Span, "%s does not fit in %s", c.text(e.Span), t)
	}
	if isHex && t != types.AbstractFloat && (v.Float() != f || !exactHex(digits, f)) {
		return c.badf(e.Span, "%s cannot be represented exactly in %s", c.text(e.Span), t)
	}
	return c.constExpr(v, e.Span)
}

// exactHex reports whether f has every significant bit of a hexadecimal float.
func exactHex(digits string, f float64) bool {
	mantissa := strings.Trim(strings.Replace(digits[2:strings.IndexAny(digits, "pP")], ".", "", 1), "0")
	if mantissa == "" || len(mantissa) > 16 {
		return mantissa == ""
	}
	n, _ := new(big.Int).SetString(mantissa, 16)
	return f != 0 && !math.IsInf(f, 0) && n.BitLen()-int(n.TrailingZeroBits()) <= 53
}
