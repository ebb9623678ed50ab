package memory

import (
	"bytes"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/vk"
)

const mebibyte = 1 << 20

// open returns an allocator whose books and Vulkan objects must balance when the test ends.
func open(t *testing.T, layers ...vksim.Layer) *Allocator {
	t.Helper()
	var counter vksim.Counter
	config := vk.Config{Loader: vksim.Over(vk.Load, append(layers, &counter)...), Validate: func(message string) { t.Error(message) }}
	context, err := vk.Open(config)
	require.NoError(t, err)
	a := NewAllocator(context)
	t.Cleanup(func() {
		assert.NoError(t, a.Check())
		a.Close()
		context.Close()
		assert.NoError(t, counter.Leaks())
	})
	return a
}

func newBuffer(t require.TestingT, a *Allocator, size uint64, usage Usage) *Buffer {
	b, err := a.NewBuffer(size, usage)
	require.NoError(t, err)
	return b
}

func flagsOf(b *Buffer) vk.MemoryPropertyFlags {
	return b.allocator.context.Memory.MemoryTypes[b.block.typeIndex].PropertyFlags
}

func TestRankTypes(t *testing.T) {
	const deviceCoherentAMD = 0x40
	var p vk.PhysicalDeviceMemoryProperties
	for i, flags := range []vk.MemoryPropertyFlags{
		0, local | visible | coherent, local, visible | coherent, visible | cached, visible | coherent | cached, local | deviceCoherentAMD,
	} {
		p.MemoryTypes[i].PropertyFlags = flags
		p.MemoryTypeCount++
	}
	assert.Equal(t, []uint32{2, 1, 0, 3, 4, 5}, rankTypes(&p, Device))
	assert.Equal(t, []uint32{5, 4, 3, 1}, rankTypes(&p, Host))
}

func TestDiscreteMemory(t *testing.T) {
	a := open(t, vksim.Hardware{SeparateMemory: true})
	device, host := newBuffer(t, a, 100, Device), newBuffer(t, a, 100, Host)
	assert.Equal(t, local, flagsOf(device))
	assert.Nil(t, device.Bytes())
	assert.Equal(t, visible|coherent|cached, flagsOf(host), "write-combined memory is listed first, and is slow to read")
	assert.Len(t, host.Bytes(), 100)
	assert.Equal(t, 100, cap(host.Bytes()))
}

func TestFullHeapFallsBackAndRecovers(t *testing.T) {
	a := open(t, vksim.Hardware{SeparateMemory: true, HeapSize: 8 * mebibyte})
	var buffers []*Buffer
	var flags []vk.MemoryPropertyFlags
	for range 3 {
		b := newBuffer(t, a, 6*mebibyte, Device)
		buffers, flags = append(buffers, b), append(flags, flagsOf(b))
	}
	assert.Equal(t, []vk.MemoryPropertyFlags{local, local | visible | coherent, visible | coherent}, flags)
	_, err := a.NewBuffer(6*mebibyte, Device)
	assert.ErrorIs(t, err, vk.ErrorOutOfDeviceMemory)
	assert.ErrorContains(t, err, ". Fix: free")
	buffers[0].Free()
	assert.Equal(t, local, flagsOf(newBuffer(t, a, 6*mebibyte, Device)))
}

func TestIdleBuffersGoBeforeSlowerMemoryIsUsed(t *testing.T) {
	a := open(t, vksim.Hardware{SeparateMemory: true, HeapSize: 8 * mebibyte})
	p := a.NewPool(PoolConfig{Usage: Device})
	p.Put(get(t, p, 6*mebibyte))
	assert.Equal(t, local, flagsOf(newBuffer(t, a, 6*mebibyte, Device)))
	assert.Zero(t, p.Stats().IdleBytes)
}

func TestSmallBuffersShareBlocksWhichAreGivenBack(t *testing.T) {
	a := open(t, vksim.Hardware{MinimumLimits: true})
	var buffers []*Buffer
	serials := map[uint64]bool{0: true}
	for range 5000 {
		b := newBuffer(t, a, 2000, Device)
		require.False(t, serials[b.Serial()])
		buffers, serials[b.Serial()] = append(buffers, b), true
	}
	assert.Equal(t, 2, a.Stats().Allocations)
	for _, b := range buffers {
		b.Free()
		b.Free()
	}
	assert.Equal(t, 1, a.Stats().Allocations, "one spare block")
	newBuffer(t, a, dedicatedSize+1, Device).Free()
	assert.Equal(t, 1, a.Stats().Allocations, "a dedicated block is never kept")
	a.Trim()
	assert.Equal(t, Stats{PeakBytes: a.Stats().PeakBytes}, a.Stats())
	assert.False(t, serials[newBuffer(t, a, 2000, Device).Serial()])
}

