package shaders

import (
	"math/bits"
	"slices"

	"github.com/vkcompute/vkcompute"
)

// A product is summed by one of three kernels. product_thin.wesl takes any layout, and suits a few rows or columns.
// product_tiled.wesl and, on matrix units, product_units.wesl suit the rest, but move only aligned pieces. So
// product_pad.wesl first copies a factor that is not aligned.
//
// The summing kernel also finishes c, unless c is not aligned for it or the inner dimension is split among workgroups.
// Then it leaves raw sums in scratch memory, and product_finish.wesl makes c of them.

// productJob is a checked product. The lines of b are its columns, so that both factors' lines have the inner length.
type productJob struct {
	a, b, c, bias matrices
	biasBy        biasAxis
	// scale and accumulate are the bits of numbers.
	scale, accumulate uint64
	activation        Activation
	// isRaw says that c takes the sums as they are.
	isRaw bool
}

// biasAxis says what each element of a bias is for. The values are those of product_result.wesl.
type biasAxis int

const (
	noBias biasAxis = iota
	biasByColumn
	biasByRow
)

// thinRows is how many rows of c the thin kernel makes from one reading of b.
const thinRows = 4

func (j *productJob) count() int { return j.c.batches[0] * j.c.batches[1] }

// transposed gives the job that makes the transpose of c, in the same memory.
func (j productJob) transposed() productJob {
	j.a, j.b, j.c = j.b, j.a, j.c.transposed()
	j.biasBy = [...]biasAxis{noBias, biasByRow, biasByColumn}[j.biasBy]
	return j
}

func (j productJob) signless() productJob {
	j.a.element, j.b.element = j.a.signless(), j.b.signless()
	return j
}

// cut keeps the indices [from, to) of an axis of c.
func (j productJob) cut(axis, from, to int) productJob {
	j.c = j.c.cut(axis, from, to)
	if axis != lengthAxis {
		j.a = j.a.cut(axis, from, to)
	}
	if axis != lineAxis {
		j.b = j.b.cut(min(axis, lineAxis), from, to)
	}
	if axis == lengthAxis && j.biasBy == biasByColumn || axis == lineAxis && j.biasBy == biasByRow {
		j.bias = j.bias.cut(lengthAxis, from, to)
	}
	return j
}

func sumsOf(in element) element {
	switch in {
	case f16, bf16:
		return f32
	case i8:
		return i32
	case u8:
		return u32
	default:
		return in
	}
}

// productKernel is a way to do the sums of a job.
type productKernel struct {
	// tile is nil for the thin kernel, in which so many helpers, which are invocations, share each sum.
	tile    *productTile
	helpers int
	// byQuads says that it moves only aligned pieces, as a tile always does.
	byQuads bool
	// The inner dimension is cut into splits of depth indices, which are summed apart.
	splits, depth int
}

// canFinish reports whether the kernel can make c itself.
func (k productKernel) canFinish(job *productJob) bool {
	// The activations of float64 take more registers than the sums leave.
	return k.splits == 1 && (job.c.element != f64 || job.activation == NoActivation) &&
		(!k.byQuads || job.c.along && job.c.isAligned(4) && job.biasBy != biasByRow)
}

// multiply plans a job whose c is not empty, and has its runs along its rows.
func (p *plan) multiply(job productJob) {
	whole := job
	tile := p.tileFor(&job)
	var kernel productKernel
	if tile != nil {
		kernel = p.tiledKernel(&job, tile)
	} else {
		if job.b.lines < job.a.lines && job.b.lines <= 2*thinRows {
			job = job.transposed()
		}
		job.a, job.b, job.c = job.a.lengthwise(), job.b.lengthwise(), job.c.lengthwise()
		kernel = p.thinKernel(&job)
	}

	isDirect := kernel.canFinish(&job)
	sums, scratchWords := job.c, 0
	if !isDirect {
		sums.element, sums.along, sums.lines = sumsOf(job.a.element), true, sums.lines*kernel.splits
		sums, scratchWords = sums.padded(4)
	}
	largest := scratchWords
	for _, factor := range [...]*matrices{&job.a, &job.b} {
		if tile != nil && !factor.isAligned(tile.piece) {
			_, words := factor.padded(tile.piece)
			largest = max(largest, words)
		}
	}
	if largest > p.bindingWords {
		p.multiplyByHalves(whole, largest)
		return
	}

	if tile != nil {
		job.a, job.b = p.aligned(job.a, tile.piece), p.aligned(job.b, tile.piece)
	}
	if isDirect {
		p.sum(&job, kernel, job.c.element)
		return
	}
	sums.data = uncleared[byte](scratchWords * wordBytes)
	p.sum(&productJob{a: job.a, b: job.b, c: sums, isRaw: true, scale: p.acceptFactor("Scale", 1, sums.element)}, kernel, job.c.element)
	quads := job.count() * job.c.lines * ceilDiv(job.c.length, 4)
	p.dispatch(finishVariant(&job), ceilDiv(quads, p.width), job.push(kernel), sums.bind("sums"), job.c.bind("c"), job.bindBias())
}

