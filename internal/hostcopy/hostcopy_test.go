package hostcopy

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// checkRandomOps runs copies and clears, many of which carry on from the one before, beside a plain loop.
func checkRandomOps(t *testing.T, pool *Pool, seed uint64) {
	random := rand.New(rand.NewPCG(seed, 0))
	src := make([]byte, random.IntN(20*pieceBytes))
	for i := range src {
		src[i] = byte(i%251) + 1
	}
	got := bytes.Repeat([]byte{0xff}, len(src))
	want := slices.Clone(got)
	var ops []Op
	for at, from := 0, 0; at < len(got); {
		n := min(len(got)-at, []int{0, 1 + random.IntN(9), pieceBytes, random.IntN(3 * pieceBytes)}[random.IntN(4)])
		if from+n > len(src) || random.IntN(4) == 0 {
			from = random.IntN(len(src) - n + 1)
		}
		switch random.IntN(5) {
		case 0: // a gap
		case 1:
			ops = Append(ops, got[at:at+n], nil)
			clear(want[at : at+n])
		default:
			ops = Append(ops, got[at:at+n], src[from:from+n])
			from += copy(want[at:], src[from:from+n])
		}
		at += n
	}
	pool.Run(ops)
	assert.True(t, bytes.Equal(want, got), "seed %d", seed)
	clear(got) // a race, if a helper is still at work
}

func TestRunDoesWhatALoopWould(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	for _, pool := range []*Pool{New(0, 0), New(pieceBytes, 100*time.Microsecond), New(1<<30, 0)} {
		var callers sync.WaitGroup
		for caller := range uint64(3) {
			callers.Go(func() {
				for round := range uint64(15) {
					checkRandomOps(t, pool, 100*caller+round)
				}
			})
		}
		callers.Wait()
		pool.Run(nil)
		assert.Equal(t, pool.threshold < 1<<30, pool.started > 0, "helpers start only for large copies")
		assert.LessOrEqual(t, pool.started, maxHelpers)
		for _, op := range pool.ops[:cap(pool.ops)] {
			assert.Zero(t, cap(op.Dst)+cap(op.Src), "the caller's memory is not kept")
		}
		pool.Close()
	}
}

func TestAppendJoinsOnlyWhatCarriesOn(t *testing.T) {
	dst, src := make([]byte, 16), make([]byte, 16)
	for name, c := range map[string]struct {
		first, next Op
		joined      bool
	}{
		"copies":             {Op{dst[:4], src[:4]}, Op{dst[4:8], src[4:8]}, true},
		"clears":             {Op{dst[:4], nil}, Op{dst[4:8], nil}, true},
		"gap in destination": {Op{dst[:4], src[:4]}, Op{dst[5:9], src[4:8]}, false},
		"gap in source":      {Op{dst[:4], src[:4]}, Op{dst[4:8], src[5:9]}, false},
		"copy then clear":    {Op{dst[:4], src[:4]}, Op{dst[4:8], nil}, false},
		"clear then copy":    {Op{dst[:4], nil}, Op{dst[4:8], src[4:8]}, false},
		"past the capacity":  {Op{dst[:4:6], src[:4]}, Op{dst[4:8], src[4:8]}, false},
	} {
		assert.Equal(t, c.joined, len(Append([]Op{c.first}, c.next.Dst, c.next.Src)) == 1, name)
	}
}
