package shaders

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// laidOut is an array of [batch, head, token, column] in some layout.
type laidOut[T Float] struct {
	data    []T
	layout  MatrixLayout
	offset  int
	strides [4]int
}

func (l laidOut[T]) index(batch, head, token, column int) int {
	return l.offset + batch*l.strides[0] + head*l.strides[1] + token*l.strides[2] + column*l.strides[3]
}

// lines gives a matrix's rows.
func (l laidOut[T]) lines(batch, head, tokens, size int) [][]float64 {
	lines := make([][]float64, tokens)
	for token := range lines {
		for column := range size {
			lines[token] = append(lines[token], fromFloat(l.data[l.index(batch, head, token, column)]))
		}
	}
	return lines
}

// newLaidOut is dense, or has the tokens before the heads, or if ragged may be transposed. Its gaps hold NaN.
func newLaidOut[T Float](random *rand.Rand, ragged bool, batches, heads, tokens, size int) laidOut[T] {
	l := laidOut[T]{strides: [4]int{heads * tokens * size, tokens * size, size, 1}}
	gap, kind := 8*random.IntN(3), random.IntN(2)
	if ragged {
		gap, kind = 1+2*random.IntN(200), 1+random.IntN(2)
	}
	switch kind {
	case 1:
		line := heads*size + gap
		l.offset, l.strides = gap, [4]int{tokens*line + gap, size, line, 1}
		l.layout = MatrixLayout{Offset: gap, Stride: line, BatchStrides: l.strides[:2]}
	case 2:
		l.layout.Transposed, l.strides[2], l.strides[3] = true, 1, tokens
	}
	l.data = repeated(toFloat[T](math.NaN()), l.offset+batches*l.strides[0])
	for i := range batches * heads * tokens * size {
		l.data[l.index(i/size/tokens/heads, i/size/tokens%heads, i/size%tokens, i%size)] = toFloat[T](random.NormFloat64())
	}
	return l
}

// attentionKind is what chooses a call's kernels, besides its numbers of rows and keys.
type attentionKind struct {
	size, valueSize             int
	causal                      Causal
	lengths, keep, bias, ragged bool
}

func (k attentionKind) needBindings(t *testing.T, r rig) {
	need := 4 + len(slices.DeleteFunc([]bool{k.lengths, k.keep, k.bias}, func(has bool) bool { return !has }))
	if int(r.limits.MaxPerStageDescriptorStorageBuffers) < need {
		t.Skipf("the device's maxPerStageDescriptorStorageBuffers is below %d", need)
	}
}

type attentionCase[T Float] struct {
	AttentionJob
	masks        AttentionMasks[T]
	out, q, k, v laidOut[T]
}

