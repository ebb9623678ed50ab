package remedy

import "regexp"

// shaderFixes has the compiler's errors that an option mends, since the shader itself may be right.
var shaderFixes = []struct {
	fault *regexp.Regexp
	fix   string
}{
	{firstError(`there is no compute entry point`), "add a function that is marked @compute @workgroup_size(64)"},
	{firstError(`there is no entry point '|there are \d+ compute entry points|'[^']+' is (not an|a vertex|a fragment) entry point[;,] (mark|and graphics)`),
		"name one of the shader's @compute functions as the entry point, as with WithEntry"},
	{firstError(`there is no override '`), "set only overrides that the shader declares"},
	{firstError(`the override '[^']+' has no default`), "set it, as with WithConstant, or give it a default in the shader"},
	{firstError(`the override '[^']+' has type \S+ which cannot hold`), "set it to a value of that type"},
	{firstError(`the override '[^']+' is set both`), "set it once"},
	{firstError(`there is no variable at @group\S+ @binding\S+ to be the trap sidecar`), "give WithSidecar the slot of the shader's sidecar, or leave it out"},
}

func firstError(message string) *regexp.Regexp { return regexp.MustCompile(`^(` + message + `)`) }

var errorMessage = regexp.MustCompile(`: error: (.*)`)

// ForShader gives the remedy for the compiler's refusal of a shader, by its first error.
func ForShader(refusal error) string {
	if message := errorMessage.FindStringSubmatch(refusal.Error()); message != nil {
		for _, known := range shaderFixes {
			if known.fault.MatchString(message[1]) {
				return known.fix
			}
		}
	}
	return "correct the shader"
}
