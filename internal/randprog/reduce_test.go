package randprog

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReduceKeepsOnlyWhatTheFailureNeeds(t *testing.T) {
	// This stands for a driver that miscompiles one construct.
	fails := func(trial *Trial) bool { return strings.Contains(trial.Source, "continue;") }
	for seed, reduced := uint64(0), uint64(0); reduced < seeds(1, 8); seed++ {
		program, trial := Generate(seed, Features{Int64: true})
		if !fails(trial) {
			continue
		}
		reduced++
		small, err := Reduce(t.Context(), program, fails)
		require.NoError(t, err)
		assert.True(t, fails(small))
		assert.LessOrEqual(t, strings.Count(small.Source, "\n"), 18, small.Source)
		assert.Equal(t, 1, small.Workgroups)
		assert.Equal(t, small, trialOf(t, program), "the program is left as its trial says")
	}
}

func TestEveryCandidateIsSound(t *testing.T) {
	for seed := range seeds(2, 20) {
		program, _ := Generate(seed, Features{})
		exits := map[*loop]countedExit{}
		eachLoop := func(visit func(*loop)) {
			for _, f := range program.functions {
				f.body.walk(func(s *statement) {
					if s.loop != nil {
						visit(s.loop)
					}
				})
			}
		}
		eachLoop(func(l *loop) { exits[l] = l.exit })
		tries := 0
		ctx, cancel := context.WithCancel(t.Context())
		_, err := Reduce(ctx, program, func(trial *Trial) bool {
			requireSound(t, trial)
			eachLoop(func(l *loop) {
				require.Same(t, exits[l].counter, l.exit.counter)
				require.Equal(t, exits[l].limit, l.exit.limit)
			})
			// Accepting few keeps the program large, so that every kind of change is tried on it.
			if tries++; tries == 100 {
				cancel()
			}
			return tries%11 == 0
		})
		cancel()
		require.NoError(t, err)
	}
}

func TestReduceKeepsAWrongValue(t *testing.T) {
	s := newSketch(Mode{Checked: true})
	v := s.newVariable("v", u32Type, spaceFunction)
	program := s.with(declare(v, number(5)), s.loop(4, loop{before: block{assign(use(v), opAdd, use(s.index))}}),
		when(compare(opLess, use(v), number(99)), assign(s.own(), nil, operate(opMax, use(v), operate(opComplement, number(0))))))
	small, err := Reduce(t.Context(), program, func(trial *Trial) bool {
		return len(trial.Want) > 0 && slices.Contains(trial.Want[0].Words, 1<<32-1)
	})
	require.NoError(t, err)
	assert.Equal(t, `@group(0) @binding(0) var<storage, read_write> out: array<u32>;
@compute @workgroup_size(1, 1, 1)
fn main() {
  let k0 = 0u;
  out[0u] = ~k0;
}
`, small.Source)
	assert.Equal(t, []Buffer{{"out", []uint32{1<<32 - 1}}}, small.Want)
}

func TestReduceTriesNothingOnceItsContextEnds(t *testing.T) {
	program, trial := Generate(1, Features{})
	ctx, cancel := context.WithCancel(t.Context())
	tries := 0
	small, err := Reduce(ctx, program, func(*Trial) bool { tries++; cancel(); return false })
	require.NoError(t, err)
	assert.Equal(t, 1, tries)
	assert.Equal(t, trial, small)
}
