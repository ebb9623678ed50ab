package spirv

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/spirv/internal/diag"
)

// Error is the refusal of a shader.
type Error struct {
	// Diagnostics holds at least one error, and any warnings, in source order. There are at most 20 of each.
	Diagnostics []Diagnostic
}

// Error renders every diagnostic as [Diagnostic.String] does, one after the other.
func (e *Error) Error() string {
	parts := make([]string, len(e.Diagnostics))
	for i, d := range e.Diagnostics {
		parts[i] = d.String()
	}
	return strings.Join(parts, "\n")
}

// Unwrap gives the cause of the first error if an option may mend it, and else nil. Its text is the remedy.
func (e *Error) Unwrap() error {
	first := slices.IndexFunc(e.Diagnostics, func(d Diagnostic) bool { return d.Severity == SeverityError })
	if first < 0 || e.Diagnostics[first].cause == remedy.FaultyShader {
		return nil
	}
	return e.Diagnostics[first].cause
}

// Diagnostic is one message about a place in the source.
type Diagnostic struct {
	Severity Severity
	File     string
	// Line and Column count from 1, and Column counts characters. Both are 0 for a message about no one place.
	Line, Column int
	Message      string
	// Notes point at other places that are involved, or give hints. Their Severity is SeverityInfo.
	Notes []Diagnostic

	// excerpt is the source line with a line of carets below it.
	excerpt string
	cause   remedy.ShaderCause
}

// String renders "file:line:col: error: text", the source line, a caret and the notes, without a final newline.
func (d Diagnostic) String() string {
	var b strings.Builder
	d.write(&b, d.Severity.String())
	for _, note := range d.Notes {
		b.WriteByte('\n')
		note.write(&b, "note")
	}
	return b.String()
}

func (d Diagnostic) write(b *strings.Builder, label string) {
	b.WriteString(printable(d.File))
	if d.Line > 0 {
		fmt.Fprintf(b, ":%d:%d", d.Line, d.Column)
	}
	fmt.Fprintf(b, ": %s: %s%s", label, d.Message, d.excerpt)
}

// Severity is how much a diagnostic matters.
type Severity uint8

// The severities.
const (
	SeverityError Severity = iota
	SeverityWarning
	SeverityInfo
)

// String returns "error", "warning" or "info".
func (s Severity) String() string {
	switch s {
	case SeverityError:
		return "error"
	case SeverityWarning:
		return "warning"
	}
	return "info"
}

// verdict converts a compilation's messages: to warnings, or to an [*Error] if there is an error among them.
func verdict(list *diag.List) (warnings []Diagnostic, err error) {
	slices.SortStableFunc(list.Messages, func(a, b *diag.Message) int { return int(a.Span.Start) - int(b.Span.Start) })
	var all []Diagnostic
	for _, m := range list.Messages {
		d := newDiagnostic(list.Source, Severity(m.Severity), m.Span, m.Text)
		d.cause = m.Cause
		for _, note := range m.Notes {
			d.Notes = append(d.Notes, newDiagnostic(list.Source, SeverityInfo, note.Span, note.Text))
		}
		all = append(all, d)
	}
	if list.Failed() {
		return nil, &Error{Diagnostics: all}
	}
	return all, nil
}

// The most characters that are shown of a message, and of each part of a source line.
const (
	maxMessage = 600
	maxExcerpt = 100
)

func newDiagnostic(source *diag.Source, severity Severity, span diag.Span, text string) Diagnostic {
	d := Diagnostic{Severity: severity, File: source.Name(), Message: printable(abridge(text))}
	if span == (diag.Span{}) {
		return d
	}
	at := source.Position(span)
	d.File, d.Line, d.Column = at.File, at.Line, at.Column
	before, marked, after := source.Excerpt(span)
	before, marked, after = printable(tail(before, maxExcerpt)), printable(head(marked, maxExcerpt)), printable(head(after, maxExcerpt))
	d.excerpt = "\n" + before + marked + after + "\n" + underline(before, " ") + "^" +
		strings.TrimPrefix(underline(strings.ReplaceAll(marked, "\t", " "), "~"), "~")
	return d
}

// abridge drops the middle of a message that quotes much of the source.
func abridge(text string) string {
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

// printable keeps a source's control characters and broken UTF-8 away from the terminal.
func printable(text string) string {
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
