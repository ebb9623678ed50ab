package kernel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

// index is a constant plus multiples of variables. Keeping it in that form lets most divisions cancel, and shows
// which loads of neighbouring elements are one load. Its value is never negative, though its parts may be.
type index struct {
	terms    []term
	constant int
}

// term is a multiple of a u32 variable whose value is from 0 to most.
type term struct {
	name         string
	factor, most int
}

func variable(name string, most int) index { return index{terms: []term{{name, 1, most}}} }

// plus gives x + factor*y.
func (x index) plus(factor int, y index) index {
	sum := index{slices.Clone(x.terms), x.constant + factor*y.constant}
	for _, t := range y.terms {
		t.factor *= factor
		if at := slices.IndexFunc(sum.terms, func(own term) bool { return own.name == t.name }); at >= 0 {
			sum.terms[at].factor += t.factor
		} else {
			sum.terms = append(sum.terms, t)
		}
	}
	sum.terms = slices.DeleteFunc(sum.terms, func(t term) bool { return t.factor == 0 })
	return sum
}

func (x index) bounds() (least, most int) {
	least, most = x.constant, x.constant
	for _, t := range x.terms {
		least, most = least+min(t.factor*t.most, 0), most+max(t.factor*t.most, 0)
	}
	return least, most
}

// String gives an expression in wrapping arithmetic.
func (x index) String() string {
	var parts []string
	for _, t := range x.terms {
		if t.factor == 1 {
			parts = append(parts, t.name)
		} else {
			parts = append(parts, fmt.Sprintf("%s * %du", t.name, uint32(t.factor)))
		}
	}
	if x.constant != 0 || parts == nil {
		parts = append(parts, fmt.Sprintf("%du", uint32(x.constant)))
	}
	return strings.Join(parts, " + ")
}

// divide gives the quotient and the remainder.
func (w *writer) divide(x index, divisor int) (quotient, remainder index) {
	remainder.constant = x.constant
	common := divisor
	for _, t := range x.terms {
		if t.factor%divisor == 0 {
			quotient.terms = append(quotient.terms, term{t.name, t.factor / divisor, t.most})
		} else {
			remainder.terms = append(remainder.terms, t)
			common = gcd(common, max(t.factor, -t.factor))
		}
	}
	least, _ := remainder.bounds()
	if quotient.constant = least / divisor; least%divisor < 0 {
		quotient.constant--
	}
	remainder.constant -= quotient.constant * divisor
	_, most := remainder.bounds()
	if most < divisor {
		return quotient, remainder
	}
	// What lies below a factor that all terms share with the divisor cannot change the quotient.
	low := remainder.constant % common
	high := index{constant: remainder.constant / common}
	for _, t := range remainder.terms {
		high.terms = append(high.terms, term{t.name, t.factor / common, t.most})
	}
	dividend, by := w.let("%s", high), divisor/common
	return quotient.plus(1, variable(w.let("%s / %du", dividend, by), most/divisor)),
		index{constant: low}.plus(common, variable(w.let("%s %% %du", dividend, by), by-1))
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// through turns a row-major position in a tensor into an index of its node.
func (w *writer) through(x ir.Tensor, position index) index {
	x = x.Merged()
	result := index{constant: x.Offset}
	for axis, stride := range slices.Backward(x.Strides) {
		if !slices.ContainsFunc(x.Strides[:axis+1], func(stride int) bool { return stride != 0 }) {
			break
		}
		along := position
		if axis > 0 {
			position, along = w.divide(position, x.Dims[axis])
		}
		result = result.plus(stride, along)
	}
	return result
}
