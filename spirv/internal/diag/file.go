package diag

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// File is one text of a [Source].
type File struct {
	Name string
	// Text is UTF-8 without a byte order mark.
	Text string
	// Base is the offset that spans give to the start of Text.
	Base uint32

	markers    []lineMarker
	lineStarts []uint32
	// The previous answer of position, so that many places on one long line cost linear time in all.
	lastOffset uint32
	lastLine   int
	lastColumn int
}

// lineMarker is a C preprocessor's note, at an offset in Text, of where the next line came from.
type lineMarker struct {
	offset uint32
	file   string
	line   int
}

// Mark says that the line after the one with an offset in Text is a given line of another file. Offsets must come in
// order. An empty name keeps the last.
func (f *File) Mark(offset uint32, file string, line int) {
	if file == "" {
		if file = f.Name; len(f.markers) > 0 {
			file = f.markers[len(f.markers)-1].file
		}
	}
	f.markers = append(f.markers, lineMarker{offset, file, line})
}

// Decode drops a byte order mark and converts UTF-16, with or without one.
func Decode(text string) string {
	if len(text) >= 2 && len(text)%2 == 0 {
		switch {
		case text[:2] == "\xff\xfe", text[0] != 0 && text[1] == 0 && strings.Count(text, "\x00") > len(text)/3:
			text = decodeUTF16(text, 0)
		case text[:2] == "\xfe\xff", text[0] == 0 && text[1] != 0 && strings.Count(text, "\x00") > len(text)/3:
			text = decodeUTF16(text, 1)
		}
	}
	return strings.TrimPrefix(text, "\ufeff")
}

func decodeUTF16(text string, lowByte int) string {
	units := make([]uint16, len(text)/2)
	for i := range units {
		units[i] = uint16(text[2*i+lowByte]) | uint16(text[2*i+1-lowByte])<<8
	}
	return string(utf16.Decode(units))
}

func (f *File) position(offset uint32) Position {
	line := f.lineOf(offset)
	var column int
	switch {
	case line != f.lastLine:
		column = 1 + utf8.RuneCountInString(f.Text[f.lineStarts[line-1]:offset])
	case offset >= f.lastOffset:
		column = f.lastColumn + utf8.RuneCountInString(f.Text[f.lastOffset:offset])
	default:
		column = f.lastColumn - utf8.RuneCountInString(f.Text[offset:f.lastOffset])
	}
	f.lastOffset, f.lastLine, f.lastColumn = offset, line, column

	above := sort.Search(len(f.markers), func(i int) bool { return f.markers[i].offset >= f.lineStarts[line-1] })
	if above == 0 {
		return Position{f.Name, line, column}
	}
	marker := f.markers[above-1]
	return Position{marker.file, max(1, marker.line+line-f.lineOf(marker.offset)-1), column}
}

// excerpt stops at about maxExcerpt bytes after start.
func (f *File) excerpt(start, end uint32) (before, marked, after string) {
	const maxExcerpt = 1024
	line, stop := f.lineOf(start), start
	for int(stop) < len(f.Text) && stop < start+maxExcerpt && LineBreak(f.Text[stop:]) == 0 {
		stop++
	}
	end = min(end, stop)
	return f.Text[f.lineStarts[line-1]:start], f.Text[start:end], f.Text[end:stop]
}

func (f *File) lineOf(offset uint32) int {
	if f.lineStarts == nil {
		f.lineStarts = append(make([]uint32, 0, len(f.Text)/32+1), 0)
		for i := 0; i < len(f.Text); i++ {
			if c := f.Text[i]; c > '\r' && c < utf8.RuneSelf {
				continue
			}
			if n := LineBreak(f.Text[i:]); n > 0 {
				i += n - 1
				f.lineStarts = append(f.lineStarts, uint32(i+1))
			}
		}
	}
	line, _ := slices.BinarySearch(f.lineStarts, offset+1)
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
