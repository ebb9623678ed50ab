package check

import (
	"fmt"
	"strings"

	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
)

// scalarSet has a bit for each scalar kind.
type scalarSet uint16

const (
	bools          scalarSet = 1 << types.KindBool
	onlyI32        scalarSet = 1 << types.KindI32
	onlyU32        scalarSet = 1 << types.KindU32
	onlyF32        scalarSet = 1 << types.KindF32
	abstracts      scalarSet = 1<<types.KindAbstractInt | 1<<types.KindAbstractFloat
	integers                 = onlyI32 | onlyU32 | 1<<types.KindI64 | 1<<types.KindU64 | 1<<types.KindI16 | 1<<types.KindU16
	floats                   = 1<<types.KindAbstractFloat | onlyF32 | 1<<types.KindF16 | 1<<types.KindF64
	signedNumbers            = floats | abstracts | onlyI32 | 1<<types.KindI64 | 1<<types.KindI16
	numbers                  = signedNumbers | integers
	dialectScalars           = integers&^(onlyI32|onlyU32) | 1<<types.KindF64
)

// scalarsByRank lists the scalars in the order in which an abstract number prefers to convert to them.
var scalarsByRank = []*types.Type{
	types.Bool, types.AbstractInt, types.I32, types.U32, types.AbstractFloat, types.F32, types.F16, types.I64, types.U64, types.F64,
	types.I16, types.U16,
}

// shape says which types made of a scalar an overload takes.
type shape uint8

const (
	scalarOrVector shape = iota
	vectorOnly
	vec2Only
	vec3Only
	vec4Only
	matrixOnly
	squareOnly
)

var shapeNames = [...]string{"a scalar or vector", "a vector", "a vec2", "a vec3", "a vec4", "a matrix", "a square matrix"}

func (s shape) admits(t *types.Type) bool {
	switch s {
	case scalarOrVector:
		return isLanes(t)
	case vectorOnly:
		return t.Kind == types.KindVector
	case matrixOnly, squareOnly:
		return t.Kind == types.KindMatrix && (s == matrixOnly || t.Len == t.Elem.Len)
	}
	return t.Lanes() == int(s-vec2Only)+2
}

// slot is the type of a parameter or result, in terms of an overload's type T.
type slot uint8

const (
	slotNone slot = iota
	slotT
	slotScalar   // T's scalar
	slotBlend    // T, or its scalar
	slotMask     // bool, or as many bools as T has components
	slotExponent // as many i32 as T has components
	slotBool
	slotBools // as many bools as T has components
	slotI32
	slotU32
	slotID // i32 or u32
	slotTransposed
	slotSplit // the result of frexp or modf

	// In the rest, T is a texture.

	slotSampler
	slotComparisonSampler
	slotPosition // the integer coordinates of a texel
	slotPoint    // the coordinates to sample at
	slotGradient
	slotLayer
	slotLevel
	slotOptionalLevel
	slotSampledLevel // an f32, or for a depth texture an integer too
	slotSampleIndex
	slotBias
	slotReference
	slotComponent
	slotOffset
	slotChannel
	slotChannels // four of them
	slotTexel    // the same, or one for a depth texture
	slotSize
	slotCount
)

var slotNames = [slotCount]string{
	slotT: "T", slotScalar: "T's scalar", slotBlend: "T or its scalar", slotMask: "bool or a bool for each component",
	slotExponent: "an i32 for each component", slotBool: "bool", slotU32: "u32", slotID: "i32 or u32",
	slotPosition: "coordinates", slotPoint: "coordinates", slotGradient: "gradient", slotLayer: "layer", slotLevel: "level",
	slotOptionalLevel: "optional level", slotSampledLevel: "level", slotSampleIndex: "sample index", slotBias: "bias",
	slotReference: "depth reference", slotComponent: "component", slotOffset: "optional offset", slotChannel: "value",
	slotChannels: "value",
}

// overloads describes all overloads of a built-in function. Its T is one of textures, or is made of one of scalars and
// then is the type of its first parameter.
type overloads struct {
	params   []slot
	result   slot
	scalars  scalarSet
	shape    shape
	textures *textureSet
	// fixed is the result if no slot describes it.
	fixed *types.Type
}

// maxBuiltinParams is what textureSampleGrad has for an array.
const maxBuiltinParams = 7

