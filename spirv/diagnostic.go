package spirv

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/internal/excerpt"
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
	b.WriteString(excerpt.Printable(d.File))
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

func newDiagnostic(source *diag.Source, severity Severity, span diag.Span, text string) Diagnostic {
	d := Diagnostic{Severity: severity, File: source.Name(), Message: excerpt.Printable(excerpt.Abridge(text))}
	if span == (diag.Span{}) {
		return d
	}
	at := source.Position(span)
	d.File, d.Line, d.Column = at.File, at.Line, at.Column
	d.excerpt = excerpt.Of(source.Excerpt(span))
	return d
}
