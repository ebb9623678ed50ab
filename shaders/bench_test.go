package shaders

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// Each benchmark has up to three forms at each size: "go" is plain Go on one core, "slices" is the call on slices, and
// "resident" is the Add function on buffers, from making the batch to the end of its run. MB/s counts the bytes that
// the job must read and write, not those that the kernels happen to.

// bench is one size of a benchmark.
type bench struct {
	*testing.B
	device *vkcompute.Device
	n      int
}

// warmUp lets a GPU that idled during the Go form raise its clocks again.
const warmUp = 100 * time.Millisecond

var elementCounts = []int{1 << 10, 1 << 12, 1 << 14, 1 << 16, 1 << 18, 1 << 20, 1 << 22, 1 << 24, 1 << 26}

// overSizes leaves out the larger half of the sizes with -short, or on a software device.
func overSizes(b *testing.B, sizes []int, each func(bench)) {
	device, err := vkcompute.Open(vkcompute.WithLogger(nil))
	require.NoError(b, err)
	defer func() { require.NoError(b, device.Close()) }()
	if testing.Short() || (rig{device: device}).isSoftware() {
		sizes = sizes[:len(sizes)/2]
	}
	for _, n := range sizes {
		b.Run(fmt.Sprint(n), func(b *testing.B) { each(bench{b, device, n}) })
	}
}

func (b bench) measure(form string, bytes int, job func() error, reports ...func(*testing.B)) {
	b.Run(form, func(inner *testing.B) {
		if form != "go" { // compile, and fill the pools
			require.NoError(inner, job())
		}
		for start := time.Now(); form == "resident" && time.Since(start) < warmUp; {
			require.NoError(inner, job())
		}
		inner.SetBytes(int64(bytes))
		for inner.Loop() {
			if err := job(); err != nil {
				inner.Fatal(err)
			}
		}
		for _, report := range reports {
			report(inner)
		}
	})
}

func (b bench) inGo(bytes int, job func()) {
	b.measure("go", bytes, func() error { job(); return nil })
}

func (b bench) onBuffers(bytes int, add func(*vkcompute.Batch) error) {
	batch := b.device.NewBatch()
	b.measure("resident", bytes, func() error {
		batch.Reset()
		if err := add(batch); err != nil {
			return err
		}
		return batch.Run(b.Context())
	}, func(inner *testing.B) {
		timed := b.device.NewBatch(vkcompute.WithTiming())
		require.NoError(inner, add(timed))
		pending, err := timed.Start(b.Context())
		require.NoError(inner, err)
		require.NoError(inner, pending.Wait(b.Context()))
		if timing := pending.Timing(); timing.HasDevice {
			inner.ReportMetric(float64(timing.Device.Nanoseconds()), "kernel-ns/op")
		}
	})
}

func benchBuffer[T any](b bench, data []T) *resident.Buffer[T] {
	buffer := bufferOf(b, rig{device: b.device}, data)
	b.Cleanup(func() { require.NoError(b, buffer.Free()) })
	return buffer
}

func (b bench) randomWords() []uint32 { return generate(b.n, seeded(1).Uint32) }

// BenchmarkCopy is the yardstick for the kernels that memory bandwidth limits.
func BenchmarkCopy(b *testing.B) {
	overSizes(b, elementCounts, func(b bench) {
		data := b.randomWords()
		dst, src := benchBuffer(b, data), benchBuffer(b, data)
		b.onBuffers(8*b.n, func(batch *vkcompute.Batch) error {
			batch.Transfer(resident.Copy(dst, src))
			return nil
		})
	})
}

func BenchmarkReduce(b *testing.B) {
	overSizes(b, elementCounts, func(b bench) {
		data, sum := b.randomWords(), make([]uint32, 1)
		result, src := benchBuffer(b, sum), benchBuffer(b, data)
		b.inGo(4*b.n, func() { sum[0] = sumInGo(data) })
		b.measure("slices", 4*b.n, func() (err error) {
			sum[0], err = Reduce(b.Context(), b.device, Sum, data)
			return err
		})
		b.onBuffers(4*b.n, func(batch *vkcompute.Batch) error { return AddReduce(batch, Sum, result, src) })
	})
}

func BenchmarkScan(b *testing.B) {
	overSizes(b, elementCounts, func(b bench) {
		data, sums := b.randomWords(), b.randomWords()
		dst, src := benchBuffer(b, data), benchBuffer(b, data)
		b.inGo(8*b.n, func() {
			var sum uint32
			for i, x := range data {
				sum += x
				sums[i] = sum
			}
		})
		b.measure("slices", 8*b.n, func() error { return InclusiveScan(b.Context(), b.device, sums, data) })
		b.onBuffers(8*b.n, func(batch *vkcompute.Batch) error { return AddInclusiveScan(batch, dst, src) })
	})
}

