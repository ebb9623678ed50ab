package shaders

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/vkcompute/vkcompute/resident"
)

// multiplyInBlocks is the remedy for a product that is too large.
const multiplyInBlocks = "multiply the matrices in blocks"

func (p *plan) acceptBatches(batches []int) []int {
	if len(batches) > batchLevels || slices.ContainsFunc(batches, func(n int) bool { return n < 0 || n > math.MaxUint32 }) {
		p.refuse("product", fmt.Sprintf("its Batches are %v", batches), "give one or two counts, from 0 to 2³²-1")
		return nil
	}
	return batches
}

// acceptMatrices checks a layout against its buffer. The result has the caller's rows as its lines.
// ifTooLarge is the remedy for matrices that do not fit a binding.
func acceptMatrices[T MatrixElement](p *plan, name string, buffer *resident.Buffer[T], layout MatrixLayout, rows, cols int, batches []int,
	ifTooLarge string,
) matrices {
	m := matrices{element: elementOf[T](), along: true, offset: layout.Offset, lines: rows, length: cols, batches: [batchLevels]int{1, 1}}
	if layout.Transposed {
		m.lines, m.length = cols, rows
	}
	m.stride = cmp.Or(layout.Stride, m.length)
	switch {
	case p.err != nil:
	case buffer == nil:
		accept(p, name, buffer)
	case min(rows, cols) < 0 || rows > 0 && cols > math.MaxInt/rows:
		p.refuse(name, fmt.Sprintf("no matrix is %d by %d", rows, cols), "pass the true sizes")
	case layout.BatchStrides != nil && len(layout.BatchStrides) != len(batches):
		p.refuse(name, fmt.Sprintf("its layout has %d BatchStrides for %d levels of Batches", len(layout.BatchStrides), len(batches)),
			"give one for each level, or nil")
	case min(layout.Offset, layout.Stride) < 0 || slices.ContainsFunc(layout.BatchStrides, func(n int) bool { return n < 0 }):
		p.refuse(name, "its layout has a negative offset or stride", "give numbers from 0 up")
	}
	if p.err != nil {
		return m
	}
	copy(m.batches[batchLevels-len(batches):], batches)
	if layout.BatchStrides == nil {
		m.batchSteps = denseBatchSteps(m.batches, saturated(m.lines, m.stride))
	} else {
		copy(m.batchSteps[batchLevels-len(batches):], layout.BatchStrides)
	}
	if layout.Transposed {
		m = m.transposed()
	}

	span := m.span()
	if span == 0 {
		m.offset = 0
	}
	if buffer.Len() == 0 {
		accept(p, name, buffer)
	}
	if span > buffer.Len()-m.offset {
		p.refuse(name, fmt.Sprintf("its length is %d, and its matrices span %d elements from %d on", buffer.Len(), span, m.offset), "give it "+m.describe())
		return m
	}
	m.data = resident.As[byte](buffer)
	p.fits(ceilDiv(saturated(m.boundOffset()+span, m.bytes), wordBytes), ifTooLarge)
	return m.withoutUnusedStrides()
}

// acceptDistinct refuses a result of which two elements might be in one place.
func (p *plan) acceptDistinct(name string, c matrices) bool {
	axes, spanned := c.axes(), 1
	slices.SortFunc(axes[:], func(x, y stridedAxis) int { return cmp.Compare(x.step, y.step) })
	for _, axis := range axes {
		if axis.count > 1 && axis.step < spanned && c.span() > 0 {
			p.refuse(name, fmt.Sprintf("its elements overlap: a stride of %d does not step over %d elements", axis.step, spanned),
				"give each row and each matrix of "+name+" a place of its own")
		}
		spanned += (axis.count - 1) * axis.step
	}
	return p.err == nil
}

// acceptApart refuses a result whose binding overlaps another.
func (p *plan) acceptApart(job *productJob) bool {
	for i, input := range [...]*matrices{&job.a, &job.b, &job.bias} {
		if input.span() > 0 && job.c.span() > 0 {
			p.apart("c", job.c.window(), [...]string{"a", "b", "bias"}[i], input.window())
		}
	}
	return p.err == nil
}

func (p *plan) acceptProductTypes(out, in element) bool {
	sums := sumsOf(in)
	if isNarrow := in.bytes < wordBytes; out != sums && (out != in || in.kind != float) && (out != f32 || !isNarrow) && (out != i32 || in != u8) {
		p.refuse("c", fmt.Sprintf("a product of %s does not give %s", in.flag, out.flag), "use one of the pairs of types that Multiply lists")
	}
	return p.err == nil
}

// acceptFinish checks what is done to the sums, and puts it in the job.
func (p *plan) acceptFinish(job *productJob, product MatrixProduct) bool {
	out, scale := job.c.element, 1.0
	if product.Scale != nil {
		scale = *product.Scale
	}
	job.scale, job.accumulate = p.acceptFactor("Scale", scale, out), p.acceptFactor("Accumulate", product.Accumulate, out)
	switch job.activation = product.Activation; {
	case job.activation > Sigmoid:
		p.refuse("product", fmt.Sprintf("its Activation is %d", job.activation), "use one of the constants, such as ReLU")
	case job.activation > ReLU && out.kind != float:
		p.refuse("product", "its Activation is not for integers", "use ReLU, or a float result")
	case out.kind == unsigned:
		job.activation = NoActivation
	}
	return p.err == nil
}

// acceptFactor gives the bits of a number in the type in which results are finished.
func (p *plan) acceptFactor(name string, x float64, out element) uint64 {
	switch {
	case x == 0:
		return 0
	case out == f64:
		return math.Float64bits(x)
	case out.kind == float:
		return uint64(math.Float32bits(float32(x)))
	case x != math.Trunc(x) || math.Abs(x) >= 1<<63:
		p.refuse("product", fmt.Sprintf("its %s is %v, and the result is of integers", name, x), "give a whole number below 2⁶³, or use a float result")
	}
	return uint64(int64(x))
}
