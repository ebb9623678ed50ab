package debugging_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/shaders"
)

// slowStep is a way to make one call of a batch far slower than the rest.
type slowStep struct {
	name string
	kind vkc.StepKind
	// dispatches is how many a run makes, or 0 if that depends on the device.
	dispatches int
	// add takes the rounds that make a few workgroups slow.
	add func(r profileRig, batch *vkc.Batch, rounds uint32)
}

const slowWords = 12 << 20

var slowSteps = []slowStep{
	{"long kernel", "dispatch", 1, func(r profileRig, batch *vkc.Batch, rounds uint32) {
		batch.Dispatch(r.churn, vkc.Groups(48), r.args(rounds)...)
	}},
	{"iterations", "dispatch", 40, func(r profileRig, batch *vkc.Batch, rounds uint32) {
		batch.Dispatch(r.churn, vkc.Groups(1).Times(40), r.args(rounds)...)
	}},
	{"split grid", "dispatch", 2, func(r profileRig, batch *vkc.Batch, _ uint32) {
		limit := r.device.Adapter().Limits.MaxComputeWorkGroupCount[1]
		if limit > 1<<16 {
			r.Skip("the device has no small limit on its grids")
		}
		batch.Dispatch(r.churn, vkc.Groups(1, int(limit)+1), r.args(1)...)
	}},
	{"indirect grid", "dispatch", 1, func(r profileRig, batch *vkc.Batch, rounds uint32) {
		counts, err := resident.From(r.Context(), r.device, []uint32{indirectGroups, 1, 1})
		require.NoError(r, err)
		batch.Dispatch(r.churn, vkc.Indirect(counts, 0), r.args(rounds)...)
	}},
	{"ready-made call", "dispatch", 0, func(r profileRig, batch *vkc.Batch, _ uint32) {
		require.NoError(r, shaders.AddSort(batch, resident.Temp[uint32](20_000)))
	}},
	{"copy", "copy", 0, func(r profileRig, batch *vkc.Batch, _ uint32) {
		batch.Transfer(resident.Copy(r.large(), r.large()))
	}},
	{"upload in chunks", "upload", 0, func(r profileRig, batch *vkc.Batch, _ uint32) {
		batch.Transfer(resident.Write(r.large(), 0, make([]uint32, slowWords)))
	}},
}

func (r profileRig) large() *resident.Buffer[uint32] {
	buffer, err := resident.New[uint32](r.device, slowWords)
	require.NoError(r, err)
	return buffer
}

// plant returns ways to run a batch in which the slow step is call 3. Each has run once, so no driver still has to compile.
func (r profileRig) plant(slow slowStep, rounds uint32) map[string]func() {
	ctx, batch := r.Context(), r.device.NewBatch()
	r.addQuick(batch, 3)
	batch.Label("planted")
	slow.add(r, batch, rounds)
	batch.Label("")
	r.addQuick(batch, 5)
	recording, err := batch.Record() // before any profile
	require.NoError(r, err)
	r.Cleanup(recording.Close)
	require.NoError(r, batch.Run(ctx))
	return map[string]func(){
		"run":    func() { require.NoError(r, batch.Run(ctx)) },
		"replay": func() { require.NoError(r, recording.Run(ctx)) },
		"start": func() {
			pending, err := batch.Start(ctx)
			require.NoError(r, err)
			pending.Discard()
		},
	}
}

func TestProfileFindsAPlantedSlowStepByCountedWork(t *testing.T) {
	clock := new(workClock)
	rig := newProfileRig(t, clock)
	rig.needsClock()
	for _, slow := range slowSteps {
		if testing.Short() && slow.dispatches == 0 {
			continue
		}
		t.Run(slow.name, func(t *testing.T) {
			r := profileRig{t, rig.device, rig.churn}
			for way, run := range r.plant(slow, 1) {
				profile := r.profile(run)
				require.Len(t, profile.Calls, 9, "%s\n%s", way, profile)
				slowest := profile.Calls[0]
				assert.Equal(t, 3, slowest.Origin.Call, way)
				assert.Equal(t, "planted", slowest.Origin.Label, way)
				assert.Greater(t, slowest.Time, 10*profile.Calls[1].Time, way)
				steps := stepsOfKind(slowest, slow.kind)
				require.NotEmpty(t, steps, "%s\n%s", way, profile)
				assert.Equal(t, 1, steps[0].Runs, way)
				if slow.dispatches > 0 {
					assert.Equal(t, slow.dispatches, steps[0].Dispatches, way)
				}
				for _, quick := range profile.Calls[1:] {
					assert.InDelta(t, ticksPerGroup*r.device.Adapter().Limits.TimestampPeriod, float64(stepsOfKind(quick, "dispatch")[0].Time), 1, way)
				}
			}
		})
	}
	assert.Zero(t, clock.overlaps, "timestamps that no barrier came before")
}

// The slow steps have thousands of times the work of the rest. A busy machine can still stall a quick one, so the
// profile gets several tries.
func TestProfileFindsAPlantedSlowStepByTheDevicesClock(t *testing.T) {
	if testing.Short() {
		t.Skip("the slow steps take their time")
	}
	rig := newProfileRig(t)
	rig.needsClock()
	for _, slow := range slowSteps {
		t.Run(slow.name, func(t *testing.T) {
			r := profileRig{t, rig.device, rig.churn}
			for way, run := range r.plant(slow, 10_000) {
				profile := r.profile(run)
				for try := 0; try < 10 && profile.Calls[0].Origin.Label != "planted"; try++ {
					profile = r.profile(run)
				}
				assert.Equal(t, "planted", profile.Calls[0].Origin.Label, "%s\n%s", way, profile)
				t.Logf("%s: %v, and the next call %v", way, profile.Calls[0].Time, profile.Calls[1].Time)
			}
		})
	}
}
