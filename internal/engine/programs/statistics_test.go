package programs

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEachDriversStatisticsAreUnderstood(t *testing.T) {
	for driver, want := range map[string]Statistics{
		"NVIDIA": {40, -1, 64, 512, map[string]float64{"Register Count": 40, "Binary Size": 999, "Stack Size": 0, "Local Memory Size": 1<<36 + 64, "Shared Memory Size": 512}},
		"RADV": {256, 7, 1024, 512, map[string]float64{"VGPRs": 256, "SGPRs": 128, "Pre-Sched VGPRs": 300, "Spilled VGPRs": 5, "Spilled SGPRs": 2,
			"Scratch size": 1024, "LDS size": 512}},
		"ANV":      {15, 17, 2048, 512, map[string]float64{"Max live registers": 15, "Spill Count": 17, "Fill Count": 1, "Scratch Memory Size": 2048, "Workgroup Memory Size": 512}},
		"none":     {-1, -1, -1, 500, nil},
		"nonsense": {-1, -1, -1, 500, map[string]float64{"VGPRs": -3, "Spill Count": math.Inf(1), "Warps": 4}},
	} {
		assert.Equal(t, want, interpret(want.Driver, 500), driver)
	}
}
