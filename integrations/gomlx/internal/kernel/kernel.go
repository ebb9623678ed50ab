// Package kernel writes the WGSL that computes one node of a graph, with all the nodes that are fused into it.
//
// An invocation computes the elements of whole words of the output, so no type needs a feature for small elements.
// Each element is scalar code, which follows its index down through views, lookups and loops to the stored nodes.
// The source is for precise mode. It names no operation and, where it can, no size, so that alike kernels are one.
package kernel

import (
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strings"

	"github.com/gomlx/compute/dtypes"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
)

const (
	// Alignment is the multiple of bytes in which a kernel may read and write a node.
	Alignment = 16
	// maxUnrolled is the longest loop that is written out.
	maxUnrolled = 32
	// maxQuadLines is the longest code for one word that is repeated to fill a vector. Longer code is not bound by memory.
	maxQuadLines = 300
)

// Kernel is generated source, and what it takes to run it.
type Kernel struct {
	// The shader's settings are the number of invocations, and then the uniforms.
	ir.Shader
	Inputs []*ir.Node
	// InPlace says, for each input, whether an invocation reads only the words of it that it writes of the output.
	InPlace []bool
	// Origins has the operation that each line comes from, or "".
	Origins []string
	// Operations has those of the fused nodes, in the order of the graph.
	Operations []string
}

// Options are choices that change no result.
type Options struct {
	// QuadsFrom is the size from which an invocation takes four words at a time, if it can.
	QuadsFrom int
	// NativeHalves has the device add, subtract and multiply Float16s itself.
	NativeHalves bool
	// ChecksFinite is for a device with finite checks, which must see a Float16 overflow.
	ChecksFinite bool
}

// form is how a kernel is laid out.
type form struct {
	// lanes is how many neighbouring elements an invocation computes.
	lanes int
	// unrolls has loops of a constant length written out, so that the lanes share their loads.
	unrolls bool
	// quads has the nodes that are bound as vectors of four words.
	quads map[*ir.Node]bool
}

// Generate writes the kernel of a node.
func Generate(root *ir.Node, isStored func(*ir.Node) bool, options Options) *Kernel {
	write := func(f form) *writer {
		w := &writer{Options: options, form: f, root: root, isStored: isStored, origin: root.Origin,
			scopes: []map[any]string{{}}, words: map[*ir.Node]uint8{}, strays: map[*ir.Node]bool{}}
		w.writeBody()
		return w
	}
	perWord := max(32/ir.Bits(root.DType), 1)
	if root.Size >= options.QuadsFrom && root.Size%(4*perWord) == 0 && ir.Bits(root.DType) <= 32 {
		if w := write(form{lanes: perWord, unrolls: true}); !w.hasLoop && len(w.body) <= maxQuadLines {
			wide := form{lanes: 4 * perWord, unrolls: true}
			quads := map[*ir.Node]bool{root: true}
			for input, words := range write(wide).words {
				quads[input] = words < 1<<4 && bits.OnesCount8(words) > 1
			}
			wide.quads = quads
			return write(wide).finish()
		}
	}
	return write(form{lanes: min(perWord, root.Size)}).finish()
}

func (w *writer) writeBody() {
	root, lanes := w.root, w.lanes
	width := ir.Bits(root.DType)
	invocation := variable("id.x", (root.Size-1)/lanes)
	words := make([][]string, (lanes*min(width, 32)+31)/32)
	for lane := range lanes {
		at := index{constant: lane}.plus(lanes, invocation)
		var value string
		if _, most := at.bounds(); most < root.Size {
			value = w.result(at)
		} else { // The last word is partly padding, which must not trap.
			value = w.result(variable(w.let("min(%s, %du)", at, root.Size-1), root.Size-1))
			value = w.let("select(0u, %s, %s < %du)", value, at, root.Size)
		}
		if shift := lane * width % 32; shift > 0 {
			value = fmt.Sprintf("(%s << %du)", value, shift)
		}
		words[lane*width/32] = append(words[lane*width/32], value)
	}
	joined := make([]string, len(words))
	for i, parts := range words {
		joined[i] = strings.Join(parts, " | ")
	}
	w.statement("%s[id.x] = %s(%s);", ir.OutputName(0), w.wordType(root), strings.Join(joined, ", "))
}

