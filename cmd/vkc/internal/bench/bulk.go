package bench

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// parts is how many goroutines make or check an array. It is fixed, so that every machine gets the same data.
const parts = 16

func inParts(n int, each func(part, from, to int)) {
	var group sync.WaitGroup
	for part := range parts {
		group.Go(func() { each(part, part*n/parts, (part+1)*n/parts) })
	}
	group.Wait()
}

// draw gives n random elements, which differ from those of the fixture's other draws.
func draw[T any](f *fixture, n int, element func(*rand.Rand) T) []T {
	data := make([]T, n)
	f.draws++
	inParts(n, func(part, from, to int) {
		random := rand.New(rand.NewPCG(f.draws, uint64(part)))
		for i := from; i < to; i++ {
			data[i] = element(random)
		}
	})
	return data
}

func normal(random *rand.Rand) float32 { return float32(random.NormFloat64()) }

func normalHalf(random *rand.Rand) vkcompute.Float16 { return vkcompute.ToFloat16(normal(random)) }

// checkEach gives the first error for an index below n.
func checkEach(n int, check func(i int) error) error {
	var errs [parts]error
	inParts(n, func(part, from, to int) {
		for i := from; i < to && errs[part] == nil; i++ {
			errs[part] = check(i)
		}
	})
	return cmp.Or(errs[:]...)
}

// sumOf adds in float64.
func sumOf(n int, term func(i int) float64) (total float64) {
	var sums [parts]float64
	inParts(n, func(part, from, to int) {
		var sum float64
		for i := from; i < to; i++ {
			sum += term(i)
		}
		sums[part] = sum
	})
	for _, sum := range sums {
		total += sum
	}
	return total
}

func near(i int, got, want, tolerance float64) error {
	if !(math.Abs(got-want) <= tolerance) {
		return fmt.Errorf("wrong result: element %d is %g, not %g", i, got, want)
	}
	return nil
}

func same[T comparable](i int, got, want T) error {
	if got != want {
		return fmt.Errorf("wrong result: element %d is %v, not %v", i, got, want)
	}
	return nil
}

func allocate[T any](f *fixture, n int) *resident.Buffer[T] {
	buffer, err := resident.New[T](f.device, n)
	f.keep(err, func() { _ = buffer.Free() })
	return buffer
}

// take downloads an output and clears it, so that a later check cannot pass on it. After a failure, which it keeps,
// the elements are zeros.
func take[T any](f *fixture, buffer *resident.Buffer[T]) []T {
	data := make([]T, buffer.Len())
	f.err = cmp.Or(f.err, resident.Run(f.ctx, resident.Read(buffer, 0, data), resident.Clear(buffer)))
	return data
}

// added times making a batch and running it.
func (f *fixture) added(add func(*vkcompute.Batch) error, check func() error) trial {
	batch := f.device.NewBatch()
	return trial{
		run: func() error {
			batch.Reset()
			if err := add(batch); err != nil {
				return err
			}
			return batch.Run(f.ctx)
		},
		check: func() error {
			err := check()
			return cmp.Or(f.err, err)
		},
	}
}
