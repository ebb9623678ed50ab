package casefile

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/trapsidecar"
)

// trapSpec describes an expected trap. What it leaves out may be anything.
type trapSpec struct {
	Kind       string   `json:"kind"`
	Tag        *string  `json:"tag"`
	Address    *uint32  `json:"address"`
	Variable   *string  `json:"variable"`
	Length     *uint32  `json:"length"`
	Line       *int     `json:"line"`
	Column     *int     `json:"column"`
	Invocation []uint32 `json:"invocation"`
	Texel      []int64  `json:"texel"`
	Level      *int64   `json:"level"`
}

var trapKinds = map[string]trapsidecar.Kind{
	"trap": trapsidecar.Explicit, "assert": trapsidecar.Assertion, "bounds": trapsidecar.OutOfBounds,
	"division": trapsidecar.DivisionByZero, "loop": trapsidecar.LoopBudget, "not_finite": trapsidecar.NotFinite,
	"nan_loaded": trapsidecar.NaNLoaded, "race": trapsidecar.DataRace,
	"misaligned_matrix": trapsidecar.MisalignedMatrix, "short_matrix_stride": trapsidecar.ShortMatrixStride,
}

func (want *trapSpec) validate() error {
	if _, ok := trapKinds[want.Kind]; !ok && want.Kind != "" {
		return fmt.Errorf(`the trap's "kind" is %q, and must be one of %s`, want.Kind, strings.Join(slices.Sorted(maps.Keys(trapKinds)), ", "))
	}
	if len(want.Invocation) > 3 {
		return errors.New(`the trap's "invocation" takes at most three numbers`)
	}
	if len(want.Texel) > 3 {
		return errors.New(`the trap's "texel" takes at most three numbers: x, y, and z or the layer`)
	}
	return nil
}

// check judges the outcome of a run.
func (want *trapSpec) check(outcome error) error {
	got, ok := errors.AsType[*trapsidecar.Error](outcome)
	switch {
	case outcome == nil:
		return errors.New("the kernel did not trap")
	case !ok:
		return outcome
	}
	var wrong []error
	if want.Kind != "" && trapKinds[want.Kind] != got.Kind {
		wrong = append(wrong, fmt.Errorf("want a trap of the kind %s", want.Kind))
	}
	if !slices.Equal(want.Invocation, got.Invocation[:len(want.Invocation)]) {
		wrong = append(wrong, differs("invocation", &want.Invocation, got.Invocation))
	}
	if texel := got.Texel(); texel != nil {
		wrong = append(wrong, differs("texel", &want.Texel, texel.Coordinates[:len(want.Texel)]), differs("level", want.Level, texel.Level))
	} else if want.Texel != nil {
		wrong = append(wrong, errors.New("want a trap in a texture"))
	}
	err := errors.Join(append(wrong,
		differs("tag", want.Tag, got.Tag), differs("address", want.Address, got.Address),
		differs("variable", want.Variable, got.Variable), differs("length", want.Length, got.Length),
		differs("line", want.Line, got.Line), differs("column", want.Column, got.Column))...)
	if err != nil {
		return fmt.Errorf("%w\nthe trap was: %w", err, outcome)
	}
	return nil
}

func differs[T any](field string, want *T, got any) error {
	if want == nil || fmt.Sprint(*want) == fmt.Sprint(got) {
		return nil
	}
	return fmt.Errorf("the trap's %s is %v, want %v", field, got, *want)
}
