// Package casefile reads and runs shader test cases, which are kept one to a line in JSON Lines files.
// docs/cli.md defines the format. People store these files, so a field never changes its meaning, and unknown
// fields are ignored, with a warning if they look like a slip.
//
// [Load] turns every line into a [Case], a malformed line too: that one fails when it is run, and hides no other.
// A verdict case needs only the compiler; an execution case runs on the [Runner]'s device.
package casefile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strings"

	"github.com/vkcompute/vkcompute/internal/override"
	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/spirv"
)

// Case is one line of a case file.
type Case struct {
	// Name is "(unnamed)" if the line gives none.
	Name string
	File string
	Line int
	// Source is the WGSL, or the bytes of SPIR-V.
	Source string
	// Options holds the file name, entry point, constants and modes that the case asks for.
	Options spirv.Options
	// Warnings says why the case may check less than it seems to.
	Warnings []string

	spec      spec
	isSPIRV   bool
	malformed error
}

// String gives the place and name of the case.
func (c *Case) String() string { return fmt.Sprintf("%s:%d: %s", c.File, c.Line, c.Name) }

// NeedsDevice says whether c is a well-formed execution case.
func (c *Case) NeedsDevice() bool { return c.malformed == nil && c.spec.executes() }

// ShaderPath is the file from whose folder the shader's imports start: its own, or else the case file.
func (c *Case) ShaderPath() string { return cmp.Or(c.Options.File, c.File) }

// LinkWith gives a WGSL case the Root, Packages and Defines of options. Its own "defines" come first.
func (c *Case) LinkWith(options spirv.Options) {
	if c.isSPIRV {
		return
	}
	defines := map[string]string{}
	maps.Copy(defines, options.Defines)
	maps.Copy(defines, c.Options.Defines)
	c.Options.Root, c.Options.Packages, c.Options.Defines = options.Root, options.Packages, defines
}

type spec struct {
	Name      string         `json:"name"`
	WGSL      *string        `json:"wgsl"`
	WGSLFile  string         `json:"wgsl_file"`
	SPIRVFile string         `json:"spirv_file"`
	Defines   map[string]any `json:"defines"`
	Requires  []string       `json:"requires"`
	Strict    *bool          `json:"strict"`

	Valid       *bool  `json:"valid"`
	ExpectError string `json:"expect_error"`
	Line        any    `json:"line"` // advisory

	Workgroups []uint32             `json:"workgroups"`
	Threads    []uint32             `json:"threads"`
	Entry      string               `json:"entry"`
	Constants  map[string]any       `json:"constants"`
	Checked    *bool                `json:"checked"`
	Finite     *bool                `json:"finite"`
	Races      *bool                `json:"races"`
	Precise    *bool                `json:"precise"`
	LoopBudget uint32               `json:"loop_budget"`
	Buffers    []bufferSpec         `json:"buffers"`
	Textures   later[[]textureSpec] `json:"textures"`
	Samplers   later[[]samplerSpec] `json:"samplers"`
	Expect     []expectSpec         `json:"expect"`
	ExpectTrap *trapSpec            `json:"expect_trap"`
}

func (s *spec) executes() bool { return s.Workgroups != nil || s.Threads != nil }

// variable names one of the shader's bindings.
type variable struct {
	Group   uint32  `json:"group"`
	Binding *uint32 `json:"binding"`
	Name    string  `json:"name"`
}

// contents names a buffer or a texture, and gives bytes or numbers for it.
type contents struct {
	variable
	Base64 *string `json:"base64"`
	Type   string  `json:"type"`
	Values []any   `json:"values"`
}

type bufferSpec struct {
	contents
	Size     *uint64 `json:"size"`
	Elements *uint64 `json:"elements"`
}

type expectSpec struct {
	contents
	Abs   float64        `json:"abs"`
	Rel   float64        `json:"rel"`
	Level later[*uint32] `json:"level"`
}

// parse fills in c from a line. read fetches the shader file that the line may name.
func (c *Case) parse(line string, read func(name string) (source, path string, err error)) error {
	var value json.RawMessage
	if err := json.NewDecoder(strings.NewReader(line)).Decode(&value); err != nil {
		return explainJSON(err)
	}
	var r reviewer
	s := &c.spec
	err := decodeExactly(r.review(value, reflect.TypeFor[spec](), ""), s)
	if s.executes() && s.Expect != nil && len(s.Expect) == 0 && s.ExpectTrap == nil {
		r.warnf(`"expect" is empty, so the case checks no result. Fix: list a buffer and its values`)
	}
	if s.SPIRVFile != "" && (s.WGSL != nil || s.WGSLFile != "") {
		r.warnf(`"spirv_file" is ignored, since the case has WGSL too. Fix: give it one shader`)
	}
	c.Warnings = r.warnings
	if s.Name != "" {
		c.Name = s.Name
	}
	if err != nil {
		return explainJSON(err)
	}
	if strings.TrimSpace(line[len(value):]) != "" {
		return errors.New("text follows the case. Fix: write one JSON object on each line, with no comma after it")
	}
	if err := s.validate(); err != nil {
		return err
	}
	c.Options = spirv.Options{Entry: s.Entry, LoopBudget: s.LoopBudget}
	c.Options = c.optionsWith(Modes{})
	c.Options.Strict = either(s.Strict, !s.executes())
	constants, err := parseValues("constant", s.Constants)
	if err != nil {
		return err
	}
	c.Options.Constants, c.Options.Integers = override.Split(constants)
	if c.Options.Defines, err = parseDefines(s.Defines); err != nil {
		return err
	}
	if s.WGSL != nil {
		c.Source = *s.WGSL
		return nil
	}
	if c.Source, c.Options.File, err = read(cmp.Or(s.WGSLFile, s.SPIRVFile)); err != nil {
		return err
	}
	c.isSPIRV = s.WGSLFile == "" || spirvcode.HasMagic([]byte(c.Source))
	if c.isSPIRV {
		return c.settleForSPIRV()
	}
	return nil
}

