package runner

import (
	"errors"
	"maps"
	"math/bits"
	"slices"

	"github.com/vkcompute/vkcompute/vkerr"
)

const (
	// maxWorkspace keeps a workspace within what every driver allocates at once.
	maxWorkspace = 1 << 30
	// maxRoundedWorkspace is the largest workspace that is rounded up, so that later programs can share it.
	maxRoundedWorkspace = 256 << 20
)

// serves reports whether a workspace will do for so many bytes. A small program must not keep a huge one alive.
func serves(workspace, bytes int) bool {
	return bytes <= workspace && workspace <= max(4*bytes, maxRoundedWorkspace)
}

// joinWorkspace gives memory for temporaries that is none of those taken, and may be any other recording's too.
// A new workspace replaces those that it can serve for: their programs move to it as they next run. So shapes that
// grow and grow leave no trail of workspaces.
func (p *Pool) joinWorkspace(bytes int, taken []*Memory) (*Memory, error) {
	p.mu.Lock()
	others := slices.DeleteFunc(slices.Collect(maps.Keys(p.workspaces)), func(m *Memory) bool { return slices.Contains(taken, m) })
	slices.SortFunc(others, func(a, b *Memory) int { return a.buffer.Len() - b.buffer.Len() })
	if at := slices.IndexFunc(others, func(m *Memory) bool { return serves(m.buffer.Len(), bytes) }); at >= 0 {
		defer p.mu.Unlock()
		p.workspaces[others[at]]++
		return others[at], nil
	}
	p.mu.Unlock()
	rounded := bytes
	if bytes < maxRoundedWorkspace {
		rounded = 1 << bits.Len(uint(bytes-1))
	}
	for _, m := range others {
		if serves(rounded, m.buffer.Len()) {
			m.closeReplays()
		}
	}
	m, err := p.take(rounded)
	if rounded > bytes && errors.Is(err, vkerr.ErrOutOfMemory) {
		m, err = p.take(bytes)
	}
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
