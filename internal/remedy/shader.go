package remedy

import "errors"

// ShaderCause tells apart the compiler's errors that an option may mend, since the shader itself can be right.
// A refusal wraps that of its first error.
type ShaderCause uint8

const (
	FaultyShader ShaderCause = iota
	NoEntryPoint
	WrongEntryPoint
	SeveralEntryPoints
	UnknownOverride
	UnsetOverride
	UnfitOverride
	RepeatedOverride
	UnknownSidecar
)

const nameTheEntry = "name one of the shader's @compute functions as the entry point, as with WithEntry"

var shaderFixes = [...]string{
	FaultyShader:       "correct the shader",
	NoEntryPoint:       "add a function that is marked @compute @workgroup_size(64)",
	WrongEntryPoint:    nameTheEntry,
	SeveralEntryPoints: nameTheEntry,
	UnknownOverride:    "set only overrides that the shader declares",
	UnsetOverride:      "set it, as with WithConstant, or give it a default in the shader",
	UnfitOverride:      "set it to a value of that type",
	RepeatedOverride:   "set it once",
	UnknownSidecar:     "give WithSidecar the slot of the shader's sidecar, or leave it out",
}

func (c ShaderCause) Error() string { return shaderFixes[c] }

// ForShader gives the remedy for the compiler's refusal of a shader.
func ForShader(refusal error) string {
	cause, _ := errors.AsType[ShaderCause](refusal)
	return shaderFixes[cause]
}
