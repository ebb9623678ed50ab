package diag

import "sort"

// Source is all the files of a shader. Each has a range of offsets of its own, so a [Span] also says which file it is in.
// It is not safe for concurrent use, but for Slice.
type Source struct {
	files []*File
	size  int
}

// Position is a place as people name it. Line and Column count from 1, and Column counts characters.
type Position struct {
	File         string
	Line, Column int
}

// Add takes in a file's text, which comes from [Decode].
func (s *Source) Add(name, text string) *File {
	// The offset just past a file's end is that file's too.
	f := &File{Name: name, Text: text, Base: uint32(s.size + len(s.files))}
	s.files, s.size = append(s.files, f), s.size+len(text)
	return f
}

// Size counts the bytes of all files.
func (s *Source) Size() int { return s.size }

// Files counts the files.
func (s *Source) Files() int { return len(s.files) }

// Name is that of the first file, which is the one that imports the others.
func (s *Source) Name() string { return s.files[0].Name }

// FileOf finds the file that a span is in.
func (s *Source) FileOf(span Span) *File {
	if len(s.files) == 1 {
		return s.files[0]
	}
	return s.files[sort.Search(len(s.files), func(i int) bool { return s.files[i].Base > span.Start })-1]
}

// Slice returns the text of a span.
func (s *Source) Slice(span Span) string {
	f := s.FileOf(span)
	return f.Text[span.Start-f.Base : span.End-f.Base]
}

// Position says where a span starts.
func (s *Source) Position(span Span) Position {
	f := s.FileOf(span)
	return f.position(span.Start - f.Base)
}

// Excerpt splits the line on which a span starts into the parts before, in and after the span.
func (s *Source) Excerpt(span Span) (before, marked, after string) {
	f := s.FileOf(span)
	return f.excerpt(span.Start-f.Base, max(span.End, span.Start)-f.Base)
}
