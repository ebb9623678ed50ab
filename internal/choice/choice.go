// Package choice reads a user's choice of device.
package choice

import (
	"strconv"
	"strings"
)

// Matches reports whether a selector picks the adapter with an index and a name. The empty selector picks all.
// A number of one or two digits is an index, so that "1" never picks "LLVM 15" but "4090" picks by name.
func Matches(selector string, index int, name string) bool {
	selector = strings.TrimSpace(selector)
	if number, err := strconv.Atoi(selector); err == nil && len(selector) <= 2 {
		return number == index
	}
	return strings.Contains(strings.ToLower(name), strings.ToLower(selector))
}
