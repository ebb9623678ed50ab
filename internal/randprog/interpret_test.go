package randprog

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkcompute/vkcompute/trapsidecar"
)

// sketch builds a program of four invocations by hand.
type sketch struct {
	generator
	index, out *variable
}

func newSketch(mode Mode) *sketch {
	s := &sketch{generator: generator{Program: &Program{name: "sketch", workgroupSize: [3]int{4, 1, 1}, workgroups: 1, mode: mode}}}
	s.index = s.newVariable("index", u32Type, spaceBuiltin)
	s.index.builtin = localIndex
	s.out = s.newGlobal("out", runtimeArrayOf(u32Type, 4), spaceOutput)
	return s
}

func (s *sketch) own() *expr { return index(use(s.out), use(s.index)) }

func (s *sketch) with(body ...*statement) *Program {
	s.functions = append(s.functions, &function{name: "main", parameters: []*variable{s.index}, body: body})
	return s.Program
}

func (s *sketch) loop(limit int, l loop) *statement {
	l.exit.counter, l.exit.limit, l.exit.leave = s.newVariable("guard", u32Type, spaceFunction), limit, &statement{kind: stmtBreak}
	return &statement{kind: stmtLoop, loop: &l}
}

func trialOf(t *testing.T, p *Program) *Trial {
	trial, err := p.Trial()
	require.NoError(t, err)
	return trial
}

func TestCountedExits(t *testing.T) {
	for name, c := range map[string]struct {
		shape func(count *statement, lane *expr) loop
		want  []uint32
	}{
		"top":    {func(count *statement, _ *expr) loop { return loop{after: block{count}} }, []uint32{3, 3, 3, 3}},
		"bottom": {func(count *statement, _ *expr) loop { return loop{before: block{count}} }, []uint32{4, 4, 4, 4}},
		"masked": {func(count *statement, lane *expr) loop {
			return loop{after: block{count}, exit: countedExit{mask: lane}}
		}, []uint32{0, 1, 2, 3}},
		"skipped by a continue": {func(count *statement, _ *expr) loop {
			return loop{before: block{count, {kind: stmtContinue}}}
		}, []uint32{4, 4, 4, 4}},
		"continuing, beside a test": {func(count *statement, lane *expr) loop {
			return loop{continuing: block{count}, test: compare(opEqual, lane, number(1)), exit: countedExit{inContinuing: true}}
		}, []uint32{4, 1, 4, 4}},
		"past a switch that breaks": {func(count *statement, lane *expr) loop {
			arms := []arm{{[]uint64{2}, block{{kind: stmtBreak}, count}}, {body: block{count}}}
			return loop{after: block{{kind: stmtSwitch, value: lane, arms: arms}, count}}
		}, []uint32{6, 6, 3, 6}},
	} {
		s := newSketch(Mode{})
		trial := trialOf(t, s.with(s.loop(3, c.shape(assign(s.own(), opAdd, number(1)), use(s.index)))))
		assert.Equal(t, []Buffer{{"out", c.want}}, trial.Want, name)
	}
}

// faulty stores at 0, 2, 4 and 6, and then divides by the invocation's index.
func faulty(mode Mode) *Program {
	s := newSketch(mode)
	twice := index(use(s.out), operate(opMultiply, use(s.index), number(2)))
	return s.with(assign(twice, nil, number(7)), assign(twice, opDivide, use(s.index)))
}

func TestFaultsTrapOnlyInCheckedMode(t *testing.T) {
	plain := trialOf(t, faulty(Mode{}))
	assert.Empty(t, plain.Traps)
	assert.Equal(t, []uint32{7, 0, 7, 0}, plain.Want[0].Words)
	assert.Equal(t, []Trap{
		{trapsidecar.DivisionByZero, 5, [3]uint32{0}, 0},
		{trapsidecar.OutOfBounds, 4, [3]uint32{2}, 4},
		{trapsidecar.OutOfBounds, 4, [3]uint32{3}, 6},
	}, trialOf(t, faulty(Mode{Checked: true})).Traps)
}

func TestOnlyAPassBeyondTheBudgetTraps(t *testing.T) {
	s := newSketch(Mode{Checked: true, LoopBudget: 2})
	counting := loop{form: formWhile, test: compare(opLess, s.own(), use(s.index)), before: block{assign(s.own(), opAdd, number(1))}}
	assert.Equal(t, []Trap{{trapsidecar.LoopBudget, 5, [3]uint32{3}, 0}}, trialOf(t, s.with(s.loop(9, counting))).Traps)
}

func TestBarriersOrderWorkgroupMemory(t *testing.T) {
	rotate := func(between ...*statement) (*Trial, error) {
		s := newSketch(Mode{})
		tile := s.newGlobal("tile", arrayOf(u32Type, 4), spaceWorkgroup)
		neighbour := index(use(tile), operate(opXor, use(s.index), number(1)))
		body := append(block{assign(index(use(tile), use(s.index)), nil, use(s.index))}, between...)
		return s.with(append(body, assign(s.own(), nil, neighbour))...).Trial()
	}
	trial, err := rotate(&statement{kind: stmtBarrier})
	require.NoError(t, err)
	assert.Equal(t, []uint32{1, 0, 3, 2}, trial.Want[0].Words)
	_, err = rotate()
	assert.ErrorContains(t, err, "race")
}

func TestUndefinedProgramsAreRefused(t *testing.T) {
	for reason, body := range map[string]func(s *sketch) *statement{
		"race": func(s *sketch) *statement { return assign(index(use(s.out), number(0)), nil, use(s.index)) },
		"miss": func(s *sketch) *statement {
			return when(convert(boolType, use(s.index)), &statement{kind: stmtBarrier})
		},
		"many passes": func(s *sketch) *statement { return s.loop(mostPasses, loop{}) },
		"rounded": func(s *sketch) *statement {
			return assign(s.own(), nil, convert(u32Type, convert(f32Type, number(1<<24+1))))
		},
		"not declared": func(s *sketch) *statement { return assign(s.own(), nil, use(s.newVariable("c", u32Type, spaceLet))) },
		"no output":    func(s *sketch) *statement { return declare(s.newVariable("c", u32Type, spaceLet), number(1)) },
		"outside":      func(*sketch) *statement { return &statement{kind: stmtBreak} },
	} {
		s := newSketch(Mode{})
		_, err := s.with(body(s)).Trial()
		assert.ErrorContains(t, err, reason)
	}
}

func TestJudge(t *testing.T) {
	plain, checked := trialOf(t, faulty(Mode{})), trialOf(t, faulty(Mode{Checked: true}))
	assert.Nil(t, plain.Judge(Outcome{Buffers: plain.Want}))
	assert.Nil(t, checked.Judge(Outcome{Trap: &checked.Traps[1]}))
	assert.Equal(t, WrongValue, plain.Judge(Outcome{Buffers: plain.Buffers}).Kind)
	assert.Equal(t, WrongValue, plain.Judge(Outcome{}).Kind)
	assert.Equal(t, WrongTrap, plain.Judge(Outcome{Trap: &checked.Traps[1]}).Kind)
	assert.Equal(t, MissingTrap, checked.Judge(Outcome{Buffers: checked.Want}).Kind)
	elsewhere := checked.Traps[1]
	elsewhere.Line++
	assert.Equal(t, WrongTrap, checked.Judge(Outcome{Trap: &elsewhere}).Kind)
}
