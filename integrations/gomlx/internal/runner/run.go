package runner

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/schedule"
)

// operands is what one run works on.
type operands struct {
	// owned has, by place, the memory of the arguments and tables, and later that of the results.
	owned []*Memory
	// unsent has, by place, what the run sends to the device first.
	unsent [][]byte
	// mirrors gets the results that the run reads back.
	mirrors [][]byte
}

// Run takes over the arguments, and may overwrite those that have no other owner. The caller owns the results.
func (p *Program) Run(arguments []*Memory) ([]*Memory, error) {
	defer ReleaseAll(arguments)
	owned := slices.Clone(p.tables)
	for i, place := range p.schedule.Places {
		if place.Argument != schedule.None {
			owned[i] = arguments[place.Argument]
		}
	}
	unsent, err := p.pool.unsentOf(owned, maxUnsent)
	if err != nil {
		return nil, err
	}
	pattern := patternOf(owned, unsent)
	for {
		results, err := p.runWith(p.replayFor(pattern, len(arguments)), operands{owned: slices.Clone(owned), unsent: unsent})
		if !errors.Is(err, errReplayClosed) {
			return results, err
		}
	}
}

// A pattern has a number for each argument and table: these flags, and above them how many places back the same memory
// first comes. It leaves unsent contents only at such a first place.
const (
	isDonated = 1 << iota
	isUnsent
	distanceUnit
)

func patternOf(owned []*Memory, unsent [][]byte) []byte {
	pattern, first := make([]byte, 0, len(owned)), make(map[*Memory]int, len(owned))
	for i, m := range owned {
		if m == nil {
			continue
		}
		code := 0
		if at, found := first[m]; found {
			code, unsent[i] = (i-at)*distanceUnit, nil
		} else if first[m] = i; m.owners.Load() == 1 {
			code = isDonated
		}
		if unsent[i] != nil {
			code |= isUnsent
		}
		pattern = binary.AppendUvarint(pattern, uint64(code))
	}
	return pattern
}

func (p *Program) runWith(r *replay, o operands) ([]*Memory, error) {
	s := p.schedule
	results := make([]*Memory, len(s.Results))
	for i, place := range s.Results {
		if place == schedule.None {
			continue
		}
		owner := r.layout.Homes[place].Owner
		if results[i] = o.owned[owner].Retain(); results[i] == nil {
			m, err := p.pool.take(s.Places[owner].Bytes)
			if err != nil {
				ReleaseAll(results)
				return nil, err
			}
			results[i], o.owned[owner] = m, m
		}
	}
	for _, place := range r.fetched {
		o.mirrors = append(o.mirrors, make([]byte, s.Places[place].Bytes))
	}
	if err := p.pool.withRoom(func() error { return p.play(r, o) }); err != nil {
		ReleaseAll(results)
		return nil, err
	}
	for i, place := range s.Results {
		if place != schedule.None && s.Places[place].First != schedule.None {
			results[i].mirror = nil
			if at := slices.Index(r.fetched, place); at >= 0 {
				results[i].mirror = o.mirrors[at]
			}
		}
	}
	return results, nil
}

func (p *Program) play(r *replay, o operands) error {
	if len(p.schedule.Steps) == 0 {
		return p.pool.device.Err()
	}
	if !r.isRecorded.Load() {
		if err := p.record(r, o); err != nil {
			return err
		}
	}
	r.mu.RLock()
	defer r.mu.RUnlock()
	if r.isGone.Load() {
		return errReplayClosed
	}
	var swaps []vkcompute.Swap
	for place, m := range r.recorded.owned {
		if m != nil && m != o.owned[place] {
			swaps = append(swaps, vkcompute.SwapBuffer(m.buffer, o.owned[place].buffer))
		}
		if data := o.unsent[place]; data != nil {
			swaps = append(swaps, vkcompute.SwapSlice(r.recorded.unsent[place], data))
		}
	}
	for i, mirror := range o.mirrors {
		swaps = append(swaps, vkcompute.SwapSlice(r.recorded.mirrors[i], mirror))
	}
	if err := r.recording.RunWith(context.Background(), swaps...); err != nil {
		return p.explain(err, r.ends)
	}
	markSent(o.owned, o.unsent)
	return nil
}
