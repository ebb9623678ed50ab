// Package printlog is what the compiler and the runtime share of debugPrintf: its formats, its calls in SPIR-V, and the
// log through which a kernel's lines reach the host.
//
// A module prints with NonSemantic.DebugPrintf instructions, whichever compiler made it. Before a driver sees them, the
// runtime turns each into code that appends a record to the log.
//
// A job has one log, which starts as zeros. Each step binds it with a length of its own, and starts its records with
// that length. So the host can tell the steps apart, though no kernel is told which one it is.
package printlog

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/vkerr"
)

// The words of the log's header.
const (
	// WordUsed counts the words that records have asked for. It stops growing soon after the log is full.
	WordUsed = iota
	// WordDropped and the next word count, in 64 bits, the records that found no room.
	WordDropped
	WordDroppedHigh
	HeaderWords
)

// The words of a record. The values follow them.
const (
	RecordLength = iota // the words in the step's binding
	RecordSite          // the position of the Site
	RecordX             // global_invocation_id
	RecordY
	RecordZ
	RecordWords
)

// Site is a call that prints.
type Site struct {
	Format *Format
	// Line and Column are 0 where the module does not say.
	File         string
	Line, Column int
}

// Step is a dispatch that can print.
type Step struct {
	Index  int
	Origin vkerr.Origin
	// File stands in where a site has none.
	File  string
	Sites []Site
}

// Log is what a finished job has printed.
type Log struct {
	// Words holds the header and the records.
	Words []uint32
	// Steps are in order. The first binds Length words, and each other one word more than the one before.
	Steps  []Step
	Length uint32
}

// Line is one call by one invocation, or else the notice of dropped lines.
type Line struct {
	Text         string
	File         string
	Line, Column int
	Invocation   [3]uint32
	Step         int
	Origin       vkerr.Origin
	Dropped      uint64
}

func (l Line) String() string {
	if l.Dropped > 0 {
		return "vkcompute: " + l.Text
	}
	var text strings.Builder
	text.WriteString(l.File)
	for _, number := range [...]int{l.Line, l.Column} {
		if number > 0 {
			fmt.Fprintf(&text, ":%d", number)
		}
	}
	text.WriteString(": ")
	if l.Origin.Kernel = ""; l.Step > 0 || l.Origin.Label != "" || l.Origin.CallName != "" { // the place has named the kernel
		text.WriteString(l.Origin.Describe(l.Step) + ", ")
	}
	fmt.Fprintf(&text, "invocation (%d, %d, %d): %s", l.Invocation[0], l.Invocation[1], l.Invocation[2], l.Text)
	return text.String()
}

// Written gives the part of a log that is not blank, or nil if nothing was printed.
func Written(words []uint32) []uint32 {
	if words[WordUsed] == 0 && words[WordDropped] == 0 && words[WordDroppedHigh] == 0 {
		return nil
	}
	return words[:min(HeaderWords+uint64(words[WordUsed]), uint64(len(words)))]
}

// Lines formats the records by step and then by invocation, so that equal runs print equal text. An invocation's own
// lines stay in order. The notice of dropped lines, if there were any, comes last.
func (l *Log) Lines() iter.Seq[Line] {
	return func(yield func(Line) bool) {
		var text []byte
		starts := l.recordStarts()
		for _, at := range starts {
			record := l.Words[at:]
			step, site := l.writer(record)
			text = site.Format.Append(text[:0], record[RecordWords:])
			if !yield(Line{Text: strings.TrimSuffix(string(text), "\n"), File: cmp.Or(site.File, step.File), Line: site.Line, Column: site.Column,
				Invocation: [3]uint32(record[RecordX:]), Step: step.Index, Origin: step.Origin}) {
				return
			}
		}
		if dropped := uint64(l.Words[WordDroppedHigh])<<32 | uint64(l.Words[WordDropped]); dropped > 0 {
			yield(Line{Dropped: dropped, Text: fmt.Sprintf("%d of %d printed lines were dropped, as the buffer of %d bytes was full. "+
				"Fix: print from fewer invocations, or raise the limit with WithPrintLimit or vkc run --print-limit",
				dropped, dropped+uint64(len(starts)), 4*uint64(l.Length))})
		}
	}
}

// recordStarts finds the records, in the order of their lines.
func (l *Log) recordStarts() (starts []int) {
	for at := HeaderWords; at+RecordWords <= len(l.Words); {
		if _, site := l.writer(l.Words[at:]); site != nil {
			starts, at = append(starts, at), at+RecordWords+site.Format.Words()
		} else { // the room that a dropped record asked for is blank
			at++
		}
	}
	slices.SortFunc(starts, func(a, b int) int {
		for _, word := range [...]int{RecordLength, RecordZ, RecordY, RecordX} {
			if order := cmp.Compare(l.Words[a+word], l.Words[b+word]); order != 0 {
				return order
			}
		}
		return a - b
	})
	return starts
}

// writer finds who wrote the record at the start of words. The site is nil unless that is a whole record.
func (l *Log) writer(words []uint32) (step *Step, site *Site) {
	position := uint64(words[RecordLength] - l.Length)
	if position >= uint64(len(l.Steps)) || uint64(words[RecordSite]) >= uint64(len(l.Steps[position].Sites)) {
		return nil, nil
	}
	if site = &l.Steps[position].Sites[words[RecordSite]]; len(words) < RecordWords+site.Format.Words() {
		return nil, nil
	}
	return &l.Steps[position], site
}