// multiplyByHalves is for a job whose scratch memory would not fit a binding.
func (p *plan) multiplyByHalves(job productJob, words int) {
	const mostSteps = 1 << 16
	axes := job.c.axes()
	longest := 0
	for axis := range axes {
		if axes[axis].count > axes[longest].count {
			longest = axis
		}
	}
	n := axes[longest].count
	if (n > 1 || p.fits(words, multiplyInBlocks)) && p.limit("steps of one product", uint64(len(p.steps)), mostSteps, multiplyInBlocks) {
		half := 1 << (bits.Len(uint(n-1)) - 1) // which keeps the second half aligned
		p.multiply(job.cut(longest, 0, half))
		p.multiply(job.cut(longest, half, n))
	}
}

// aligned gives a factor itself, or a padded copy.
func (p *plan) aligned(m matrices, piece int) matrices {
	if m.isAligned(piece) {
		return m
	}
	padded, words := m.padded(piece)
	padded.data = uncleared[byte](words * wordBytes)
	runs, length := m.runs()
	quads := words * wordBytes / m.bytes / 4
	p.dispatch(padVariant(m.element), ceilDiv(quads, p.width),
		push("padding", quads, padded.stride/4, length, runs, m.distinctBatches()[1], m.boundOffset(), m.stride, m.batchSteps[0], m.batchSteps[1]),
		m.bind("factor"), padded.bind("padded"))
	return padded
}

// sum dispatches the summing kernel. One that moves quads is compiled for the final type of the result, even to give raw sums,
// which saves a variant.
func (p *plan) sum(job *productJob, kernel productKernel, final element) {
	layers := job.count() * kernel.splits
	var v variant
	var groups int
	if tile := kernel.tile; tile != nil {
		v, groups = tile.variantFor(job, final), layers*tile.countIn(job)
	} else {
		v, groups = thinVariant(job.a.element, job.c.element), ceilDiv(layers*thinParts(job), p.width/kernel.helpers)
		if kernel.byQuads {
			v = thinVariant(job.a.element, final).when("BY_QUADS", true)
		}
	}
	p.dispatch(v, groups, job.push(kernel), job.a.bind("a"), job.b.bind("b"), job.c.bind("c"), job.bindBias())
}

// thinParts counts the parts of one product for the thin kernel.
func thinParts(job *productJob) int { return ceilDiv(job.a.lines, thinRows) * ceilDiv(job.b.lines, 4) }

// push fills the Job of product_job.wesl.
func (j *productJob) push(kernel productKernel) vkcompute.Arg {
	raw, biasOffset := 0, 0
	if j.isRaw {
		raw = 1
	}
	if j.biasBy != noBias {
		biasOffset = j.bias.boundOffset()
	}
	sizes := []int{j.a.lines, j.a.length, j.b.lines, j.count(), j.c.batches[1], kernel.splits, kernel.depth, kernel.helpers}
	finish := []int{raw, int(j.scale), int(j.scale >> 32), int(j.accumulate), int(j.accumulate >> 32), int(j.biasBy), biasOffset, int(j.activation)}
	return push("job", slices.Concat(sizes, j.a.place(), j.b.place(), j.c.place(), finish)...)
}

// bindBias binds the start of a in place of a missing bias, since an empty buffer would take a step to clear.
func (j *productJob) bindBias() vkcompute.Arg {
	if j.biasBy != noBias {
		return j.bias.bind("bias")
	}
	size := max(j.c.bytes, wordBytes)
	if window := j.a.window(); j.a.span() > 0 && window.Len() >= size {
		return bind("bias", window.Slice(0, size))
	}
	return bind("bias", j.a.data.Slice(0, 0))
}

// productVariants lists the kernels that a job may need at any size.
func (p *plan) productVariants(job productJob) []variant {
	in, out := job.a.element, job.c.element
	variants := []variant{
		thinVariant(in, out), thinVariant(in, sumsOf(in)), thinVariant(in, out).when("BY_QUADS", true), padVariant(in), finishVariant(&job),
	}
	for _, tile := range p.productTiles[in] {
		variants = append(variants, tile.variantFor(&job, out))
	}
	return variants
}

// into chooses the types in product_result.wesl.
func (v variant) into(out element) variant {
	return v.when("TO_"+out.flag, out.kind == float && out != f64)
}

func thinVariant(in, out element) variant {
	return variant{file: "product_thin", entry: "thin"}.of(in).into(out)
}

// padVariant moves bits, so types of one size share it if they can.
func padVariant(in element) variant {
	switch in.bytes {
	case 1:
		in = u8
	case 2:
		in = bf16
	case 4:
		in = u32
	}
	return variant{file: "product_pad", entry: "pad"}.of(in)
}

func finishVariant(job *productJob) variant {
	return variant{file: "product_finish", entry: "finish"}.when("FINISH", true).of(sumsOf(job.a.element)).into(job.c.element)
}
