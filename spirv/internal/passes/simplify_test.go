package passes_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/spirv/internal/check"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/lower"
	"github.com/vkcompute/vkcompute/spirv/internal/passes"
)

func lowered(t *testing.T, source string, options lower.Options) *ir.Module {
	program, list := check.Program(source, check.Config{File: "random.wgsl"})
	if program == nil {
		t.Fatalf("%s at %q in\n%s", list.Messages[0].Text, list.Source.Slice(list.Messages[0].Span), source)
	}
	m, _ := lower.Program(program, options, list)
	return m
}

type outcome struct {
	dst       words
	traps     []string
	outOfFuel bool
}

func interpret(t *testing.T, source string, m *ir.Module, robust bool, seed uint64) outcome {
	random := rand.New(rand.NewPCG(seed, 1))
	edge := func() uint32 { return edges[random.IntN(len(edges))] }
	src, dst := make(words, 1+random.IntN(9)), make(words, 1+random.IntN(9))
	for i := range src {
		src[i] = edge()
	}
	x, y := random.Uint32N(4), random.Uint32N(2)
	machine := machine{m: m, robust: robust, fuel: 100, builtins: map[spv.BuiltIn]words{
		spv.LocalInvocationID: {x, y, 0}, spv.LocalInvocationIndex: {4*y + x}, spv.GlobalInvocationID: {edge()&^3 + x, y, 0},
		spv.NumWorkgroups: {1 << 30, 1, 1},
	}}
	err := machine.run(map[string]words{"src": src, "dst": dst})
	if !errors.Is(err, errOutOfFuel) {
		require.NoError(t, err, source)
	}
	return outcome{dst, machine.traps, err != nil}
}

// checkSimplify runs a random shader with all its guards, and again with those that Simplify leaves, and
// then with the workarounds for drivers too.
func checkSimplify(t *testing.T, seed uint64) {
	source := generate(seed)
	options := lower.Options{Checked: seed%3 == 1, RobustBuffers: seed%3 == 2}
	guarded, simplified := lowered(t, source, lower.Options{Checked: options.Checked}), lowered(t, source, options)
	passes.Simplify(simplified)
	passes.Prune(simplified)
	agree := func(inputs uint64) {
		require.NoError(t, simplified.Validate(), source)
		for input := range inputs {
			want := interpret(t, source, guarded, false, seed+input)
			require.Equal(t, want, interpret(t, source, simplified, options.RobustBuffers, seed+input), source)
		}
	}
	agree(12)
	passes.HideFoldings(simplified)
	passes.HideSignDrops(simplified)
	passes.StoreBackwards(simplified)
	if seed%2 == 0 {
		passes.Unnest(simplified)
		passes.Prune(simplified)
	}
	passes.GuardExits(simplified, true)
	agree(3)
}

func TestPassesNeverChangeResults(t *testing.T) {
	count := uint64(600)
	if testing.Short() {
		count = 30
	}
	for seed := range count {
		checkSimplify(t, seed)
	}
}

func FuzzRangeAnalysis(f *testing.F) {
	f.Add(uint64(1) << 40)
	f.Fuzz(checkSimplify)
}

func TestRandomControlFlowIsValid(t *testing.T) {
	count := uint64(60)
	if testing.Short() {
		count = 4
	}
	for seed := range count {
		source := generate(seed)
		module, err := spirv.Compile(source, spirv.Options{Checked: seed%2 == 0, Target: target.Seal(target.Traits{LoopLimit: 65535})})
		require.NoError(t, err, source)
		require.NoError(t, spirvtest.Check(module.Code), source)
	}
}
