package casefile

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/internal/datafile"
	"github.com/vkcompute/vkcompute/spirv"
)

// expectation is what the first count numbers of a buffer must be after the run.
type expectation struct {
	buffer *buffer
	layout *datafile.Layout
	want   []byte
	count  int
	tolerance
}

type tolerance struct{ abs, rel float64 }

// checker is an expectation about a buffer or a texture.
type checker interface{ check() error }

func (s *expectSpec) build(module *spirv.Module, buffers []*buffer, textures []*image, listed []textureSpec) (checker, error) {
	switch {
	case s.Base64 == nil && s.Values == nil:
		return nil, errors.New(`it needs "base64" or "values"`)
	case s.Abs < 0 || s.Rel < 0:
		return nil, errors.New(`"abs" and "rel" cannot be negative`)
	}
	for _, t := range textures {
		if s.names(t.binding) {
			return s.ofTexture(t)
		}
	}
	e, err := s.ofBuffer(module, buffers)
	if err != nil && s.Name != "" && slices.ContainsFunc(listed, func(t textureSpec) bool { return t.Name == s.Name }) {
		err = fmt.Errorf("the entry point uses no texture %q, so there is nothing to check", s.Name)
	}
	return e, err
}

func (s *expectSpec) ofBuffer(module *spirv.Module, buffers []*buffer) (checker, error) {
	binding, label, err := s.locate(module)
	if err != nil {
		return nil, err
	}
	e := &expectation{buffer: findBuffer(buffers, label), tolerance: tolerance{s.Abs, s.Rel}}
	if e.buffer == nil {
		return nil, fmt.Errorf(`%s is not in "buffers"`, label)
	}
	if e.layout, err = s.layout(binding); err != nil {
		return nil, err
	}
	if e.want, e.count, err = s.decode(binding); err != nil {
		return nil, err
	}
	if s.Base64 != nil {
		e.count = e.layout.Count(len(e.want))
		if size, _ := e.layout.Size(e.layout.Elements(len(e.want))); size < uint64(len(e.want)) {
			return nil, fmt.Errorf(`the %d bytes of "base64" do not end on an element`, len(e.want))
		}
	}
	if held := e.layout.Count(len(e.buffer.data)); e.count > held || e.count == 0 && held > 0 {
		return nil, fmt.Errorf("it expects %d numbers, and %s holds %d", e.count, label, held)
	}
	return e, nil
}

const mismatchesShown = 4

func (e *expectation) check() error {
	var shown strings.Builder
	wrong := 0
	for i := range e.count {
		s, offset := e.layout.Locate(i)
		got, want := s.Bits(e.buffer.data[offset:]), s.Bits(e.want[offset:])
		if e.accepts(s, got, want) {
			continue
		}
		if wrong++; wrong <= mismatchesShown {
			fmt.Fprintf(&shown, "\n%s%s is %s, want %s", e.buffer.label, e.layout.Path(i), s.Append(nil, got), s.Append(nil, want))
			if s.Kind != spirv.Float && max(got, want) > math.MaxUint16 {
				fmt.Fprintf(&shown, " (%#x, want %#x)", got, want)
			}
		}
	}
	return e.verdict(e.buffer.label, wrong, fmt.Sprint(e.count, " numbers"), shown.String())
}

func (e tolerance) verdict(label string, wrong int, total, shown string) error {
	if wrong == 0 {
		return nil
	}
	if e.abs > 0 || e.rel > 0 {
		total += fmt.Sprintf(" by more than abs %g and rel %g", e.abs, e.rel)
	}
	return fmt.Errorf("%s differs in %d of %s%s", label, wrong, total, shown)
}

// accepts is |got - want| <= abs + rel * |want|. An infinity needs the same infinity, and a NaN any NaN.
func (e tolerance) accepts(s datafile.Scalar, gotBits, wantBits uint64) bool {
	got, want := s.Float(gotBits), s.Float(wantBits)
	switch {
	case gotBits == wantBits:
		return true
	case math.IsNaN(want):
		return math.IsNaN(got)
	case math.IsInf(want, 0):
		return false
	}
	distance := math.Abs(got - want)
	if s.Kind != spirv.Float && (got < 0) == (want < 0) { // 64-bit integers may differ by less than float64 can see
		distance = float64(max(gotBits, wantBits) - min(gotBits, wantBits))
	}
	return distance <= e.abs+e.rel*math.Abs(want)
}