func newAttentionCase[T Float](random *rand.Rand, kind attentionKind, job AttentionJob) attentionCase[T] {
	job.HeadSize, job.ValueSize, job.Causal = kind.size, kind.valueSize, kind.causal
	keyHeads, valueSize := cmp.Or(job.KeyHeads, job.Heads), cmp.Or(job.ValueSize, job.HeadSize)
	c := attentionCase[T]{
		out: newLaidOut[T](random, kind.ragged, job.Batches, job.Heads, job.Queries, valueSize),
		q:   newLaidOut[T](random, kind.ragged, job.Batches, job.Heads, job.Queries, job.HeadSize),
		k:   newLaidOut[T](random, kind.ragged, job.Batches, keyHeads, job.Keys, job.HeadSize),
		v:   newLaidOut[T](random, kind.ragged, job.Batches, keyHeads, job.Keys, valueSize),
	}
	c.out.data = repeated(toFloat[T](77), len(c.out.data))
	job.Out, job.Q, job.K, job.V = c.out.layout, c.q.layout, c.k.layout, c.v.layout
	c.AttentionJob = job

	maskShape := func() (shape []int, length int) {
		shape = []int{job.Batches, job.Heads, job.Queries, job.Keys}
		if random.IntN(5) == 0 {
			return nil, new(plan).volume("", shape...)
		}
		for i, oneIn := range []int{2, 2, 2, 6} {
			if random.IntN(oneIn) == 0 {
				shape[i] = 1
			}
		}
		shape = shape[random.IntN(3):]
		return shape, new(plan).volume("", shape...)
	}
	var n int
	if kind.keep {
		c.masks.KeepShape, n = maskShape()
		chance := []float64{0.03, 0.7}[random.IntN(2)]
		c.masks.Keep = generate(n, func() uint8 { return uint8(math.Ceil(max(chance-random.Float64(), 0))) << random.IntN(8) })
	}
	if kind.bias {
		// Wide scores make the sums so far shrink, again and again.
		c.masks.BiasShape, n = maskShape()
		c.masks.Bias = normals[T](random, n, 0, []float64{1, 6}[random.IntN(2)])
		for range random.IntN(2*n + 1) {
			c.masks.Bias[random.IntN(n)] = toFloat[T](math.Inf(-1))
		}
	}
	if kind.lengths {
		c.masks.Lengths = generate(job.Batches, func() uint32 { return uint32(min(random.IntN(job.Keys*5/4+1), job.Keys)) })
		for i := range job.Batches * keyHeads * job.Keys {
			if batch, head, key := i/job.Keys/keyHeads, i/job.Keys%keyHeads, i%job.Keys; key >= int(c.masks.Lengths[batch]) {
				c.k.data[c.k.index(batch, head, key, 0)], c.v.data[c.v.index(batch, head, key, 0)] = toFloat[T](math.NaN()), toFloat[T](math.NaN())
			}
		}
	}
	return c
}

func (c *attentionCase[T]) maskIndex(shape []int, at ...int) int {
	if shape == nil {
		shape = []int{c.Batches, c.Heads, c.Queries, c.Keys}
	}
	index := 0
	for i, size := range shape {
		index = index*size + at[len(at)-len(shape)+i]%size
	}
	return index
}

func (c *attentionCase[T]) weightsInGo(batch, head, query int, q []float64, k [][]float64) []float64 {
	length, scale := c.Keys, 1/math.Sqrt(float64(c.HeadSize))
	if c.masks.Lengths != nil {
		length = int(c.masks.Lengths[batch])
	}
	if c.Scale != nil {
		scale = *c.Scale
	}
	seen := map[Causal]int{NotCausal: length, CausalFromStart: min(query+1, length), CausalFromEnd: max(query+1+length-c.Queries, 0)}[c.Causal]
	scores := make([]float64, seen)
	for key := range scores {
		for column, x := range q {
			scores[key] += scale * x * k[key][column]
		}
		if c.masks.Bias != nil {
			scores[key] += fromFloat(c.masks.Bias[c.maskIndex(c.masks.BiasShape, batch, head, query, key)])
		}
		if c.masks.Keep != nil && c.masks.Keep[c.maskIndex(c.masks.KeepShape, batch, head, query, key)] == 0 {
			scores[key] = math.Inf(-1)
		}
	}
	softmaxInGo(scores)
	return scores
}

func (c *attentionCase[T]) check(t require.TestingT, got []T) {
	want := repeated(77.0, len(c.out.data))
	for i := range c.Batches * c.Heads {
		batch, head, valueSize := i/c.Heads, i%c.Heads, cmp.Or(c.ValueSize, c.HeadSize)
		keyHead := head * cmp.Or(c.KeyHeads, c.Heads) / c.Heads
		k, v := c.k.lines(batch, keyHead, c.Keys, c.HeadSize), c.v.lines(batch, keyHead, c.Keys, valueSize)
		for query, q := range c.q.lines(batch, head, c.Queries, c.HeadSize) {
			weights := c.weightsInGo(batch, head, query, q, k)
			for column := range valueSize {
				sum := 0.0
				for key, weight := range weights {
					sum += weight * v[key][column]
				}
				want[c.out.index(batch, head, query, column)] = sum
			}
		}
	}
	requireNear(t, want, got, 2)
}

