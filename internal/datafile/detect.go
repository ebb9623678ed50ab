package datafile

import (
	"bytes"
	"slices"
	"strings"
)

// sampleBytes is how much of a file is looked at to tell its kind.
const sampleBytes = 4096

const numbersInText = "numbers in text"

// detect tells the format of a pipe. Text that is no table, such as prose whose letters a kernel counts, is raw bytes.
func (l *Layout) detect(source Source, contents []byte) Format {
	switch {
	case IsNPY(contents):
		return NPY
	case source.Columns != "", recognise(contents) == numbersInText:
		return Text
	}
	text, isText := sample(contents)
	if !isText {
		return Raw
	}
	if s, _ := findSheet(l.newPicker(source), text); s != nil && s.columns != nil && strings.Contains(text, "\n") {
		return Text
	}
	return Raw
}

// sample gives the start of a file, if that is text.
func sample(contents []byte) (text string, isText bool) {
	start := contents[:min(len(contents), sampleBytes)]
	if !bytes.HasPrefix(start, []byte("\xff\xfe")) && !bytes.HasPrefix(start, []byte("\xfe\xff")) && bytes.IndexByte(start, 0) >= 0 {
		return "", false // without its mark, UTF-16 looks like small integers
	}
	text, err := ToUTF8(start)
	text = straightQuotes.Replace(typography.Replace(text))
	return text, err == nil && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' })
}

// recognise names a format that is seldom meant as raw bytes.
func recognise(contents []byte) string {
	if text, isText := sample(contents); isText && holdsNumbers(text) {
		return numbersInText
	}
	return binaryKind(contents)
}

func binaryKind(contents []byte) string {
	switch {
	case IsNPY(contents):
		return "a NumPy .npy file"
	case bytes.HasPrefix(contents, []byte("PK\x03\x04")):
		return "a zip archive, such as .npz or .xlsx"
	case bytes.HasPrefix(contents, []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")):
		return "an .xls workbook"
	case bytes.HasPrefix(contents, []byte("\x1f\x8b\x08")):
		return "a gzip archive"
	case bytes.HasPrefix(contents, []byte("\x89PNG\r\n\x1a\n")):
		return "a PNG image, which is for a texture"
	case bytes.HasPrefix(contents, []byte("\xff\xd8\xff\xe0")), bytes.HasPrefix(contents, []byte("\xff\xd8\xff\xe1")): // JFIF and EXIF
		return "a JPEG image, which is for a texture"
	}
	return ""
}

// holdsNumbers says whether text is mostly numbers, or rows of cells with some.
func holdsNumbers(text string) bool {
	lines := splitLines(text)
	isValue := looksLikeValue
	if !strings.Contains(text, "\n") { // a few raw bytes may well spell "333?"
		isValue = isNumber
	}
	numbers, others, rowsWithNumbers := 0, 0, 0
	for i, ln := range lines {
		all := words(ln.text)
		count := len(all)
		strays := len(slices.DeleteFunc(all, isValue))
		if i > 0 || strays < count || len(lines) == 1 { // a header does not count
			numbers, others = numbers+count-strays, others+strays
		}
		if strays < count && strings.ContainsAny(strings.ReplaceAll(ln.text, ", ", ""), ",;\t|") {
			rowsWithNumbers++
		}
	}
	return numbers > 0 && (numbers >= others || 2*rowsWithNumbers >= max(len(lines), 2))
}

// HoldsNumbers says whether a file is numbers in text.
func HoldsNumbers(contents []byte) bool { return recognise(contents) == numbersInText }
