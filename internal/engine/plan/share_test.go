package plan

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/hazard"
)

func TestAChainOfTempsTakesTheMemoryOfAFew(t *testing.T) {
	for name, size := range map[string]func(i int) int64{
		"equal":     func(int) int64 { return 4 << 20 },
		"growing":   func(i int) int64 { return int64(1+i) * 40 << 10 },
		"shrinking": func(i int) int64 { return int64(101-i) * 40 << 10 },
	} {
		r, from := newRig(t), resources.NewTemp(size(0), nil)
		for i := range 100 {
			to := resources.NewTemp(size(1+i), nil)
			r.copy(bound(from), bound(to))
			from = to
		}
		assert.LessOrEqual(t, scratchBytes(r.plan(ForRun)), uint64(20<<20), name)
	}
}

func TestTempsThatBeginWithASmallWriteShareMemory(t *testing.T) {
	r, from := newRig(t), resources.NewTemp(4<<20, nil)
	for range 100 {
		to := resources.NewTemp(4<<20, nil)
		Write(r.transfer(), word, to, 0, make([]byte, 16))
		r.copy(bound(from), bound(to))
		from = to
	}
	assert.LessOrEqual(t, scratchBytes(r.plan(ForRun)), uint64(20<<20))
}

func TestSmallTempsKeepIndependentStepsIndependent(t *testing.T) {
	r := newRig(t)
	for range 4 {
		r.copy(slice(In, make([]byte, 256)), bound(resources.NewTemp(256, nil)))
	}
	assert.NotContains(t, outline(r.plan(ForRun)), "barrier")
}

// execute runs a plan of the rig's kernel and copies on memory that starts dirty, in an order that heeds only barriers.
func execute(p *Plan) {
	memory := make([][]byte, len(p.Spaces))
	for i, s := range p.Spaces {
		memory[i] = bytes.Repeat([]byte{0xee}, int(s.Size))
	}
	at := func(r Region) []byte { return memory[r.Space][r.Offset:][:r.Size] }
	for _, m := range p.Fills {
		clear(at(m.Region))
		copy(at(m.Region), m.Host)
	}
	// Each stage runs what it has been given backwards, and as late as it may.
	var waiting [hazard.StageCount][]Command
	drain := func(stages hazard.Stages) {
		for stage := range hazard.StageCount {
			if !stages.Has(stage) {
				continue
			}
			for _, c := range slices.Backward(waiting[stage]) {
				switch c.Kind {
				case CommandFill:
					clear(at(c.To))
				case CommandCopy:
					copy(at(c.To), at(c.From))
				default:
					bindings := Part(p.Bindings, c.Bindings)
					copy(at(bindings[1])[:256], at(bindings[0]))
				}
			}
			waiting[stage] = nil
		}
	}
	for _, c := range p.Commands {
		switch c.Kind {
		case CommandBarrier:
			drain(c.WaitFor)
		case CommandDispatch:
			waiting[hazard.Compute] = append(waiting[hazard.Compute], c)
		default:
			waiting[hazard.Transfer] = append(waiting[hazard.Transfer], c)
		}
	}
	drain(^hazard.Stages(0))
	for _, m := range p.Outputs {
		copy(m.Host, at(m.Region))
	}
}

func TestSharedTempsBehaveAsSeparateOnes(t *testing.T) {
	r := newRig(t)
	r.limits.ShareAbove, r.limits.UnifiedMemory = 0, true
	rapid.Check(t, func(t *rapid.T) {
		var temps []*resources.View
		var model, got, want [][]byte
		for _, blocks := range rapid.SliceOfN(rapid.IntRange(1, 6), 2, 12).Draw(t, "sizes") {
			temps, model = append(temps, resources.NewTemp(int64(256*blocks), nil)), append(model, make([]byte, 256*blocks))
		}
		for step := range rapid.IntRange(1, 25).Draw(t, "steps") {
			pick := func() int { return (step/2 + rapid.IntRange(0, 2).Draw(t, "temp")) % len(temps) }
			switch a, b := pick(), pick(); {
			case a != b:
				r.copy(bound(temps[a]), bound(temps[b]))
				copy(model[b][:256], model[a])
			case rapid.Bool().Draw(t, "write"):
				data := bytes.Repeat([]byte{byte(1 + step)}, min(len(model[a]), 100+200*(step%2)))
				Write(r.transfer(), word, temps[a], 0, data)
				copy(model[a], data)
			default:
				got, want = append(got, make([]byte, len(model[a]))), append(want, slices.Clone(model[a]))
				Read(r.transfer(), word, temps[a], 0, got[len(got)-1])
			}
		}
		execute(r.plan(ForRun))
		require.Equal(t, want, got)
	})
}