func TestLimitsAreRefused(t *testing.T) {
	a := open(t, vksim.Hardware{MinimumLimits: true})
	a.context.Adapter.Limits.MaxMemoryAllocationCount = 1
	newBuffer(t, a, mebibyte, Device)
	_, err := a.NewBuffer(8*mebibyte, Device)
	assert.ErrorIs(t, err, vk.ErrorTooManyObjects)
	for _, size := range []uint64{1<<30 + 1, 1<<64 - 1} {
		_, err = a.NewBuffer(size, Host)
		assert.ErrorIs(t, err, ErrTooLarge)
		_, err = a.NewPool(PoolConfig{}).Get(size)
		assert.ErrorIs(t, err, ErrTooLarge)
	}
	_, err = a.NewBuffer(4, Host+1)
	assert.ErrorContains(t, err, "unknown buffer usage")
	assert.Zero(t, newBuffer(t, a, 0, Host).Size())
}

func TestEveryDriverFailureIsSurvived(t *testing.T) {
	var injector vksim.Injector
	a := open(t, &injector)
	for _, call := range []string{"CreateBuffer", "AllocateMemory", "MapMemory", "BindBufferMemory"} {
		injector.FailWhen(func(name string) vk.Result {
			if name == call {
				return vk.ErrorOutOfHostMemory
			}
			return vk.Success
		})
		_, err := a.NewBuffer(100, Host)
		assert.ErrorIs(t, err, vk.ErrorOutOfHostMemory)
		assert.ErrorContains(t, err, "vk"+call)
		assert.Zero(t, a.Stats().Buffers)

		a.Trim()
		injector.FailNth(1, vk.ErrorOutOfDeviceMemory, call)
		newBuffer(t, a, 100, Host).Free()
		a.Trim()
	}
}

func TestFlushesAreWholeAtomsWithinTheBuffer(t *testing.T) {
	var recorder vksim.Recorder
	a := open(t, vksim.Hardware{NonCoherent: true, CoarseAlignment: true}, &recorder)
	newBuffer(t, a, 1, Host)
	b := newBuffer(t, a, 600, Host)
	for _, test := range []struct{ asked, want span }{
		{span{0, 1}, span{256, 256}},
		{span{255, 2}, span{256, 512}},
		{span{599, 1}, span{768, 256}},
		{span{300, vk.WholeSize}, span{512, 512}},
	} {
		require.NoError(t, b.Flush(test.asked.offset, test.asked.size))
		require.NoError(t, b.Invalidate(test.asked.offset, test.asked.size))
		calls := recorder.Take("FlushMappedMemoryRanges", "InvalidateMappedMemoryRanges")
		require.Len(t, calls, 2)
		for _, call := range calls {
			got := call.Args[1].([]vk.MappedMemoryRange)[0]
			assert.Equal(t, test.want, span{got.Offset, got.Size})
		}
	}
	require.NoError(t, b.Flush(600, 4))
	require.NoError(t, b.Flush(0, 0))
	require.NoError(t, newBuffer(t, open(t, vksim.Hardware{}, &recorder), 4, Host).Flush(0, 4))
	assert.Empty(t, recorder.Take("FlushMappedMemoryRanges"))
}

// Each buffer holds its own byte, unflushed, while its neighbours are made, invalidated and freed.
func TestBuffersNeverOverlap(t *testing.T) {
	a := open(t, vksim.Hardware{NonCoherent: true, HeapSize: 2 * mebibyte})
	rapid.Check(t, func(t *rapid.T) {
		live := map[uint64]*Buffer{}
		contents := func(b *Buffer) []byte { return bytes.Repeat([]byte{byte(b.Serial())}, int(b.Size())) }
		t.Repeat(map[string]func(*rapid.T){
			"make": func(t *rapid.T) {
				if len(live) > 20 {
					t.Skip()
				}
				b := newBuffer(t, a, rapid.Uint64Range(1, 60_000).Draw(t, "size"), Host)
				require.NoError(t, b.Invalidate(0, b.Size()))
				copy(b.Bytes(), contents(b))
				live[b.Serial()] = b
			},
			"free": func(t *rapid.T) {
				if len(live) == 0 {
					t.Skip()
				}
				serial := slices.Sorted(maps.Keys(live))[rapid.IntRange(0, len(live)-1).Draw(t, "which")]
				live[serial].Free()
				delete(live, serial)
			},
			"": func(t *rapid.T) { require.NoError(t, a.Check()) },
		})
		for _, b := range live {
			require.True(t, bytes.Equal(contents(b), b.Bytes()))
			b.Free()
		}
	})
}

func TestCheckFindsAnOverlap(t *testing.T) {
	a := open(t)
	b := newBuffer(t, a, 64, Host)
	b.span.size++
	assert.Error(t, a.Check())
	b.span.size--
}

func TestCloseFreesWhatIsLeft(t *testing.T) {
	a := open(t)
	p := a.NewPool(PoolConfig{Usage: Host})
	plain, pooled := newBuffer(t, a, 64, Host), get(t, p, 64)
	p.Put(get(t, p, 64))
	a.Close()
	assert.Zero(t, a.Stats().Allocations)
	assert.Nil(t, plain.Bytes())
	plain.Free()
	p.Put(pooled)
	_, err := a.NewBuffer(64, Host)
	assert.ErrorIs(t, err, ErrClosed)
	_, err = p.Get(64)
	assert.ErrorIs(t, err, ErrClosed)
}
