package plan

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

// withRaceChecks replaces the rig's kernel with one whose shadow has 12 bytes for each word of dst.
func (r *rig) withRaceChecks() *rig {
	module, err := spirv.Compile(`@group(0) @binding(0) var<storage> src: array<u32>;
		@group(0) @binding(1) var<storage, read_write> dst: array<u32>;
		@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { dst[id.x] += src[id.x]; }`, spirv.Options{Races: true})
	require.NoError(r, err)
	r.copier.Program, _ = programs.Describe(r.device, module)
	return r
}

func TestStepsShareTheirShadowsAndEachClearsIt(t *testing.T) {
	const steps, shadowBytes = 50, 12 << 20
	r := newRig(t).withRaceChecks()
	src, dst := r.buffer(256), r.buffer(4<<20)
	for range steps {
		r.copy(bound(src), bound(dst))
	}
	p, cleared := r.plan(ForRun), 0
	for _, c := range p.Commands {
		if c.Kind == CommandFill && c.To.Size == shadowBytes {
			cleared++
		}
	}
	assert.Equal(t, steps, cleared)
	assert.Less(t, scratchBytes(p), uint64(2*shadowBytes))
}

func TestAShadowMustFitInABinding(t *testing.T) {
	r := newRig(t).withRaceChecks()
	r.copy(bound(r.buffer(256)), bound(r.buffer(512<<20)))
	_, err := r.try(ForRun)
	var limit *vkerr.LimitError
	require.ErrorAs(t, err, &limit)
	assert.Equal(t, [2]uint64{3 << 29, 1 << 30}, [2]uint64{limit.Need, limit.Max})
}
