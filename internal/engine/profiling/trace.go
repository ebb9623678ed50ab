package profiling

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/vkcompute/vkcompute/internal/clock"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
)

// A viewer shows these as two processes. Their tracks are threads, whose numbers must differ between the two.
const (
	hostProcess, deviceProcess = 1, 2
	deviceTrack, firstLane     = 10, 11
)

// event is one of Chrome's trace event format. Times are in microseconds.
type event struct {
	Phase    string         `json:"ph"`
	Name     string         `json:"name"`
	Category string         `json:"cat,omitempty"`
	Process  int            `json:"pid"`
	Track    int            `json:"tid"`
	Time     float64        `json:"ts"`
	Duration *float64       `json:"dur,omitempty"`
	Flow     uint64         `json:"id,omitempty"`
	BindTo   string         `json:"bp,omitempty"`
	Args     map[string]any `json:"args,omitempty"`
}

type traceWriter struct {
	*Recorder
	out     *bufio.Writer
	encoder *json.Encoder
	started bool
	// arrows holds the jobs that ran on the device, and says whether an arrow to there has left the host.
	arrows map[uint64]bool
}

// WriteTrace writes the timeline of a stopped recorder as JSON, an event to a line.
func (r *Recorder) WriteTrace(to io.Writer) error {
	w := traceWriter{Recorder: r, out: bufio.NewWriter(to), arrows: map[uint64]bool{}}
	w.encoder = json.NewEncoder(w.out)
	var host, device []span
	for _, s := range r.spans {
		if s.row == nil {
			host = append(host, s)
		} else {
			device, w.arrows[s.job] = append(device, s), false
		}
	}
	fmt.Fprintln(w.out, `{"displayTimeUnit":"ns","traceEvents":[`)
	w.name("process_name", hostProcess, firstLane, "host")
	w.name("process_name", deviceProcess, deviceTrack, r.Device)
	w.writeHost(host)
	w.writeDevice(device)
	if r.dropped > 0 {
		w.write(event{Phase: "I", Name: fmt.Sprintf("the timeline is full: %d later events were dropped", r.dropped),
			Process: hostProcess, Track: firstLane, Time: micros(r.spans[len(r.spans)-1].to - r.began)})
	}
	fmt.Fprintln(w.out, "]}")
	return w.out.Flush()
}

func micros(t clock.Instant) float64 { return float64(t) / 1000 }

// write leaves its errors to the flush.
func (w *traceWriter) write(e event) {
	if w.started {
		_ = w.out.WriteByte(',')
	}
	w.started = true
	_ = w.encoder.Encode(e)
}

func (w *traceWriter) name(what string, process, track int, name string) {
	w.write(event{Phase: "M", Name: what, Process: process, Track: track, Args: map[string]any{"name": name}})
}

func (w *traceWriter) slice(e event, from, to clock.Instant) {
	e.Phase, e.Time, e.Duration = "X", micros(from-w.began), new(micros(to-from))
	w.write(e)
}

// writeHost deals the spans to as many lanes as ran at once, since Go does not say which goroutine ran what.
func (w *traceWriter) writeHost(spans []span) {
	slices.SortStableFunc(spans, func(a, b span) int { return cmp.Compare(a.from, b.from) })
	var busyUntil []clock.Instant
	laneOf := map[uint64]int{}
	for _, s := range spans {
		lane := laneOf[s.job]
		if lane >= len(busyUntil) || busyUntil[lane] > s.from {
			if lane = slices.IndexFunc(busyUntil, func(end clock.Instant) bool { return end <= s.from }); lane < 0 {
				lane, busyUntil = len(busyUntil), append(busyUntil, 0)
				w.name("thread_name", hostProcess, firstLane+lane, "calls")
			}
		}
		laneOf[s.job], busyUntil[lane] = lane, s.to
		w.slice(event{Name: s.phase, Category: "host", Process: hostProcess, Track: firstLane + lane, Args: map[string]any{"job": s.job}}, s.from, s.to)
		if left, ran := w.arrows[s.job]; ran && !left && s.phase == Submit {
			w.arrows[s.job] = true
			w.write(event{Phase: "s", Name: Submit, Category: "job", Flow: s.job, Process: hostProcess, Track: firstLane + lane, Time: micros(s.from - w.began)})
		}
	}
}

func (w *traceWriter) writeDevice(spans []span) {
	switch {
	case !w.HasClock:
		w.write(event{Phase: "I", Name: "the device has no timestamps, so only the host is shown", Process: deviceProcess, Track: deviceTrack})
	case w.estimated:
		w.name("thread_name", deviceProcess, deviceTrack, "device, start times estimated")
	default:
		w.name("thread_name", deviceProcess, deviceTrack, "device")
	}
	for len(spans) > 0 {
		first, count := spans[0], 1
		// The steps of a call of many lie under one slice.
		if o := first.row.Origin; o.CallName != "" {
			for count < len(spans) && spans[count].job == first.job && spans[count].row.Origin.Call == o.Call && spans[count].row.Origin.Label == o.Label {
				count++
			}
			w.slice(event{Name: Title(o.Label, o.CallName), Category: "call", Process: deviceProcess, Track: deviceTrack,
				Args: map[string]any{"job": first.job, "call": o.Call}}, first.from, spans[count-1].to)
		}
		for _, s := range spans[:count] {
			w.writeStep(s)
		}
		spans = spans[count:]
	}
}

func (w *traceWriter) writeStep(s span) {
	o, name := s.row.Origin, s.row.Task.String()
	args := map[string]any{"job": s.job, "call": o.Call, "step": s.row.Step}
	if o.Kernel != "" {
		args["kernel"], args["file"] = o.Kernel, o.File
	}
	if s.row.Task == plan.TaskDispatch && o.Kernel != "" {
		name = o.Kernel
	}
	if o.CallName == "" {
		name = Title(o.Label, name)
	}
	w.slice(event{Name: name, Category: s.row.Task.String(), Process: deviceProcess, Track: deviceTrack, Args: args}, s.from, s.to)
	if w.arrows[s.job] {
		delete(w.arrows, s.job)
		w.write(event{Phase: "f", BindTo: "e", Name: Submit, Category: "job", Flow: s.job, Process: deviceProcess, Track: deviceTrack, Time: micros(s.from - w.began)})
	}
}

// Title puts a label, if there is one, before what it labels.
func Title(label, what string) string {
	if label == "" || what == "" {
		return label + what
	}
	return label + ": " + what
}
