package shaders

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

const batchLevels = 2

// matrices is a batch of matrices in a buffer, as the planning of a product sees it. All numbers count elements.
type matrices struct {
	element
	data   *resident.Buffer[byte]
	offset int
	// Each matrix has so many lines of a length.
	lines, length int
	// Memory holds runs of neighbouring elements, stride apart. They lie along the lines, or else across them.
	along  bool
	stride int
	// The outer level comes first.
	batches, batchSteps [batchLevels]int
	// isPadded marks scratch memory, whose last run is followed by its padding.
	isPadded bool
}

// stridedAxis is one of the ways to step through matrices.
type stridedAxis struct{ count, step int }

func (m matrices) transposed() matrices {
	m.lines, m.length, m.along = m.length, m.lines, !m.along
	return m
}

// runs gives the number and the length of a matrix's runs.
func (m matrices) runs() (count, length int) {
	if m.along {
		return m.lines, m.length
	}
	return m.length, m.lines
}

// The axes, in the order of the method axes.
const (
	outerBatchAxis = iota
	innerBatchAxis
	lineAxis
	lengthAxis
)

func (m matrices) axes() [4]stridedAxis {
	lineStep, step := m.stride, 1
	if !m.along {
		lineStep, step = step, lineStep
	}
	return [...]stridedAxis{{m.batches[0], m.batchSteps[0]}, {m.batches[1], m.batchSteps[1]}, {m.lines, lineStep}, {m.length, step}}
}

// cut keeps the indices [from, to) of an axis.
func (m matrices) cut(axis, from, to int) matrices {
	m.offset += from * m.axes()[axis].step
	*[...]*int{&m.batches[0], &m.batches[1], &m.lines, &m.length}[axis] = to - from
	return m
}

// span counts the elements from the first to the last, or is beyond any buffer.
func (m matrices) span() int {
	span := 1
	for _, axis := range m.axes() {
		if axis.count == 0 {
			return 0
		}
		span += saturated(axis.count-1, axis.step)
	}
	return span
}

// saturated multiplies sizes. It stops far beyond any buffer, but where a few can still be added.
func saturated(x, y int) int {
	const most = math.MaxInt / 8
	if high, low := bits.Mul64(uint64(x), uint64(y)); high == 0 && low < most {
		return int(low)
	}
	return most
}

func denseBatchSteps(batches [batchLevels]int, matrix int) [batchLevels]int {
	return [...]int{saturated(batches[1], matrix), matrix}
}

// withoutUnusedStrides zeroes the strides that are never taken, which may be anything.
func (m matrices) withoutUnusedStrides() matrices {
	if count, _ := m.runs(); count <= 1 {
		m.stride = 0
	}
	for level, count := range m.batches {
		if count <= 1 {
			m.batchSteps[level] = 0
		}
	}
	return m
}

// lengthwise sees a single line of neighbouring elements as one run, though it was described as many runs of one.
func (m matrices) lengthwise() matrices {
	if m.lines == 1 && !m.along && m.stride <= 1 {
		m.along, m.stride = true, 0
	}
	return m
}

// isAligned reports whether the runs consist of whole, aligned pieces of so many elements.
func (m matrices) isAligned(piece int) bool {
	_, length := m.runs()
	return (m.offset|length|m.stride|m.batchSteps[0]|m.batchSteps[1])%piece == 0
}

// padded gives the same matrices with runs of whole pieces, one after the other, and the words that they then take.
// One that serves a whole level of the batch is there once. They have no buffer yet.
func (m matrices) padded(piece int) (matrices, int) {
	count, length := m.runs()
	distinct := m.distinctBatches()
	m.data, m.offset, m.stride, m.isPadded = nil, 0, roundUp(length, piece), true
	m.batchSteps = denseBatchSteps(distinct, saturated(count, m.stride))
	size := saturated(distinct[0], m.batchSteps[0])
	for level, n := range distinct {
		if n == 1 {
			m.batchSteps[level] = 0
		}
	}
	return m, ceilDiv(saturated(size, m.bytes), wordBytes)
}

func (m matrices) distinctBatches() [batchLevels]int {
	distinct := m.batches
	for level, step := range m.batchSteps {
		if step == 0 {
			distinct[level] = 1
		}
	}
	return distinct
}

// boundOffset is the offset within the window.
func (m matrices) boundOffset() int { return m.offset % (windowSlack / m.bytes) }

// window is the least part of the buffer that holds the matrices and can be bound.
func (m matrices) window() *resident.Buffer[byte] {
	if m.isPadded {
		return m.data
	}
	return windowOf(m.data, m.element, m.offset, m.span()).buffer
}

func (m matrices) bind(name string) vkcompute.Arg {
	if m.span() == 0 {
		return bind(name, m.data.Slice(0, 0))
	}
	return bind(name, m.window())
}

// place gives the members of a Place in product_job.wesl.
func (m matrices) place() []int {
	axes := m.axes()
	return []int{m.boundOffset(), axes[lineAxis].step, axes[lengthAxis].step, m.batchSteps[0], m.batchSteps[1]}
}

func (m matrices) describe() string {
	if n := m.batches[0] * m.batches[1]; n != 1 {
		return fmt.Sprintf("%d matrices of %d by %d elements", n, m.lines, m.length)
	}
	return fmt.Sprintf("%d by %d elements", m.lines, m.length)
}