// result names the bits of an element of the output.
func (w *writer) result(at index) string {
	w.own = at.String()
	return w.encode(w.root.DType, w.value(w.root, at))
}

// Overwriting gives the source of a kernel whose output is also one of its inputs. All lines keep their numbers.
func Overwriting(source string, input int) string {
	name := ir.InputName(input)
	source = regexp.MustCompile(`(?m)^@group.* `+name+`:.*$`).ReplaceAllString(source, "")
	return strings.ReplaceAll(source, name+"[", ir.OutputName(0)+"[")
}

func (w *writer) wordType(n *ir.Node) string {
	switch {
	case ir.Bits(n.DType) == 64:
		return "u64"
	case w.quads[n]:
		return "vec4u"
	}
	return "u32"
}

func (w *writer) finish() *Kernel {
	invocations := (w.root.Size + w.lanes - 1) / w.lanes
	k := &Kernel{Inputs: w.inputs, Shader: ir.Shader{Grid: vkcompute.Threads(invocations), Settings: []uint32{uint32(invocations)}, Precise: true,
		Name: "fused.wgsl"}}
	for _, uniform := range w.uniforms {
		k.Settings = append(k.Settings, uint32(uniform.Bits))
	}
	slices.SortFunc(w.computed, func(a, b *ir.Node) int { return a.ID - b.ID })
	for _, n := range append(w.computed, w.root) {
		if !slices.Contains(k.Operations, n.Origin) {
			k.Operations = append(k.Operations, n.Origin)
		}
	}
	var lines []line
	declare := func(format string, args ...any) { lines = append(lines, line{text: fmt.Sprintf(format, args...)}) }
	if w.usesHalves {
		declare("enable f16;")
	}
	declare("var<immediate> %s: array<u32, %d>;", ir.SettingsName, len(k.Settings))
	declare("@group(0) @binding(0) var<storage, read_write> %s: array<%s>;", ir.OutputName(0), w.wordType(w.root))
	for i, input := range w.inputs {
		k.InPlace = append(k.InPlace, !w.strays[input] && input.Size == w.root.Size &&
			ir.Bits(input.DType) == ir.Bits(w.root.DType) && w.wordType(input) == w.wordType(w.root))
		declare("@group(0) @binding(%d) var<storage> %s: array<%s>;", i+1, ir.InputName(i), w.wordType(input))
	}
	declare("@compute @workgroup_size(128)")
	declare("fn main(@builtin(global_invocation_id) id: vec3u) {")
	declare("    if id.x >= %s[0] { return; }", ir.SettingsName)
	lines = append(lines, w.body...)
	declare("}")
	for _, helper := range w.helpers {
		for text := range strings.SplitSeq(helper.source, "\n") {
			lines = append(lines, line{text, helper.origin})
		}
	}
	var source strings.Builder
	for _, l := range lines {
		source.WriteString(l.text + "\n")
		k.Origins = append(k.Origins, l.origin)
	}
	k.Source = source.String()
	return k
}

// read names the element of a tensor at a row-major position.
func (w *writer) read(x ir.Tensor, position index) string {
	return w.value(x.Node, w.through(x, position))
}

// readIndex is read for a Uint32 that is known to be at most most.
func (w *writer) readIndex(x ir.Tensor, position index, most int) index {
	switch x.Node.Kind {
	case ir.Counter:
		return w.through(x, position)
	case ir.Literal:
		return index{constant: int(x.Node.Bits)}
	}
	return variable(w.read(x, position), most)
}

func (w *writer) value(n *ir.Node, at index) string {
	return w.remembered(element{n, at.String()}, func() string {
		if n.Kind == ir.Literal {
			return w.literal(n.DType, n.Bits)
		}
		if n != w.root && w.isStored(n) {
			return w.load(n, at)
		}
		defer func(outer string) { w.origin = outer }(w.origin)
		w.origin = n.Origin
		w.computed = append(w.computed, n)
		return w.compute(n, at)
	})
}

