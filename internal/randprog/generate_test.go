package randprog

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/spirv"
)

func seeds(short, ordinary uint64) uint64 {
	if testing.Short() {
		return short
	}
	return ordinary
}

var (
	loopStart       = regexp.MustCompile(`(?m)^ *(loop|while|for) `)
	countedExitText = regexp.MustCompile(`(fuel|guard\d+)\+\+;(\s*break)? if \(?(fuel|guard\d+) > `)
)

// requireSound looks at the WGSL alone. Standard WGSL must pass strict mode, which includes the uniformity of barriers.
func requireSound(t *testing.T, trial *Trial) {
	_, err := spirv.Check(trial.Source, spirv.Options{Strict: !wideInteger.MatchString(trial.Source)})
	require.NoError(t, err, "%s:\n%s", trial.Name, trial.Source)
	require.Len(t, countedExitText.FindAllString(trial.Source, -1), len(loopStart.FindAllString(trial.Source, -1)), trial.Source)
}

func TestProgramsAreValidAndRepeatable(t *testing.T) {
	for seed := range seeds(30, 300) {
		features := Features{Int64: seed%2 == 0}
		program, trial := Generate(seed, features)
		requireSound(t, trial)
		require.True(t, features.Int64 || !wideInteger.MatchString(trial.Source), trial.Source)
		_, again := Generate(seed, features)
		require.Equal(t, trial, again)
		require.Equal(t, trial, trialOf(t, program))
	}
}

// A change of weights could lose a whole kind of program, and no other test would fail.
func TestProgramsHaveTheShapesThatFindFaults(t *testing.T) {
	const programs = 1000
	var sources []string
	checked, trapping := 0, map[string]int{}
	for seed := range uint64(programs) {
		_, trial := Generate(seed, Features{Int64: true})
		sources = append(sources, trial.Source)
		if len(trial.Traps) > 0 {
			trapping[trapNames[trial.Traps[0].Kind]]++
		} else if trial.Checked {
			checked++
		}
	}
	assert.Greater(t, checked, programs/4, "checked programs whose values count")
	assert.Len(t, trapping, len(trapNames))
	for _, shape := range []string{
		`loop \{\n *v\d+ = `, `while `, `for \(var `, `break if`, `continue;`, `switch `, `\{ return .*; \}`, `ptr<function`, `workgroupBarrier`,
		`atomicAdd`, `mat\dx\d`, `struct `, `TABLE\[`, `var<uniform>`, `\bi64\(`, `2147483647i`, `429496729\du`, `n\d+ <<= `, `extractBits`, `pack4x`,
	} {
		pattern, count := regexp.MustCompile(shape), 0
		for _, source := range sources {
			if pattern.MatchString(source) {
				count++
			}
		}
		assert.GreaterOrEqual(t, count, 3, shape)
	}
	assert.Greater(t, len(loopStart.FindAllString(strings.Join(sources, ""), -1)), programs*3/4)
}
