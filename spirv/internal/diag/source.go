package diag

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Source is the text of one file. It is not safe for concurrent use.
type Source struct {
	File string
	// Text is UTF-8 without a byte order mark.
	Text string

	lineStarts []uint32
	// The previous answer of Position, so that many places on one long line cost linear time in all.
	lastOffset uint32
	lastLine   int
	lastColumn int
}

// NewSource drops a byte order mark and converts UTF-16, with or without one.
func NewSource(file, text string) *Source {
	if len(text) >= 2 && len(text)%2 == 0 {
		switch {
		case text[:2] == "\xff\xfe", text[0] != 0 && text[1] == 0 && strings.Count(text, "\x00") > len(text)/3:
			text = decodeUTF16(text, 0)
		case text[:2] == "\xfe\xff", text[0] == 0 && text[1] != 0 && strings.Count(text, "\x00") > len(text)/3:
			text = decodeUTF16(text, 1)
		}
	}
	return &Source{File: file, Text: strings.TrimPrefix(text, "\ufeff")}
}

func decodeUTF16(text string, lowByte int) string {
	units := make([]uint16, len(text)/2)
	for i := range units {
		units[i] = uint16(text[2*i+lowByte]) | uint16(text[2*i+1-lowByte])<<8
	}
	return string(utf16.Decode(units))
}

// Slice returns the text of a span.
func (s *Source) Slice(span Span) string { return s.Text[span.Start:span.End] }

// Position returns the line and the column, in characters, where a span starts. Both count from 1.
func (s *Source) Position(span Span) (line, column int) {
	line = s.lineOf(span.Start)
	switch {
	case line != s.lastLine:
		column = 1 + utf8.RuneCountInString(s.Text[s.lineStarts[line-1]:span.Start])
	case span.Start >= s.lastOffset:
		column = s.lastColumn + utf8.RuneCountInString(s.Text[s.lastOffset:span.Start])
	default:
		column = s.lastColumn - utf8.RuneCountInString(s.Text[span.Start:s.lastOffset])
	}
	s.lastOffset, s.lastLine, s.lastColumn = span.Start, line, column
	return line, column
}

// Excerpt splits the line on which a span starts into the parts before, in and after the span.
// It stops at about maxExcerpt bytes after the span's start.
func (s *Source) Excerpt(span Span) (before, marked, after string) {
	const maxExcerpt = 1024
	line := s.lineOf(span.Start)
	end := span.Start
	for int(end) < len(s.Text) && end < span.Start+maxExcerpt && LineBreak(s.Text[end:]) == 0 {
		end++
	}
	split := min(max(span.End, span.Start), end)
	return s.Text[s.lineStarts[line-1]:span.Start], s.Text[span.Start:split], s.Text[split:end]
}

func (s *Source) lineOf(offset uint32) int {
	if s.lineStarts == nil {
		s.lineStarts = append(make([]uint32, 0, len(s.Text)/32+1), 0)
		for i := 0; i < len(s.Text); i++ {
			if c := s.Text[i]; c > '\r' && c < utf8.RuneSelf {
				continue
			}
			if n := LineBreak(s.Text[i:]); n > 0 {
				i += n - 1
				s.lineStarts = append(s.lineStarts, uint32(i+1))
			}
		}
	}
	line, _ := slices.BinarySearch(s.lineStarts, offset+1)
	return line
}

// LineBreak returns the length of the WGSL line break that text, which is not empty, starts with, or 0.
func LineBreak(text string) int {
	switch c := text[0]; {
	case c == '\r' && strings.HasPrefix(text, "\r\n"), c == 0xc2 && strings.HasPrefix(text, "\u0085"):
		return 2
	case c >= '\n' && c <= '\r':
		return 1
	case c == 0xe2 && (strings.HasPrefix(text, "\u2028") || strings.HasPrefix(text, "\u2029")):
		return 3
	}
	return 0
}
