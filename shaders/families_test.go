package shaders

import (
	"testing"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
)

// family is what the tests that cover every kernel know about one job.
type family struct {
	name string
	// calls makes an Add call for each type and option that changes the kernels' use of registers.
	calls func(rig, *vkcompute.Batch) error
	// withoutRaces runs each entry point on more than one workgroup, and checks the result.
	withoutRaces func(*testing.T, rig)
}

var families = []family{
	{"reduce", reduceCalls, reduceWithoutRaces},
	{"scan", scanCalls, scanWithoutRaces},
	{"compact", compactCalls, compactWithoutRaces},
	{"histogram", histogramCalls, histogramWithoutRaces},
	{"runs", runsCalls, runsWithoutRaces},
	{"gather", gatherCalls, gatherWithoutRaces},
	{"bisect", searchSortedCalls, searchSortedWithoutRaces},

	{"sort", sortCalls, sortWithoutRaces},

	{"matmul", multiplyCalls, multiplyWithoutRaces},

	{"map", mapCalls, mapWithoutRaces},
	{"normalize", normalizeCalls, normalizeWithoutRaces},
	{"axis", reduceAxisCalls, reduceAxisWithoutRaces},
	{"transpose", transposeCalls, transposeWithoutRaces},
	{"attention", attentionCalls, attentionWithoutRaces},

	{"search", searchCalls, searchWithoutRaces},

	{"selection", selectionCalls, selectionWithoutRaces},
	{"nearest", nearestCalls, nearestWithoutRaces},
}

// temp is a buffer for a call whose sizes do not matter.
func temp[T any]() *resident.Buffer[T] { return resident.Temp[T](1) }

// raggedLength fills two tiles of most kernels, and ends inside a quad of a third.
func raggedLength(r rig) int { return 2*r.tileOf(4) + 7 }

// Race checks make a software device slow to compile, so it runs only its own form of each kernel, with short loops.
func TestReadyMadeKernelsDoNotRace(t *testing.T) {
	tested := families
	if testing.Short() {
		tested = tested[:1]
	}
	for _, f := range tested {
		t.Run(f.name, func(t *testing.T) {
			r := newRig(t, vkcompute.WithKernelOptions(vkcompute.WithRaceChecks()))
			r.shortenLoops()
			f.withoutRaces(t, r)
			if !r.isSoftware() || soaking {
				r = newRig(t, vkcompute.WithKernelOptions(vkcompute.WithRaceChecks()))
				r.toLeastDevice()
				f.withoutRaces(t, r)
			}
		})
	}
}