func (w *writer) compute(n *ir.Node, at index) string {
	switch n.Kind {
	case ir.Uniform:
		return w.let("%s[%d]", ir.SettingsName, 1+enlist(&w.uniforms, n))
	case ir.Counter:
		return w.let("%s", at)
	case ir.Lookup:
		row, column := w.divide(at, n.Width)
		return w.read(n.Inputs[0], column.plus(n.Width, w.readIndex(n.Inputs[1], row, n.Inputs[0].Size()/n.Width-1)))
	case ir.Loop:
		return w.loop(n, at)
	case ir.Join:
		return w.join(n, at)
	}
	operands := make([]string, len(n.Inputs))
	for i, input := range n.Inputs {
		operands[i] = w.read(input, at)
	}
	return w.apply(n, operands)
}

// enlist gives a node's position in a list, to which it adds it if need be.
func enlist(list *[]*ir.Node, n *ir.Node) int {
	if !slices.Contains(*list, n) {
		*list = append(*list, n)
	}
	return slices.Index(*list, n)
}

func (w *writer) loop(n *ir.Node, at index) string {
	x := n.Inputs[0]
	start, count := w.readIndex(n.Inputs[1], at, x.Size()-1), w.readIndex(n.Inputs[2], at, n.Width)
	if w.unrolls && len(count.terms) == 0 && count.constant <= maxUnrolled {
		total := w.literal(n.DType, n.Bits)
		for pass := range count.constant {
			total = w.apply(n, []string{total, w.read(x, start.plus(n.Step, index{constant: pass}))})
		}
		return total
	}
	w.hasLoop = true
	total, pass := w.newName(), w.newName()
	w.statement("var %s = %s;", total, w.literal(n.DType, n.Bits))
	w.block(fmt.Sprintf("for (var %s = 0u; %[1]s < %s; %[1]s++)", pass, count), func() {
		next := w.read(x, start.plus(n.Step, variable(pass, n.Width-1)))
		w.statement("%s = %s;", total, w.apply(n, []string{total, next}))
	})
	return total
}

func (w *writer) join(n *ir.Node, at index) string {
	row, column := w.divide(at, n.Width)
	result, start := w.newName(), 0
	w.statement("var %s: %s;", result, registerType(n.DType))
	for _, part := range n.Inputs {
		width := part.Size() / (n.Size / n.Width)
		within := w.let("%s", column.plus(-1, index{constant: start}))
		w.block(fmt.Sprintf("if %s < %du", within, width), func() {
			w.statement("%s = %s;", result, w.read(part, variable(within, width-1).plus(width, row)))
		})
		start += width
	}
	return result
}

func (w *writer) load(n *ir.Node, at index) string {
	binding, width := ir.InputName(enlist(&w.inputs, n)), ir.Bits(n.DType)
	w.strays[n] = w.strays[n] || at.String() != w.own
	if width == 64 {
		return w.decode(n.DType, w.let("%s[%s]", binding, at))
	}
	word, within := w.divide(at, 32/width)
	var value string
	if w.quads[n] {
		quad, part := w.divide(word, 4)
		value = w.let("%s[%d]", w.let("%s[%s]", binding, quad), part.constant)
	} else {
		if slices.ContainsFunc(word.terms, func(t term) bool { return t.factor%4 != 0 }) {
			w.words[n] |= 1 << 4
		}
		w.words[n] |= 1 << (word.constant & 3)
		value = w.let("%s[%s]", binding, word)
	}
	if width < 32 {
		value = w.let("(%s >> (%s)) & %du", value, index{}.plus(width, within), 1<<width-1)
	}
	return w.decode(n.DType, value)
}

// literal goes by way of a variable, so that no rule about constant expressions applies to what uses it.
func (w *writer) literal(dtype dtypes.DType, bits uint64) string {
	switch dtype {
	case dtypes.Float32:
		return w.let("bitcast<f32>(%#xu)", bits)
	case dtypes.Float64:
		return w.let("bitcast<f64>(%#xlu)", bits)
	}
	return w.decode(dtype, w.bits(dtype, bits))
}

// bits names an unsigned constant as wide as a type's register.
func (w *writer) bits(dtype dtypes.DType, bits uint64) string {
	if ir.Bits(dtype) == 64 {
		return w.let("%#xlu", bits)
	}
	return w.let("%#xu", bits)
}
