//go:build !windows

package clock

import "time"

var origin = time.Now()

// Now reads Go's monotonic clock.
func Now() Instant { return Instant(time.Since(origin)) }
