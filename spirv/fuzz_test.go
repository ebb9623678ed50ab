package spirv_test

import (
	"crypto/sha256"
	"embed"
	"io/fs"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/internal/testrig/spirvtest"
	"github.com/vkcompute/vkcompute/spirv"
)

//go:embed testdata/seeds
var seedFiles embed.FS

func fuzzSeeds(t testing.TB) (sources []string) {
	names, err := fs.Glob(seedFiles, "testdata/seeds/*.wgsl")
	require.NoError(t, err)
	for _, name := range names {
		source, err := seedFiles.ReadFile(name)
		require.NoError(t, err)
		sources = append(sources, string(source))
	}
	return sources
}

// fuzzer checks what must hold for any source.
type fuzzer struct {
	// validated spares spirv-val the many sources that give the same code.
	validated map[[sha256.Size]byte]bool
}

// compile takes its options from the bits of mode, and reports whether the source was accepted.
func (f *fuzzer) compile(t *testing.T, source string, mode uint8) bool {
	options := spirv.Options{Strict: mode&1 != 0, Checked: mode&2 != 0, Precise: mode&64 != 0, Target: target.Seal(target.Traits{
		RobustBuffers: mode&4 != 0, HostLaunch: mode&8 != 0, AvoidFloatSignOps: mode&16 != 0, LoopLimit: uint32(mode&32) << 10,
		PaddedLanes: uint32(mode&32) >> 2, MergeLoopValues: mode&32 != 0, WidenByHalves: mode&32 != 0,
		HideFoldings: mode&16 != 0, HideSignDrops: mode&16 != 0, StoreBackwards: mode&16 != 0,
		HostTablesAbove: uint32(mode & 32), MaxNesting: int(mode & 32),
		LargeScalars: uint32(mode&16) >> 3,
	})}
	module, err := spirv.Compile(source, options)
	if err != nil {
		var refusal *spirv.Error
		require.ErrorAs(t, err, &refusal)
		require.Contains(t, refusal.Error(), "error: ")
		return false
	}
	options.Strict = false
	again, err := spirv.Compile(source, options)
	require.NoError(t, err, "default mode accepts all that strict mode does:\n%s", source)
	require.True(t, slices.Equal(module.Code, again.Code), "the code differs between runs:\n%s", source)
	if sum := sha256.Sum256(spirvtest.Bytes(module.Code)); !f.validated[sum] {
		require.NoError(t, spirvtest.Check(module.Code), "mode %d:\n%s", mode, source)
		f.validated[sum] = true
	}
	return true
}

var fuzzToken = regexp.MustCompile(`\d[\w.]*|\w+|[-+*/%&|^<>=!]+|\s+|.`)

// mutate changes a few tokens, mostly for others of their kind, which leaves far more sources valid than changing bytes does.
func mutate(source string, random *rand.Rand) string {
	tokens := fuzzToken.FindAllString(source, -1)
	kind := func(token string) int {
		return slices.IndexFunc([]string{"0123456789", "-+*/%&|^<>=!", " \n", "()[]{};:,.@"}, func(set string) bool {
			return strings.ContainsAny(token[:1], set)
		})
	}
	for changes := 1 + random.IntN(2); changes > 0 && len(tokens) > 0; changes-- {
		at := random.IntN(len(tokens))
		for tries := 0; tries < 50; tries++ {
			if other := tokens[random.IntN(len(tokens))]; other != tokens[at] && kind(other) == kind(tokens[at]) {
				tokens[at] = other
				break
			}
		}
	}
	return strings.Join(tokens, "")
}

// FuzzCompile runs with: go test -run '^$' -fuzz FuzzCompile ./spirv
func FuzzCompile(f *testing.F) {
	for i, source := range fuzzSeeds(f) {
		f.Add(source, uint8(2*i), uint64(i))
	}
	fuzz := fuzzer{validated: map[[sha256.Size]byte]bool{}}
	f.Fuzz(func(t *testing.T, source string, mode uint8, seed uint64) {
		if fuzz.compile(t, source, mode) {
			fuzz.compile(t, mutate(source, rand.New(rand.NewPCG(seed, 0))), mode)
		}
	})
}

func TestMutatedSources(t *testing.T) {
	rounds := 400
	if testing.Short() {
		rounds = 50
	}
	fuzz, random := fuzzer{validated: map[[sha256.Size]byte]bool{}}, rand.New(rand.NewPCG(1, 2))
	for _, source := range fuzzSeeds(t) {
		require.True(t, fuzz.compile(t, source, 0), "a seed must be valid:\n%s", source)
		for range rounds {
			// A mutant that is accepted is mutated further.
			if mutant := mutate(source, random); fuzz.compile(t, mutant, uint8(random.Uint32())&^1) {
				source = mutant
			}
		}
		for end := range len(source) {
			fuzz.compile(t, source[:end], 1)
		}
	}
	require.Greater(t, len(fuzz.validated), rounds/10, "too few mutants were valid to test the later stages")
}
