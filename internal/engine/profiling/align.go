package profiling

import (
	"time"

	"github.com/vkcompute/vkcompute/internal/clock"
	"github.com/vkcompute/vkcompute/vk"
)

// calibrateEvery keeps the drift between two clocks to a few microseconds.
const calibrateEvery = 100 * time.Millisecond

// Between is the time from one of a device's timestamps to another, which is negative if the other came first.
func Between(limits *vk.Limits, from, to uint64) time.Duration {
	unused := 64 - limits.TimestampValidBits
	ticks := int64((to-from)<<unused) >> unused
	if ticks < 0 {
		return -max(1, time.Duration(-float64(ticks)*float64(limits.TimestampPeriod)))
	}
	return time.Duration(float64(ticks)*float64(limits.TimestampPeriod) + 0.5)
}

// Aligner puts a device's jobs on the host's clock. It must get them in order, from one goroutine at a time.
type Aligner struct {
	Limits *vk.Limits
	// ReadClock gives the device's clock as it is now, if the driver can.
	ReadClock func() (tick uint64, ok bool)

	// tick on the device was at on the host, if anchored.
	tick                 uint64
	at                   clock.Instant
	anchored, calibrated bool
	lastEnd              clock.Instant
}

// Place gives the start of a job, which the host sent and saw finished at the given times.
//
// Without calibration, the first job is taken to start as it is sent. Later ones follow by the device's clock, and
// one that would fall outside its own two times moves the estimate.
func (a *Aligner) Place(first uint64, took time.Duration, sent, seen clock.Instant) (start clock.Instant, estimated bool) {
	if !a.calibrated || time.Duration(seen-a.at) > calibrateEvery {
		a.calibrate()
	}
	if start = sent; a.anchored {
		start = a.at + clock.Instant(Between(a.Limits, a.tick, first))
	}
	start = max(min(start, seen-clock.Instant(took)), sent, a.lastEnd)
	if !a.calibrated {
		a.tick, a.at, a.anchored = first, start, true
	}
	a.lastEnd = start + clock.Instant(took)
	return start, !a.calibrated
}

// calibrate reads the device's clock between two readings of the host's, and keeps the closest of a few tries.
func (a *Aligner) calibrate() {
	const tries = 3
	var least clock.Instant
	for try := range tries {
		before := clock.Now()
		tick, ok := a.ReadClock()
		if a.calibrated = ok; !ok {
			return
		}
		if gap := clock.Now() - before; try == 0 || gap < least {
			least, a.tick, a.at, a.anchored = gap, tick, before+gap/2, true
		}
	}
}
