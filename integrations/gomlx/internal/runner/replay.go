package runner

import (
	"cmp"
	"context"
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
	// maxWorkspace keeps a workspace within what every driver allocates at once.
	maxWorkspace = 1 << 30
)

// replay is a program's recording for one pattern of arguments: which of them are donated, and which are the same.
// It is made with the memory of its first run, for which later runs swap theirs. So it costs no memory of its own for
// arguments and results, but must be closed when any of that is freed.
type replay struct {
	pool    *Pool
	pattern string
	layout  schedule.Layout
	// fetched has the place of each result that is read back, and mirrors the slices that were recorded for them.
	fetched []int
	mirrors [][]byte

	// mu is held for reading during a run.
	mu        sync.RWMutex
	recording *vkcompute.Recording
	// isRecorded and isGone are set under mu.
	isRecorded, isGone atomic.Bool
	// recorded has the memory of each place that owns some, if the recording uses it.
	recorded   []*Memory
	workspaces []*Memory
	// ends has the length of the batch after each step.
	ends []int
}

var errReplayClosed = errors.New("the recording was closed")

// Run takes over the arguments, and may overwrite those that have no other owner. The caller owns the results.
func (p *Program) Run(arguments []*Memory) ([]*Memory, error) {
	defer ReleaseAll(arguments)
	owned := slices.Clone(p.tables)
	for i, place := range p.schedule.Places {
		if place.Argument != schedule.None {
			owned[i] = arguments[place.Argument]
		}
	}
	pattern := patternOf(owned)
	for {
		results, err := p.runWith(p.replayFor(pattern, len(arguments)), slices.Clone(owned))
		if !errors.Is(err, errReplayClosed) {
			return results, err
		}
	}
}

// patternOf has a number for each argument and table: 0 if it has no other owner, or else how many places back the
// same memory first comes, plus 1.
func patternOf(owned []*Memory) []byte {
	pattern, first := make([]byte, 0, len(owned)), make(map[*Memory]int, len(owned))
	for i, m := range owned {
		switch {
		case m == nil:
		case m.owners.Load() == 1:
			pattern = append(pattern, 0)
		default:
			at, found := first[m]
			if !found {
				at, first[m] = i, i
			}
			pattern = binary.AppendUvarint(pattern, uint64(1+i-at))
		}
	}
	return pattern
}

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
			donated[place.Argument] = code == 0
		}
	}
	r.layout = s.Lay(donated, int(min(maxWorkspace, p.pool.device.Adapter().Limits.MaxBufferSize)))
	for _, place := range s.Results {
		if place == schedule.None || s.Places[place].First == schedule.None || slices.Contains(r.fetched, place) || len(r.fetched) == maxFetched {
			continue
		}
		if bytes := s.Places[place].Bytes; bytes <= scalarBytes || bytes <= maxFetchedBytes && len(s.Results) <= maxFetched {
			r.fetched, r.mirrors = append(r.fetched, place), append(r.mirrors, make([]byte, bytes))
		}
	}
	return r
}

// runWith runs with the given memory of the arguments and tables, by place.
func (p *Program) runWith(r *replay, owned []*Memory) ([]*Memory, error) {
	s := p.schedule
	results := make([]*Memory, len(s.Results))
	for i, place := range s.Results {
		if place == schedule.None {
			continue
		}
		owner := r.layout.Homes[place].Owner
		if results[i] = owned[owner].Retain(); results[i] == nil {
			m, err := p.pool.take(s.Places[owner].Bytes)
			if err != nil {
				ReleaseAll(results)
				return nil, err
			}
			results[i], owned[owner] = m, m
		}
	}
	mirrors := make([][]byte, len(r.mirrors))
	for i := range mirrors {
		mirrors[i] = make([]byte, len(r.mirrors[i]))
	}
	if err := p.pool.withRoom(func() error { return p.play(r, owned, mirrors) }); err != nil {
		ReleaseAll(results)
		return nil, err
	}
	for i, place := range s.Results {
		if place != schedule.None && s.Places[place].First != schedule.None {
			results[i].mirror = nil
			if at := slices.Index(r.fetched, place); at >= 0 {
				results[i].mirror = mirrors[at]
			}
		}
	}
	return results, nil
}

func (p *Program) play(r *replay, owned []*Memory, mirrors [][]byte) error {
	if len(p.schedule.Steps) == 0 {
		return p.pool.device.Err()
	}
	if !r.isRecorded.Load() {
		if err := p.record(r, owned); err != nil {
			return err
		}
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	if r.isGone.Load() {
		return errReplayClosed
	}
	var swaps []vkcompute.Swap
	for place, m := range r.recorded {
		if m != nil && m != owned[place] {
			swaps = append(swaps, vkcompute.SwapBuffer(m.buffer, owned[place].buffer))
		}
	}
	for i := range mirrors {
		swaps = append(swaps, vkcompute.SwapSlice(r.mirrors[i], mirrors[i]))
	}
	return p.explain(r.recording.RunWith(context.Background(), swaps...), r.ends)
}

// record makes the recording, unless another run has. It takes no memory under the lock, as that may close recordings.
func (p *Program) record(r *replay, owned []*Memory) error {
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
	batch, used, err := p.batchOf(r, owned, workspaces, overwriting)
	if err != nil {
		return err
	}
	if r.recording, err = batch.Record(); err != nil {
		return err
	}
	r.recorded, r.workspaces, workspaces = used, workspaces, nil
	r.watch(true)
	r.isRecorded.Store(true)
	return nil
}

// batchOf also gives the owned memory that the batch uses, each at one place.
func (p *Program) batchOf(r *replay, owned, workspaces []*Memory, overwriting []*vkcompute.Kernel) (batch *vkcompute.Batch, used []*Memory, err error) {
	batch, used = p.pool.device.NewBatch(), make([]*Memory, len(owned))
	seen := map[*Memory]bool{}
	memoryOf := func(place int) ir.Buffer {
		home := r.layout.Homes[place]
		if home.Owner == schedule.None {
			return workspaces[home.Workspace].buffer.Slice(home.Offset, home.Offset+schedule.Padded(p.schedule.Places[place].Bytes))
		}
		m := owned[home.Owner]
		if !seen[m] {
			seen[m], used[home.Owner] = true, m
		}
		return m.buffer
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
		batch.Transfer(resident.Read(memoryOf(place), 0, r.mirrors[i]))
	}
	return batch, used, nil
}

// watch has the freeing of the recorded memory close the replay, or no longer.
func (r *replay) watch(on bool) {
	r.pool.mu.Lock()
	defer r.pool.mu.Unlock()
	for _, m := range r.recorded {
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