var builtinOverloads = func() (table [sem.BuiltinCount]overloads) {
	define := func(o overloads, builtins ...sem.Builtin) {
		for _, b := range builtins {
			table[b] = o
		}
	}
	t1, t2, t3 := []slot{slotT}, []slot{slotT, slotT}, []slot{slotT, slotT, slotT}
	generic := func(params []slot, result slot, scalars scalarSet, s shape, builtins ...sem.Builtin) {
		define(overloads{params: params, result: result, scalars: scalars, shape: s}, builtins...)
	}
	generic(t1, slotT, floats, scalarOrVector, sem.Acos, sem.Acosh, sem.Asin, sem.Asinh, sem.Atan, sem.Atanh, sem.Cos,
		sem.Cosh, sem.Degrees, sem.Exp, sem.Exp2, sem.Log, sem.Log2, sem.Radians, sem.Sin, sem.Sinh, sem.Tan, sem.Tanh,
		sem.Ceil, sem.Floor, sem.Fract, sem.InverseSqrt, sem.Round, sem.Saturate, sem.Sqrt, sem.Trunc)
	generic(t2, slotT, floats, scalarOrVector, sem.Atan2, sem.Pow, sem.Step)
	generic(t3, slotT, floats, scalarOrVector, sem.Fma, sem.Smoothstep)
	generic([]slot{slotT, slotT, slotBlend}, slotT, floats, scalarOrVector, sem.Mix)
	generic([]slot{slotT, slotExponent}, slotT, floats, scalarOrVector, sem.Ldexp)
	generic(t1, slotSplit, floats, scalarOrVector, sem.Frexp, sem.Modf)
	generic(t1, slotT, onlyF32, scalarOrVector, sem.QuantizeToF16, sem.Dpdx, sem.DpdxCoarse, sem.DpdxFine, sem.Dpdy, sem.DpdyCoarse,
		sem.DpdyFine, sem.Fwidth, sem.FwidthCoarse, sem.FwidthFine)
	generic(t1, slotBools, floats, scalarOrVector, sem.IsNan, sem.IsInf)

	generic(t1, slotT, numbers, scalarOrVector, sem.Abs)
	generic(t1, slotT, signedNumbers, scalarOrVector, sem.Sign)
	generic(t2, slotT, numbers, scalarOrVector, sem.Max, sem.Min)
	generic(t3, slotT, numbers, scalarOrVector, sem.Clamp)
	generic([]slot{slotT, slotT, slotMask}, slotT, numbers|bools, scalarOrVector, sem.Select)
	generic(t1, slotBool, bools, scalarOrVector, sem.All, sem.Any)

	generic(t1, slotT, integers, scalarOrVector, sem.CountLeadingZeros, sem.CountOneBits, sem.CountTrailingZeros,
		sem.FirstLeadingBit, sem.FirstTrailingBit, sem.ReverseBits)
	generic([]slot{slotT, slotU32, slotU32}, slotT, integers, scalarOrVector, sem.ExtractBits)
	generic([]slot{slotT, slotT, slotU32, slotU32}, slotT, integers, scalarOrVector, sem.InsertBits)

	generic(t1, slotScalar, floats, scalarOrVector, sem.Length)
	generic(t2, slotScalar, floats, scalarOrVector, sem.Distance)
	generic(t2, slotScalar, numbers, vectorOnly, sem.Dot)
	generic(t1, slotT, floats, vectorOnly, sem.Normalize)
	generic(t2, slotT, floats, vectorOnly, sem.Reflect)
	generic(t3, slotT, floats, vectorOnly, sem.FaceForward)
	generic([]slot{slotT, slotT, slotScalar}, slotT, floats, vectorOnly, sem.Refract)
	generic(t2, slotT, floats, vec3Only, sem.Cross)
	generic(t1, slotScalar, floats, squareOnly, sem.Determinant)
	generic(t1, slotTransposed, floats, matrixOnly, sem.Transpose)

	generic(t1, slotU32, onlyF32, vec2Only, sem.Pack2x16float, sem.Pack2x16snorm, sem.Pack2x16unorm)
	generic(t1, slotU32, onlyF32, vec4Only, sem.Pack4x8snorm, sem.Pack4x8unorm)
	generic(t1, slotU32, onlyI32, vec4Only, sem.Pack4xI8, sem.Pack4xI8Clamp)
	generic(t1, slotU32, onlyU32, vec4Only, sem.Pack4xU8, sem.Pack4xU8Clamp)
	word, flag := []slot{slotU32}, []slot{slotBool}
	define(overloads{params: word, fixed: types.Vector(types.F32, 2)}, sem.Unpack2x16float, sem.Unpack2x16snorm, sem.Unpack2x16unorm)
	define(overloads{params: word, fixed: types.Vector(types.F32, 4)}, sem.Unpack4x8snorm, sem.Unpack4x8unorm)
	define(overloads{params: word, fixed: types.Vector(types.I32, 4)}, sem.Unpack4xI8)
	define(overloads{params: word, fixed: types.Vector(types.U32, 4)}, sem.Unpack4xU8)
	define(overloads{params: []slot{slotU32, slotU32}, result: slotI32}, sem.Dot4I8Packed)
	define(overloads{params: []slot{slotU32, slotU32}, result: slotU32}, sem.Dot4U8Packed)

	generic(t1, slotT, numbers, scalarOrVector, sem.SubgroupAdd, sem.SubgroupExclusiveAdd, sem.SubgroupInclusiveAdd,
		sem.SubgroupMul, sem.SubgroupExclusiveMul, sem.SubgroupInclusiveMul, sem.SubgroupMin, sem.SubgroupMax,
		sem.SubgroupBroadcastFirst, sem.QuadSwapX, sem.QuadSwapY, sem.QuadSwapDiagonal)
	generic(t1, slotT, numbers&^floats, scalarOrVector, sem.SubgroupAnd, sem.SubgroupOr, sem.SubgroupXor)
	generic([]slot{slotT, slotID}, slotT, numbers, scalarOrVector, sem.SubgroupBroadcast, sem.SubgroupShuffle, sem.QuadBroadcast)
	generic([]slot{slotT, slotU32}, slotT, numbers, scalarOrVector, sem.SubgroupShuffleXor, sem.SubgroupShuffleUp, sem.SubgroupShuffleDown)
	define(overloads{params: flag, result: slotBool}, sem.SubgroupAll, sem.SubgroupAny)
	define(overloads{params: flag, fixed: types.Vector(types.U32, 4)}, sem.SubgroupBallot)
	define(overloads{result: slotBool}, sem.SubgroupElect)

	defineTextureOverloads(&table)
	return table
}()

