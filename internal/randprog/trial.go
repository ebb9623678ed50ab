package randprog

import (
	"errors"
	"fmt"
	"slices"

	"github.com/vkcompute/vkcompute/trapsidecar"
)

// Trial is a job, and what must come of it.
type Trial struct {
	Job
	Name string
	// Want has the writable buffers as the job must leave them, if it does not trap.
	Want []Buffer
	// Traps, if there are any, are those of which the job must raise one.
	Traps []Trap

	// faulty says that the job would trap in checked mode.
	faulty bool
}

// Trap is a fault that checked mode reports.
type Trap struct {
	Kind       trapsidecar.Kind
	Line       int
	Invocation [3]uint32
	// Address is the index that was out of bounds.
	Address uint32
}

// trapNames are those of case files.
var trapNames = map[trapsidecar.Kind]string{
	trapsidecar.OutOfBounds: "bounds", trapsidecar.DivisionByZero: "division", trapsidecar.LoopBudget: "loop",
}

func (t Trap) String() string {
	return fmt.Sprintf("%s on line %d, address %d, invocation %v", trapNames[t.Kind], t.Line, t.Address, t.Invocation)
}

// Trial prints and interprets the program. It fails only for one that a reduction has spoilt.
func (p *Program) Trial() (*Trial, error) {
	used, err := p.resolve()
	if err != nil {
		return nil, err
	}
	source, lineOf := p.print(used)
	run, err := p.interpret(used, lineOf)
	if err != nil {
		return nil, err
	}
	t := &Trial{Name: p.name, faulty: len(run.faults) > 0, Job: Job{Source: source, Mode: p.mode, Workgroups: p.workgroups}}
	if p.mode.Checked {
		t.Traps = run.faults
	}
	for _, v := range p.globals {
		if !v.isBuffer() || !used.variables[v] {
			continue
		}
		t.Buffers = append(t.Buffers, Buffer{v.name, v.typ.encode(nil, v.initialCells())})
		if v.space == spaceOutput {
			t.Want = append(t.Want, Buffer{v.name, v.typ.encode(nil, run.shared[v.id].cells)})
		}
	}
	if len(t.Want) == 0 && len(t.Traps) == 0 {
		return nil, errors.New("the program has no output and no trap")
	}
	return t, nil
}

// FailureKind is a way in which a trial can fail. A reduction keeps it.
type FailureKind string

// The kinds of failure. Only what watches the process that runs a job can see Crashed.
const (
	WrongValue  FailureKind = "wrong value"
	MissingTrap FailureKind = "missing trap"
	WrongTrap   FailureKind = "wrong trap"
	Refused     FailureKind = "refused"
	Crashed     FailureKind = "crashed"
	TimedOut    FailureKind = "timed out"
	DeviceLost  FailureKind = "device lost"
)

// Failure says how a trial failed.
type Failure struct {
	Kind   FailureKind
	Detail string
}

func (f *Failure) String() string { return string(f.Kind) + ": " + f.Detail }

// Judge gives nil if the outcome is right.
func (t *Trial) Judge(got Outcome) *Failure {
	switch {
	case got.Failure != nil:
		return got.Failure
	case got.Trap != nil && slices.Contains(t.Traps, *got.Trap):
		return nil
	case got.Trap != nil:
		want := "none in that invocation"
		if i := slices.IndexFunc(t.Traps, func(trap Trap) bool { return trap.Invocation == got.Trap.Invocation }); i >= 0 {
			want = t.Traps[i].String()
		}
		return &Failure{WrongTrap, fmt.Sprintf("%s; want %s", got.TrapText, want)}
	case len(t.Traps) > 0:
		return &Failure{MissingTrap, "want one such as " + t.Traps[0].String()}
	}
	for _, want := range t.Want {
		words := wordsOf(got.Buffers, want.Name)
		if len(words) != len(want.Words) {
			return &Failure{WrongValue, fmt.Sprintf("%s has %d words, want %d", want.Name, len(words), len(want.Words))}
		}
		for i, word := range words {
			if word != want.Words[i] {
				return &Failure{WrongValue, fmt.Sprintf("word %d of %s is %d, want %d", i, want.Name, word, want.Words[i])}
			}
		}
	}
	return nil
}
