package hazard

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// past is an access in the brute-force model, which forgets and merges nothing.
type past struct {
	Access
	buffer int
	stage  Stage
	// precedes holds the stages that barriers have ordered after the access, through any chain of them, and direct
	// those that one barrier has.
	precedes, direct Stages
}

func (p *past) conflictsWith(buffer int, a Access) bool {
	return p.buffer == buffer && (p.Write || a.Write) && max(p.Start, a.Start) < min(p.End, a.End)
}

// play runs random accesses through a tracker, with the barriers that it asks for, and shows each answer to check.
func play(t *rapid.T, accesses int, span uint64, check func(wait Stages, stage Stage, conflicting []past)) {
	var tracker Tracker
	var histories [2]History
	var model []past
	for range accesses {
		buffer, stage := rapid.IntRange(0, 1).Draw(t, "buffer"), Stage(rapid.IntRange(0, int(Indirect)).Draw(t, "stage"))
		start := rapid.Uint64().Draw(t, "start") * 0x9e3779b97f4a7c15 >> 32 % span
		access := Access{start, start + rapid.Uint64Range(1, 8).Draw(t, "length"), stage <= Compute && rapid.Bool().Draw(t, "write")}

		wait := tracker.Conflicts(&histories[buffer], stage, access)
		var conflicting []past
		for i := range model {
			if model[i].conflictsWith(buffer, access) {
				conflicting = append(conflicting, model[i])
			}
		}
		check(wait, stage, conflicting)
		if wait != 0 {
			tracker.Barrier(wait, stage)
			for i := range model {
				if p := &model[i]; wait.Has(p.stage) {
					p.direct, p.precedes = p.direct|stage.Set(), p.precedes|stage.Set()
				} else if wait&p.precedes != 0 {
					p.precedes |= stage.Set()
				}
			}
		}
		for i := range model {
			if p := &model[i]; p.conflictsWith(buffer, access) && !p.precedes.Has(stage) {
				t.Fatalf("%+v at stage %d is not ordered after %+v", access, stage, *p)
			}
		}
		tracker.Note(&histories[buffer], stage, access)
		require.LessOrEqual(t, len(histories[buffer].records), maxRecords)
		model = append(model, past{Access: access, buffer: buffer, stage: stage})
	}
}

func TestEveryHazardGetsABarrier(t *testing.T) {
	for _, span := range []uint64{12, 600} { // the wider fills the histories, which then merge
		rapid.Check(t, func(t *rapid.T) { play(t, 200, span, func(Stages, Stage, []past) {}) })
	}
}

func TestOnlyAHazardGetsABarrier(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		play(t, maxRecords, 24, func(wait Stages, stage Stage, conflicting []past) {
			var unsettled Stages
			for _, p := range conflicting {
				if !p.direct.Has(stage) {
					unsettled |= p.stage.Set()
				}
			}
			require.Zero(t, wait&^unsettled)
		})
	})
}

func TestResetForgets(t *testing.T) {
	var tracker Tracker
	var history History
	write := Access{0, 4, true}
	tracker.Note(&history, Compute, write)
	require.Equal(t, Compute.Set(), tracker.Conflicts(&history, Transfer, write))
	history.Reset()
	require.Zero(t, tracker.Conflicts(&history, Transfer, write))
}
