package engine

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
	ResidentTextures      int
	ResidentTextureBytes  uint64
	AllocatedBytes        uint64

	Kernels                                   int
	KernelHits, KernelMisses, KernelEvictions uint64
	DiskHits, DiskMisses                      uint64
	Compilations                              uint64
}

// Stats reads the counters, each at a slightly different moment.
func (e *Engine) Stats() Stats {
	if e == nil {
		return Stats{}
	}
	staging, scratch := e.lender.Stats()
	queue, kernels := e.queue.Stats(), e.programs.Stats()
	return Stats{
		Submits: queue.Submits, InFlight: queue.InFlight, Recordings: queue.Encoded, ReusedRecordings: queue.Reused,
		RingLoans: staging.Loans, RingStalls: staging.Stalls, RingInUse: staging.InUse, RingPeak: staging.Peak, RingBytes: staging.Bytes,
		ResultsMovedToHeap: e.results.MovedToHeap(),
		StagingBytes:       staging.Bytes + staging.Pool.InUseBytes + staging.Pool.IdleBytes, StagingPeakBytes: staging.PeakBytes,
		PoolHits: staging.Pool.Hits + scratch.Hits, PoolMisses: staging.Pool.Misses + scratch.Misses,
		PoolBytesInUse:  staging.Pool.InUseBytes + scratch.InUseBytes,
		ResidentBuffers: int(e.residents.Buffers.Load()), ResidentBytes: uint64(e.residents.Bytes.Load()),
		ResidentTextures: int(e.textures.Buffers.Load()), ResidentTextureBytes: uint64(e.textures.Bytes.Load()),
		AllocatedBytes: e.device.Allocator.Stats().AllocatedBytes,
		Kernels:        kernels.Live, KernelHits: kernels.Hits, KernelMisses: kernels.Misses, KernelEvictions: kernels.Evictions,
		DiskHits: kernels.DiskHits, DiskMisses: kernels.DiskMisses, Compilations: kernels.Compilations,
	}
}
