package runner

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/ir"
	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/schedule"
	"github.com/vkcompute/vkcompute/resident"
)

const (
	// maxReplays is how many recordings a program keeps.
	maxReplays = 8
	// A run brings its results to the host, which saves their readers a submit, if there are at most maxFetched, of at
	// most maxFetchedBytes each. Of more, it brings only the first few scalars.
	maxFetched, maxFetchedBytes, scalarBytes = 4, 64 << 10, 8
)

// replay is a program's recording for one pattern of arguments: which of them are donated, unsent or the same.
// It is made with the memory of its first run, for which later runs swap theirs. So it costs no memory of its own for
// arguments and results, but must be closed when any of that is freed.
type replay struct {
	pool    *Pool
	pattern string
	layout  schedule.Layout
	// fetched has the place of each result that is read back.
	fetched []int

	// mu is held for reading during a run.
	mu        sync.RWMutex
	recording *vkcompute.Recording
	// isRecorded and isGone are set under mu.
	isRecorded, isGone atomic.Bool
	// recorded has only the memory that the recording uses, each at one place.
	recorded   operands
	workspaces []*Memory
	// ends has the length of the batch after each step.
	ends []int
}

var errReplayClosed = errors.New("the recording was closed")

func (p *Program) replayFor(pattern []byte, arguments int) *replay {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, r := range slices.Backward(p.replays) {
		if r.pattern == string(pattern) {
			if p.replays = slices.Delete(p.replays, i, i+1); !r.isGone.Load() {
				p.replays = append(p.replays, r)
				return r
			}
			break
		}
	}
	if len(p.replays) == maxReplays {
		p.replays[0].close()
		p.replays = slices.Delete(p.replays, 0, 1)
	}
	r := p.newReplay(pattern, arguments)
	p.replays = append(p.replays, r)
	return r
}

func (p *Program) newReplay(pattern []byte, arguments int) *replay {
	s := p.schedule
	r := &replay{pool: p.pool, pattern: string(pattern)}
	donated := make([]bool, arguments)
	for _, place := range s.Places {
		if place.First != schedule.None {
			continue
		}
		code, length := binary.Uvarint(pattern)
		if pattern = pattern[length:]; place.Argument != schedule.None {
			donated[place.Argument] = code&isDonated != 0
		}
	}
	r.layout = s.Lay(donated, int(min(maxWorkspace, p.pool.device.Adapter().Limits.MaxBufferSize)))
	for _, place := range s.Results {
		if place == schedule.None || s.Places[place].First == schedule.None || slices.Contains(r.fetched, place) || len(r.fetched) == maxFetched {
			continue
		}
		if bytes := s.Places[place].Bytes; bytes <= scalarBytes || bytes <= maxFetchedBytes && len(s.Results) <= maxFetched {
			r.fetched = append(r.fetched, place)
		}
	}
	return r
}

// record makes the recording, unless another run has. It takes no memory under the lock, as that may close recordings.
func (p *Program) record(r *replay, o operands) error {
	var workspaces []*Memory
	defer func() {
		for _, m := range workspaces {
			p.pool.leaveWorkspace(m)
		}
	}()
	for _, bytes := range r.layout.Workspaces {
		m, err := p.pool.joinWorkspace(bytes, workspaces)
		if err != nil {
			return err
		}
		workspaces = append(workspaces, m)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isRecorded.Load() || r.isGone.Load() {
		return nil
	}
	overwriting, err := p.overwritingKernels(r.layout)
	defer closeAll(overwriting) // The recording keeps what it needs.
	if err != nil {
		return err
	}
	batch, used, err := p.batchOf(r, o, workspaces, overwriting)
	if err != nil {
		return err
	}
	if r.recording, err = batch.Record(); err != nil {
		return err
	}
	r.recorded, r.workspaces, workspaces = operands{used, o.unsent, o.mirrors}, workspaces, nil
	r.watch(true)
	r.isRecorded.Store(true)
	return nil
}

// batchOf also gives the owned memory that the batch uses, each at one place.
func (p *Program) batchOf(r *replay, o operands, workspaces []*Memory, overwriting []*vkcompute.Kernel) (batch *vkcompute.Batch, used []*Memory, err error) {
	batch, used = p.pool.device.NewBatch(), make([]*Memory, len(o.owned))
	seen := map[*Memory]bool{}
	memoryOf := func(place int) ir.Buffer {
		home := r.layout.Homes[place]
		if home.Owner == schedule.None {
			return workspaces[home.Workspace].buffer.Slice(home.Offset, home.Offset+schedule.Padded(p.schedule.Places[place].Bytes))
		}
		m := o.owned[home.Owner]
		if !seen[m] {
			seen[m], used[home.Owner] = true, m
		}
		return m.buffer
	}
	batch.Label("inputs")
	for place, data := range o.unsent {
		if data != nil {
			batch.Transfer(resident.Replace(memoryOf(place), data))
		}
	}
	r.ends = nil
	for i := range p.schedule.Steps {
		step := &p.schedule.Steps[i]
		batch.Label(step.Label)
		if step.Initial != schedule.None && r.layout.Homes[step.Initial] != r.layout.Homes[step.Writes[0]] {
			batch.Transfer(resident.Copy(memoryOf(step.Writes[0]), memoryOf(step.Initial)))
		}
		if step.Shader != nil {
			addDispatch(batch, cmp.Or(overwriting[i], p.kernels[i]), step, r.layout.Overwritten(step), memoryOf)
		} else if err := p.addCall(batch, step, memoryOf); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", step.Label, err)
		}
		r.ends = append(r.ends, batch.Len())
	}
	batch.Label("results")
	for i, place := range r.fetched {
		batch.Transfer(resident.Read(memoryOf(place), 0, o.mirrors[i]))
	}
	return batch, used, nil
}

// watch has the freeing of the recorded memory close the replay, or no longer.
func (r *replay) watch(on bool) {
	r.pool.mu.Lock()
	defer r.pool.mu.Unlock()
	for _, m := range slices.Concat(r.recorded.owned, r.workspaces) {
		switch {
		case m == nil:
		case !on:
			delete(m.replays, r)
		case m.replays == nil:
			m.replays = map[*replay]bool{r: true}
		default:
			m.replays[r] = true
		}
	}
}

// close waits for the runs that are under way.
func (r *replay) close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.isGone.Swap(true) || r.recording == nil {
		return
	}
	r.recording.Close()
	r.watch(false)
	for _, m := range r.workspaces {
		r.pool.leaveWorkspace(m)
	}
}
