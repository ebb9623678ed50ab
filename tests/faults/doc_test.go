// Package faults_test puts the library through driver faults, stalls, cancellation and load.
//
// The features in scenario_test.go each check their own results. The other files run them, or single calls, while
// something goes wrong. Each test has a short form; VKC_TEST_SOAK=1 selects the long one.
package faults_test

import (
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
)

const profileVariable = "VKC_TEST_PROFILE"

var soaking = os.Getenv("VKC_TEST_SOAK") == "1"

// scale picks an amount of work for -short, for an ordinary run and for a soak.
func scale(short, ordinary, soak int) int {
	switch {
	case soaking:
		return soak
	case testing.Short():
		return short
	}
	return ordinary
}

// onProfiles runs a test on the profile that the environment names or, if it names none, on each of these.
func onProfiles(t *testing.T, profiles []string, test func(t *testing.T)) {
	if os.Getenv(profileVariable) != "" {
		test(t)
		return
	}
	for _, profile := range profiles {
		t.Run("profile="+profile, func(t *testing.T) {
			t.Setenv(profileVariable, profile)
			test(t)
		})
	}
}

// eventually fails the test if a condition never comes true. Its limit only turns a hang into a message.
func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// requireIdle checks that everything lent to past calls has come back.
func requireIdle(t *testing.T, device *vkcompute.Device) {
	t.Helper()
	require.NoError(t, device.Flush(t.Context()))
	var s vkcompute.Stats
	defer func() {
		if t.Failed() {
			t.Logf("%+v", s)
		}
	}()
	eventually(t, "the device holds nothing", func() bool {
		s = device.Stats()
		return s.InFlight == 0 && s.RingInUse == 0 && s.PoolBytesInUse == 0 && s.ResidentBuffers == 0 && s.ResidentTextures == 0
	})
}

func heapBytes() uint64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // pools and cleanups take two cycles
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

// overlap measures how many goroutines are in a section at once.
type overlap struct {
	mu           sync.Mutex
	inside, peak int
}

func (o *overlap) enter() (leave func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.inside++
	o.peak = max(o.peak, o.inside)
	return func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.inside--
	}
}

func (o *overlap) most() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.peak
}
