// Package canon reads canonical JSON: no white space, and every object with exactly the expected fields in the
// expected order.
//
// It exists because encoding/json makes a whole struct from each "{}" in a list, so a small file could ask for
// gigabytes, and because vyre spells bytes as lists of numbers. Here memory stays in proportion to the input.
//
// The first error sticks: later reads do nothing and give zeros.
package canon

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"unicode/utf8"
)

const maxDepth = 1000

// Reader is a position in a document.
type Reader struct {
	data  []byte
	at    int
	depth int
	field string // the latest field, for messages
	err   error
}

// Read calls read to take one value from data, and checks that nothing follows it.
func Read(data []byte, read func(*Reader)) error {
	r := &Reader{data: data}
	read(r)
	if r.at < len(data) {
		r.Failf("expected the end")
	}
	return r.err
}

// Failf records an error at the current position, unless there is one already.
func (r *Reader) Failf(format string, args ...any) {
	if r.err != nil {
		return
	}
	place := fmt.Sprintf("byte %d", r.at)
	if r.field != "" {
		place += fmt.Sprintf(", at or after field %q", r.field)
	}
	r.err = fmt.Errorf("%s (%s)", fmt.Sprintf(format, args...), place)
	r.at = len(r.data)
}

// Next gives the next byte without taking it, or 0 at the end.
func (r *Reader) Next() byte {
	if r.at < len(r.data) {
		return r.data[r.at]
	}
	return 0
}

func (r *Reader) take(text string) bool {
	end := r.at + len(text)
	if end > len(r.data) || string(r.data[r.at:end]) != text {
		return false
	}
	r.at = end
	return true
}

func (r *Reader) expect(text string) {
	if !r.take(text) {
		r.Failf("expected %s", text)
	}
}

func (r *Reader) open(bracket string) {
	r.expect(bracket)
	if r.depth++; r.depth > maxDepth {
		r.Failf("nested more than %d deep", maxDepth)
	}
}

func (r *Reader) close(bracket string) {
	r.expect(bracket)
	r.depth--
}

// Object reads an object, whose fields read takes with [Reader.Field].
func (r *Reader) Object(read func()) {
	r.open("{")
	if r.err == nil {
		read()
	}
	r.close("}")
}

// Field takes the next field's name, leaving the reader at its value.
func (r *Reader) Field(name string) *Reader {
	if r.err != nil {
		return r
	}
	first := r.data[r.at-1] == '{'
	found := (first || r.take(",")) && r.take(`"`) && r.take(name) && r.take(`":`)
	if !found {
		r.Failf("expected the field %q", name)
	}
	r.field = name
	return r
}

// SkipFields passes over fields whose values do not matter.
func (r *Reader) SkipFields(names ...string) {
	for _, name := range names {
		r.Field(name).Skip()
	}
}

// Key takes the name of an object's only field, as in an enum that carries data.
func (r *Reader) Key() string {
	name := r.Text()
	r.expect(":")
	return name
}

// List calls read for each element, of which there may be at most limit.
func (r *Reader) List(limit int, read func()) {
	r.open("[")
	for count := 0; r.err == nil && r.Next() != ']'; count++ {
		if count > 0 {
			r.expect(",")
		}
		if count == limit {
			r.Failf("a list has more than the limit of %d elements", limit)
			break
		}
		read()
	}
	r.close("]")
}

// Tuple reads a list of exactly so many elements.
func (r *Reader) Tuple(length int, read func(i int)) {
	count := 0
	r.List(length, func() {
		read(count)
		count++
	})
	if count != length {
		r.Failf("expected %d elements", length)
	}
}

// Null takes a null if one is next.
func (r *Reader) Null() bool { return r.take("null") }

func (r *Reader) Bool() bool {
	if r.take("true") {
		return true
	}
	r.expect("false")
	return false
}

// Uint reads a whole number no greater than limit.
func (r *Reader) Uint(limit uint64) uint64 {
	start, value := r.at, uint64(0)
	for ; r.at < len(r.data) && r.data[r.at]-'0' <= 9; r.at++ {
		digit := uint64(r.data[r.at] - '0')
		if value > limit/10 || digit > limit-value*10 {
			r.Failf("a number is above %d", limit)
			return 0
		}
		value = value*10 + digit
	}
	if r.at == start || r.data[start] == '0' && r.at > start+1 {
		r.Failf("expected a whole number")
		return 0
	}
	return value
}

func (r *Reader) Uint32() uint32 { return uint32(r.Uint(math.MaxUint32)) }

func (r *Reader) Uint64() uint64 { return r.Uint(math.MaxUint64) }

// Triple reads the three axes of a size.
func (r *Reader) Triple() (axes [3]uint32) {
	r.Tuple(len(axes), func(i int) { axes[i] = r.Uint32() })
	return axes
}

func (r *Reader) Float() float64 {
	start := r.at
	for c := r.Next(); c-'0' <= 9 || c == '-' || c == '+' || c == '.' || c == 'e' || c == 'E'; c = r.Next() {
		r.at++
	}
	value, err := strconv.ParseFloat(string(r.data[start:r.at]), 64)
	if err != nil {
		r.Failf("expected a finite number")
		return 0
	}
	return value
}

func (r *Reader) Text() string {
	quoted := r.quoted()
	if r.err != nil {
		return ""
	}
	if !utf8.Valid(quoted) {
		r.Failf("a string is not UTF-8")
		return ""
	}
	if bytes.IndexByte(quoted, '\\') < 0 {
		return string(quoted[1 : len(quoted)-1])
	}
	var text string
	if err := json.Unmarshal(quoted, &text); err != nil {
		r.Failf("a string has a bad escape")
	}
	return text
}

func (r *Reader) quoted() []byte {
	start := r.at
	r.expect(`"`)
	for ; r.at < len(r.data) && r.data[r.at] >= ' ' && r.data[r.at] != '"'; r.at++ {
		if r.data[r.at] == '\\' && r.at+1 < len(r.data) {
			r.at++
		}
	}
	r.expect(`"`)
	return r.data[start:r.at]
}

// Bytes reads a list of numbers from 0 to 255.
func (r *Reader) Bytes() []byte {
	rest := r.data[r.at:]
	end := max(bytes.IndexByte(rest, ']'), 0)
	values := make([]byte, 0, bytes.Count(rest[:end], []byte{','})+1)
	r.List(math.MaxInt, func() { values = append(values, byte(r.Uint(math.MaxUint8))) })
	return values
}

// Skip passes over any value.
func (r *Reader) Skip() {
	switch r.Next() {
	case '{':
		r.Object(func() {
			for more := r.Next() != '}'; more; more = r.take(",") {
				r.quoted()
				r.expect(":")
				r.Skip()
			}
		})
	case '[':
		r.List(math.MaxInt, r.Skip)
	case '"':
		r.quoted()
	case 't', 'f':
		r.Bool()
	case 'n':
		r.expect("null")
	default:
		r.Float()
	}
}

// Choice reads a string that must be one of the keys of choices.
func Choice[T any](r *Reader, choices map[string]T) T {
	name := r.Text()
	choice, known := choices[name]
	if !known {
		r.Failf("%.60q is not a known choice", name)
	}
	return choice
}