func (c *attentionCase[T]) onSlices(t testerWithContext, r rig) []T {
	out := slices.Clone(c.out.data)
	require.NoError(t, Attention(t.Context(), r.device, out, c.q.data, c.k.data, c.v.data, c.masks, c.AttentionJob))
	return out
}

func (c *attentionCase[T]) onBuffers(t testerWithContext, r rig) []T {
	b := padded[T]{r.device.NewBatch(), toFloat[T](50_000)}
	masks := AttentionMaskBuffers[T]{
		padded[uint32]{b.Batch, 1 << 31}.buffer(c.masks.Lengths), padded[uint8]{b.Batch, 1}.buffer(c.masks.Keep), b.buffer(c.masks.Bias),
		c.masks.KeepShape, c.masks.BiasShape,
	}
	out := b.buffer(c.out.data)
	require.NoError(t, AddAttention(b.Batch, out, b.buffer(c.q.data), b.buffer(c.k.data), b.buffer(c.v.data), masks, c.AttentionJob))
	return b.result(t, out)
}

func TestAttentionMatchesGo(t *testing.T) {
	tests := []func(*testing.T, rig){
		testAttention[float32](attentionKind{size: 32, causal: CausalFromEnd}),
		testAttention[float64](attentionKind{size: 5, valueSize: 35, causal: CausalFromStart, keep: true, ragged: true}),
		testAttention[vkcompute.Float16](attentionKind{size: 24, causal: CausalFromEnd, lengths: true, keep: true, bias: true}),
	}
	if r := newRig(t); r.isBrief() {
		masked := r.storageBindings() >= 8
		tests = append(tests[:0], testAttention[float32](attentionKind{size: 32, causal: CausalFromEnd, lengths: masked, keep: masked, bias: masked}))
	} else if r.isThorough() {
		tests = append(tests,
			testAttention[vkcompute.BFloat16](attentionKind{size: 64, causal: CausalFromStart, bias: true}),
			testAttention[float32](attentionKind{size: 300, valueSize: 260, causal: CausalFromEnd, lengths: true}),
			testAttention[float32](attentionKind{size: 33, valueSize: 1, keep: true, bias: true, lengths: true, ragged: true}),
			testAttention[float32](attentionKind{size: 32, keep: true}),
			testAttention[vkcompute.Float16](attentionKind{size: 32, keep: true}),
			testAttention[vkcompute.Float16](attentionKind{size: 72, valueSize: 40, causal: CausalFromEnd, lengths: true}),
			testAttention[vkcompute.Float16](attentionKind{size: 256, causal: CausalFromStart}),
			testAttention[vkcompute.Float16](attentionKind{size: 81, valueSize: 7, keep: true, bias: true, ragged: true}))
	}
	forAllTypes(t, tests...)
}

func testAttention[T Float](kind attentionKind) func(*testing.T, rig) {
	return func(t *testing.T, r rig) {
		r.needArithmetic(t, elementOf[T]())
		kind.needBindings(t, r)
		mostRows := 80
		if r.isThorough() {
			mostRows = 300
		}
		check(t, func(t *rapid.T, random *rand.Rand) {
			// Small jobs take the ways of large ones.
			r.busyGroups, r.leastSplitKeys = rapid.SampledFrom([]int{1, 1024}).Draw(t, "busy"), rapid.SampledFrom([]int{4, 64}).Draw(t, "split")
			if r.isBrief() {
				r.busyGroups, r.leastSplitKeys = 1024, math.MaxInt
			}
			job := AttentionJob{Batches: 1 + random.IntN(2), Heads: 1 + random.IntN(2), Keys: rapid.IntRange(0, 100).Draw(t, "keys")}
			if random.IntN(2) == 0 {
				job.KeyHeads, job.Heads = job.Heads, job.Heads*(1+random.IntN(3))
			}
			if random.IntN(2) == 0 {
				job.Scale = new(3 * random.NormFloat64() / math.Sqrt(float64(2*kind.size)))
			}
			job.Queries = rapid.IntRange(0, mostRows/job.Batches/job.Heads).Draw(t, "queries")
			c := newAttentionCase[T](random, kind, job)
			if rapid.Bool().Draw(t, "slices") {
				c.check(t, c.onSlices(t, r))
			} else {
				c.check(t, c.onBuffers(t, r))
			}
		})
		// The device may have more workgroup memory than the rig says.
		for v, kernel := range libraryOf(r.device).kernels {
			require.LessOrEqual(t, kernel.Module().WorkgroupBytes, uint64(r.limits.MaxComputeSharedMemorySize), v)
		}
	}
}

