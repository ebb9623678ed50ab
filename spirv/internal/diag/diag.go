// Package diag holds source text, places in it, and the messages that the compiler attaches to those places.
//
// Stages carry a [Span], two byte offsets, and only a message that is shown pays for a line and column.
package diag

import (
	"fmt"

	"github.com/vkcompute/vkcompute/internal/remedy"
)

// Span is a range of bytes in one file of a [Source]. The zero Span stands for no one place.
type Span struct {
	Start, End uint32
}

// Severity is how much a message matters.
type Severity uint8

// The severities. Off is only a setting of a diagnostic filter.
const (
	Error Severity = iota
	Warning
	Info
	Off
)

// Message is one diagnostic.
type Message struct {
	Severity Severity
	Span     Span
	Text     string
	Notes    []Note
	Cause    remedy.ShaderCause
}

// Note points at another place that explains a message, or gives a hint.
type Note struct {
	Span Span
	Text string
}

// Notef adds a note and returns m.
func (m *Message) Notef(span Span, format string, args ...any) *Message {
	m.Notes = append(m.Notes, Note{span, fmt.Sprintf(format, args...)})
	return m
}

// MaxMessages is how many errors a [List] keeps, and how many other messages.
const MaxMessages = 20

// List collects the messages about one source.
type List struct {
	Source   *Source
	Messages []*Message
	errors   int
	others   int
}

// Errorf adds an error.
func (l *List) Errorf(span Span, format string, args ...any) *Message {
	return l.Addf(Error, span, format, args...)
}

// Addf adds a message, unless there are too many or it repeats the place of the previous error.
func (l *List) Addf(severity Severity, span Span, format string, args ...any) *Message {
	count := &l.others
	if severity == Error {
		count = &l.errors
	}
	if severity == Off || *count >= MaxMessages || l.repeats(severity, span) {
		return &Message{}
	}
	*count++
	m := &Message{Severity: severity, Span: span, Text: fmt.Sprintf(format, args...)}
	l.Messages = append(l.Messages, m)
	return m
}

func (l *List) repeats(severity Severity, span Span) bool {
	if len(l.Messages) == 0 || span == (Span{}) {
		return false
	}
	last := l.Messages[len(l.Messages)-1]
	return last.Severity == severity && last.Span == span
}

// Failed reports whether there is an error.
func (l *List) Failed() bool { return l.errors > 0 }

// Errors counts the errors that were kept.
func (l *List) Errors() int { return l.errors }

// Full reports whether further errors would be dropped, so that a stage may as well stop.
func (l *List) Full() bool { return l.errors >= MaxMessages }
