package runner

import (
	"math/bits"
	"slices"
)

const (
	// maxWorkspace keeps a workspace within what every driver allocates at once.
	maxWorkspace = 1 << 30
	// maxRoundedWorkspace is the largest workspace that is rounded up, so that later programs can share it.
	maxRoundedWorkspace = 256 << 20
)

// joinWorkspace gives memory for temporaries that is none of those given, and may be any other recording's too.
func (p *Pool) joinWorkspace(bytes int, taken []*Memory) (*Memory, error) {
	var best *Memory
	p.mu.Lock()
	for m := range p.workspaces {
		if size := m.buffer.Len(); size >= bytes && !slices.Contains(taken, m) && (best == nil || size < best.buffer.Len()) {
			best = m
		}
	}
	// A small program must not keep a huge workspace alive.
	if best != nil && best.buffer.Len() <= max(4*bytes, maxRoundedWorkspace) {
		defer p.mu.Unlock()
		p.workspaces[best]++
		return best, nil
	}
	p.mu.Unlock()
	if bytes < maxRoundedWorkspace {
		bytes = 1 << bits.Len(uint(bytes-1))
	}
	m, err := p.take(bytes)
	if err == nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.workspaces[m] = 1
	}
	return m, err
}

func (p *Pool) leaveWorkspace(m *Memory) {
	p.mu.Lock()
	p.workspaces[m]--
	isUnused := p.workspaces[m] == 0
	if isUnused {
		delete(p.workspaces, m)
	}
	p.mu.Unlock()
	if isUnused {
		m.free()
	}
}
