// Package sitetable stores trap sites in a SPIR-V binary, so that a saved module still names its traps.
// Each site is one OpString, in the order of the table. Any other OpString is not a site.
package sitetable

import (
	"fmt"
	"strings"

	"github.com/vkcompute/vkcompute/trapsidecar"
)

const (
	prefix = "vkcompute.trap "
	format = "%d %d %d %q %q %q"
)

// Encode gives the text of a site's OpString. It holds no NUL, and is valid UTF-8.
func Encode(site trapsidecar.Site) string {
	return prefix + fmt.Sprintf(format, site.Kind, site.Line, site.Column, site.File, site.Tag, site.Variable)
}

// Decode reads the text of an OpString, and reports whether it is a site.
func Decode(text string) (site trapsidecar.Site, ok bool) {
	fields, ok := strings.CutPrefix(text, prefix)
	if !ok {
		return site, false
	}
	_, err := fmt.Sscanf(fields, format, &site.Kind, &site.Line, &site.Column, &site.File, &site.Tag, &site.Variable)
	return site, err == nil
}
