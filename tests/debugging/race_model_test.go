package debugging_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// raceScriptShader makes the accesses that a script gives each invocation, with a barrier after every second step.
// The grid and the workgroups have three axes.
const raceScriptShader = `%s cells: array<u32, 4>;
@group(0) @binding(0) var<storage> script: array<u32>;
@group(0) @binding(1) var<storage, read_write> sums: array<u32>;
@compute @workgroup_size(3, 2, 2) fn main(@builtin(global_invocation_id) id: vec3u) {
	let me = id.x + 6 * (id.y + 4 * id.z);
	var sum = 0u;
	for (var step = 0u; step < 6; step++) {
		let order = script[me * 6 + step];
		if order / 4 == 1 { sum += cells[order %% 4]; }
		if order / 4 == 2 { cells[order %% 4] = me; }
		if step %% 2 == 1 { %s }
	}
	sums[me] = sum;
}`

const raceScriptSteps, raceScriptInvocations = 6, 6 * 4 * 4

type raceStep struct {
	invocation [3]uint32
	step, cell uint32
	write      bool
}

func (s raceStep) workgroup() [3]uint32 {
	return [3]uint32{s.invocation[0] / 3, s.invocation[1] / 2, s.invocation[2] / 2}
}

// drawRaceScript picks a few invocations, mostly of one workgroup, so that about half of all scripts race.
func drawRaceScript(random *rand.Rand) (script []uint32, steps []raceStep) {
	script = make([]uint32, raceScriptInvocations*raceScriptSteps)
	home, cast := [3]uint32{random.Uint32N(2), random.Uint32N(2), random.Uint32N(2)}, make([][3]uint32, 2+random.IntN(3))
	for i := range cast {
		if random.IntN(6) == 0 {
			home[random.IntN(3)] ^= 1
		}
		cast[i] = [3]uint32{home[0]*3 + random.Uint32N(3), home[1]*2 + random.Uint32N(2), home[2]*2 + random.Uint32N(2)}
	}
	cells := 1 + random.Uint32N(4)
	for range 2 + random.IntN(12) {
		s := raceStep{cast[random.IntN(len(cast))], random.Uint32N(raceScriptSteps), random.Uint32N(cells), random.IntN(5) == 0}
		if order := &script[(s.invocation[0]+6*(s.invocation[1]+4*s.invocation[2]))*raceScriptSteps+s.step]; *order == 0 {
			if *order, steps = 4+s.cell, append(steps, s); s.write {
				*order += 4
			}
		}
	}
	return script, steps
}

// The checks must trap exactly if some pair of accesses races by the definition, and then name such a pair.
func TestRaceChecksAgreeWithTheDefinition(t *testing.T) {
	const storage = "@group(0) @binding(2) var<storage, read_write>"
	device, scripts := gputest.Open(t), 250
	if testing.Short() {
		scripts = 30
	}
	for name, memory := range map[string]struct {
		declaration, barrier string
		ordered              bool
	}{
		"workgroup":                 {"var<workgroup>", "workgroupBarrier();", true},
		"storage":                   {storage, "storageBarrier();", true},
		"storage without a barrier": {storage, "", false},
	} {
		if testing.Short() && name != "storage" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			kernel := gputest.Compile(t, device, fmt.Sprintf(raceScriptShader, memory.declaration, memory.barrier), vkcompute.WithRaceChecks())
			random, racy := rand.New(rand.NewPCG(1, 2)), 0
			for range scripts {
				script, steps := drawRaceScript(random)
				var pairs []string
				for _, a := range steps {
					for _, b := range steps {
						unordered := memory.declaration == storage
						if a.workgroup() == b.workgroup() {
							unordered = a.invocation != b.invocation && (!memory.ordered || a.step/2 == b.step/2)
						}
						if unordered && a.cell == b.cell && (a.write || b.write) {
							pairs = append(pairs, fmt.Sprint(a.cell, a.invocation, a.write, b.invocation, b.write))
						}
					}
				}
				args := []vkcompute.Arg{vkcompute.In("script", script), vkcompute.Out("sums", make([]uint32, raceScriptInvocations))}
				if memory.declaration == storage {
					args = append(args, vkcompute.Out("cells", make([]uint32, 4)))
				}
				err := kernel.Run(t.Context(), vkcompute.Groups(2, 2, 2), args...)
				if pairs == nil {
					require.NoError(t, err, "%+v", steps)
					continue
				}
				require.Error(t, err, "%+v", steps)
				require.True(t, slices.Contains(pairs, spellRace(raceOf(t, err))), "%v\n%+v", err, steps)
				racy++
			}
			require.InDelta(t, 0.5, float64(racy)/float64(scripts), 0.35, "both outcomes must be common")
		})
	}
}

func spellRace(trap *trapsidecar.Error) string {
	a, b := trap.Race().Accesses[0], trap.Race().Accesses[1]
	return fmt.Sprint(trap.Address, a.Invocation, a.Write, b.Invocation, b.Write)
}
