package faults_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vksim"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// A fault is how a call fails. Failing several times in a row outlasts the library's own retries.
type fault struct {
	result vk.Result
	times  int
	want   error
}

var faults = []fault{
	{vk.ErrorOutOfDeviceMemory, 12, vkerr.ErrOutOfMemory},
	{vk.ErrorDeviceLost, 1, vkerr.ErrDeviceLost},
	{vk.ErrorOutOfHostMemory, 1, vkerr.ErrOutOfMemory},
}

// A site is the nth call of one function, counting from the opening of the device.
type site struct {
	call string
	nth  int
}

func (s site) plan(f fault) func(string) vk.Result {
	seen := 0
	return func(call string) vk.Result {
		if call == s.call {
			if seen++; s.nth <= seen && seen < s.nth+f.times {
				return f.result
			}
		}
		return vk.Success
	}
}

func injectedOptions(t *testing.T, driver vk.Loader, injector *vksim.Injector) []vkcompute.Option {
	return append(gputest.OptionsOver(t, driver, injector), vkcompute.WithStagingLimit(stagingLimit), vkcompute.WithCacheDir(t.TempDir()))
}

// sitesOf lists the fallible calls that opening a device and using a feature make.
func sitesOf(t *testing.T, driver vk.Loader, f feature) (sites []site) {
	var injector vksim.Injector
	counts := map[string]int{}
	injector.FailWhen(func(call string) vk.Result {
		// How often a fence is polled is a matter of timing.
		if counts[call]++; call != "GetFenceStatus" || counts[call] <= 8 {
			sites = append(sites, site{call, counts[call]})
		}
		return vk.Success
	})
	device, err := vkcompute.Open(injectedOptions(t, driver, &injector)...)
	require.NoError(t, err)
	require.NoError(t, f.run(t.Context(), device))
	require.NoError(t, device.Close())
	return sites
}

// survive fails one site on a new device. It reports whether the site was reached.
func survive(t *testing.T, driver vk.Loader, f feature, at site, how fault) bool {
	var injector vksim.Injector
	injector.FailWhen(at.plan(how))
	device, err := vkcompute.Open(injectedOptions(t, driver, &injector)...)
	if err == nil {
		defer func() { require.NoError(t, device.Close()) }()
		err = f.run(t.Context(), device)
	}
	if err != nil {
		require.NotErrorIs(t, err, errWrong)
		require.ErrorIs(t, err, how.want)
		require.ErrorContains(t, err, ". Fix: ")
	}
	if device == nil {
		return true
	}
	_ = device.Flush(t.Context()) // so that the fault cannot strike later
	injector.FailWhen(nil)
	reached := len(injector.Failed()) > 0
	if reached && how.result == vk.ErrorDeviceLost {
		eventually(t, "the loss is noticed", func() bool { return device.Err() != nil })
		require.ErrorIs(t, f.run(t.Context(), device), vkerr.ErrDeviceLost)
		require.NoError(t, device.Recover())
	}
	require.NoError(t, f.run(t.Context(), device), "the device must be usable again")
	requireIdle(t, device)
	return reached
}

// The long form fails every call of every feature in every way. The ordinary one fails each function in one way at
// its first use, and then a sample of the other sites; -short takes only a sample.
func TestEveryFallibleCallMayFail(t *testing.T) {
	onProfiles(t, []string{"", "all"}, func(t *testing.T) {
		driver := vk.Loader(vk.Load)
		if soaking {
			var keeper vksim.Keeper
			defer keeper.Close()
			driver = keeper.Load
		}
		tried := map[string]bool{}
		var sites, reached int
		for _, f := range scenario[:scale(3, len(scenario), len(scenario))] {
			for _, at := range sitesOf(t, driver, f) {
				sites++
				ways := faults
				if !soaking {
					if (tried[at.call] || testing.Short()) && sites%41 != 0 {
						continue
					}
					ways = faults[sites%len(faults):][:1]
				}
				tried[at.call] = true
				for _, how := range ways {
					t.Run(fmt.Sprintf("%s/%s#%d/%v", f.name, at.call, at.nth, how.result), func(t *testing.T) {
						if survive(t, driver, f, at, how) {
							reached++
						}
					})
					if t.Failed() {
						return // the first failure says it all
					}
				}
			}
		}
		t.Logf("%d faults struck, among %d sites of %d functions", reached, sites, len(tried))
		require.Positive(t, reached)
	})
}

// Faults on one long-lived device add up, as they would in a server.
func TestRepeatedExhaustionLeavesNoTrace(t *testing.T) {
	onProfiles(t, []string{"", "all"}, func(t *testing.T) {
		var injector vksim.Injector
		device := gputest.OpenOver(t, []vksim.Layer{&injector}, vkcompute.WithStagingLimit(stagingLimit))
		for i, f := range scenario[:scale(3, len(scenario), len(scenario))] {
			// Round 0 strikes the first submission, which the longer steps of -short could pass over.
			for n := 0; ; n += scale(5, 1, 1) {
				before := len(injector.Failed())
				left := max(n, 1)
				injector.FailWhen(func(call string) vk.Result {
					if call == "QueueSubmit" || n > 0 && call != "GetFenceStatus" { // polls would use up the count
						if left--; left == 0 {
							return []vk.Result{vk.ErrorOutOfHostMemory, vk.ErrorOutOfDeviceMemory}[(i+n)%2]
						}
					}
					return vk.Success
				})
				if err := f.run(t.Context(), device); err != nil {
					require.ErrorIs(t, err, vkerr.ErrOutOfMemory, "call %d", n)
				}
				injector.FailWhen(nil)
				requireIdle(t, device)
				if len(injector.Failed()) == before {
					break
				}
			}
			require.NoError(t, f.run(t.Context(), device))
		}
		require.Contains(t, injector.Failed(), "QueueSubmit")
		t.Logf("%d faults struck", len(injector.Failed()))
	})
}

func TestScenarioOnEveryProfile(t *testing.T) {
	profiles := vksim.Profiles()
	if testing.Short() {
		profiles = []string{"all"}
	}
	onProfiles(t, profiles, func(t *testing.T) {
		device := gputest.Open(t, vkcompute.WithStagingLimit(stagingLimit))
		for _, f := range scenario {
			require.NoError(t, f.run(t.Context(), device))
		}
		requireIdle(t, device)
	})
}
