//go:build vkcompute_never_built

package vkcompute

// "go mod tidy" and "go mod vendor" read every file, whatever its build tags. This import makes them keep what vkc needs
// in each module that uses the library, so that a go:generate line can run it there. Nothing is added to a program,
// but every user downloads those modules, so tests/install lists the ones that are allowed.
import _ "github.com/vkcompute/vkcompute/cmd/vkc"
