package runner

import (
	"context"
	"slices"

	"github.com/vkcompute/vkcompute/resident"
)

const (
	// maxDeferred is the largest upload that waits for the first run that needs it, and so takes no submit of its own.
	maxDeferred = 256 << 10
	// maxUnsent is how many of those a run's recording takes along. Each choice of them is another recording.
	maxUnsent = 4
	// maxMirrored is the largest upload that the host keeps a copy of for good.
	maxMirrored = 64
)

// Upload makes memory with a copy of data.
func (p *Pool) Upload(data []byte) (*Memory, error) {
	if err := p.device.Err(); err != nil || len(data) == 0 {
		return nil, err
	}
	m, err := p.take(len(data))
	if err != nil {
		return nil, err
	}
	if len(data) <= maxDeferred {
		unsent := slices.Clone(data)
		if m.unsent.Store(&unsent); len(data) <= maxMirrored {
			m.mirror = unsent
		}
		return m, nil
	}
	if err := p.withRoom(func() error { return m.buffer.Upload(context.Background(), data) }); err != nil {
		m.Release()
		return nil, err
	}
	return m, nil
}

// unsentOf gives the contents that the device lacks of each memory. If that is of many, it sends them now.
// Two runs may both send the same, which does no harm.
func (p *Pool) unsentOf(memories []*Memory, most int) ([][]byte, error) {
	unsent, count := make([][]byte, len(memories)), 0
	for i, m := range memories {
		if m == nil {
			continue
		}
		if data := m.unsent.Load(); data != nil {
			unsent[i], count = *data, count+1
		}
	}
	if count <= most {
		return unsent, nil
	}
	var transfers []resident.Transfer
	for i, data := range unsent {
		if data != nil {
			transfers = append(transfers, resident.Replace(memories[i].buffer, data))
		}
	}
	if err := p.withRoom(func() error { return resident.Run(context.Background(), transfers...) }); err != nil {
		return nil, err
	}
	markSent(memories, unsent)
	clear(unsent)
	return unsent, nil
}

func markSent(memories []*Memory, sent [][]byte) {
	for i, data := range sent {
		if data != nil {
			memories[i].unsent.Store(nil)
		}
	}
}

// Read fills a slice with the first bytes.
func (m *Memory) Read(into []byte) error {
	if m == nil {
		return nil
	}
	onHost := m.mirror
	if unsent := m.unsent.Load(); unsent != nil {
		onHost = *unsent
	}
	if onHost == nil {
		return m.buffer.DownloadAt(context.Background(), 0, into)
	}
	copy(into, onHost)
	return m.pool.device.Err()
}
