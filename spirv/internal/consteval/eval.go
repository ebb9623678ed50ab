// Package consteval computes WGSL's operators, conversions and built-in functions on constants.
//
// Operands have been type-checked. Floats are computed in float64 and rounded to their type after every step.
// The first fault, such as an overflow, is kept for [Evaluator.TakeFault], and the result is then well typed but arbitrary.
package consteval

import (
	"fmt"
	"math"
	"strconv"

	"github.com/vkcompute/vkcompute/internal/half"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/slab"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// Evaluator makes constants. The zero value is ready for use, in default mode.
type Evaluator struct {
	// Strict refuses a bitcast to an infinity or NaN, and a float past its type's largest that would round down to it.
	Strict bool
	// Precise lets any operation give an infinity or NaN, as it does at run time in precise mode.
	Precise bool

	fault string
	// unbounded is set while the result may be infinite or NaN: in precise mode, or if an operand is so.
	unbounded bool
	values    slab.Of[sem.Value]
	parts     slab.Of[*sem.Value]
	// converted keeps a large abstract array from being converted at each of its uses.
	converted map[conversion]*sem.Value
}

// TakeFault returns and forgets the reason why a result since the last call is not valid, or "".
func (ev *Evaluator) TakeFault() string {
	fault := ev.fault
	ev.fault = ""
	return fault
}

func (ev *Evaluator) failf(format string, args ...any) {
	if ev.fault == "" {
		ev.fault = fmt.Sprintf(format, args...)
	}
}

// Scalar makes a scalar from its bits, of which it drops any past the type's width. Zero bits make any type's zero.
func (ev *Evaluator) Scalar(t *types.Type, bits uint64) *sem.Value {
	v := ev.values.New()
	if t.Size < 8 {
		bits &= 1<<t.Bits() - 1
	}
	v.Type, v.Bits = t, bits
	return v
}

// Bool makes a bool.
func (ev *Evaluator) Bool(b bool) *sem.Value {
	if b {
		return ev.Scalar(types.Bool, 1)
	}
	return ev.Scalar(types.Bool, 0)
}

// Float makes the float of a type that is nearest to f.
func (ev *Evaluator) Float(t *types.Type, f float64) *sem.Value {
	ev.unbounded = false
	return ev.float(t, ev.narrow(t, f))
}

// float makes the result of a computation.
func (ev *Evaluator) float(t *types.Type, f float64) *sem.Value {
	switch f = ev.round(t, f); t.Kind {
	case types.KindF32:
		return ev.Scalar(t, uint64(math.Float32bits(float32(f))))
	case types.KindF16:
		return ev.Scalar(t, uint64(half.FromFloat(f)))
	}
	return ev.Scalar(t, math.Float64bits(f))
}

// round gives f the precision of a type.
func (ev *Evaluator) round(t *types.Type, f float64) float64 {
	rounded := f
	switch t.Kind {
	case types.KindF32:
		rounded = float64(float32(f))
	case types.KindF16:
		rounded = half.ToFloat(half.FromFloat(ev.narrow(t, f)))
	}
	if finite(rounded) || ev.unbounded {
		return rounded
	}
	if finite(f) {
		ev.failf("the value %v does not fit in %s", f, t)
	} else {
		ev.failf("the result does not fit in %s", t)
	}
	return 0
}

// narrow applies strict mode's range check.
func (ev *Evaluator) narrow(t *types.Type, f float64) float64 {
	if ev.Strict && finite(f) && (t == types.F32 && math.Abs(f) > math.MaxFloat32 || t == types.F16 && math.Abs(f) > 65504) {
		ev.failf("the value %v does not fit in %s", f, t)
	}
	return f
}

func finite(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }

// begin starts an operation on scalars, vectors or matrices.
func (ev *Evaluator) begin(operands ...*sem.Value) {
	ev.unbounded = ev.Precise
	for _, v := range operands {
		ev.unbounded = ev.unbounded || !ev.Strict && !allFinite(v)
	}
}

func allFinite(v *sem.Value) bool {
	for _, part := range v.Parts {
		if !allFinite(part) {
			return false
		}
	}
	return !v.Type.IsFloat() || finite(v.Float())
}

// composite makes a value of any type but a scalar.
func (ev *Evaluator) composite(t *types.Type, part func(i int) *sem.Value) *sem.Value {
	v := ev.values.New()
	v.Type, v.Parts = t, ev.parts.Make(t.Parts())
	for i := range v.Parts {
		v.Parts[i] = part(i)
	}
	return v
}

// lanewise makes a scalar or vector.
func (ev *Evaluator) lanewise(t *types.Type, lane func(i int) *sem.Value) *sem.Value {
	if t.IsScalar() {
		return lane(0)
	}
	return ev.composite(t, lane)
}

// Lane returns a part of a vector or matrix, or a scalar itself.
func Lane(v *sem.Value, i int) *sem.Value {
	if v.Type.IsScalar() {
		return v
	}
	return v.Part(i)
}

// Construct builds a composite as [sem.ExprConstruct] does.
func (ev *Evaluator) Construct(t *types.Type, args []*sem.Value) *sem.Value {
	if t.Kind != types.KindVector {
		return ev.composite(t, func(i int) *sem.Value { return args[i] })
	}
	lanes := make([]*sem.Value, 0, 4)
	for _, arg := range args {
		for i := range arg.Type.Lanes() {
			lanes = append(lanes, Lane(arg, i))
		}
	}
	return ev.composite(t, func(i int) *sem.Value { return lanes[i%len(lanes)] })
}

// Swizzle computes a [sem.ExprSwizzle] of v.
func (ev *Evaluator) Swizzle(e *sem.Expr, v *sem.Value) *sem.Value {
	return ev.composite(e.Type, func(i int) *sem.Value { return v.Part(e.Lane(i)) })
}

// Format spells a scalar.
func Format(v *sem.Value) string {
	switch t := v.Type; {
	case t == types.Bool:
		return strconv.FormatBool(v.Bits != 0)
	case t.IsSigned():
		return strconv.FormatInt(v.Int(), 10)
	case t.IsUnsigned():
		return strconv.FormatUint(v.Bits, 10)
	case t.Size < 8:
		return strconv.FormatFloat(v.Float(), 'g', -1, 32)
	}
	return strconv.FormatFloat(v.Float(), 'g', -1, 64)
}
