package shaders

import (
	"context"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// MatrixElement is a constraint for the element types of a matrix product. [Multiply] lists the pairs that go together.
type MatrixElement interface {
	Scalar | Float | ~int8 | ~uint8
}

// MatrixProduct describes what [Multiply] does:
//
//	c = Activation(Scale * a * b + Accumulate * c + bias)
//
// a * b is the matrix product. With only the sizes set, c is the product of two dense, row-major matrices.
type MatrixProduct struct {
	// a is Rows by Inner, b is Inner by Cols, and c is Rows by Cols, however they are stored.
	Rows, Inner, Cols int
	// Batches makes it many products, in one level or two: {n} is n of them, and {n, m} is n groups of m.
	Batches []int
	// A, B and C say where the matrices' elements are.
	A, B, C MatrixLayout
	// Scale multiplies the product, as in new(0.125). Nil stands for 1.
	Scale *float64
	// Accumulate multiplies what c held before, so 1 adds the product to c. With 0, c is not read.
	Accumulate float64
	// Activation is applied last.
	Activation Activation
}

// MatrixLayout says where the matrices of a [MatrixProduct] are in a slice or buffer. All its numbers count elements, and
// none is negative. The zero value is dense, row-major matrices, one after the other.
//
// The elements of a and b may overlap in any way. Those of c must not: in ascending order, each of its strides must
// step over all that the smaller ones span.
type MatrixLayout struct {
	// Transposed says that the matrix is stored column by column. So the weights of a layer that has a row for each
	// output, as PyTorch's do, are a transposed b.
	Transposed bool
	// Offset is where the first matrix begins.
	Offset int
	// Stride is the distance from one row to the next or, if Transposed, from one column to the next. With 0, they
	// follow each other with no gap.
	Stride int
	// BatchStrides has the distance from one matrix to the next for each level of Batches. A stride of 0 uses the same
	// matrix of a or b for the whole level. With nil, each matrix starts one Stride after the last row of the one before.
	BatchStrides []int
}

// Activation is a function that a [MatrixProduct] applies to each element of its result.
type Activation uint8

// The activations. Integer results allow only NoActivation and ReLU.
const (
	NoActivation Activation = iota
	ReLU                    // max(x, 0)
	GELU                    // x * (1 + erf(x/√2)) / 2
	GELUTanh                // x * (1 + tanh(√(2/π) * (x + 0.044715x³))) / 2
	SiLU                    // x / (1 + exp(-x)), and 0 at -Inf
	Tanh                    // tanh(x)
	Sigmoid                 // 1 / (1 + exp(-x))
)

// Multiply sets c to the matrix product of a and b, as product describes it. bias is nil, or has an element for each
// column of c, which is added to every row. What lies between and around the elements of c is left alone. A slice whose
// layout has no offset or stride must have just the length of its matrices, and any other may be longer.
//
// These types go together:
//
//	In                 Sums     Out
//	Float16, BFloat16  float32  the same, or float32
//	int8               int32    int32 or float32
//	uint8              uint32   uint32, int32 or float32
//	any other          In       the same
//
// Scale, Accumulate, the bias and the activation are applied in Out or, if that has 16 bits, in float32, which is then
// rounded once. Integers wrap, and their Scale and Accumulate must be whole numbers.
//
// The product runs on the device's matrix units if they take In with these sums, and never at a lower precision.
// It is fastest if every offset and stride, and the length of every stored row, is a multiple of 16 bytes. Otherwise a
// large product goes through padded copies. Matrix units take bytes fastest if b is transposed and a is not.
func Multiply[Out, In MatrixElement](ctx context.Context, device *vkcompute.Device, c []Out, a, b []In, bias []Out, product MatrixProduct) error {
	return multiplySlices(ctx, device, "Multiply", c, a, b, bias, product)
}

// AddMultiply adds [Multiply] to a batch. bias may be nil, and a and b may be the same buffer. The matrices of c must not
// lie among those of a, b or the bias, nor share an aligned block of 256 bytes with them.
func AddMultiply[Out, In MatrixElement](batch *vkcompute.Batch, c *resident.Buffer[Out], a, b *resident.Buffer[In], bias *resident.Buffer[Out], product MatrixProduct) error {
	return add(batch, "AddMultiply", func(p *plan) { planMultiply(p, c, a, b, bias, product) })
}

func multiplySlices[Out, In MatrixElement](ctx context.Context, device *vkcompute.Device, name string, c []Out, a, b []In, bias []Out, product MatrixProduct) error {
	return run(ctx, device, name, func(p *plan) {
		result := resident.Temp[Out](len(c))
		if product.Accumulate != 0 || !product.C.isDense() {
			result = upload(p, c)
		}
		var biases *resident.Buffer[Out]
		if bias != nil {
			biases = upload(p, bias)
			p.hasLen("bias", len(bias), product.Cols, "an element for each column")
		}
		job := planMultiply(p, result, upload(p, a), upload(p, b), biases, product)
		matches := func(name string, length int, layout MatrixLayout, m matrices) {
			if layout.isDense() {
				p.hasLen(name, length, m.span(), m.describe())
			}
		}
		matches("a", len(a), product.A, job.a)
		matches("b", len(b), product.B, job.b.transposed())
		matches("c", len(c), product.C, job.c)
		download(p, c, result)
	})
}

func (l MatrixLayout) isDense() bool { return l.Offset == 0 && l.Stride == 0 && l.BatchStrides == nil }

// planMultiply gives the job as the caller described it.
func planMultiply[Out, In MatrixElement](p *plan, c *resident.Buffer[Out], a, b *resident.Buffer[In], bias *resident.Buffer[Out], product MatrixProduct) productJob {
	batches := p.acceptBatches(product.Batches)
	job := productJob{
		a: acceptMatrices(p, "a", a, product.A, product.Rows, product.Inner, batches, multiplyInBlocks),
		b: acceptMatrices(p, "b", b, product.B, product.Inner, product.Cols, batches, multiplyInBlocks).transposed(),
		c: acceptMatrices(p, "c", c, product.C, product.Rows, product.Cols, batches, multiplyInBlocks),
	}
	if bias != nil {
		job.bias = acceptMatrices(p, "bias", bias, MatrixLayout{}, 1, product.Cols, nil, multiplyInBlocks)
		job.biasBy = biasByColumn
	}
	if !p.acceptProductTypes(job.c.element, job.a.element) || !p.acceptFinish(&job, product) ||
		!p.acceptDistinct("c", job.c) || !p.acceptApart(&job) {
		return job
	}
	ready := job.signless()
	if !ready.c.along {
		ready = ready.transposed()
	}
	p.anySize(func() []variant { return p.productVariants(ready) })
	if job.c.span() > 0 {
		p.multiply(ready)
	}
	return job
}
