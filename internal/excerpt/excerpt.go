// Package excerpt shows source text in messages.
package excerpt

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// The most characters that are shown of a message, and of each part of a source line.
const (
	maxMessage = 600
	maxExcerpt = 100
)

// Of gives a source line and carets below its marked part, each after a newline.
func Of(before, marked, after string) string {
	before, marked, after = Printable(tail(before, maxExcerpt)), Printable(head(marked, maxExcerpt)), Printable(head(after, maxExcerpt))
	return "\n" + before + marked + after + "\n" + underline(before, " ") + "^" +
		strings.TrimPrefix(underline(strings.ReplaceAll(marked, "\t", " "), "~"), "~")
}

// Abridge drops the middle of a message that quotes much of the source.
func Abridge(text string) string {
	if utf8.RuneCountInString(text) <= maxMessage {
		return text
	}
	return head(text, maxMessage/2) + strings.TrimPrefix(tail(text, maxMessage/2), "...")
}

func head(text string, characters int) string {
	for i := range text {
		if characters--; characters < 0 {
			return text[:i] + "..."
		}
	}
	return text
}

func tail(text string, characters int) string {
	start := len(text)
	for ; start > 0 && characters > 0; characters-- {
		_, size := utf8.DecodeLastRuneInString(text[:start])
		start -= size
	}
	if start > 0 {
		return "..." + text[start:]
	}
	return text
}

// Printable keeps a source's control characters and broken UTF-8 away from the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && unicode.IsControl(r) {
			return utf8.RuneError
		}
		return r
	}, text)
}

// underline repeats mark to the width that text has on a terminal, keeping its tabs.
func underline(text, mark string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			b.WriteByte('\t')
		case unicode.In(r, unicode.Mn, unicode.Cf):
		case unicode.In(r, unicode.Han, unicode.Hangul, unicode.Hiragana, unicode.Katakana), r >= 0x1f300 && r <= 0x1faff:
			b.WriteString(mark + mark)
		default:
			b.WriteString(mark)
		}
	}
	return b.String()
}