// resolve picks the overload of a call, converts the arguments and sets the type. It reports whether there is one.
func (c *checker) resolve(call *sem.Expr, o *overloads) bool {
	var t *types.Type
	slots := o.params
	if o.textures != nil {
		if t = o.textureOf(call); t == nil {
			return false
		}
		if slots = o.paramsFor(t.Resource); len(call.Args) < len(slots) && slots[len(slots)-1].isOptional() {
			slots = slots[:len(slots)-1]
		}
	}
	if len(call.Args) != len(slots) {
		return false
	}
	if o.scalars != 0 {
		if t = c.inferT(call, o); t == nil {
			return false
		}
	}
	var params [maxBuiltinParams]*types.Type
	for i, arg := range call.Args {
		params[i] = c.slotType(slots[i], t, arg.Type)
		if !c.convertible(arg.Type, params[i]) {
			return false
		}
		if slots[i] == slotExponent && call.Args[0].Phase == sem.PhaseConst {
			params[i] = arg.Type // a constant exponent may stay abstract
		}
	}
	for i, arg := range call.Args {
		call.Args[i] = c.convert(arg, params[i], "")
	}
	if call.Type = o.fixed; o.result == slotSplit {
		call.Type = c.resultStruct(call.Builtin, t)
	} else if o.result != slotNone {
		call.Type = c.slotType(o.result, t, nil)
	}
	return true
}

func (c *checker) inferT(call *sem.Expr, o *overloads) *types.Type {
	first := call.Args[0].Type
	if !o.shape.admits(first) {
		return nil
	}
	scalar, allowed := first.Scalar(), o.scalars
	for i, arg := range call.Args {
		if o.params[i] <= slotBlend {
			scalar = c.common(scalar, arg.Type.Scalar())
		}
		if arg.Phase != sem.PhaseConst || !call.Builtin.IsConst() {
			allowed &^= abstracts
		}
	}
	if scalar == nil {
		return nil
	}
	if allowed&(1<<scalar.Kind) != 0 {
		return withScalar(first, scalar)
	}
	for _, candidate := range scalarsByRank {
		if allowed&(1<<candidate.Kind) != 0 && c.convertible(scalar, candidate) {
			return withScalar(first, candidate)
		}
	}
	return nil
}

// slotType returns the type that a slot stands for. Where it leaves a choice, the argument's type makes it.
func (c *checker) slotType(s slot, t, arg *types.Type) *types.Type {
	switch {
	case s >= slotSampler:
		return c.textureSlotType(s, t.Resource, arg)
	case s == slotScalar, s == slotBlend && arg.IsScalar():
		return t.Scalar()
	case s == slotBool, s == slotMask && arg.IsScalar():
		return types.Bool
	case s == slotMask, s == slotBools:
		return withLanes(types.Bool, t)
	case s == slotExponent:
		return withLanes(types.I32, t)
	case s == slotU32, s == slotID && arg == types.U32:
		return types.U32
	case s == slotI32, s == slotID:
		return types.I32
	case s == slotTransposed:
		return types.Matrix(t.Scalar(), int(t.Elem.Len), int(t.Len))
	}
	return t
}

// describe says what the function of a call takes.
func (c *checker) describe(call *sem.Expr, o *overloads) string {
	if o.textures != nil {
		return c.describeForTexture(call, o)
	} else if len(o.params) == 0 {
		return "no arguments"
	}
	var params, scalars []string
	for _, s := range o.params {
		params = append(params, slotNames[s])
	}
	listed := o.scalars &^ abstracts
	if c.strict {
		listed &^= dialectScalars
	}
	for _, scalar := range scalarsByRank {
		if listed&(1<<scalar.Kind) != 0 {
			scalars = append(scalars, scalar.Name)
		}
	}
	text := "(" + strings.Join(params, ", ") + ")"
	if len(scalars) > 0 {
		text += fmt.Sprintf(", where T is %s of %s", shapeNames[o.shape], strings.Join(scalars, ", "))
	}
	return text
}
