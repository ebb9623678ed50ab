// Package suggest finds the name that a person probably meant to type.
package suggest

import (
	"fmt"
	"strings"
)

// Hint returns ` (did you mean "name"?)` for the candidate nearest to word, or "" if none is near.
func Hint(word string, candidates []string) string {
	typed := []rune(strings.ToLower(word))
	best, bestDistance := "", len(strings.TrimLeft(word, "-"))/3+1
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		d := distance(typed, []rune(lower))
		if len(strings.TrimLeft(word, "-")) >= 3 && strings.HasPrefix(lower, string(typed)) {
			d = min(d, 1)
		}
		if d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" (did you mean %q?)", best)
}

// distance counts the insertions, deletions, replacements and swaps of neighbours that turn a into b.
func distance(a, b []rune) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			replace := previous[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
