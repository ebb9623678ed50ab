package spv

// Ext is an instruction of GLSL.std.450.
type Ext uint32

// The extended instructions.
const (
	RoundEven       Ext = 2
	Trunc           Ext = 3
	FAbs            Ext = 4
	SAbs            Ext = 5
	FSign           Ext = 6
	Floor           Ext = 8
	Ceil            Ext = 9
	Fract           Ext = 10
	Sin             Ext = 13
	Cos             Ext = 14
	Tan             Ext = 15
	Asin            Ext = 16
	Acos            Ext = 17
	Atan            Ext = 18
	Sinh            Ext = 19
	Cosh            Ext = 20
	Tanh            Ext = 21
	Asinh           Ext = 22
	Acosh           Ext = 23
	Atanh           Ext = 24
	Atan2           Ext = 25
	Pow             Ext = 26
	Exp             Ext = 27
	Log             Ext = 28
	Exp2            Ext = 29
	Log2            Ext = 30
	Sqrt            Ext = 31
	InverseSqrt     Ext = 32
	Determinant     Ext = 33
	Modf            Ext = 35
	UMin            Ext = 38
	SMin            Ext = 39
	UMax            Ext = 41
	SMax            Ext = 42
	FMix            Ext = 46
	Step            Ext = 48
	Fma             Ext = 50
	Frexp           Ext = 51
	FrexpStruct     Ext = 52
	Ldexp           Ext = 53
	PackSnorm4x8    Ext = 54
	PackUnorm4x8    Ext = 55
	PackSnorm2x16   Ext = 56
	PackUnorm2x16   Ext = 57
	PackHalf2x16    Ext = 58
	UnpackSnorm2x16 Ext = 60
	UnpackUnorm2x16 Ext = 61
	UnpackHalf2x16  Ext = 62
	UnpackSnorm4x8  Ext = 63
	UnpackUnorm4x8  Ext = 64
	Length          Ext = 66
	Distance        Ext = 67
	Cross           Ext = 68
	Normalize       Ext = 69
	FaceForward     Ext = 70
	Reflect         Ext = 71
	Refract         Ext = 72
	FindILsb        Ext = 73
	FindSMsb        Ext = 74
	FindUMsb        Ext = 75
	NMin            Ext = 79
	NMax            Ext = 80
)