// Unless the keys were shared out, old lavapipe would cut the loops short.
func TestAttentionToALongHistory(t *testing.T) {
	r := newRig(t)
	jobs, busyGroups := []AttentionJob{{Batches: 1, Heads: 2, KeyHeads: 1, Queries: 1, Keys: 33_001}}, []int{1}
	if r.isThorough() {
		jobs, busyGroups = append(jobs, AttentionJob{Batches: 2, Heads: 12, Queries: 515, Keys: 131}), append(busyGroups, r.busyGroups)
	}
	for _, job := range jobs {
		for _, r.busyGroups = range busyGroups {
			c := newAttentionCase[float32](seeded(1), attentionKind{size: 32}, job)
			c.check(t, c.onBuffers(t, r))
		}
	}
}

func (r rig) attendsOnUnits() bool {
	return r.attentionUnits != vk.MatrixShape{} && r.mostUnitsSize > 0
}

// Scores that grow from key to key make every tile rescale the sums, and would overflow a weight that was not.
func TestAttentionOnMatrixUnits(t *testing.T) {
	r := newRig(t, vkcompute.WithTimeout(3*time.Minute)) // lavapipe compiles for seconds even on an idle machine
	r.needArithmetic(t, f16)
	if !r.attendsOnUnits() {
		t.Skip("the device lacks matrix units for f16, or the registers to attend on them")
	}
	r.busyGroups = 1
	kind := attentionKind{size: 24, causal: CausalFromEnd}
	c := newAttentionCase[vkcompute.Float16](seeded(1), kind, AttentionJob{Batches: 2, Heads: 3, Queries: 70, Keys: 300})
	for i := range c.Batches * c.Heads * c.Keys {
		c.k.data[c.k.index(i/c.Keys/c.Heads, i/c.Keys%c.Heads, i%c.Keys, 0)] = vkcompute.ToFloat16(float32(i % c.Keys))
	}
	c.check(t, c.onSlices(t, r))
	for v := range libraryOf(r.device).kernels {
		require.Equal(t, "attention_units", v.file)
	}
	if r.isBrief() { // TestAttentionMatchesGo has then left out Float16, whose kernel is compiled by now
		testAttention[vkcompute.Float16](kind)(t, r)
	}
}

