// Package prismtest runs pipelines on Prism, with the worker in a process of its own. That process is the test binary
// again, so it has the same DoFns but none of the test's memory. Its Vulkan functions are wrapped, to lose a device.
package prismtest

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/options/jobopts"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/runners/prism"
	"github.com/stretchr/testify/require"
)

const workerVariable = "VKBEAM_TEST_WORKER"

// Main is the whole of a TestMain.
func Main(m *testing.M) {
	_ = os.Unsetenv("CLOUD_PROF_JOB_NAME") // with it, Beam's worker would report to Google Cloud
	flag.Parse()
	beam.Init()
	slog.SetDefault(slog.New(slog.DiscardHandler)) // a pipeline's error is returned too
	if os.Getenv(workerVariable) == "" {
		os.Exit(m.Run())
	}
	if err := serve(); err != nil {
		fmt.Fprintln(os.Stderr, "worker:", err)
		os.Exit(1)
	}
}

// Worker is a running worker process.
type Worker struct {
	address  string
	requests *json.Encoder
	replies  *json.Decoder
}

// StartWorker starts a worker whose pool opens the best device so many times. It ends with the test, which fails if the
// validation layer has complained. That watches only a single device.
func StartWorker(t *testing.T, devices int) *Worker {
	self, err := os.Executable()
	require.NoError(t, err)
	process := exec.Command(self)
	process.Env, process.Stderr = append(os.Environ(), fmt.Sprint(workerVariable, "=", devices)), os.Stderr
	stdin, err := process.StdinPipe()
	require.NoError(t, err)
	stdout, err := process.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, process.Start())
	t.Cleanup(func() {
		require.NoError(t, stdin.Close())
		require.NoError(t, process.Wait())
	})
	w := &Worker{requests: json.NewEncoder(stdin), replies: json.NewDecoder(stdout)}
	require.NoError(t, w.replies.Decode(&w.address))
	t.Cleanup(func() { require.Empty(t, w.Stats(t).Complaints) })
	return w
}

func (w *Worker) ask(t *testing.T, r request) (stats Stats) {
	require.NoError(t, w.requests.Encode(r))
	require.NoError(t, w.replies.Decode(&stats))
	return stats
}

// Stats asks the worker what it has done so far.
func (w *Worker) Stats(t *testing.T) Stats { return w.ask(t, request{}) }

// LoseDevice lets some more submits pass, and has the driver answer the given number after them with a lost device.
func (w *Worker) LoseDevice(t *testing.T, after, times int) {
	w.ask(t, request{IsPlan: true, Pass: after, Lose: times})
}

// LoseDeviceAtFence lets some more submits pass, and has the fence of the next one report a lost device.
func (w *Worker) LoseDeviceAtFence(t *testing.T, after int) {
	w.ask(t, request{IsPlan: true, Pass: after, Lose: 1, AtFence: true})
}

// Run runs a pipeline on the worker, and returns the totals of its counters in the namespace vkbeam.
func (w *Worker) Run(ctx context.Context, p *beam.Pipeline) (map[string]int64, error) {
	*jobopts.EnvironmentType, *jobopts.EnvironmentConfig = "external", w.address
	return run(ctx, p)
}

// RunHere is [Worker.Run] with the worker in this process.
func RunHere(ctx context.Context, p *beam.Pipeline) (map[string]int64, error) {
	*jobopts.EnvironmentType = "loopback"
	return run(ctx, p)
}

func run(ctx context.Context, p *beam.Pipeline) (map[string]int64, error) {
	*jobopts.WorkerBinary = os.DevNull // or Beam would build one, for a container that is not used
	result, err := prism.Execute(ctx, p)
	if err != nil {
		return nil, err
	}
	totals := map[string]int64{}
	for _, counter := range result.Metrics().AllMetrics().Counters() {
		if counter.Namespace() == "vkbeam" {
			totals[counter.Name()] += counter.Result()
		}
	}
	return totals, nil
}
