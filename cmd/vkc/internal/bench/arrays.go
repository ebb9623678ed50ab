package bench

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/shaders"
)

// readyMade lists the jobs of peers/torch_peer.py, done by package shaders on resident data. Its sizes are divided by
// shrink, for tests.
func readyMade(shrink int) []Workload {
	side := 8192 / shrink
	n := side * side
	all := []Workload{
		{Name: "copy-64m", setUp: copyArray(n)},
		{Name: "sum-64m", setUp: sumArray(n)},
		{Name: "scan-64m", setUp: scanArray(n)},
		{Name: "compact-64m", setUp: compactArray(n)},
		{Name: "sort-pairs-64m", setUp: sortArray(n, func(r *rand.Rand) int32 { return int32(r.Uint32()) })},
		{Name: "sort-pairs-64m-i64", setUp: sortArray(n, func(r *rand.Rand) int64 { return r.Int64() - 1<<62 })},
		{Name: "histogram-64m", setUp: histogramOfArray(n)},
		{Name: "topk-100-of-64m", setUp: topOfArray(n, 100)},
		{Name: "expression-64m", setUp: expression(n)},
		{Name: "softmax-8192x8192", setUp: softmax(side)},
		{Name: "column-sums-8192x8192", setUp: columnSums(side)},
		{Name: "transpose-8192x8192", setUp: transpose(side)},
		{Name: "matmul-f32-2048", setUp: singleProduct(side / 4)},
		{Name: "matmul-f16-2048", setUp: halfProducts(side/4, 1)},
		{Name: "matmul-f32-4096", setUp: singleProduct(side / 2)},
		{Name: "matmul-f16-4096", setUp: halfProducts(side/2, 1)},
		{Name: "matmul-f16-4096-x10", setUp: halfProducts(side/2, 10)},
		{Name: "nearest-10-of-1m-x1", setUp: nearest(n/64, 1)},
		{Name: "nearest-10-of-1m-x64", setUp: nearest(n/64, 64)},
	}
	for i := range all {
		all[i].GPUOnly = true
	}
	return all
}

func copyArray(n int) func(*fixture) trial {
	return func(f *fixture) trial {
		x := draw(f, n, normal)
		dst, src := allocate[float32](f, n), upload(f, x)
		return f.added(func(b *vkcompute.Batch) error { b.Transfer(resident.Copy(dst, src)); return nil }, func() error {
			got := take(f, dst)
			return checkEach(n, func(i int) error { return same(i, got[i], x[i]) })
		})
	}
}

// sumTolerance is for a sum of n normal numbers in float32. It is far below the size of one of them.
func sumTolerance(n int) float64 { return 1e-5 * math.Sqrt(float64(n)) }

func sumArray(n int) func(*fixture) trial {
	return func(f *fixture) trial {
		x := draw(f, n, normal)
		sum, src, want := allocate[float32](f, 1), upload(f, x), sumOf(n, func(i int) float64 { return float64(x[i]) })
		return f.added(func(b *vkcompute.Batch) error { return shaders.AddReduce(b, shaders.Sum, sum, src) },
			func() error { return near(0, float64(take(f, sum)[0]), want, sumTolerance(n)) })
	}
}

