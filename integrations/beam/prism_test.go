package vkbeam_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/typex"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/integrations/beam/internal/prismtest"
)

func TestMain(m *testing.M) { prismtest.Main(m) }

func init() {
	beam.RegisterType(reflect.TypeFor[appendFn]()) // register.DoFn1x1 takes seconds to compile
	register.Function1x1(show)
	register.Function2x1(showKeyed)
	register.Function5x1(showStamped)
}

// A job is a pipeline whose collections can be read after it has run.
type job struct {
	*testing.T
	beam.Scope
	pipeline *beam.Pipeline
}

func newJob(t *testing.T) job {
	p, s := beam.NewPipelineWithRoot()
	return job{t, s, p}
}

func (j job) run(worker *prismtest.Worker) map[string]int64 {
	counters, err := worker.Run(j.Context(), j.pipeline)
	require.NoError(j, err)
	return counters
}

// collect returns a function that gives a line for each element, sorted. The elements pass through Beam's coders first.
func (j job) collect(col beam.PCollection) func() []string {
	if col = beam.Reshuffle(j.Scope, col); typex.IsKV(col.Type()) {
		return j.collectAs(showKeyed, col)
	}
	return j.collectAs(show, col)
}

func (j job) collectAs(describe any, col beam.PCollection) func() []string {
	path := filepath.Join(j.TempDir(), "lines")
	require.NoError(j, os.WriteFile(path, nil, 0o600))
	beam.ParDo0(j.Scope, &appendFn{Path: path}, beam.ParDo(j.Scope, describe, col))
	return func() (lines []string) {
		text, err := os.ReadFile(path)
		require.NoError(j, err)
		for line := range strings.Lines(string(text)) {
			lines = append(lines, strings.TrimSuffix(line, "\n"))
		}
		return sorted(lines...)
	}
}

func sorted(lines ...string) []string { return slices.Sorted(slices.Values(lines)) }

func show(value beam.T) string { return brief(value) }

func showKeyed(key beam.X, value beam.T) string { return fmt.Sprint(key, " ", brief(value)) }

func showStamped(pane beam.PaneInfo, window beam.Window, time beam.EventTime, key beam.X, value beam.T) string {
	return fmt.Sprint(key, " ", brief(value), " at ", time, " in ", window, " pane ", pane)
}

// brief leaves out a trap's message, which names whichever invocation was first.
func brief(value any) string {
	text, _, _ := strings.Cut(fmt.Sprintf("%+v", value), " Message:")
	return text
}

type appendFn struct {
	Path  string
	lines []byte
}

func (fn *appendFn) ProcessElement(line string) error {
	fn.lines = fmt.Appendln(fn.lines, line)
	return nil
}

func (fn *appendFn) FinishBundle() error {
	file, err := os.OpenFile(fn.Path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	if _, err := file.Write(fn.lines); err != nil {
		return err
	}
	fn.lines = nil
	return file.Close()
}
