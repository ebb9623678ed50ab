package main

import (
	"context"
	_ "embed"
	"fmt"
	"math"
	"time"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/mtime"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/graph/window"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/fileio"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/textio"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/register"

	vkbeam "github.com/vkcompute/vkcompute/integrations/beam"
	"github.com/vkcompute/vkcompute/spirv"
)

//go:embed levels.wgsl
var levelsWGSL string

// fullScale is the largest sample of 16 bits.
const fullScale float32 = 32767.0 / 32768

// level is the shader's Level, for one clip.
type level struct {
	Energy, Peak     float32
	Samples, Clipped uint32
}

// total is the levels of many clips.
type total struct {
	Energy, Peak     float64
	Samples, Clipped int64
}

func init() {
	vkbeam.Register[[]float32, level]()
	register.Function4x1(readClips)
	register.Emitter3[beam.EventTime, string, []float32]()
	register.Emitter1[string]()
	register.Function2x2(widen)
	register.Function2x1(addTotals)
	register.Function3x1(describeMinute)
	register.Function3x1(describeDamage)
}

func newPipeline(pattern, output string, options ...vkbeam.Option) *beam.Pipeline {
	p, s := beam.NewPipelineWithRoot()
	files := fileio.ReadMatches(s, fileio.MatchFiles(s, pattern, fileio.MatchEmptyDisallow()))
	clips, unreadable := beam.ParDo2(s, readClips, beam.Reshuffle(s, files))
	clips = beam.WindowInto(s, window.NewFixedWindows(time.Minute), clips)

	program := vkbeam.WGSL(levelsWGSL, spirv.Options{File: "levels.wgsl"})
	levels, damaged := vkbeam.Map[[]float32, level](s, program, clips, append(options, vkbeam.WithValue("full_scale", fullScale))...)

	minutes := beam.CombinePerKey(s, addTotals, beam.ParDo(s, widen, levels))
	unwindowed := func(lines beam.PCollection) beam.PCollection {
		return beam.WindowInto(s, window.NewGlobalWindows(), lines)
	}
	textio.Write(s, output+".levels.tsv", unwindowed(beam.ParDo(s, describeMinute, minutes)))
	textio.Write(s, output+".damaged.tsv", beam.Flatten(s, unreadable, unwindowed(beam.ParDo(s, describeDamage, damaged))))
	return p
}

// readClips cuts a recording into seconds, each at the time when it began. The recording ended when its file was last written.
func readClips(ctx context.Context, file fileio.ReadableFile, clip func(beam.EventTime, string, []float32), unreadable func(string)) error {
	path, end := file.Metadata.Path, mtime.FromTime(file.Metadata.LastModified)
	data, err := file.Read(ctx)
	if err != nil {
		return err
	}
	samples, perSecond, err := decodeWAV(data)
	if err != nil {
		unreadable(fmt.Sprintf("%s\t%s\t%v", path, clock(end), err))
		return nil
	}
	start := end.Subtract(time.Duration(len(samples)) * time.Second / time.Duration(perSecond))
	for at := 0; at < len(samples); at += perSecond {
		clip(start.Add(time.Duration(at/perSecond)*time.Second), path, samples[at:min(at+perSecond, len(samples))])
	}
	return nil
}

func widen(path string, l level) (string, total) {
	return path, total{float64(l.Energy), float64(l.Peak), int64(l.Samples), int64(l.Clipped)}
}

func addTotals(a, b total) total {
	return total{a.Energy + b.Energy, max(a.Peak, b.Peak), a.Samples + b.Samples, a.Clipped + b.Clipped}
}

// describeMinute gives the file, the minute, the mean and the peak in decibels, the samples, and those that were clipped.
func describeMinute(minute beam.Window, path string, t total) string {
	return fmt.Sprintf("%s\t%s\t%.2f\t%.2f\t%d\t%d", path, clock(minute.(window.IntervalWindow).Start),
		10*math.Log10(t.Energy/float64(t.Samples)), 20*math.Log10(t.Peak), t.Samples, t.Clipped)
}

func describeDamage(at beam.EventTime, path string, clip vkbeam.DeadLetter[[]float32]) string {
	return fmt.Sprintf("%s\t%s\t%s:%d: %s", path, clock(at), clip.Trap.File, clip.Trap.Line, clip.Trap.Tag)
}

func clock(t beam.EventTime) string { return t.ToTime().UTC().Format(time.RFC3339) }
