package admission

import (
	"errors"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/reuse"
	"github.com/vkcompute/vkcompute/internal/ring"
	"github.com/vkcompute/vkcompute/memory"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

const (
	maxPlaces  = 256
	maxResults = 2 * maxPlaces
	// maxCommands come to about 15 MiB of Go's heap, and a few times that in the driver.
	maxCommands = 1 << 17

	// WindowChunks is how many chunks of one transfer are under way: enough to keep the bus busy while the host copies.
	WindowChunks  = 4
	maxChunkBytes = 4 << 20
	pageBytes     = 4096
)

// Need is all that one job holds at some time.
type Need struct {
	Places uint64
	// Arena is the staging memory for inputs and outputs, and Window that through which chunks pass.
	Arena, Window uint64
	// Scratch lists sizes of device memory.
	Scratch []uint64
	Images  []memory.ImageConfig
	// IsResult says that the arena may stay unread for long.
	IsResult bool
}

// Loan is the memory for a Need. Its contents are undefined. The zero Loan holds nothing.
type Loan struct {
	Arena, Window ring.Ticket
	// Scratch has the buffers, and then the images.
	Scratch []*memory.Buffer
	// forArena is what the ledger gets back with the arena, and forRest what it gets with the rest.
	forArena, forRest Amounts
}

// ForArena is what giving back the arena would free.
func (l *Loan) ForArena() Amounts { return l.forArena }

// Lender lends a device's staging and scratch memory, as its ledger allows.
type Lender struct {
	*Ledger
	// ArenaBytes is one job's share of the staging memory, and ChunkBytes the size of a piece of a larger transfer.
	ArenaBytes, ChunkBytes uint64

	device  *device.Device
	staging *ring.Ring
	scratch *memory.Pool
}

// NewLender caps staging memory at stagingBytes, of which ringBytes serve small jobs.
func NewLender(d *device.Device, stagingBytes, ringBytes uint64) *Lender {
	// Every loan is charged as if the ring were full, so that the pool behind it never refuses one.
	pooled := stagingBytes - ringBytes
	l := &Lender{Ledger: NewLedger(Amounts{Places: maxPlaces, Staging: pooled, Results: maxResults, Commands: maxCommands}),
		ArenaBytes: pooled / 3, ChunkBytes: min(maxChunkBytes, align.Down(pooled/16, pageBytes)),
		device: d, staging: ring.New(d.Allocator, ringBytes, stagingBytes),
		scratch: d.Allocator.NewPool(memory.PoolConfig{Usage: memory.Device, MaxIdleBytes: idleScratchBytes(&d.Vulkan.Memory)})}
	// Visitors must leave room for the largest ordinary job, which one of them may run.
	l.bounds[Shown] = pooled - min(pooled, l.charge(l.ArenaBytes)+l.charge(WindowChunks*l.ChunkBytes))
	return l
}

// idleScratchBytes bounds the device memory that is kept for reuse. A larger device is given larger jobs, and one whose
// scratch memory does not fit here allocates it in every run.
func idleScratchBytes(properties *vk.PhysicalDeviceMemoryProperties) uint64 {
	most := uint64(1 << 30)
	for _, heap := range properties.MemoryHeaps[:properties.MemoryHeapCount] {
		if heap.Flags&vk.MemoryHeapDeviceLocal != 0 {
			most = max(most, heap.Size/16)
		}
	}
	return most
}

// charge is the size of the pooled buffer for so many bytes, or the size itself if there can be none.
func (l *Lender) charge(size uint64) uint64 {
	if size == 0 {
		return 0
	}
	return max(size, min(align.Class(size), l.bounds[Staging]))
}

// Check refuses a need that could never be met.
func (l *Lender) Check(need *Need) error {
	if total := l.charge(need.Arena) + l.charge(need.Window); total > l.bounds[Staging] {
		return &vkerr.LimitError{Limit: "staging bytes", Need: total, Max: l.bounds[Staging],
			Fix: "raise the staging limit, or put fewer kernels that can trap in one batch"}
	}
	return nil
}

func (l *Lender) price(need *Need) (forArena, forRest, total Amounts) {
	forArena[Staging], forRest[Staging], forRest[Places] = l.charge(need.Arena), l.charge(need.Window), need.Places
	if need.IsResult && need.Arena > 0 {
		forArena[Results] = 1
	}
	total = forArena
	total.add(&forRest)
	return forArena, forRest, total
}

// TryLend is Lend if that needs no waiting and meets no trouble.
func (l *Lender) TryLend(need *Need, loan *Loan) bool {
	forArena, forRest, total := l.price(need)
	if !l.TryAcquire(&total) {
		return false
	}
	if l.allocate(need, loan) != nil {
		l.Release(&total)
		return false
	}
	loan.forArena, loan.forRest = forArena, forRest
	return true
}

// Lend fills an empty loan for a need that has passed Check, or leaves it empty. The caller must hold no other loan
// that could come back only through it.
func (l *Lender) Lend(c *device.Call, need *Need, loan *Loan) error {
	forArena, forRest, total := l.price(need)
	err := l.acquireAndTry(c, &total, func() error { return l.allocate(need, loan) })
	if err == nil {
		loan.forArena, loan.forRest = forArena, forRest
	}
	return err
}

// Allocate runs an allocation that is not a loan, with the same second chance as one.
func (l *Lender) Allocate(c *device.Call, try func() error) error {
	return l.acquireAndTry(c, &Amounts{}, try)
}

// acquireAndTry acquires amounts, and keeps them if try succeeds. If memory runs out, it tries once more with the
// device to itself: asking for everything waits for all jobs, evicts all holders, and keeps later calls back.
func (l *Lender) acquireAndTry(c *device.Call, want *Amounts, try func() error) error {
	if err := l.Acquire(c, want); err != nil {
		return err
	}
	err := try()
	if err == nil {
		return nil
	}
	l.Release(want)
	if !errors.Is(err, vkerr.ErrOutOfMemory) || errors.Is(err, memory.ErrTooLarge) {
		return err
	}
	everything := l.bounds
	everything[Staging], everything[Shown] = want[Staging], 0
	if err := l.Acquire(c, &everything); err != nil {
		return err
	}
	if err = try(); err == nil {
		everything.subtract(want)
	}
	l.Release(&everything)
	return err
}

// allocate gets all of the memory or none.
func (l *Lender) allocate(need *Need, loan *Loan) (err error) {
	for _, size := range need.Scratch {
		var buffer *memory.Buffer
		if buffer, err = l.scratch.Get(size); err != nil {
			break
		}
		loan.Scratch = append(loan.Scratch, buffer)
	}
	for i := 0; i < len(need.Images) && err == nil; i++ {
		var image *memory.Buffer
		if image, err = l.scratch.GetImage(need.Images[i]); err == nil {
			loan.Scratch = append(loan.Scratch, image)
		}
	}
	if err == nil && need.Arena > 0 {
		loan.Arena, err = l.staging.Take(need.Arena)
	}
	if err == nil && need.Window > 0 {
		loan.Window, err = l.staging.Take(need.Window)
	}
	if err != nil {
		l.Return(loan)
	}
	return l.device.Failure(err)
}

// ReturnAllButArena is for when the device has finished and the outputs are yet to be read.
func (l *Lender) ReturnAllButArena(loan *Loan) {
	for _, buffer := range loan.Scratch {
		l.scratch.Put(buffer)
	}
	loan.Scratch = reuse.Emptied(loan.Scratch)
	l.giveBack(&loan.Window, &loan.forRest)
}

// Return ends what is left of a loan.
func (l *Lender) Return(loan *Loan) {
	l.giveBack(&loan.Arena, &Amounts{})
	loan.forRest.add(&loan.forArena)
	loan.forArena = Amounts{}
	l.ReturnAllButArena(loan)
}

func (l *Lender) giveBack(ticket *ring.Ticket, amounts *Amounts) {
	if ticket.Buffer != nil {
		_ = l.staging.Return(*ticket) // the ticket is forgotten here, so it cannot come back twice
		*ticket = ring.Ticket{}
	}
	if *amounts != (Amounts{}) {
		l.Release(amounts)
		*amounts = Amounts{}
	}
}

// Show reports whether a visitor may keep the arena for as long as it likes.
func (l *Lender) Show(loan *Loan) bool {
	give, want := loan.forArena, Amounts{}
	if !loan.Arena.IsSlot() { // a slot of the ring takes nothing from the pool
		give[Staging], want[Shown] = 0, loan.forArena[Staging]
	}
	if !l.Exchange(&give, &want) {
		return false
	}
	loan.forArena.subtract(&give)
	loan.forArena.add(&want)
	return true
}

// Stats reads the counters of the staging and the scratch memory.
func (l *Lender) Stats() (ring.Stats, memory.PoolStats) { return l.staging.Stats(), l.scratch.Stats() }
