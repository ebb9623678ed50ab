package sem

// Builtin is a built-in function.
type Builtin uint8

// The built-in functions.
const (
	// NoBuiltin is the Builtin of every expression that is not a call of one.
	NoBuiltin Builtin = iota

	// Numeric functions, as WGSL defines them. Mix may blend vectors by a scalar, Select may choose between vectors by
	// one bool, and Ldexp's exponent is made of i32. Frexp and Modf return structs of (fract, exp) and (fract, whole).

	Abs
	Acos
	Acosh
	All
	Any
	Asin
	Asinh
	Atan
	Atan2
	Atanh
	Ceil
	Clamp
	Cos
	Cosh
	CountLeadingZeros
	CountOneBits
	CountTrailingZeros
	Cross
	Degrees
	Determinant
	Distance
	Dot
	Dot4I8Packed
	Dot4U8Packed
	Exp
	Exp2
	ExtractBits
	FaceForward
	FirstLeadingBit
	FirstTrailingBit
	Floor
	Fma
	Fract
	Frexp
	InsertBits
	InverseSqrt
	Ldexp
	Length
	Log
	Log2
	Max
	Min
	Mix
	Modf
	Normalize
	Pow
	QuantizeToF16
	Radians
	Reflect
	Refract
	ReverseBits
	Round
	Saturate
	Select
	Sign
	Sin
	Sinh
	Smoothstep
	Sqrt
	Step
	Tan
	Tanh
	Transpose
	Trunc

	// Packing and unpacking.

	Pack2x16float
	Pack2x16snorm
	Pack2x16unorm
	Pack4x8snorm
	Pack4x8unorm
	Pack4xI8
	Pack4xI8Clamp
	Pack4xU8
	Pack4xU8Clamp
	Unpack2x16float
	Unpack2x16snorm
	Unpack2x16unorm
	Unpack4x8snorm
	Unpack4x8unorm
	Unpack4xI8
	Unpack4xU8

	// ArrayLength takes a pointer to a runtime-sized array.

	ArrayLength

	// These take a pointer to a buffer. A view also takes an offset and, for BufferArrayView, a size: bytes, as i32 or u32.
	// It gives a pointer, and is the only call that does.

	BufferLength
	BufferView
	BufferArrayView

	// Atomics take a pointer to an atomic integer of 32 or 64 bits or, but for the bitwise ones, f32.
	// AtomicCompareExchangeWeak returns a struct of (old_value, exchanged). A plain load or store of an atomic, which
	// default mode allows, becomes one of these.

	AtomicLoad
	AtomicStore
	AtomicAdd
	AtomicSub
	AtomicMax
	AtomicMin
	AtomicAnd
	AtomicOr
	AtomicXor
	AtomicExchange
	AtomicCompareExchangeWeak

	// Synchronisation. WorkgroupUniformLoad takes a pointer, and gives the number if that points at an atomic.

	StorageBarrier
	TextureBarrier
	WorkgroupBarrier
	SubgroupBarrier
	WorkgroupUniformLoad

	// Subgroup operations. An id, mask or delta is i32 or u32. That of SubgroupBroadcast and QuadBroadcast is
	// constant only in strict mode. SubgroupBallot always has its argument.

	SubgroupAdd
	SubgroupExclusiveAdd
	SubgroupInclusiveAdd
	SubgroupMul
	SubgroupExclusiveMul
	SubgroupInclusiveMul
	SubgroupMin
	SubgroupMax
	SubgroupAnd
	SubgroupOr
	SubgroupXor
	SubgroupAll
	SubgroupAny
	SubgroupBallot
	SubgroupElect
	SubgroupBroadcast
	SubgroupBroadcastFirst
	SubgroupShuffle
	SubgroupShuffleXor
	SubgroupShuffleUp
	SubgroupShuffleDown
	QuadBroadcast
	QuadSwapX
	QuadSwapY
	QuadSwapDiagonal

	// Subgroup matrices. [Expr.TileAccess] sorts out the arguments of the loads and stores.

	SubgroupMatrixLoad
	CoopLoad
	CoopLoadT
	SubgroupMatrixStore
	CoopStore
	CoopStoreT
	SubgroupMatrixMultiply
	SubgroupMatrixMultiplyAccumulate
	CoopMultiplyAdd
	SubgroupMatrixScalarAdd
	SubgroupMatrixScalarSubtract
	SubgroupMatrixScalarMultiply
	// FillTile is a subgroup matrix's constructor with a scalar, and has no name of its own.
	FillTile

	// Texture functions have the arguments that WGSL gives them. A texture or a sampler is always an ExprVar, and a
	// component or an offset an ExprConst. The atomic ones are naga's, and have no result.

	TextureDimensions
	TextureNumLayers
	TextureNumLevels
	TextureNumSamples
	TextureLoad
	TextureStore
	TextureAtomicAdd
	TextureAtomicMax
	TextureAtomicMin
	TextureAtomicAnd
	TextureAtomicOr
	TextureAtomicXor
	TextureGather
	TextureGatherCompare
	TextureSampleBaseClampToEdge
	TextureSampleCompareLevel
	TextureSampleGrad
	TextureSampleLevel

	// These need derivatives, which only the fragment stage has, so they are not in a Program.

	TextureSample
	TextureSampleBias
	TextureSampleCompare
	Dpdx
	DpdxCoarse
	DpdxFine
	Dpdy
	DpdyCoarse
	DpdyFine
	Fwidth
	FwidthCoarse
	FwidthFine

	// IsNan and IsInf test each component of a float.

	IsNan
	IsInf

	// Trap's Args are the address, a u32, and Assert's the condition. See [Program.Tag] for the text.

	Trap
	Assert

	// DebugPrintf's Args are the scalars and vectors to print, and its format is its [Program.Tag].

	DebugPrintf

	// BuiltinCount is the number of Builtins.
	BuiltinCount
)