// BenchmarkCompact keeps a random half.
func BenchmarkCompact(b *testing.B) {
	overSizes(b, elementCounts, func(b bench) {
		data, keep, kept := b.randomWords(), flags(seeded(2), b.n, 0.5), b.randomWords()
		dst, count, src, keepBuffer := benchBuffer(b, data), benchBuffer(b, data[:1]), benchBuffer(b, data), benchBuffer(b, keep)
		b.inGo(10*b.n, func() { kept = compactInGo(kept[:0], data, keep) })
		b.measure("slices", 10*b.n, func() error {
			_, err := Compact(b.Context(), b.device, data, keep)
			return err
		})
		b.onBuffers(10*b.n, func(batch *vkcompute.Batch) error { return AddCompact(batch, dst, count, src, keepBuffer) })
	})
}

// BenchmarkSort includes the copy that restores the random order.
func BenchmarkSort(b *testing.B) {
	overSizes(b, elementCounts, func(b bench) {
		data, keys := b.randomWords(), b.randomWords()
		shuffled, buffer := benchBuffer(b, data), benchBuffer(b, data)
		b.inGo(8*b.n, func() {
			copy(keys, data)
			slices.Sort(keys)
		})
		b.measure("slices", 8*b.n, func() error {
			copy(keys, data)
			return Sort(b.Context(), b.device, keys)
		})
		b.onBuffers(8*b.n, func(batch *vkcompute.Batch) error {
			batch.Transfer(resident.Copy(buffer, shuffled))
			return AddSort(batch, buffer)
		})
	})
}

// BenchmarkSortPairs lets Go sort each key and its index as one uint64, which is far faster than a stable sort.
func BenchmarkSortPairs(b *testing.B) {
	overSizes(b, elementCounts, func(b bench) {
		data, keys, values, packed := b.randomWords(), b.randomWords(), indices(b.n), make([]uint64, b.n)
		shuffled, keyBuffer, valueBuffer := benchBuffer(b, data), benchBuffer(b, data), benchBuffer(b, values)
		b.inGo(16*b.n, func() {
			for i, key := range data {
				packed[i] = uint64(key)<<32 | uint64(i)
			}
			slices.Sort(packed)
		})
		b.measure("slices", 16*b.n, func() error {
			copy(keys, data)
			return SortPairs(b.Context(), b.device, keys, values)
		})
		b.onBuffers(16*b.n, func(batch *vkcompute.Batch) error {
			batch.Transfer(resident.Copy(keyBuffer, shuffled))
			return AddSortPairs(batch, keyBuffer, valueBuffer)
		})
	})
}

func BenchmarkHistogram(b *testing.B) {
	overSizes(b, elementCounts, func(b bench) {
		data, counts := b.randomWords(), make([]uint32, 256)
		dst, src := benchBuffer(b, counts), benchBuffer(b, data)
		b.inGo(4*b.n, func() {
			clear(counts)
			for _, x := range data {
				counts[x>>24]++
			}
		})
		b.measure("slices", 4*b.n, func() error { return Histogram(b.Context(), b.device, counts, data, 0, 1<<24) })
		b.onBuffers(4*b.n, func(batch *vkcompute.Batch) error { return AddHistogram(batch, dst, src, 0, 1<<24) })
	})
}

// BenchmarkMatMul multiplies square float32 matrices. Its MB/s is MFLOP/s.
func BenchmarkMatMul(b *testing.B) {
	overSizes(b, []int{16, 32, 64, 128, 256, 512, 1024, 2048, 4096}, func(b bench) {
		n := b.n
		x, y, z := generate(n*n, seeded(1).Float32), generate(n*n, seeded(2).Float32), make([]float32, n*n)
		left, right, product := benchBuffer(b, x), benchBuffer(b, y), benchBuffer(b, z)
		if n <= 1024 {
			b.inGo(2*n*n*n, func() { matMulInGo(z, x, y, n, n, n) })
		}
		b.measure("slices", 2*n*n*n, func() error { return MatMul(b.Context(), b.device, z, x, y, n, n, n) })
		b.onBuffers(2*n*n*n, func(batch *vkcompute.Batch) error { return AddMatMul(batch, product, left, right, n, n, n) })
	})
}

// BenchmarkSearch looks for 16 words of 6 letters in n random letters. Go calls bytes.Count for each.
func BenchmarkSearch(b *testing.B) {
	overSizes(b, elementCounts, func(b bench) {
		random := seeded(1)
		text := generate(b.n, func() byte { return 'a' + byte(random.IntN(26)) })
		needles := generate(16, func() string { return string(text[random.IntN(b.n-6):][:6]) })
		patterns, total := prepared(b, needles...), make([]uint32, 1)
		matches, count, buffer := benchBuffer(b, make([]Match, 1024)), benchBuffer(b, total), benchBuffer(b, text)
		b.inGo(b.n, func() {
			for _, needle := range needles {
				total[0] += uint32(bytes.Count(text, []byte(needle)))
			}
		})
		b.measure("slices", b.n, func() error {
			_, err := Search(b.Context(), b.device, text, patterns)
			return err
		})
		b.onBuffers(b.n, func(batch *vkcompute.Batch) error { return AddSearch(batch, matches, count, buffer, patterns) })
	})
}
