// Package texturecases writes the execution cases for textures, with values from package texturemodel.
//
// Most kernels have one shape. Each invocation reads its arguments from a buffer, makes the same calls as the others,
// and writes a row of results. So neighbouring invocations differ in every argument, and the driver compiles little.
package texturecases

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	model "github.com/vkcompute/vkcompute/internal/testrig/texturemodel"
)

// File gives the text of the case file.
func File() ([]byte, error) {
	return encode("# Written by internal/testrig/texturecases. To change it: go test ./shaders -run TextureCases -rewrite\n",
		slices.Concat(accessCases(), sharingCases(), trapCases(), formatCases(), samplingCases()))
}

func encode(heading string, cases []*sketch) ([]byte, error) {
	text := bytes.NewBufferString(heading)
	encoder := json.NewEncoder(text)
	encoder.SetEscapeHTML(false)
	for _, s := range cases {
		if err := encoder.Encode(s.finish()); err != nil {
			return nil, fmt.Errorf("%s: %w", s.Name, err)
		}
	}
	return text.Bytes(), nil
}

// line is a case as the file has it.
type line struct {
	Name       string   `json:"name"`
	Requires   []string `json:"requires,omitempty"`
	Checked    *bool    `json:"checked,omitempty"`
	WGSL       string   `json:"wgsl"`
	Workgroups []int    `json:"workgroups"`
	Buffers    []item   `json:"buffers,omitempty"`
	Textures   []item   `json:"textures"`
	Samplers   []item   `json:"samplers,omitempty"`
	Expect     []item   `json:"expect,omitempty"`
	ExpectTrap *trap    `json:"expect_trap,omitempty"`
}

// item is a buffer, a texture, a sampler or an expectation.
type item struct {
	Name   string       `json:"name"`
	Format model.Format `json:"format,omitempty"`
	Size   any          `json:"size,omitempty"`
	Layers int          `json:"layers,omitempty"`
	Levels int          `json:"levels,omitempty"`
	Level  int          `json:"level,omitempty"`
	Abs    float64      `json:"abs,omitempty"`
	Bytes  []byte       `json:"base64,omitempty"`
	Values any          `json:"values,omitempty"`
	model.Sampler
}

// sketch is a case in the making.
type sketch struct {
	line
	random  *rand.Rand
	threads int
	// globals and body are lines of WGSL. In the body, i is the invocation.
	globals, body   []string
	bindings        int
	inputs, outputs []*table
}

// table is a buffer with a row for each invocation.
type table struct {
	name, element string
	columns       int
	rows          [][]float64
	tolerance     float64
}

func newSketch(name string, threads int) *sketch {
	seed := fnv.New64a()
	seed.Write([]byte(name))
	return &sketch{line: line{Name: "textures/" + name, Workgroups: []int{1}}, random: rand.New(rand.NewPCG(seed.Sum64(), 0)), threads: threads}
}

func (s *sketch) declare(variable string) {
	s.globals = append(s.globals, fmt.Sprintf("@group(0) @binding(%d) var%s;", s.bindings, variable))
	s.bindings++
}

func (s *sketch) do(format string, args ...any) {
	s.body = append(s.body, fmt.Sprintf(format, args...))
}

// require lets a device skip the case for what Vulkan leaves optional.
func (s *sketch) require(names ...string) {
	for _, name := range names {
		if !slices.Contains(s.Requires, name) {
			s.Requires = append(s.Requires, name)
		}
	}
}

// scrambled makes a texture with random contents.
func (s *sketch) scrambled(format model.Format, dimension model.Dimension, size model.Point, levels int) *model.Texture {
	t := model.New(format, dimension, size, levels)
	t.Scramble(s.random.Uint64)
	return t
}

func sampledType(t *model.Texture) string {
	if t.Format.Depth() {
		return fmt.Sprintf("texture_depth_%s", t.Dimension)
	}
	return fmt.Sprintf("texture_%s<%s>", t.Dimension, t.Format.Scalar())
}

// sampled binds t, with the contents that it has now, as a sampled or a depth texture.
func (s *sketch) sampled(name string, t *model.Texture) *model.Texture {
	s.declare(" " + name + ": " + sampledType(t))
	s.bind(name, t).Format = t.Format
	if t.Dimension == model.CubeArray {
		s.require("imageCubeArray")
	}
	return t
}

// storage binds t, with the contents that it has now, as a storage texture.
func (s *sketch) storage(name, access string, t *model.Texture) *model.Texture {
	s.declare(fmt.Sprintf(" %s: texture_storage_%s<%s, %s>", name, t.Dimension, t.Format, access))
	s.bind(name, t)
	return t
}

