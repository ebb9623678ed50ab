// Package results holds the outputs of started jobs until somebody awaits them. Package readback is its public face.
//
// No result is ever lost to make room, and nothing ever waits for one to be awaited. A result whose outputs are all in
// its arena is parked in the ledger, and moves to Go's heap if it is evicted. One with outputs in device memory goes
// straight to the caller's slices if an await is there when the job finishes, and otherwise to the heap. So a result
// that is ready needs nothing more of the device.
package results

import (
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vkcompute/vkcompute/internal/engine/admission"
	"github.com/vkcompute/vkcompute/internal/engine/coord"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/printing"
	"github.com/vkcompute/vkcompute/internal/engine/submission"
	"github.com/vkcompute/vkcompute/internal/hostcopy"
)

// Keeper holds the results of one device.
type Keeper struct {
	device *device.Device
	lender *admission.Lender
	queue  *submission.Queue
	copier *hostcopy.Pool
	moved  atomic.Uint64

	mu sync.Mutex
	// fetching holds the outcomes with outputs in device memory, until they are ready.
	fetching map[*outcome]struct{}
}

func NewKeeper(d *device.Device, lender *admission.Lender, queue *submission.Queue, copier *hostcopy.Pool) *Keeper {
	return &Keeper{device: d, lender: lender, queue: queue, copier: copier, fetching: map[*outcome]struct{}{}}
}

// MovedToHeap counts the results that were copied to the heap.
func (k *Keeper) MovedToHeap() uint64 { return k.moved.Load() }

// Drain waits until the results started so far have left device memory.
func (k *Keeper) Drain(c *device.Call) error {
	k.mu.Lock()
	fetching := slices.Collect(maps.Keys(k.fetching))
	k.mu.Unlock()
	for _, o := range fetching {
		if err := c.Block(o.ready); err != nil {
			return err
		}
	}
	return nil
}

// outcome is a started job whose outputs nobody has taken yet.
type outcome struct {
	keeper  *Keeper
	ready   <-chan struct{}
	fetched *coord.Event // closes ready, if there are outputs in device memory
	started time.Time
	hasKept bool
	// claimed is set during an await, and for good once one has run its course or the result is discarded.
	claimed, discarded atomic.Bool
	timing             Timing
	awaited            atomic.Bool // publishes timing
	holding            admission.Holding

	// lock holds one token, which guards the fields below. It is a channel so that a context can end the wait for it.
	lock chan struct{}
	job  *submission.Job // nil once let go
	// judged says that the job has finished and that verdict is known.
	judged  bool
	verdict error
	printed printing.Ticket
	// slices holds the caller's slice for each output, and saved its bytes, once the job has gone without filling those.
	slices, saved [][]byte
	// pictures holds the images among those, by output.
	pictures map[int]plan.Picture
}

// Keep takes over a job that has been sent by a call that began at the given time.
func (k *Keeper) Keep(j *submission.Job, started time.Time) *Pending {
	o := &outcome{keeper: k, ready: j.Done(), started: started, hasKept: j.Plan().HasKept, lock: make(chan struct{}, 1), job: j}
	o.timing.Enqueue = time.Since(started)
	o.lock <- struct{}{}
	if j.Plan().StreamedOut > 0 {
		o.fetchInBackground()
	} else if held := j.Loan().ForArena(); held != (admission.Amounts{}) {
		o.holding = admission.Holding{Holder: o, Amounts: held}
		k.lender.Park(&o.holding)
	}
	p := &Pending{outcome: o}
	p.cleanup = runtime.AddCleanup(p, (*outcome).discard, o)
	return p
}

// fetchInBackground makes the outcome ready only once its outputs are on the host.
func (o *outcome) fetchInBackground() {
	k, finished := o.keeper, o.ready
	o.fetched = coord.NewEvent()
	o.ready = o.fetched.Done()
	k.mu.Lock()
	k.fetching[o] = struct{}{}
	k.mu.Unlock()
	go func() {
		<-finished
		<-o.lock
		if c, err := k.device.BeginBackground(); err == nil {
			o.moveToHeap(&c)
			c.End()
		}
		o.unlock()
		o.fetched.Fire()
		k.mu.Lock()
		defer k.mu.Unlock()
		delete(k.fetching, o)
	}()
}

