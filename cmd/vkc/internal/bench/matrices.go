package bench

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/shaders"
)

func softmax(side int) func(*fixture) trial {
	return func(f *fixture) trial {
		x := draw(f, side*side, normal)
		dst, src := allocate[float32](f, len(x)), upload(f, x)
		return f.added(func(b *vkcompute.Batch) error { return shaders.AddSoftmax(b, dst, src, side, side) }, func() error {
			got := take(f, dst)
			return checkEach(side, func(row int) (err error) {
				var sum float64
				for _, element := range x[row*side:][:side] {
					sum += math.Exp(float64(element))
				}
				for i := row * side; i < (row+1)*side && err == nil; i++ {
					want := math.Exp(float64(x[i])) / sum
					err = near(i, float64(got[i]), want, want*1e-5)
				}
				return err
			})
		})
	}
}

func columnSums(side int) func(*fixture) trial {
	return func(f *fixture) trial {
		x, want := draw(f, side*side, normal), make([]float64, side)
		for row := range side {
			for col, element := range x[row*side:][:side] {
				want[col] += float64(element)
			}
		}
		sums, src := allocate[float32](f, side), upload(f, x)
		return f.added(func(b *vkcompute.Batch) error {
			return shaders.AddReduceAxis(b, shaders.Sum, sums, src, []int{side, side}, 0)
		}, func() error {
			got := take(f, sums)
			return checkEach(side, func(i int) error { return near(i, float64(got[i]), want[i], sumTolerance(side)) })
		})
	}
}

func transpose(side int) func(*fixture) trial {
	return func(f *fixture) trial {
		x := draw(f, side*side, normal)
		dst, src := allocate[float32](f, len(x)), upload(f, x)
		return f.added(func(b *vkcompute.Batch) error { return shaders.AddTranspose(b, dst, src, []int{side, side}, nil) }, func() error {
			got := take(f, dst)
			return checkEach(len(x), func(i int) error { return same(i, got[i], x[i%side*side+i/side]) })
		})
	}
}

func singleProduct(side int) func(*fixture) trial {
	return products(side, 1, normal, func(x float32) float32 { return x }, 0)
}

func halfProducts(side, times int) func(*fixture) trial {
	return products(side, times, normalHalf, vkcompute.Float16.Float32, 0x1p-10)
}

// products multiplies the same matrices several times in a batch, each time into a result of its own as the peer
// does, and checks an element of every row.
// rounding is how much of a result its type may lose.
func products[T shaders.Float](side, times int, element func(*rand.Rand) T, widen func(T) float32, rounding float64) func(*fixture) trial {
	return func(f *fixture) trial {
		left, right := draw(f, side*side, element), draw(f, side*side, element)
		a, b, results := upload(f, left), upload(f, right), make([]*resident.Buffer[T], times)
		for i := range results {
			results[i] = allocate[T](f, side*side)
		}
		return f.added(func(batch *vkcompute.Batch) (err error) {
			for i := 0; i < times && err == nil; i++ {
				err = shaders.AddMultiply(batch, results[i], a, b, nil, shaders.MatrixProduct{Rows: side, Inner: side, Cols: side})
			}
			return err
		}, func() error {
			got := make([][]T, times)
			for i, c := range results {
				got[i] = take(f, c)
			}
			return checkEach(side, func(row int) (err error) {
				col, want := row*7%side, 0.0
				for k := range side {
					want += float64(widen(left[row*side+k])) * float64(widen(right[k*side+col]))
				}
				for i := 0; i < times && err == nil; i++ {
					err = near(row*side+col, float64(widen(got[i][row*side+col])), want, 4*sumTolerance(side)+rounding*math.Abs(want))
				}
				return err
			})
		})
	}
}

// nearest checks the first query's neighbours and the last's.
func nearest(n, queryCount int) func(*fixture) trial {
	const dimensions, k = 384, 10
	return func(f *fixture) trial {
		// Rounding 400 million numbers would take longer than all the rest, so they are picked from a stock.
		stock := draw(f, 1<<16, normalHalf)
		pick := func(random *rand.Rand) vkcompute.Float16 { return stock[uint16(random.Uint32())] }
		stored, asked := draw(f, n*dimensions, pick), draw(f, queryCount*dimensions, pick)
		scores, indices := allocate[float32](f, queryCount*k), allocate[uint32](f, queryCount*k)
		vectors, queries := upload(f, stored), upload(f, asked)
		return f.added(func(b *vkcompute.Batch) error {
			return shaders.AddNearest(b, shaders.DotProduct, scores, indices, queries, vectors, dimensions, k)
		}, func() error {
			gotScores, gotIndices := take(f, scores), take(f, indices)
			check := func(q int) error {
				query := vkcompute.AppendFloat32s(nil, asked[q*dimensions:][:dimensions])
				return checkTop(gotScores[q*k:][:k], gotIndices[q*k:][:k], n, 1e-3, func(i int) (dot float64) {
					for d, element := range stored[i*dimensions:][:dimensions] {
						dot += float64(element.Float32()) * float64(query[d])
					}
					return dot
				})
			}
			return errors.Join(check(0), check(queryCount-1))
		})
	}
}
