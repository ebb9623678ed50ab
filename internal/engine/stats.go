package engine

import "sync/atomic"

type counters struct {
	recordings, reusedRecordings   atomic.Uint64
	compilations, evictions        atomic.Uint64
	residentBuffers, residentBytes atomic.Int64
	// unswept counts the programs destroyed since the last sweep.
	unswept atomic.Int64
}

// Stats is documented as the root package's, which has the same fields.
type Stats struct {
	Submits                      uint64
	InFlight                     int
	Recordings, ReusedRecordings uint64

	RingLoans, RingStalls uint64
	RingInUse, RingPeak   int
	RingBytes             uint64
	ResultsMovedToHeap    uint64
	StagingBytes          uint64
	StagingPeakBytes      uint64
	PoolHits, PoolMisses  uint64
	PoolBytesInUse        uint64
	ResidentBuffers       int
	ResidentBytes         uint64
	AllocatedBytes        uint64

	Kernels                                   int
	KernelHits, KernelMisses, KernelEvictions uint64
	DiskHits, DiskMisses                      uint64
	Compilations                              uint64
}

// Stats reads the counters, each at a slightly different moment.
func (e *Engine) Stats() Stats {
	staging, scratch, disk, n := e.staging.Stats(), e.scratch.Stats(), e.disk.Stats(), &e.counters
	s := Stats{
		Submits: e.queue.submitted.Load(), InFlight: int(e.queue.admitted.Load()),
		Recordings: n.recordings.Load(), ReusedRecordings: n.reusedRecordings.Load(),
		RingLoans: staging.Loans, RingStalls: staging.Stalls, RingInUse: staging.InUse, RingPeak: staging.Peak, RingBytes: staging.Bytes,
		ResultsMovedToHeap: n.evictions.Load(),
		StagingBytes:       staging.Bytes + staging.Pool.InUseBytes + staging.Pool.IdleBytes, StagingPeakBytes: staging.PeakBytes,
		PoolHits: staging.Pool.Hits + scratch.Hits, PoolMisses: staging.Pool.Misses + scratch.Misses,
		PoolBytesInUse:  staging.Pool.InUseBytes + scratch.InUseBytes,
		ResidentBuffers: int(n.residentBuffers.Load()), ResidentBytes: uint64(n.residentBytes.Load()),
		AllocatedBytes: e.allocator.Stats().AllocatedBytes,
		DiskHits:       disk.Hits, DiskMisses: disk.Misses, Compilations: n.compilations.Load(),
	}
	c := &e.programs
	c.mu.Lock()
	defer c.mu.Unlock()
	s.Kernels, s.KernelHits, s.KernelMisses, s.KernelEvictions = len(c.live), c.hits, c.misses, c.evictions
	return s
}
