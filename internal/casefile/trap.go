package casefile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/trapsidecar"
)

// trapSpec describes an expected trap. What it leaves out may be anything.
type trapSpec struct {
	Kind       string         `json:"kind"`
	Tag        *string        `json:"tag"`
	Address    *uint32        `json:"address"`
	Variable   *string        `json:"variable"`
	Length     *uint32        `json:"length"`
	Line       *int           `json:"line"`
	Column     *int           `json:"column"`
	Invocation []uint32       `json:"invocation"`
	Texel      later[[]int64] `json:"texel"`
	Level      later[*int64]  `json:"level"`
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
	err := errors.Join(append(wrong, want.checkTexel(got),
		differs("tag", want.Tag, got.Tag), differs("address", want.Address, got.Address),
		differs("variable", want.Variable, got.Variable), differs("length", want.Length, got.Length),
		differs("line", want.Line, got.Line), differs("column", want.Column, got.Column))...)
	if err != nil {
		return fmt.Errorf("%w\nthe trap was: %w", err, outcome)
	}
	return nil
}

func (want *trapSpec) checkTexel(trap *trapsidecar.Error) error {
	at, atErr := want.Texel.get("expect_trap.texel")
	level, levelErr := want.Level.get("expect_trap.level")
	switch got, malformed := trap.Texel(), cmp.Or(atErr, levelErr); {
	case got == nil && at != nil:
		return errors.New("want a trap in a texture")
	case got == nil:
		return nil
	case malformed != nil:
		return malformed
	case len(at) > len(got.Coordinates):
		return errors.New(`the trap's "texel" takes at most three numbers: x, y, and z or the layer`)
	default:
		return errors.Join(differs("texel", &at, got.Coordinates[:len(at)]), differs("level", level, got.Level))
	}
}

func differs[T any](field string, want *T, got any) error {
	if want == nil || fmt.Sprint(*want) == fmt.Sprint(got) {
		return nil
	}
	return fmt.Errorf("the trap's %s is %v, want %v", field, got, *want)
}