func scanArray(n int) func(*fixture) trial {
	return func(f *fixture) trial {
		x := draw(f, n, normal)
		dst, src := allocate[float32](f, n), upload(f, x)
		return f.added(func(b *vkcompute.Batch) error { return shaders.AddInclusiveScan(b, dst, src) }, func() error {
			want, tolerance := 0.0, sumTolerance(n)
			for i, got := range take(f, dst) {
				want += float64(x[i])
				if err := near(i, float64(got), want, tolerance); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

func compactArray(n int) func(*fixture) trial {
	return func(f *fixture) trial {
		x, flags, want := draw(f, n, normal), make([]uint32, n), make([]float32, 0, n)
		for i, element := range x {
			if element > 0 {
				flags[i], want = 1, append(want, element)
			}
		}
		dst, count, src, keep := allocate[float32](f, n), allocate[uint32](f, 1), upload(f, x), upload(f, flags)
		var kept [1]uint32
		return f.added(func(b *vkcompute.Batch) error {
			err := shaders.AddCompact(b, dst, count, src, keep)
			b.Transfer(resident.Read(count, 0, kept[:])) // as PyTorch does, to size its result
			return err
		}, func() error {
			got := take(f, dst)
			return cmp.Or(same(0, int(kept[0]), len(want)), checkEach(len(want), func(i int) error { return same(i, got[i], want[i]) }))
		})
	}
}

// sortArray gives the sorted keys and where they came from, as torch.sort does.
func sortArray[K int32 | int64](n int, key func(*rand.Rand) K) func(*fixture) trial {
	return func(f *fixture) trial {
		x := draw(f, n, key)
		indices, sorted, keys := allocate[uint32](f, n), allocate[K](f, n), upload(f, x)
		return f.added(func(b *vkcompute.Batch) error {
			return shaders.AddArgSort(b, indices, sorted, keys, shaders.SortOptions{})
		}, func() error {
			from, got := take(f, indices), take(f, sorted)
			// Pairs that strictly ascend cannot repeat an index, so none is missing either.
			return checkEach(n, func(i int) error {
				if int(from[i]) >= n || i > 0 && cmp.Or(cmp.Compare(got[i-1], got[i]), cmp.Compare(from[i-1], from[i])) >= 0 {
					return fmt.Errorf("wrong result: element %d is out of order", i)
				}
				return same(i, got[i], x[from[i]])
			})
		})
	}
}

func histogramOfArray(n int) func(*fixture) trial {
	const bins, low, width = 256, -4, 8.0 / 256
	return func(f *fixture) trial {
		x := draw(f, n, normal)
		var want [bins]uint32
		for _, element := range x {
			if bin := math.Floor(float64(element)/width) - low/width; bin >= 0 && bin < bins {
				want[int(bin)]++
			}
		}
		counts, src := allocate[uint32](f, bins), upload(f, x)
		return f.added(func(b *vkcompute.Batch) error { return shaders.AddHistogram(b, counts, src, low, width) }, func() error {
			got := take(f, counts)
			return checkEach(bins, func(i int) error { return same(i, got[i], want[i]) })
		})
	}
}

func topOfArray(n, k int) func(*fixture) trial {
	return func(f *fixture) trial {
		x := draw(f, n, normal)
		values, indices, src := allocate[float32](f, k), allocate[uint32](f, k), upload(f, x)
		return f.added(func(b *vkcompute.Batch) error { return shaders.AddTopK(b, shaders.Max, values, indices, src, 1, n, k) },
			func() error {
				return checkTop(take(f, values), take(f, indices), n, 0, func(i int) float64 { return float64(x[i]) })
			})
	}
}

// checkTop checks that values are the greatest of n scores, in order, and that indices are theirs.
func checkTop(values []float32, indices []uint32, n int, tolerance float64, score func(i int) float64) error {
	chosen := map[int]bool{}
	for i, index := range indices {
		if int(index) >= n || chosen[int(index)] || i > 0 && values[i] > values[i-1] {
			return fmt.Errorf("wrong result: choice %d is repeated or out of order", i)
		}
		if err := near(i, float64(values[i]), score(int(index)), tolerance); err != nil {
			return err
		}
		chosen[int(index)] = true
	}
	least := float64(values[len(values)-1])
	return checkEach(n, func(i int) error {
		if score(i) > least+tolerance && !chosen[i] {
			return fmt.Errorf("wrong result: element %d was passed over", i)
		}
		return nil
	})
}

func expression(n int) func(*fixture) trial {
	return func(f *fixture) trial {
		x, y := draw(f, n, normal), draw(f, n, normal)
		want := sumOf(n, func(i int) float64 {
			x, y := float64(x[i]), float64(y[i])
			return math.Exp(-(x-y)*(x-y)*0.5)*x + y
		})
		sum, inX, inY := allocate[float32](f, 1), vkcompute.Resident("x", upload(f, x)), vkcompute.Resident("y", upload(f, y))
		return f.added(func(b *vkcompute.Batch) error {
			return shaders.AddMapReduce(b, shaders.Sum, sum, "exp(-(x - y) * (x - y) * 0.5) * x + y", inX, inY)
		}, func() error { return near(0, float64(take(f, sum)[0]), want, sumTolerance(n)) })
	}
}