// unlock also does what a discard could not, for want of the lock.
func (o *outcome) unlock() {
	o.lock <- struct{}{}
	if o.discarded.Load() && coord.Ready(o.lock) {
		o.letGo()
		o.lock <- struct{}{}
	}
	o.keeper.lender.Nudge()
}

func (o *outcome) discard() {
	if o.claimed.CompareAndSwap(false, true) {
		o.discarded.Store(true)
		if coord.Ready(o.lock) {
			o.unlock()
		}
	}
}

func (o *outcome) letGo() {
	o.dropJob()
	o.slices, o.saved, o.pictures = nil, nil, nil
}

func (o *outcome) dropJob() {
	if o.job != nil {
		o.keeper.lender.Unpark(&o.holding)
		o.job.Abandon()
		o.job = nil
	}
}

// TryClaim implements admission.Holder.
func (o *outcome) TryClaim() bool {
	return coord.Ready(o.ready) && o.keeper.device.Err() == nil && coord.Ready(o.lock)
}

// Evict implements admission.Holder. A parked outcome has nothing to fetch, and so needs no call.
func (o *outcome) Evict() {
	o.moveToHeap(nil)
	o.unlock()
}

// judge needs the lock and a finished job.
func (o *outcome) judge() error {
	if !o.judged {
		o.judged, o.verdict, o.printed = true, o.job.Verdict(), o.job.Printed()
		o.timing.Device, o.timing.HasDevice = o.job.DeviceTime()
	}
	return o.verdict
}

// moveToHeap lets go of a finished job whatever happens. A failure becomes the verdict.
func (o *outcome) moveToHeap(c *device.Call) {
	if o.job == nil || !o.job.IsFinished() || o.discarded.Load() {
		return
	}
	if o.judge() == nil {
		o.verdict = o.save(c)
	}
	o.dropJob()
}

// save copies the outputs to the heap and lets go of the job. If it fails, they stay where they were.
func (o *outcome) save(c *device.Call) error {
	outputs := o.job.Plan().Outputs
	callers, saved := make([][]byte, len(outputs)), make([][]byte, len(outputs))
	for i := range outputs {
		callers[i], saved[i] = outputs[i].Host, make([]byte, outputs[i].Size)
		if picture := o.job.Plan().PictureOf(&outputs[i]); picture != nil {
			if o.pictures == nil {
				o.pictures = map[int]plan.Picture{}
			}
			o.pictures[i] = *picture
		}
	}
	if err := o.deliver(c, func(i int) []byte { return saved[i] }); err != nil {
		return err
	}
	o.keeper.moved.Add(1)
	o.slices, o.saved = callers, saved
	o.dropJob()
	if o.fetched != nil {
		o.fetched.Fire() // now, as a visitor keeps the lock and may wait for this
	}
	return nil
}

func (o *outcome) outputCount() int {
	if o.job == nil {
		return len(o.saved)
	}
	return len(o.job.Plan().Outputs)
}

func (o *outcome) outputSize(output int) int {
	if o.job == nil {
		return len(o.saved[output])
	}
	return int(o.job.Plan().Outputs[output].Size)
}

// deliver copies every output to its destination, from wherever it is.
func (o *outcome) deliver(c *device.Call, to submission.Destination) error {
	if o.job != nil {
		if err := o.job.Fetch(c, to); err != nil {
			return err
		}
		o.job.CopyStaged(to)
		return nil
	}
	if to == nil {
		to = func(i int) []byte { return o.slices[i] }
		for i, picture := range o.pictures {
			new(submission.Conversion).Run(o.keeper.copier, &picture, o.saved[i], false)
		}
	}
	var copies []hostcopy.Op
	for i, saved := range o.saved {
		if into := to(i); len(into) > 0 {
			copies = append(copies, hostcopy.Op{Dst: into, Src: saved})
		}
	}
	o.keeper.copier.Run(copies)
	return nil
}