// The keys of a long cache are shared out, so each run must overwrite all that the one before left in scratch memory.
func TestRecordedAttentionFollowsItsLengths(t *testing.T) {
	r, keys := newRig(t), uint32(300)
	attentionKind{lengths: true}.needBindings(t, r)
	if r.isBrief() {
		keys = 40
	}
	c := newAttentionCase[float32](seeded(1), attentionKind{size: 4}, AttentionJob{Batches: 2, Heads: 1, Queries: 3, Keys: int(keys)})
	batch, out, lengths := r.device.NewBatch(), bufferOf(t, r, c.out.data), bufferOf(t, r, make([]uint32, 2))
	require.NoError(t, AddAttention(batch, out, bufferOf(t, r, c.q.data), bufferOf(t, r, c.k.data), bufferOf(t, r, c.v.data),
		AttentionMaskBuffers[float32]{Lengths: lengths}, c.AttentionJob))
	recording, err := batch.Record()
	require.NoError(t, err)
	defer recording.Close()
	for _, c.masks.Lengths = range [][]uint32{{keys, keys - 1}, {0, 1}, {33, 0}} {
		require.NoError(t, lengths.Upload(t.Context(), c.masks.Lengths))
		require.NoError(t, recording.Run(t.Context()))
		c.check(t, contents(t, out))
	}

	require.NoError(t, lengths.Upload(t.Context(), []uint32{keys, keys + 1}))
	var trap *trapsidecar.Error
	require.ErrorAs(t, recording.Run(t.Context()), &trap)
	require.ErrorContains(t, trap, "a length is greater than Keys")
	require.EqualValues(t, 1, trap.Address)
}

func TestAttentionRefusals(t *testing.T) {
	r := newRig(t)
	b, temp, good := r.device.NewBatch(), resident.Temp[float32], AttentionJob{Batches: 2, Heads: 3, Queries: 4, Keys: 5, HeadSize: 1}
	changed := func(change func(*AttentionJob)) error {
		job := good
		change(&job)
		return AddAttention(b, temp(24), temp(24), temp(30), temp(30), AttentionMaskBuffers[float32]{}, job)
	}
	masked := func(masks AttentionMaskBuffers[float32]) error {
		return AddAttention(b, temp(24), temp(24), temp(30), temp(30), masks, good)
	}
	onSlices := func(keys int, masks AttentionMasks[float32]) error {
		return Attention(t.Context(), r.device, make([]float32, 24), make([]float32, 24), make([]float32, keys), make([]float32, 30), masks, good)
	}
	requireRefusedArguments(t, []refusedArgument{
		{"job", changed(func(j *AttentionJob) { j.Keys = -1 })},
		{"job", changed(func(j *AttentionJob) { j.KeyHeads = 2 })},
		{"job", changed(func(j *AttentionJob) { j.Causal = CausalFromEnd + 1 })},
		{"job", changed(func(j *AttentionJob) { j.Scale = new(math.NaN()) })},
		{"q", changed(func(j *AttentionJob) { j.Queries++ })},
		{"k", changed(func(j *AttentionJob) { j.K.Offset = 1 })},
		{"v", changed(func(j *AttentionJob) { j.V.BatchStrides = []int{1} })},
		{"out", changed(func(j *AttentionJob) { j.Out.BatchStrides = []int{12, 0} })},
		{"Keep", masked(AttentionMaskBuffers[float32]{Keep: resident.Temp[uint8](119)})},
		{"Keep", masked(AttentionMaskBuffers[float32]{KeepShape: []int{5}})},
		{"Bias", masked(AttentionMaskBuffers[float32]{Bias: temp(120), BiasShape: []int{2, 5}})},
		{"Bias", masked(AttentionMaskBuffers[float32]{Bias: temp(120), BiasShape: []int{1, 1, 1, 1, 1}})},
		{"Lengths", masked(AttentionMaskBuffers[float32]{Lengths: resident.Temp[uint32](1)})},
		{"Lengths", onSlices(30, AttentionMasks[float32]{Lengths: []uint32{5, 6}})},
		{"Keep", onSlices(30, AttentionMasks[float32]{Keep: make([]uint8, 6), KeepShape: []int{5}})},
		{"k", onSlices(31, AttentionMasks[float32]{})},
	}...)
	require.ErrorAs(t, changed(func(j *AttentionJob) { j.Keys = 1 << 40 }), new(*vkerr.LimitError))
	pastABinding := int(r.device.Adapter().Limits.MaxStorageBufferRange)/4 + 1
	spread := AttentionJob{Batches: 1, Heads: 1, Queries: 1, Keys: 2, HeadSize: 1, K: MatrixLayout{Stride: pastABinding}}
	require.ErrorContains(t, AddAttention(b, temp(1), temp(1), temp(pastABinding+1), temp(2), AttentionMaskBuffers[float32]{}, spread), "fewer batches, heads")
	require.Zero(t, b.Len())
}

