package clock

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// The least of many steps is a property of the clock, however busy the machine is.
func TestTheClockStepsFinerThanAPoll(t *testing.T) {
	least := time.Hour
	for range 1000 {
		began := Now()
		var step time.Duration
		for step == 0 {
			step = Since(began)
		}
		least = min(least, step)
	}
	assert.Positive(t, least)
	assert.Less(t, least, 50*time.Microsecond)
}
