package consteval

import (
	"math"

	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// geometric computes the functions of whole vectors and matrices, and returns nil for any other.
func (ev *Evaluator) geometric(b sem.Builtin, t *types.Type, args []*sem.Value) *sem.Value {
	x, scalar := args[0], t.Scalar()
	switch b {
	case sem.Dot:
		return ev.dot(x, args[1])
	case sem.Length:
		return ev.length(x)
	case sem.Distance:
		return ev.length(ev.binary(sem.OpSub, x.Type, x, args[1]))
	case sem.Normalize:
		length := ev.length(x)
		if length.Float() == 0 && !ev.Precise {
			ev.failf("a vector of length zero cannot be normalised")
		}
		return ev.binary(sem.OpDiv, t, x, length)
	case sem.Cross:
		return ev.composite(t, func(i int) *sem.Value {
			j, k := (i+1)%3, (i+2)%3
			return ev.binary(sem.OpSub, scalar,
				ev.binary(sem.OpMul, scalar, x.Part(j), args[1].Part(k)), ev.binary(sem.OpMul, scalar, x.Part(k), args[1].Part(j)))
		})
	case sem.FaceForward:
		if ev.dot(args[1], args[2]).Float() < 0 {
			return x
		}
		return ev.Unary(sem.OpNeg, x)
	case sem.Reflect:
		return ev.binary(sem.OpSub, t, x, ev.binary(sem.OpMul, t, ev.float(scalar, 2*ev.dot(x, args[1]).Float()), args[1]))
	case sem.Refract:
		return ev.refract(x, args[1], args[2])
	case sem.Transpose:
		return ev.composite(t, func(column int) *sem.Value {
			return ev.composite(t.Elem, func(row int) *sem.Value { return x.Part(row).Part(column) })
		})
	case sem.Determinant:
		return ev.float(t, ev.minor(x, 0, 1<<x.Type.Len-1))
	}
	return nil
}

func (ev *Evaluator) length(v *sem.Value) *sem.Value {
	if v.Type.IsScalar() {
		return ev.float(v.Type, math.Abs(v.Float()))
	}
	return ev.float(v.Type.Elem, math.Sqrt(ev.dot(v, v).Float()))
}

func (ev *Evaluator) refract(incident, normal, ratio *sem.Value) *sem.Value {
	t, eta, cosine := incident.Type, ratio.Float(), ev.dot(normal, incident).Float()
	round := func(f float64) float64 { return ev.round(t.Elem, f) }
	k := round(1 - round(round(eta*eta)*round(1-round(cosine*cosine))))
	if k < 0 {
		return ev.Scalar(t, 0)
	}
	along := ev.float(t.Elem, round(eta*cosine)+round(math.Sqrt(k)))
	return ev.binary(sem.OpSub, t, ev.binary(sem.OpMul, t, ratio, incident), ev.binary(sem.OpMul, t, along, normal))
}

// minor returns the determinant of the columns from one on, and the rows in a bit set.
func (ev *Evaluator) minor(m *sem.Value, column int, rows uint) float64 {
	if rows == 0 {
		return 1
	}
	t, sum, sign := m.Type.Scalar(), 0.0, 1.0
	for row := range m.Type.Parts() {
		if rows>>row&1 != 0 {
			sum = ev.round(t, sum+sign*ev.round(t, m.Part(column).Part(row).Float()*ev.minor(m, column+1, rows&^(1<<row))))
			sign = -sign
		}
	}
	return sum
}
