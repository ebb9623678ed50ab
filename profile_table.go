package vkcompute

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/vkcompute/vkcompute/internal/engine/profiling"
)

// String gives a table of the calls, each with its steps added up by kernel, and then one of the kernels.
func (p *Profile) String() string {
	if p == nil {
		return "no profile\n"
	}
	var text strings.Builder
	var total time.Duration
	for _, call := range p.Calls {
		total += call.Time
	}
	if p.HasDeviceTime {
		fmt.Fprintf(&text, "%s on %s\n", roughly(total), p.Device)
	} else {
		fmt.Fprintf(&text, "%s has no timestamps, so the steps are only counted\n", p.Device)
	}
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	row := func(took time.Duration, runs int, call, name string) {
		times := "-\t-"
		if p.HasDeviceTime {
			times = fmt.Sprintf("%s\t%.1f%%", roughly(took), 100*float64(took)/float64(max(total, 1)))
		}
		fmt.Fprintf(table, "%s\t%d\t%s\t  %s\n", times, runs, call, name)
	}
	fmt.Fprintln(table, "time\tshare\truns\tcall\t")
	for _, call := range p.Calls {
		parts, o := partsOf(call.Steps), call.Origin
		name, runs := cmp.Or(o.CallName, kernelName(o.Kernel, o.File)), 0
		for _, step := range call.Steps {
			runs = max(runs, step.Runs)
		}
		if len(parts) == 1 && o.CallName == "" {
			name, parts = parts[0].name, nil
		} else if name == "" && o.Label == "" {
			name = "transfers"
		}
		row(call.Time, runs, strconv.Itoa(o.Call), profiling.Title(printable(o.Label), name))
		for _, part := range parts {
			if part.name == name {
				part.name = "dispatch"
			}
			row(part.time, part.runs, "", "  "+part.name)
		}
	}
	_ = table.Flush() // a Builder cannot fail
	p.writeKernels(&text)
	return text.String()
}

// part is the steps of a call that do the same.
type part struct {
	name string
	time time.Duration
	runs int
}

func partsOf(steps []StepProfile) (parts []part) {
	for _, step := range steps {
		name := string(step.Kind)
		if step.Stats != nil {
			name = kernelName(step.Origin.Kernel, step.Origin.File)
		}
		at := slices.IndexFunc(parts, func(p part) bool { return p.name == name })
		if at < 0 {
			at, parts = len(parts), append(parts, part{name: name})
		}
		parts[at].time += step.Time
		parts[at].runs += step.Runs
	}
	return parts
}

func (p *Profile) writeKernels(text *strings.Builder) {
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', tabwriter.AlignRight)
	shown, reported := map[string]bool{}, false
	for _, call := range p.Calls {
		for _, step := range call.Steps {
			s := step.Stats
			if s == nil {
				continue
			}
			if len(shown) == 0 {
				fmt.Fprintln(table, "\nregisters\tspills\tscratch bytes\tworkgroup bytes\t")
			}
			line := fmt.Sprintf("%s\t%s\t%s\t%d\t  %s\n", figure(s.Registers), figure(s.Spills), figure(s.ScratchBytes), s.WorkgroupBytes,
				kernelName(step.Origin.Kernel, step.Origin.File))
			if !shown[line] {
				fmt.Fprint(table, line)
			}
			shown[line], reported = true, reported || len(s.Driver) > 0
		}
	}
	_ = table.Flush() // a Builder cannot fail
	if len(shown) > 0 && !reported {
		text.WriteString("The driver did not report registers or spills.\n")
	}
}

func kernelName(entry, file string) string {
	if entry == "" {
		return ""
	}
	return printable(entry + " in " + file)
}

// printable keeps a name from breaking the table.
func printable(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(name)
	}
	return name
}

func figure(n int) string {
	if n < 0 {
		return "-"
	}
	return strconv.Itoa(n)
}

// roughly uses one unit for all times, so that a column can be compared at a glance.
func roughly(t time.Duration) string { return fmt.Sprintf("%.3f ms", t.Seconds()*1000) }
