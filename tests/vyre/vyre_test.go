// Package vyre_test runs artifacts that vyre's own compiler wrote, against the results of its reference interpreter.
package vyre_test

import (
	"encoding/binary"
	"errors"
	"flag"
	"maps"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/testrig/gputest"
	"github.com/vkcompute/vkcompute/internal/testrig/vyretest"
	"github.com/vkcompute/vkcompute/materializer"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/trapsidecar"
	"github.com/vkcompute/vkcompute/vkerr"
)

var otherFixtures = flag.String("fixtures", "", "run the fixtures in this .tar.gz `file`, not the checked-in ones")

func fixtures(t *testing.T) []vyretest.Fixture {
	if *otherFixtures == "" {
		return vyretest.All(t)
	}
	file, err := os.Open(*otherFixtures)
	require.NoError(t, err)
	defer func() { assert.NoError(t, file.Close()) }()
	all, err := vyretest.Read(file)
	require.NoError(t, err)
	return all
}

func TestFixturesCoverEveryFeature(t *testing.T) {
	features := map[string]int{}
	for _, fixture := range vyretest.All(t) {
		feature, _, _ := strings.Cut(fixture.Name, "_")
		features[feature]++
		require.NotEmpty(t, fixture.Runs, fixture.Name)
	}
	for _, feature := range strings.Fields("outputs range retained runtime uniform narrow atomic workgroup subgroup loop bounds trap graph") {
		assert.GreaterOrEqual(t, features[feature], 2, feature)
	}
}

func TestArtifactsGiveTheReferenceResults(t *testing.T) {
	device := gputest.Open(t)
	for _, fixture := range fixtures(t) {
		t.Run(fixture.Name, func(t *testing.T) {
			instance, err := materializer.Load(device, fixture.Loadable(t))
			if errors.Is(err, vkerr.ErrUnsupported) && strings.Contains(err.Error(), "ubgroup") {
				t.Skipf("the device lacks subgroup operations: %v", err)
			}
			require.NoError(t, err)
			defer instance.Close()
			for _, run := range fixture.Runs {
				for route, isResident := range routes {
					completion, err := instance.Run(t.Context(), bind(t, instance, run, isResident))
					t.Run(route, func(t *testing.T) { check(t, fixture, run, completion, err) })
				}
			}
		})
	}
}

// routes says which values are resident, by id.
var routes = map[string]func(materializer.ValueID) bool{
	"host":     func(materializer.ValueID) bool { return false },
	"resident": func(materializer.ValueID) bool { return true },
	"mixed":    func(id materializer.ValueID) bool { return id%2 == 1 },
}

// bind fills resident outputs with ones, which the submission must clear.
func bind(t *testing.T, instance *materializer.Instance, run vyretest.Run, isResident func(materializer.ValueID) bool) *materializer.Bindings {
	bindings := instance.NewBindings()
	if run.Grid != nil {
		bindings.SetGroups(run.Grid[0], run.Grid[1], run.Grid[2])
	}
	for _, value := range instance.Artifact().Values() {
		data, isInput := run.Inputs[value.Name]
		require.Equal(t, isInput, value.Required, value.Name)
		if !isResident(value.ID) {
			if isInput {
				bindings.SetID(value.ID, materializer.Host([]byte(data)))
			}
			continue
		}
		if !isInput {
			data = []byte(strings.Repeat("\xff", int(value.Size)))
		}
		buffer, err := resident.From(t.Context(), instance.Device(), []byte(data))
		require.NoError(t, err)
		t.Cleanup(func() { assert.NoError(t, buffer.Free()) })
		bindings.SetID(value.ID, materializer.Resident(buffer))
	}
	return bindings
}

func check(t *testing.T, fixture vyretest.Fixture, run vyretest.Run, completion *materializer.Completion, err error) {
	if run.Trap != nil {
		var trap *trapsidecar.Error
		require.ErrorAs(t, err, &trap)
		assert.Equal(t, run.Trap.Tag, trap.Tag)
		assert.Equal(t, run.Trap.Address, trap.Address)
		return
	}
	require.NoError(t, err)
	results := maps.Clone(completion.Outputs)
	maps.Copy(results, completion.Retained)
	require.Len(t, results, len(run.Results))
	for name, want := range run.Results {
		got := results[name]
		require.Len(t, got, len(want), name)
		if fixture.Tolerances[name] == 0 {
			require.Equal(t, []byte(want), got, name)
			continue
		}
		for at := 0; at < len(want); at += 4 {
			gotBits, wantBits := binary.LittleEndian.Uint32(got[at:]), binary.LittleEndian.Uint32(want[at:])
			if expected := float64(math.Float32frombits(wantBits)); gotBits != wantBits {
				require.InDelta(t, expected, math.Float32frombits(gotBits), fixture.Tolerances[name]*max(1, math.Abs(expected)), "%s[%d]", name, at/4)
			}
		}
	}
}
