package memory

import (
	"errors"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/align"
)

func get(t *testing.T, p *Pool, size uint64) *Buffer {
	t.Helper()
	b, err := p.Get(size)
	require.NoError(t, err)
	return b
}

func TestSizeClass(t *testing.T) {
	for size, want := range map[uint64]uint64{
		0: 256, 256: 256, 257: 512, mebibyte - 1: mebibyte, mebibyte: mebibyte,
		mebibyte + 1: mebibyte * 9 / 8, 2*mebibyte - 1: 2 * mebibyte, 128 * mebibyte: 128 * mebibyte, 129 * mebibyte: 144 * mebibyte,
	} {
		assert.Equal(t, want, align.Class(size), size)
	}
}

func TestPoolReusesTheNewestWithoutClearingOrAllocating(t *testing.T) {
	p := open(t).NewPool(PoolConfig{Usage: Host})
	older, newer := get(t, p, 1000), get(t, p, 1000)
	newer.Bytes()[0] = 42
	p.Put(older)
	p.Put(newer)
	p.Put(newer)
	assert.Same(t, newer, get(t, p, 600))
	assert.EqualValues(t, 42, newer.Bytes()[0])
	assert.Equal(t, PoolStats{Hits: 1, Misses: 2, InUseBytes: 1024, IdleBytes: 1024, PeakBytes: 2048}, p.Stats())
	assert.Zero(t, testing.AllocsPerRun(100, func() {
		b, _ := p.Get(1000)
		p.Put(b)
	}))
	newer.Free()
	p.Put(newer)
	p.Trim()
	assert.Zero(t, p.Stats().InUseBytes+p.Stats().IdleBytes)
	assert.Zero(t, p.allocator.Stats().Buffers)
}

func TestPoolDropsTheOldestIdleBuffer(t *testing.T) {
	p := open(t).NewPool(PoolConfig{Usage: Host, MaxIdleBytes: 1500})
	buffers := []*Buffer{get(t, p, 512), get(t, p, 256), get(t, p, 1024), get(t, p, 2048)}
	var kept []bool
	for _, b := range buffers {
		p.Put(b)
	}
	for _, b := range buffers {
		kept = append(kept, b.Bytes() != nil)
	}
	assert.Equal(t, []bool{false, true, true, false}, kept)
}

func TestPoolCap(t *testing.T) {
	p := open(t).NewPool(PoolConfig{Usage: Host, MaxBytes: 3000})
	held, spare := get(t, p, 1024), get(t, p, 1024)
	_, err := p.Get(1024)
	assert.Equal(t, ErrFull, err)
	p.Put(spare)
	p.Put(held)
	assert.EqualValues(t, 3000, get(t, p, 2049).Size(), "the class is cut to the cap, and idle buffers make way")
	_, err = p.Get(3001)
	assert.ErrorIs(t, err, ErrTooLarge)
	assert.EqualValues(t, 3000, p.Stats().PeakBytes)
}

func TestPoolUnderManyGoroutines(t *testing.T) {
	const most = 64 << 10
	a := open(t)
	p := a.NewPool(PoolConfig{Usage: Host, MaxBytes: most})
	var group sync.WaitGroup
	for id := range 16 {
		group.Go(func() {
			for i := range 300 {
				b, err := p.Get(256 << ((id + i) % 7))
				if errors.Is(err, ErrFull) || !assert.NoError(t, err) {
					continue
				}
				b.Bytes()[0] = byte(id)
				if i%50 == 0 {
					a.Trim()
				}
				assert.LessOrEqual(t, a.Stats().BufferBytes, uint64(most))
				assert.Equal(t, byte(id), b.Bytes()[0])
				p.Put(b)
			}
		})
	}
	group.Wait()
	assert.Zero(t, p.Stats().InUseBytes)
}
