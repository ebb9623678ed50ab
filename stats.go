package vkcompute

// Stats counts what a device's current generation has done, and what it holds.
type Stats struct {
	// Submits counts the calls of vkQueueSubmit. Calls that meet at the queue share one.
	Submits uint64
	// InFlight is how many submissions the device has not been seen to finish.
	InFlight int
	// Recordings counts the command buffers that had to be filled, and ReusedRecordings those that held the right
	// commands already. Neither has to do with a [Recording].
	Recordings, ReusedRecordings uint64

	// RingLoans counts the submissions that got a ring slot, and RingStalls those that found the ring full and got
	// pooled staging memory instead.
	RingLoans, RingStalls uint64
	// RingInUse is how many slots are lent, and RingPeak the most that ever were.
	RingInUse, RingPeak int
	// RingBytes is the size of all slots.
	RingBytes uint64
	// ResultsMovedToHeap counts the unawaited results that were copied to Go's heap to make room, or because
	// they were too large for staging memory.
	ResultsMovedToHeap uint64
	// StagingBytes is the ring and the staging pool together, which [WithStagingLimit] caps.
	StagingBytes uint64
	// StagingPeakBytes is the most that StagingBytes has been.
	StagingPeakBytes uint64
	// PoolHits and PoolMisses count the requests for pooled staging or device memory that did and did not reuse some.
	PoolHits, PoolMisses uint64
	// PoolBytesInUse is what submissions and pending results hold of those pools.
	PoolBytesInUse uint64
	// ResidentBuffers counts the resident buffers that are live, or freed but still in use.
	ResidentBuffers int
	// ResidentBytes is their total size.
	ResidentBytes uint64
	// ResidentTextures and ResidentTextureBytes count the same for textures. The bytes are those of their texels, packed.
	ResidentTextures     int
	ResidentTextureBytes uint64
	// AllocatedBytes is all memory held from the driver.
	AllocatedBytes uint64

	// Kernels counts the distinct kernels that are open or cached.
	Kernels int
	// KernelHits, KernelMisses and KernelEvictions describe the cache of kernels in memory.
	KernelHits, KernelMisses, KernelEvictions uint64
	// DiskHits and DiskMisses describe the disk cache.
	DiskHits, DiskMisses uint64
	// Compilations counts the runs of the WGSL compiler.
	Compilations uint64
}

// Stats returns the current counts.
func (d *Device) Stats() Stats { return Stats(d.current().Stats()) }
