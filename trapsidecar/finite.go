package trapsidecar

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/vkcompute/vkcompute/internal/trapdetail"
)

// Operands returns the operands of the operation that trapped if the Kind is NotFinite, and otherwise nil. For a vector
// operand it returns the component at fault. If the result depends on all components, as in dot, it returns the one of
// the largest magnitude.
func (e *Error) Operands() []float64 {
	if e.Kind != NotFinite {
		return nil
	}
	operands := make([]float64, e.details[trapdetail.OperandForms]&trapdetail.OperandCountMask)
	for i := range operands {
		words := e.details[trapdetail.OperandBits+2*i:]
		if e.operandBits(i) == 64 {
			operands[i] = math.Float64frombits(uint64(words[1])<<32 | uint64(words[0]))
		} else {
			operands[i] = float64(math.Float32frombits(words[0]))
		}
	}
	return operands
}

func (e *Error) operandBits(operand int) int {
	if e.details[trapdetail.OperandForms]&trapdetail.WideOperand(operand) != 0 {
		return 64
	}
	return 32
}

func (e *Error) describeNotFinite() string {
	result := "an infinity"
	if trapdetail.Rank(e.details[trapdetail.ResultRank]) == trapdetail.NaN {
		result = "NaN"
	}
	var operands []string
	for i, operand := range e.Operands() {
		operands = append(operands, strconv.FormatFloat(operand, 'g', -1, e.operandBits(i)))
	}
	return fmt.Sprintf("`%s` made %s from (%s)", e.Variable, result, strings.Join(operands, ", "))
}

func (e *Error) describeNaNLoaded() string {
	if e.texelForm() != 0 {
		place, _ := e.describeTexel()
		return fmt.Sprintf("`%s` loaded NaN from %s", e.Variable, place)
	}
	if e.details[trapdetail.IsIndexed] != 0 {
		return fmt.Sprintf("`%s` loaded NaN from index %d", e.Variable, e.Address)
	}
	return fmt.Sprintf("`%s` loaded NaN", e.Variable)
}
