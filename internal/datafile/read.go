package datafile

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/spirv"
)

// Format is a way to keep a buffer in a file.
type Format uint8

// The formats. All the text formats are read alike, and differ in the separator that is written.
const (
	Raw Format = iota
	NPY
	Text
	CSV
	TSV
	// Unknown is for a pipe, which has no extension. It is read by what it holds, and never written.
	Unknown
)

// FormatOf goes by the extension of path.
func FormatOf(path string) Format {
	return map[string]Format{".npy": NPY, ".txt": Text, ".csv": CSV, ".tsv": TSV}[strings.ToLower(filepath.Ext(path))]
}

// Data is a buffer that was read.
type Data struct {
	Bytes []byte
	// Notes says what was skipped, converted or filled in. Each is a phrase that follows the source's name.
	Notes []string
}

func (d *Data) notef(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
}

// Source says how to read a file.
type Source struct {
	// Buffer is the name of the buffer to fill. A column of that name is read alone.
	Buffer string
	// Path is the file as the user named it, for advice.
	Path   string
	Format Format
	// Columns is the title of the column to read, or several with commas between them. It may be empty.
	Columns string
}

// Decode reads the contents of a file. The result may share their memory.
func (l *Layout) Decode(source Source, contents []byte) (Data, error) {
	format := source.Format
	if format == Unknown || format == Raw && source.Columns != "" {
		format = l.detect(source, contents)
	}
	switch format {
	case Raw:
		return l.decodeRaw(contents)
	case NPY:
		return l.decodeNPY(source, contents)
	default:
		return l.decodeText(source, contents)
	}
}

func (l *Layout) decodeText(source Source, contents []byte) (Data, error) {
	text, err := ToUTF8(contents)
	if err != nil {
		return Data{}, err
	}
	text = typography.Replace(text)
	// An editor curls the quotes around cells. If the file makes no sense that way, they are part of a cell's text.
	straight := straightQuotes.Replace(text)
	data, err := l.readText(source, straight)
	if err != nil && straight != text {
		if asWritten, err := l.readText(source, text); err == nil {
			return asWritten, nil
		}
	}
	return data, err
}

// readText reads a file of numbers alone as a table, which is forgiving about their arrangement. One that has
// other things too is read as a sheet, if its header says which columns to take.
func (l *Layout) readText(source Source, text string) (Data, error) {
	p := l.newPicker(source)
	data, picked, tableErr := l.readTable(p, text)
	if picked && tableErr == nil {
		return data, nil
	}
	s, err := findSheet(p, text)
	switch usable := tableErr == nil && source.Columns == ""; {
	case usable && s != nil && s.columns != nil && err == nil:
		return s.readOr(l, data)
	case usable:
		return data, nil
	case err != nil:
		return Data{}, err
	case s != nil && s.columns != nil:
		return s.read(l)
	case s == nil && source.Columns != "":
		return Data{}, p.errUnpicked(nil)
	case source.Columns != "":
		return Data{}, p.errUnpicked(s.titles)
	case s != nil && s.hasText():
		if s.titles[0] == "" {
			return Data{}, fmt.Errorf("%w. Or %s", tableErr, p.howToPick(s.titles))
		}
		fault, _ := remedy.Split(tableErr)
		return Data{}, fmt.Errorf("%s, and %w", fault, p.errUnpicked(s.titles))
	}
	return Data{}, tableErr
}

// readOr is for a file that can also be read whole, as a table, although the heading picks columns.
func (s *sheet) readOr(l *Layout, whole Data) (Data, error) {
	named, err := s.read(l)
	switch {
	case err != nil && !s.hasSeveralColumns(), err == nil && bytes.Equal(named.Bytes, whole.Bytes):
	case err != nil && s.mayBeProse():
		whole.notef("has titles on line %d that do not fit its rows, so all its columns are read", s.heading.number)
	case s.commented:
		whole.notef("has a comment on line %d that may name its columns, which are read in order. If that is not meant, %s",
			s.heading.number, s.howToPick(s.titles))
	default:
		return named, err
	}
	return whole, nil
}

// ParseList reads numbers with commas or spaces between them, as typed on a command line.
func (l *Layout) ParseList(list string) (Data, error) {
	var numbers []string
	list = strings.TrimSuffix(strings.TrimSpace(blankBrackets.Replace(list)), ",")
	for i, cell := range strings.Split(list, ",") {
		fields := strings.Fields(cell)
		if len(fields) == 0 && list != "" {
			return Data{}, fmt.Errorf("item %d of the list is empty", i+1)
		}
		numbers = append(numbers, fields...)
	}
	return l.FromNumbers(numbers)
}

// FromNumbers reads one number from each string.
func (l *Layout) FromNumbers(numbers []string) (Data, error) {
	for _, text := range numbers {
		if !isNumber(text) { // before the count, which is beside the point if this is no list of numbers
			return Data{}, fmt.Errorf("%s is not a number", excerpt(text))
		}
	}
	f, err := l.newFill(len(numbers))
	if err != nil {
		return Data{}, err
	}
	for i, text := range numbers {
		if err := f.parse(i, text); err != nil {
			return Data{}, l.at(i, err)
		}
	}
	return f.Data, nil
}

// at adds the place of number i to err.
func (l *Layout) at(i int, err error) error {
	if path := l.Path(i); path != "" {
		return fmt.Errorf("at %s: %w", path, err)
	}
	return err
}

func isNumber(text string) bool {
	_, err := Scalar{spirv.Float, 8}.parse(text)
	return !errors.Is(err, errSyntax)
}

func (l *Layout) decodeRaw(contents []byte) (Data, error) {
	data, size := Data{Bytes: contents}, uint64(len(contents))
	looks := ""
	if kind := recognise(contents); kind != "" {
		looks = fmt.Sprintf("; it looks like %s, but only .npy, .txt, .csv and .tsv files are read as numbers", kind)
		data.notef("is read as raw bytes%s", looks)
	}
	want, err := l.Size(l.Elements(len(contents)))
	switch {
	case err != nil:
		return Data{}, err
	case size == want:
		return data, nil
	case l.tail != nil && size > want && l.tail.elem.Kind == spirv.Uint: // bytes packed into words
		want += uint64(l.tail.Stride)
	case l.tail != nil:
		return Data{}, fmt.Errorf("%d raw bytes do not end on an element of %s, which takes %d bytes with its padding%s",
			size, l.root.Name, l.tail.Stride, looks)
	case size > want || l.root.Kind != spirv.Array && l.Count(len(contents)) < int(l.root.count):
		return Data{}, fmt.Errorf("got %d raw bytes, but %s takes %d%s", size, l.root.Name, want, looks)
	}
	data.notef("has %d bytes, and is filled with zeros to %d", size, want)
	data.Bytes = append(slices.Clip(contents), make([]byte, want-size)...)
	return data, nil
}
