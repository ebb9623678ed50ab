package main

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// progress tells the user what is going on. On a terminal a task keeps to one line. Elsewhere it has one for each fifth.
type progress struct {
	to         io.Writer
	isTerminal bool
	// last is the line of the task that is under way, if one is.
	last string
}

func newProgress(to *os.File) *progress {
	return &progress{to: to, isTerminal: term.IsTerminal(int(to.Fd()))}
}

func (p *progress) show(task string, done, total int64) {
	percent, format := 100*done/max(total, 1), "\r%s"
	if !p.isTerminal {
		percent, format = percent/20*20, "%s\n"
	}
	if line := fmt.Sprintf("%s: %3d%%", task, percent); line != p.last {
		fmt.Fprintf(p.to, format, line)
		p.last = line
	}
	if done == total {
		p.endLine()
	}
}

func (p *progress) note(format string, args ...any) {
	p.endLine()
	fmt.Fprintf(p.to, format+"\n", args...)
}

func (p *progress) endLine() {
	if p.isTerminal && p.last != "" {
		fmt.Fprintln(p.to)
	}
	p.last = ""
}
