// Package profiling keeps what a profile has seen: totals for each step, and a timeline of host and device.
// It makes no Vulkan call. Its memory is bounded, however long it records.
package profiling

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/vkcompute/vkcompute/internal/clock"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/programs"
	"github.com/vkcompute/vkcompute/vkerr"
)

const (
	// mostRows bounds the steps that are told apart. Any others share one row.
	mostRows = 1 << 16
	// mostSpans bounds the timeline, which keeps its start.
	mostSpans = 1 << 18
	// overflowLabel is that of the shared row.
	overflowLabel = "all further steps"
)

// Key tells steps apart. Steps of different jobs with the same key are taken for runs of one step.
type Key struct {
	plan.Errand
	Origin  vkerr.Origin
	Program *programs.Program
}

// Row holds the totals of one key.
type Row struct {
	Key
	Runs, Dispatches int
	Time             time.Duration
}

// span is a stretch of the timeline: a row's on the device, or else a phase of a job on the host.
type span struct {
	from, to clock.Instant
	job      uint64
	row      *Row
	phase    string
}

// Recorder is safe for concurrent use until Stop, and after that does not change.
type Recorder struct {
	// Device names the adapter, and HasClock says whether it has timestamps.
	Device   string
	HasClock bool
	// Outer, if set before the first job, is a longer profile that sees all that this one does.
	Outer *Recorder

	began   clock.Instant
	lastJob atomic.Uint64

	mu      sync.Mutex // guards the rest, and every Job's counted
	stopped bool
	rowOf   map[Key]*Row
	rows    []*Row // in the order in which they first ran
	spans   []span
	dropped int
	// estimated says that some device time was placed without reading the two clocks together.
	estimated bool
	// err is the first failure to read the device's times.
	err error
}

func NewRecorder(device string, hasClock bool) *Recorder {
	return &Recorder{Device: device, HasClock: hasClock, began: clock.Now(), rowOf: map[Key]*Row{}}
}

// Stop makes the recorder ignore whatever comes later. Its error says that some jobs are missing.
func (r *Recorder) Stop() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stopped = true
	return r.err
}

// Rows needs a stopped recorder.
func (r *Recorder) Rows() []*Row { return r.rows }

// Job records one job with its chunks, or one compile. A nil Job records nothing, and costs next to nothing.
type Job struct {
	recorder *Recorder
	id       uint64
	// counted holds the rows whose runs include this job.
	counted map[*Row]bool
	// outer is the same job in the outer recorder, if there is one.
	outer *Job
}

// NewJob gives nil for a nil recorder.
func (r *Recorder) NewJob() *Job {
	if r == nil {
		return nil
	}
	return r.newJob()
}

// newJob is apart so that NewJob is inlined, as spent is for Spent.
func (r *Recorder) newJob() *Job {
	return &Job{recorder: r, id: r.lastJob.Add(1), counted: map[*Row]bool{}, outer: r.Outer.NewJob()}
}

// The phases of a job on the host.
const (
	Compile = "compile"
	Plan    = "plan"
	Reserve = "reserve memory"
	CopyIn  = "copy in"
	Encode  = "encode"
	Submit  = "submit"
	Wait    = "wait"
	CopyOut = "copy out"
)

// Now reads the clock, for Spent.
func (j *Job) Now() clock.Instant {
	if j == nil {
		return 0
	}
	return clock.Now()
}

// Spent records that the host has been in a phase since the given time.
func (j *Job) Spent(phase string, since clock.Instant) {
	if j != nil {
		j.spent(phase, since)
	}
}

func (j *Job) spent(phase string, since clock.Instant) {
	r, s := j.recorder, span{from: since, to: clock.Now(), job: j.id, phase: phase}
	j.outer.Spent(phase, since)
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.stopped {
		r.addSpan(s)
	}
}

// Times says when the segments of a plan ran. The zero value is that of a device without a clock.
type Times struct {
	// Start is on the host's clock, and Estimated says that it is a guess.
	Start     clock.Instant
	Estimated bool
	// Took has an element for each segment.
	Took []time.Duration
}

// Ran records that the device has finished some segments.
func (j *Job) Ran(segments []plan.Segment, times Times) {
	if j.outer != nil {
		j.outer.Ran(segments, times)
	}
	r, at := j.recorder, times.Start
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped {
		return
	}
	r.estimated = r.estimated || times.Estimated
	for i := range segments {
		s := &segments[i]
		row := r.row(Key{s.Errand, s.Origin, s.Program})
		if !j.counted[row] {
			j.counted[row] = true
			row.Runs++
		}
		if row.Dispatches += s.Dispatches; times.Took != nil {
			row.Time += times.Took[i]
			end := at + clock.Instant(times.Took[i])
			r.addSpan(span{from: at, to: end, job: j.id, row: row})
			at = end
		}
	}
}

// Failed records that the device's times could not be read.
func (j *Job) Failed(err error) {
	if j.outer != nil {
		j.outer.Failed(err)
	}
	r := j.recorder
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.err == nil && !r.stopped {
		r.err = err
	}
}

func (r *Recorder) row(key Key) *Row {
	row := r.rowOf[key]
	if row == nil && len(r.rows) >= mostRows {
		key = Key{Errand: plan.Errand{Task: key.Task}, Origin: vkerr.Origin{Label: overflowLabel}}
		row = r.rowOf[key]
	}
	if row == nil {
		row = &Row{Key: key}
		r.rowOf[key], r.rows = row, append(r.rows, row)
	}
	return row
}

func (r *Recorder) addSpan(s span) {
	if len(r.spans) < mostSpans {
		r.spans = append(r.spans, s)
	} else {
		r.dropped++
	}
}