func attentionWithoutRaces(t *testing.T, r rig) {
	r.leastSplitKeys = 32
	job, kind := AttentionJob{Batches: 1, Heads: 2, Queries: 19, Keys: 130}, attentionKind{size: 36}
	c := newAttentionCase[float32](seeded(1), kind, job)
	c.check(t, c.onBuffers(t, r))
	if r.attendsOnUnits() {
		job.Scale = new(4.0)
		c := newAttentionCase[vkcompute.Float16](seeded(1), kind, job)
		c.check(t, c.onBuffers(t, r))
	}
}

func attentionCalls(r rig, b *vkcompute.Batch) error {
	return errors.Join(attentionCallsOf[float32](r, b, 32, 64, 127, 128), attentionCallsOf[vkcompute.Float16](r, b, 32, 127, 128, 256),
		attentionCallsOf[float64](r, b, 32, 127))
}

func attentionCallsOf[T Float](r rig, b *vkcompute.Batch, sizes ...int) (err error) {
	if r.lacking(elementOf[T]()) != "" {
		return nil
	}
	masks := AttentionMaskBuffers[T]{Lengths: temp[uint32](), Keep: temp[uint8](), Bias: temp[T]()}
	for _, size := range sizes {
		err = errors.Join(err, AddAttention(b, temp[T](), temp[T](), temp[T](), temp[T](), masks, AttentionJob{HeadSize: size, Causal: CausalFromEnd}))
	}
	return err
}

// benchedAttention is an encoder's layer, a decoder's prompt, and a decoder's next token.
var benchedAttention = []AttentionJob{
	{Batches: 1, Heads: 12, Queries: 32, Keys: 32, HeadSize: 32},
	{Batches: 1, Heads: 32, KeyHeads: 8, Queries: 1, Keys: 4096, HeadSize: 128},
	{Batches: 32, Heads: 12, Queries: 128, Keys: 128, HeadSize: 32},
	{Batches: 256, Heads: 12, Queries: 128, Keys: 128, HeadSize: 32},
	{Batches: 4, Heads: 16, Queries: 2048, Keys: 2048, HeadSize: 64},
	{Batches: 1, Heads: 32, KeyHeads: 8, Queries: 4096, Keys: 4096, HeadSize: 128, Causal: CausalFromStart},
}

// BenchmarkAttention counts operations, those that a causal mask spares too, so its MB/s is MFLOP/s.
func BenchmarkAttention(b *testing.B) {
	b.Run("float32", benchmarkAttention[float32])
	b.Run("float16", benchmarkAttention[vkcompute.Float16])
}

func benchmarkAttention[T Float](b *testing.B) {
	overSizes(b, []int{0, 1, 2, 3, 4, 5}, func(b bench) {
		rig{tuning: &libraryOf(b.device).tuning}.needArithmetic(b, elementOf[T]())
		job := benchedAttention[b.n]
		rows := job.Batches * job.Heads * job.Queries
		queries, keys := rows*job.HeadSize, job.Batches*cmp.Or(job.KeyHeads, job.Heads)*job.Keys*job.HeadSize
		out, q, k, v := benchNormals[T](b, queries), benchNormals[T](b, queries), benchNormals[T](b, keys), benchNormals[T](b, keys)
		b.Run(fmt.Sprintf("%dx%dx%dx%dx%d", job.Batches, job.Heads, job.Queries, job.Keys, job.HeadSize), func(inner *testing.B) {
			bench{inner, b.device, b.n}.onBuffers(4*rows*job.Keys*job.HeadSize, func(batch *vkcompute.Batch) error {
				return AddAttention(batch, out, q, k, v, AttentionMaskBuffers[T]{}, job)
			})
		})
	})
}