var builtinNames = [BuiltinCount]string{
	Abs: "abs", Acos: "acos", Acosh: "acosh", All: "all", Any: "any", Asin: "asin", Asinh: "asinh", Atan: "atan",
	Atan2: "atan2", Atanh: "atanh", Ceil: "ceil", Clamp: "clamp", Cos: "cos", Cosh: "cosh",
	CountLeadingZeros: "countLeadingZeros", CountOneBits: "countOneBits", CountTrailingZeros: "countTrailingZeros",
	Cross: "cross", Degrees: "degrees", Determinant: "determinant", Distance: "distance", Dot: "dot",
	Dot4I8Packed: "dot4I8Packed", Dot4U8Packed: "dot4U8Packed", Exp: "exp", Exp2: "exp2", ExtractBits: "extractBits",
	FaceForward: "faceForward", FirstLeadingBit: "firstLeadingBit", FirstTrailingBit: "firstTrailingBit",
	Floor: "floor", Fma: "fma", Fract: "fract", Frexp: "frexp", InsertBits: "insertBits", InverseSqrt: "inverseSqrt",
	Ldexp: "ldexp", Length: "length", Log: "log", Log2: "log2", Max: "max", Min: "min", Mix: "mix", Modf: "modf",
	Normalize: "normalize", Pow: "pow", QuantizeToF16: "quantizeToF16", Radians: "radians", Reflect: "reflect",
	Refract: "refract", ReverseBits: "reverseBits", Round: "round", Saturate: "saturate", Select: "select",
	Sign: "sign", Sin: "sin", Sinh: "sinh", Smoothstep: "smoothstep", Sqrt: "sqrt", Step: "step", Tan: "tan",
	Tanh: "tanh", Transpose: "transpose", Trunc: "trunc", Pack2x16float: "pack2x16float",
	Pack2x16snorm: "pack2x16snorm", Pack2x16unorm: "pack2x16unorm", Pack4x8snorm: "pack4x8snorm",
	Pack4x8unorm: "pack4x8unorm", Pack4xI8: "pack4xI8", Pack4xI8Clamp: "pack4xI8Clamp", Pack4xU8: "pack4xU8",
	Pack4xU8Clamp: "pack4xU8Clamp", Unpack2x16float: "unpack2x16float", Unpack2x16snorm: "unpack2x16snorm",
	Unpack2x16unorm: "unpack2x16unorm", Unpack4x8snorm: "unpack4x8snorm", Unpack4x8unorm: "unpack4x8unorm",
	Unpack4xI8: "unpack4xI8", Unpack4xU8: "unpack4xU8", ArrayLength: "arrayLength", AtomicLoad: "atomicLoad",
	AtomicStore: "atomicStore", AtomicAdd: "atomicAdd", AtomicSub: "atomicSub", AtomicMax: "atomicMax",
	AtomicMin: "atomicMin", AtomicAnd: "atomicAnd", AtomicOr: "atomicOr", AtomicXor: "atomicXor",
	AtomicExchange: "atomicExchange", AtomicCompareExchangeWeak: "atomicCompareExchangeWeak",
	StorageBarrier: "storageBarrier", TextureBarrier: "textureBarrier", WorkgroupBarrier: "workgroupBarrier",
	SubgroupBarrier: "subgroupBarrier", WorkgroupUniformLoad: "workgroupUniformLoad", SubgroupAdd: "subgroupAdd",
	SubgroupExclusiveAdd: "subgroupExclusiveAdd", SubgroupInclusiveAdd: "subgroupInclusiveAdd",
	SubgroupMul: "subgroupMul", SubgroupExclusiveMul: "subgroupExclusiveMul",
	SubgroupInclusiveMul: "subgroupInclusiveMul", SubgroupMin: "subgroupMin", SubgroupMax: "subgroupMax",
	SubgroupAnd: "subgroupAnd", SubgroupOr: "subgroupOr", SubgroupXor: "subgroupXor", SubgroupAll: "subgroupAll",
	SubgroupAny: "subgroupAny", SubgroupBallot: "subgroupBallot", SubgroupElect: "subgroupElect",
	SubgroupBroadcast: "subgroupBroadcast", SubgroupBroadcastFirst: "subgroupBroadcastFirst",
	SubgroupShuffle: "subgroupShuffle", SubgroupShuffleXor: "subgroupShuffleXor",
	SubgroupShuffleUp: "subgroupShuffleUp", SubgroupShuffleDown: "subgroupShuffleDown", QuadBroadcast: "quadBroadcast",
	QuadSwapX: "quadSwapX", QuadSwapY: "quadSwapY", QuadSwapDiagonal: "quadSwapDiagonal", Trap: "trap",
	Assert: "assert", DebugPrintf: "debugPrintf", IsNan: "isNan", IsInf: "isInf",
	BufferLength: "bufferLength", BufferView: "bufferView", BufferArrayView: "bufferArrayView",
	SubgroupMatrixLoad: "subgroupMatrixLoad", SubgroupMatrixStore: "subgroupMatrixStore", CoopLoad: "coopLoad", CoopLoadT: "coopLoadT",
	CoopStore: "coopStore", CoopStoreT: "coopStoreT", CoopMultiplyAdd: "coopMultiplyAdd", SubgroupMatrixMultiply: "subgroupMatrixMultiply",
	SubgroupMatrixMultiplyAccumulate: "subgroupMatrixMultiplyAccumulate", SubgroupMatrixScalarAdd: "subgroupMatrixScalarAdd",
	SubgroupMatrixScalarSubtract: "subgroupMatrixScalarSubtract", SubgroupMatrixScalarMultiply: "subgroupMatrixScalarMultiply",
	FillTile:          "a subgroup matrix's constructor",
	TextureDimensions: "textureDimensions", TextureNumLayers: "textureNumLayers", TextureNumLevels: "textureNumLevels",
	TextureNumSamples: "textureNumSamples", TextureLoad: "textureLoad", TextureStore: "textureStore",
	TextureAtomicAdd: "textureAtomicAdd", TextureAtomicMax: "textureAtomicMax", TextureAtomicMin: "textureAtomicMin",
	TextureAtomicAnd: "textureAtomicAnd", TextureAtomicOr: "textureAtomicOr", TextureAtomicXor: "textureAtomicXor",
	TextureGather: "textureGather", TextureGatherCompare: "textureGatherCompare",
	TextureSampleBaseClampToEdge: "textureSampleBaseClampToEdge", TextureSampleCompareLevel: "textureSampleCompareLevel",
	TextureSampleGrad: "textureSampleGrad", TextureSampleLevel: "textureSampleLevel", TextureSample: "textureSample",
	TextureSampleBias: "textureSampleBias", TextureSampleCompare: "textureSampleCompare", Dpdx: "dpdx", DpdxCoarse: "dpdxCoarse",
	DpdxFine: "dpdxFine", Dpdy: "dpdy", DpdyCoarse: "dpdyCoarse", DpdyFine: "dpdyFine", Fwidth: "fwidth",
	FwidthCoarse: "fwidthCoarse", FwidthFine: "fwidthFine",
}

