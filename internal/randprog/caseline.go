package randprog

import (
	"encoding/json"
	"io"
	"regexp"
)

var wideInteger = regexp.MustCompile(`\b[iu]64\b|\dl[iu]\b`)

type caseBuffer struct {
	Name   string   `json:"name"`
	Type   string   `json:"type"`
	Values []uint32 `json:"values"`
}

type caseTrap struct {
	Kind       string   `json:"kind,omitempty"`
	Line       int      `json:"line,omitempty"`
	Invocation []uint32 `json:"invocation,omitempty"`
}

type caseLine struct {
	Name       string   `json:"name"`
	WGSL       string   `json:"wgsl"`
	Requires   []string `json:"requires,omitempty"`
	Workgroups []int    `json:"workgroups"`
	// Checked is left out where both modes give the same.
	Checked    *bool        `json:"checked,omitempty"`
	LoopBudget uint32       `json:"loop_budget,omitempty"`
	Buffers    []caseBuffer `json:"buffers"`
	Expect     []caseBuffer `json:"expect,omitzero"`
	ExpectTrap *caseTrap    `json:"expect_trap,omitempty"`
}

// WriteCase writes the trial as a line of a case file. Case files cannot ask for [Mode.OwnBoundsChecks], so the name
// mentions it.
func (t *Trial) WriteCase(to io.Writer) error {
	c := caseLine{Name: t.Name, WGSL: t.Source, Workgroups: []int{t.Workgroups}, LoopBudget: t.LoopBudget, Buffers: caseBuffers(t.Buffers)}
	if t.Checked || t.faulty {
		c.Checked = &t.Checked
	}
	if t.OwnBoundsChecks {
		c.Name += "-own-bounds-checks"
	}
	if wideInteger.MatchString(t.Source) {
		c.Requires = []string{"i64"}
	}
	if len(t.Traps) > 0 {
		c.ExpectTrap = commonTo(t.Traps)
	} else {
		c.Expect = caseBuffers(t.Want)
	}
	encoder := json.NewEncoder(to)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(c)
}

func caseBuffers(buffers []Buffer) []caseBuffer {
	list := make([]caseBuffer, len(buffers))
	for i, b := range buffers {
		list[i] = caseBuffer{b.Name, "u32", b.Words}
	}
	return list
}

// commonTo describes what all the traps agree on.
func commonTo(traps []Trap) *caseTrap {
	first := traps[0]
	common := &caseTrap{trapNames[first.Kind], first.Line, first.Invocation[:]}
	for _, trap := range traps[1:] {
		common.Invocation = nil
		if trap.Kind != first.Kind {
			common.Kind = ""
		}
		if trap.Line != first.Line {
			common.Line = 0
		}
	}
	return common
}
