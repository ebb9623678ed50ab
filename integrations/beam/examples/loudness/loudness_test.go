package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	vkbeam "github.com/vkcompute/vkcompute/integrations/beam"
	"github.com/vkcompute/vkcompute/integrations/beam/internal/prismtest"
)

func TestMain(m *testing.M) { prismtest.Main(m) }

// reports is what plain Go expects. The keys of minutes are the first two columns.
type reports struct {
	minutes map[string]total
	damaged []string
}

// expect dates a file so that its recording began at start, and adds it to the reports.
func (r *reports) expect(t *testing.T, path string, samples []float32, start time.Time) {
	end := start.Add(time.Duration(len(samples)) * time.Second / sampleRate).Add(time.Millisecond)
	require.NoError(t, os.Chtimes(path, end, end))
	assertLine := strings.Count(levelsWGSL[:strings.Index(levelsWGSL, "assert(")], "\n") + 1
	for clip := range slices.Chunk(samples, sampleRate) {
		if slices.ContainsFunc(clip, func(s float32) bool { return s != s }) {
			r.damaged = append(r.damaged, fmt.Sprintf("%s\t%s\tlevels.wgsl:%d: a sample is not a finite number", path, start.Format(time.RFC3339), assertLine))
		} else {
			key := path + "\t" + start.Truncate(time.Minute).Format(time.RFC3339)
			sum := r.minutes[key]
			for _, sample := range clip {
				size := math.Abs(float64(sample))
				sum.Energy, sum.Peak, sum.Samples = sum.Energy+size*size, max(sum.Peak, size), sum.Samples+1
				if size >= float64(fullScale) {
					sum.Clipped++
				}
			}
			r.minutes[key] = sum
		}
		start = start.Add(time.Second)
	}
}

func lines(t *testing.T, path string) []string {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")
}

func TestReportsSurviveTrapsAndALostDevice(t *testing.T) {
	const files = 60
	folder, want := t.TempDir(), reports{minutes: map[string]total{}}
	morning := time.Date(2026, 5, 1, 9, 0, 0, 0, time.UTC)
	require.NoError(t, writeSamples(folder, files))
	for number := range files {
		want.expect(t, samplePath(folder, number), tone(number), morning.Add(time.Duration(number)*29*time.Second))
	}
	traps := len(want.damaged)
	require.NotZero(t, traps)
	require.Greater(t, len(want.minutes), files, "some recordings lie in two windows")

	whole, cut := filepath.Join(folder, "whole.wav"), filepath.Join(folder, "cut.wav")
	file, err := encodeWAV([]int16{-32768, 16384, 0, 32767}, sampleRate)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(whole, file, 0o600))
	want.expect(t, whole, []float32{-1, 0.5, 0, fullScale}, morning)
	require.NoError(t, os.WriteFile(cut, file[:len(file)-1], 0o600))
	require.NoError(t, os.Chtimes(cut, morning, morning))
	want.damaged = append(want.damaged, cut+"\t2026-05-01T09:00:00Z\tit is cut short")

	worker := prismtest.StartWorker(t, 1)
	worker.LoseDevice(t, 3, 1)
	report := filepath.Join(folder, "report")
	counters, err := worker.Run(t.Context(), newPipeline(filepath.Join(folder, "*.wav"), report, vkbeam.WithBatchBytes(1<<20)))
	require.NoError(t, err)

	require.ElementsMatch(t, want.damaged, lines(t, report+".damaged.tsv"))
	for _, line := range lines(t, report+".levels.tsv") {
		columns := strings.SplitN(line, "\t", 3)
		key := columns[0] + "\t" + columns[1]
		require.Contains(t, want.minutes, key)
		sum := want.minutes[key]
		delete(want.minutes, key)
		var mean, peak float64
		var samples, clipped int64
		_, err := fmt.Sscan(columns[2], &mean, &peak, &samples, &clipped)
		require.NoError(t, err)
		require.InDelta(t, 10*math.Log10(sum.Energy/float64(sum.Samples)), mean, 0.006, line)
		require.InDelta(t, 20*math.Log10(sum.Peak), peak, 0.006, line)
		require.Equal(t, []int64{sum.Samples, sum.Clipped}, []int64{samples, clipped}, line)
	}
	require.Empty(t, want.minutes, "they are not in the report")

	require.EqualValues(t, traps, counters["dead_letters"])
	require.Positive(t, counters["retries"])
	stats := worker.Stats(t)
	require.Equal(t, []int{1, 2}, []int{stats.Losses, stats.Devices}, "the device was lost, and opened again")
}
