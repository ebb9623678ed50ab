package ring

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/memory"
	"github.com/vkcompute/vkcompute/vk"
)

func openVulkan(t *testing.T) *vk.Context {
	loader, err := vksim.Profile(os.Getenv("VKC_TEST_PROFILE"))
	require.NoError(t, err)
	context, err := vk.Open(vk.Config{Loader: loader, Validate: func(message string) { t.Error(message) }})
	require.NoError(t, err, "The tests need Vulkan. On Debian or Ubuntu: sudo apt-get install mesa-vulkan-drivers vulkan-validationlayers")
	t.Cleanup(context.Close)
	return context
}

func newRing(t *testing.T, ringBytes, totalBytes uint64) *Ring {
	allocator := memory.NewAllocator(openVulkan(t))
	t.Cleanup(allocator.Close)
	return New(allocator, ringBytes, totalBytes)
}

func take(t *testing.T, r *Ring, size uint64) Ticket {
	t.Helper()
	ticket, err := r.Take(size)
	require.NoError(t, err)
	return ticket
}

func TestClasses(t *testing.T) {
	for size, want := range map[uint64]uint64{0: 4096, 1: 4096, 4096: 4096, 4097: 8192, 12289: 16384} {
		assert.Equal(t, want, Class(size), "%d bytes", size)
	}
}

func TestAClassHasAtMost256Slots(t *testing.T) {
	r := newRing(t, 4<<20, 8<<20)
	var last Ticket
	for range 257 {
		last = take(t, r, 1)
	}
	require.NoError(t, r.Return(last))
	s := r.Stats()
	assert.Equal(t, []any{uint64(256), uint64(1), 256, 256, uint64(1 << 20)}, []any{s.Loans, s.Stalls, s.InUse, s.Peak, s.Bytes})
}

func TestIdleSlotsMakeRoomForAnotherSize(t *testing.T) {
	r := newRing(t, 8*4096, 1<<20)
	var small []Ticket
	for range 8 {
		small = append(small, take(t, r, 4096))
	}
	for _, ticket := range small[:3] {
		require.NoError(t, r.Return(ticket))
	}
	assert.NotNil(t, take(t, r, 8192).slot)
	assert.Nil(t, take(t, r, 8192).slot, "lent slots stay")
	assert.LessOrEqual(t, r.Stats().Bytes, uint64(8*4096))
}

func TestLargeRequestsGoToThePoolUpToItsCap(t *testing.T) {
	r := newRing(t, 64<<10, (64+128)<<10)
	assert.NotNil(t, take(t, r, 16<<10).slot)
	large := take(t, r, 100<<10)
	assert.Nil(t, large.slot)
	assert.Zero(t, r.Stats().Stalls)
	_, err := r.Take(17 << 10)
	assert.ErrorIs(t, err, memory.ErrFull)
	require.NoError(t, r.Return(large))
	take(t, r, 17<<10)
	_, err = r.Take(129 << 10)
	assert.ErrorIs(t, err, memory.ErrTooLarge)
}

func TestAStaleTicketIsRefused(t *testing.T) {
	r := newRing(t, 64<<10, 1<<20)
	take(t, r, 1)
	first := take(t, r, 1)
	require.NoError(t, r.Return(first))
	second := take(t, r, 1)
	assert.Same(t, first.Buffer, second.Buffer)
	assert.ErrorIs(t, r.Return(first), ErrStaleTicket)
	assert.NotSame(t, second.Buffer, take(t, r, 1).Buffer)
}

func TestLoansNeverOverlapOrPassTheCaps(t *testing.T) {
	const ringBytes, totalBytes = 48 << 10, 128 << 10
	type loan struct {
		Ticket
		bytes []byte
		mark  byte
	}
	vulkan := openVulkan(t)
	rapid.Check(t, func(t *rapid.T) {
		allocator := memory.NewAllocator(vulkan)
		defer allocator.Close()
		r := New(allocator, ringBytes, totalBytes)
		var loans []loan
		var mark byte
		for range 60 {
			if i := rapid.IntRange(0, 3*len(loans)).Draw(t, "returned") - len(loans) - 1; i >= 0 && i < len(loans) {
				require.Equal(t, -1, slices.IndexFunc(loans[i].bytes, func(b byte) bool { return b != loans[i].mark }))
				require.NoError(t, r.Return(loans[i].Ticket))
				loans = slices.Delete(loans, i, i+1)
				continue
			}
			size := 1 + 1000*rapid.Uint64Range(0, 20).Draw(t, "size")
			ticket, err := r.Take(size)
			if err != nil {
				require.ErrorIs(t, err, memory.ErrFull)
				require.NotEmpty(t, loans)
				continue
			}
			mark++
			loans = append(loans, loan{ticket, ticket.Buffer.Bytes()[:size], mark})
			copy(ticket.Buffer.Bytes(), slices.Repeat([]byte{mark}, int(size)))

			s := r.Stats()
			require.LessOrEqual(t, s.Bytes, uint64(ringBytes))
			require.LessOrEqual(t, s.Bytes+s.Pool.InUseBytes+s.Pool.IdleBytes, s.PeakBytes)
			require.LessOrEqual(t, s.PeakBytes, uint64(totalBytes))
		}
	})
}