// String returns the function's name in WGSL.
func (b Builtin) String() string { return builtinNames[b] }

// IsConst reports whether b may be called in a const-expression.
func (b Builtin) IsConst() bool { return b >= Abs && b <= Unpack4xU8 }

// IsView reports whether b gives a pointer into a buffer.
func (b Builtin) IsView() bool { return b == BufferView || b == BufferArrayView }

// IsAtomic reports whether b is an atomic function.
func (b Builtin) IsAtomic() bool { return b >= AtomicLoad && b <= AtomicCompareExchangeWeak }

// IsBarrier reports whether b waits for other invocations.
func (b Builtin) IsBarrier() bool { return b >= StorageBarrier && b <= WorkgroupUniformLoad }

// IsSubgroup reports whether b is a subgroup or quad operation.
func (b Builtin) IsSubgroup() bool { return b >= SubgroupAdd && b <= QuadSwapDiagonal }

// IsTile reports whether b works on subgroup matrices.
func (b Builtin) IsTile() bool { return b >= SubgroupMatrixLoad && b <= FillTile }

// LoadsTile reports whether b loads a subgroup matrix.
func (b Builtin) LoadsTile() bool { return b >= SubgroupMatrixLoad && b <= CoopLoadT }

// StoresTile reports whether b stores a subgroup matrix.
func (b Builtin) StoresTile() bool { return b >= SubgroupMatrixStore && b <= CoopStoreT }

// IsTexture reports whether b takes a texture.
func (b Builtin) IsTexture() bool { return b >= TextureDimensions && b <= TextureSampleCompare }

// IsTextureAtomic reports whether b changes a texel atomically.
func (b Builtin) IsTextureAtomic() bool { return b >= TextureAtomicAdd && b <= TextureAtomicXor }

// NeedsDerivatives reports whether b compares the values of neighbouring fragments.
func (b Builtin) NeedsDerivatives() bool { return b >= TextureSample && b <= FwidthFine }