func decodeExactly(value []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber() // float64 would spoil 64-bit integers
	return decoder.Decode(into)
}

// settleForSPIRV refuses the fields that would have no effect.
func (c *Case) settleForSPIRV() error {
	o := &c.Options
	o.Strict = either(c.spec.Strict, false)
	if o.Strict || o.Checked || o.Finite || o.Races || o.Precise || o.LoopBudget != 0 || o.Defines != nil {
		return errors.New(`"strict", "checked", "finite", "races", "precise", "loop_budget" and "defines" need WGSL, and the shader is SPIR-V`)
	}
	return nil
}

// Modes are the compiler's options that a whole run of cases can turn on.
type Modes struct{ Checked, Finite, Races, Precise bool }

// optionsWith adds to a WGSL case's options each of the modes for which it has no field of its own.
func (c *Case) optionsWith(modes Modes) spirv.Options {
	o, s := c.Options, &c.spec
	o.Checked = o.Checked || either(s.Checked, modes.Checked)
	o.Finite = o.Finite || either(s.Finite, modes.Finite)
	o.Races = o.Races || either(s.Races, modes.Races)
	o.Precise = o.Precise || either(s.Precise, modes.Precise)
	return o
}

func either(field *bool, otherwise bool) bool {
	if field == nil {
		return otherwise
	}
	return *field
}

// embeddedNames are in the decoder's paths to fields, and not in the file.
var embeddedNames = strings.NewReplacer("contents.", "", "variable.", "")

func explainJSON(err error) error {
	mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err)
	if !ok || mismatch.Field == "" {
		if ok {
			err = fmt.Errorf("found a JSON %s", mismatch.Value)
		}
		if text := err.Error(); strings.Contains(text, "character 'N'") || strings.Contains(text, "character 'I'") {
			return fmt.Errorf(`%w. Fix: JSON has no NaN or Infinity, so write the strings "nan" and "inf"`, err)
		}
		return fmt.Errorf("%w. Fix: write each case as one JSON object on one line", err)
	}
	want := map[reflect.Kind]string{
		reflect.String: "a string", reflect.Bool: "true or false", reflect.Float64: "a number", reflect.Slice: "a list",
		reflect.Struct: "an object", reflect.Map: "an object",
	}[mismatch.Type.Kind()]
	if mismatch.Type.Kind() == reflect.Int64 {
		want = "a whole number"
	} else if want == "" {
		want = fmt.Sprintf("a whole number of at most %d bits, not below 0", mismatch.Type.Bits())
	}
	return fmt.Errorf("%q takes %s, and has the JSON %s", embeddedNames.Replace(mismatch.Field), want, mismatch.Value)
}

func (s *spec) validate() error {
	switch {
	case s.Name == "":
		return errors.New(`it has no "name"`)
	case s.WGSL != nil && s.WGSLFile != "", s.WGSL == nil && s.WGSLFile == "" && s.SPIRVFile == "":
		return errors.New(`it needs either "wgsl" or "wgsl_file", or else "spirv_file"`)
	case !s.executes() && (s.Expect != nil || s.ExpectTrap != nil):
		return errors.New(`it expects results, but has no "workgroups" or "threads"`)
	case !s.executes() && s.Valid == nil:
		return errors.New(`it needs "valid" for a verdict, or "workgroups" or "threads" to be run`)
	case s.ExpectError != "" && (s.Valid == nil || *s.Valid):
		return errors.New(`"expect_error" needs "valid": false`)
	case !s.executes():
		return nil
	case s.Valid != nil && !*s.Valid:
		return errors.New(`a case with "valid": false cannot be run`)
	case s.Workgroups != nil && s.Threads != nil:
		return errors.New(`it has both "workgroups" and "threads"`)
	case len(s.Workgroups)+len(s.Threads) < 1 || len(s.Workgroups)+len(s.Threads) > 3:
		return errors.New(`"workgroups" or "threads" takes one to three numbers`)
	case s.Expect == nil && s.ExpectTrap == nil:
		return errors.New(`it checks nothing: it needs "expect" or "expect_trap"`)
	case len(s.Expect) > 0 && s.ExpectTrap != nil:
		return errors.New(`a trap returns no results, so "expect" and "expect_trap" do not go together`)
	case s.ExpectTrap != nil:
		return s.ExpectTrap.validate()
	}
	return nil
}

// parseValues reads the numbers and booleans of an object, keeping every digit of an integer.
func parseValues(kind string, object map[string]any) (map[string]override.Value, error) {
	values := map[string]override.Value{}
	for name, value := range object {
		var err error
		switch value.(type) {
		case bool, json.Number:
			values[name], err = override.Parse(fmt.Sprint(value))
		default:
			err = errors.New("it takes a number, true or false")
		}
		if err != nil {
			return nil, fmt.Errorf("the %s %q: %w", kind, name, err)
		}
	}
	return values, nil
}

// parseDefines keeps each value as it is spelt, since 2 and 2.0 have different types.
func parseDefines(object map[string]any) (map[string]string, error) {
	if _, err := parseValues("define", object); err != nil || len(object) == 0 {
		return nil, err
	}
	defines := map[string]string{}
	for name, value := range object {
		defines[name] = fmt.Sprint(value)
	}
	return defines, nil
}
