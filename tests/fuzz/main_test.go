package main

import (
	"encoding/gob"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/internal/casefile"
	"github.com/vkcompute/vkcompute/internal/randprog"
)

// driverVariable has workers play a faulty driver: "crash", "hang" or "hang on a GPU".
const driverVariable = "VKC_TEST_FAULTY_DRIVER"

func TestMain(m *testing.M) {
	switch fault := os.Getenv(driverVariable); {
	case os.Getenv(workerVariable) == "":
		m.Run()
	case fault == "":
		main()
	default:
		playDriver(fault)
	}
}

// playDriver meets its fault in any program that indexes something, and refuses the rest.
func playDriver(fault string) {
	requests, replies := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	err := requests.Decode(&greeting{})
	if err == nil {
		err = replies.Encode(deviceInfo{Name: "a faulty driver", Software: fault != "hang on a GPU"})
	}
	for err == nil {
		var job randprog.Job
		switch err = requests.Decode(&job); {
		case err != nil:
		case !strings.Contains(job.Source, "["):
			err = replies.Encode(randprog.Outcome{Failure: &randprog.Failure{Kind: randprog.Refused}})
		case fault == "crash":
			panic("the driver's compiler failed")
		default:
			time.Sleep(time.Hour)
		}
	}
}

func fuzz(t *testing.T, args ...string) (status int, output string) {
	var text strings.Builder
	status = run(t.Context(), args, &text, &text)
	return status, text.String()
}

func TestACrashIsReportedAndReduced(t *testing.T) {
	t.Setenv(driverVariable, "crash")
	folder := t.TempDir()
	status, output := fuzz(t, "--seed=5", "--count=3", "--parallel=1", "--reduce=1", "--out", filepath.Join(folder, "failed.jsonl"))
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "FAIL seed-7: crashed: panic: the driver's compiler failed")
	assert.True(t, strings.HasSuffix(output, "\n0 passed, 3 failed\n"), output)
	cases, err := casefile.Load(os.DirFS(folder), ".")
	require.NoError(t, err)
	require.Len(t, cases, 3)
	assert.Equal(t, "seed-5-reduced", cases[0].Name)
	assert.True(t, cases[0].NeedsDevice())
	assert.Equal(t, 1, strings.Count(cases[0].Source, "["), cases[0].Source)
}

func TestAHangStopsTheCampaignOnlyOnAGPU(t *testing.T) {
	t.Setenv(driverVariable, "hang")
	_, output := fuzz(t, "--count=2", "--parallel=1", "--reduce=0", "--timeout=50ms")
	assert.Contains(t, output, "FAIL seed-2: timed out")

	t.Setenv(driverVariable, "hang on a GPU")
	_, output = fuzz(t, "--count=2", "--parallel=1", "--timeout=50ms")
	assert.Contains(t, output, errGPUStuck.Error())
	assert.NotContains(t, output, "reduced")
	assert.True(t, strings.HasSuffix(output, "\n0 passed, 1 failed\n"), output)
}

func TestWorkersRunProgramsOnTheDevice(t *testing.T) {
	status, output := fuzz(t, "--count=2", "--parallel=2", "--validate")
	assert.Zero(t, status)
	assert.True(t, strings.HasSuffix(output, "\n2 passed, 0 failed\n"), output)

	_, trial := randprog.Generate(9, randprog.Features{})
	_, output = fuzz(t, "--seed=9", "--i64=false", "--print")
	assert.Contains(t, output, trial.Source)
}

func TestMistakesAreExplained(t *testing.T) {
	for _, arg := range []string{"--parallel=0", "--counts=3", "100"} {
		status, output := fuzz(t, arg)
		assert.Equal(t, 2, status, arg)
		assert.Contains(t, output, "Fix:", arg)
	}
}
