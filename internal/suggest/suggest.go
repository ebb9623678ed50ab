// Package suggest finds the name that a person probably meant to type.
package suggest

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Hint returns ` (did you mean "name"?)` for the candidate nearest to word, or "" if none is near.
func Hint(word string, candidates []string) string {
	typed := strings.ToLower(word)
	best, bestDistance := "", len(strings.TrimLeft(word, "-"))/3+1
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		d := Distance(typed, lower, bestDistance)
		if len(strings.TrimLeft(word, "-")) >= 3 && strings.HasPrefix(lower, typed) {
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

// Distance counts the insertions, deletions, replacements and swaps of neighbours that turn one name into another.
// It gives limit+1 for any count past the limit, and so takes little time even for very long names.
func Distance(from, to string, limit int) int {
	far := limit + 1
	if gap := utf8.RuneCountInString(from) - utf8.RuneCountInString(to); max(gap, -gap) > limit {
		return far
	}
	a, b := []rune(from), []rune(to)
	// row[j] is the distance from a's runes so far to the first j of b. Only a band along the diagonal can be near.
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		older[j], previous[j], row[j] = far, far, j
	}
	for i := range a {
		older, previous, row = previous, row, older
		first := max(i-limit, 0)
		row[first] = i + 1
		for j := first; j < min(i+far, len(b)); j++ {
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
	return min(row[len(b)], far)
}