func (s *sketch) bind(name string, t *model.Texture) *item {
	size := t.Size(0)
	texture := item{Name: name, Size: size[:t.Dimension.Axes()]}
	if t.Dimension.Arrayed() {
		texture.Layers = size[2]
	}
	if t.Levels() > 1 {
		texture.Levels = t.Levels()
	}
	if contents := t.Bytes(); slices.Max(contents) > 0 {
		texture.Bytes = contents
	}
	s.Textures = append(s.Textures, texture)
	return &s.Textures[len(s.Textures)-1]
}

func (s *sketch) sampler(name string, sampler model.Sampler) {
	if sampler.Compare != "" {
		s.declare(" " + name + ": sampler_comparison")
	} else {
		s.declare(" " + name + ": sampler")
	}
	s.Samplers = append(s.Samplers, item{Name: name, Sampler: sampler})
}

// expectTexels expects the contents that t has now. Vulkan lets a store round either way to a normalised format.
func (s *sketch) expectTexels(name string, t *model.Texture) {
	s.Expect = append(s.Expect, item{Name: name, Bytes: t.Bytes(), Abs: roughly(1.2 * t.Format.Step())})
}

// roughly keeps two digits.
func roughly(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'g', 2, 64), 64)
	return x
}

func (s *sketch) table(tables *[]*table, prefix, element string) *table {
	name := prefix + element
	if i := slices.IndexFunc(*tables, func(t *table) bool { return t.name == name }); i >= 0 {
		return (*tables)[i]
	}
	t := &table{name: name, element: element, rows: make([][]float64, s.threads)}
	*tables = append(*tables, t)
	return t
}

// input declares a scalar or a vector that has its own value in each invocation.
func (s *sketch) input(name, scalar string, of func(i int) []float64) {
	t := s.table(&s.inputs, "in_", scalar)
	for i := range t.rows {
		t.rows[i] = append(t.rows[i], of(i)...)
	}
	var parts []string
	for ; t.columns < len(t.rows[0]); t.columns++ {
		parts = append(parts, fmt.Sprintf("%s[i][%d]", t.name, t.columns))
	}
	s.do("let %s = %s;", name, vector(parts))
}

// output has each invocation write an expression's value, whose type is a 32-bit scalar or a vec4 of those.
func (s *sketch) output(element, expression string, tolerance float64, want func(i int) model.Value) {
	t := s.table(&s.outputs, "out_", element)
	s.do("%s[i][%d] = %s;", t.name, t.columns, expression)
	t.columns++
	t.tolerance = max(t.tolerance, roughly(tolerance))
	width := 1
	if strings.HasPrefix(element, "vec4") {
		width = 4
	}
	for i := range t.rows {
		value := want(i)
		t.rows[i] = append(t.rows[i], value[:width]...)
	}
}

// texelType is the type of what a load gives.
func texelType(format model.Format) string {
	if format.Depth() {
		return "f32"
	}
	return "vec4" + format.Scalar()[:1]
}

func vector[T any](parts []T) string {
	if len(parts) == 1 {
		return fmt.Sprint(parts[0])
	}
	list := strings.ReplaceAll(fmt.Sprint(parts), " ", ", ")
	return fmt.Sprintf("vec%d(%s)", len(parts), list[1:len(list)-1])
}

func floats(whole ...int) (numbers []float64) {
	for _, n := range whole {
		numbers = append(numbers, float64(n))
	}
	return numbers
}

// numbers spells the rows with no more digits than the tolerance calls for.
func (t *table) numbers() (numbers []json.Number) {
	for _, x := range slices.Concat(t.rows...) {
		text := strconv.FormatFloat(x, 'f', -1, 64)
		if strings.Contains(t.element, "f") {
			if t.tolerance > 0 {
				scale := math.Pow10(1 - int(math.Floor(math.Log10(t.tolerance))))
				x = math.Round(x*scale) / scale
			}
			text = strconv.FormatFloat(x, 'g', -1, 32)
		}
		numbers = append(numbers, json.Number(text))
	}
	return numbers
}

func (s *sketch) finish() line {
	for _, t := range s.inputs {
		s.declare(fmt.Sprintf("<storage> %s: array<array<%s, %d>>", t.name, t.element, t.columns))
		s.Buffers = append(s.Buffers, item{Name: t.name, Values: t.numbers()})
	}
	for _, t := range s.outputs {
		s.declare(fmt.Sprintf("<storage, read_write> %s: array<array<%s, %d>>", t.name, t.element, t.columns))
		s.Buffers = append(s.Buffers, item{Name: t.name, Size: 4 * s.threads * len(t.rows[0])})
		s.Expect = append(s.Expect, item{Name: t.name, Abs: t.tolerance, Values: t.numbers()})
	}
	if s.ExpectTrap != nil {
		s.Expect = nil
	}
	s.WGSL = fmt.Sprintf("%s\n@compute @workgroup_size(%d) fn main(@builtin(global_invocation_id) id: vec3u) {\nlet i = id.x;\n%s\n}",
		strings.Join(s.globals, "\n"), s.threads/s.Workgroups[0], strings.Join(s.body, "\n"))
	return s.line
}
