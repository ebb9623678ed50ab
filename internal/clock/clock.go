// Package clock measures the microseconds for which the engine polls. Go's own clock will not do on Windows, where
// it steps by 0.5 to 16 ms, so that a loop meant to take 200 ns would take a whole step.
package clock

import "time"

// Instant is a reading of the clock.
type Instant time.Duration

// Since is the time from an earlier reading.
func Since(earlier Instant) time.Duration { return time.Duration(Now() - earlier) }
