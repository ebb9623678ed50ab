// Package hazard decides where a command list needs barriers.
//
// Every command declares the byte ranges that it reads and writes. It needs a barrier if one of them overlaps an
// earlier access, either of the two writes, and no barrier between their stages stands between them. Barriers are
// global, so one barrier settles all earlier accesses of its source stages.
package hazard

// Stage is a part of the pipeline that accesses buffers.
type Stage uint8

// The stages.
const (
	Transfer Stage = iota
	Compute
	// Uniform is a kernel's reading of uniform buffers, which goes through a cache that is costly to flush.
	Uniform
	Indirect
	Host
	StageCount
)

// Stages is a set of stages.
type Stages uint8

// Set returns the set that holds only s.
func (s Stage) Set() Stages { return 1 << s }

// Has reports whether the set holds stage.
func (s Stages) Has(stage Stage) bool { return s&stage.Set() != 0 }

// Access is a half-open byte range that a command reads, or reads and writes.
type Access struct {
	Start, End uint64
	Write      bool
}

type record struct {
	Access
	stage Stage
	// barriers is how many barriers came before the access.
	barriers uint32
}

// maxRecords bounds the time that one access takes. Beyond it, ranges merge, which can only add barriers.
const maxRecords = 32

// History is the past accesses of one buffer. The zero value is empty.
type History struct {
	records []record
}

// Reset empties the history and keeps its memory.
func (h *History) Reset() { h.records = h.records[:0] }

// Tracker knows the barriers of one command list. The zero value has seen none.
type Tracker struct {
	barriers uint32
	// settled[from][to] is the number of the last barrier between the two stages, from 1.
	settled [StageCount][StageCount]uint32
}

// Conflicts gives the stages that an access at the given stage must wait for.
func (t *Tracker) Conflicts(h *History, stage Stage, access Access) Stages {
	var wait Stages
	for i := range h.records {
		r := &h.records[i]
		if (r.Write || access.Write) && r.Start < access.End && access.Start < r.End &&
			r.barriers >= t.settled[r.stage][stage] {
			wait |= r.stage.Set()
		}
	}
	return wait
}

// Barrier notes a barrier from the given stages to one.
func (t *Tracker) Barrier(from Stages, to Stage) {
	t.barriers++
	for stage := range StageCount {
		if from.Has(stage) {
			t.settled[stage][to] = t.barriers
		}
	}
}

// Note adds an access to a history, after the barrier for its conflicts.
func (t *Tracker) Note(h *History, stage Stage, access Access) {
	kept := h.records[:0]
	for _, r := range h.records {
		// Whoever conflicts with a covered record conflicts with the new one, which comes after it.
		covered := access.Start <= r.Start && r.End <= access.End && (access.Write || !r.Write && r.stage == stage)
		if !covered {
			kept = append(kept, r)
		}
	}
	if len(kept) >= maxRecords {
		kept = mergeAlike(kept)
	}
	h.records = append(kept, record{access, stage, t.barriers})
}

// mergeAlike leaves one record for each stage and kind of access.
func mergeAlike(records []record) []record {
	merged := records[:0]
next:
	for _, r := range records {
		for i := range merged {
			if m := &merged[i]; m.stage == r.stage && m.Write == r.Write {
				m.Start, m.End, m.barriers = min(m.Start, r.Start), max(m.End, r.End), max(m.barriers, r.barriers)
				continue next
			}
		}
		merged = append(merged, r)
	}
	return merged
}
