package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/vkcompute/vkcompute"
)

// invocation is one run of vkc, with its streams and environment. Commands write through it alone, which keeps
// results, notices and the progress line apart. As an [io.Writer] it is standard output.
type invocation struct {
	stdin        io.Reader
	getenv       func(string) string
	command      *command // nil until the command line has named one
	deviceChoice string   // the value of --device
	columns      int      // the width of standard error; 0 if it is no terminal

	deviceOptions []vkcompute.Option
	device        *vkcompute.Device // nil until it is needed

	mu        sync.Mutex // guards the rest
	stdout    io.Writer
	stderr    io.Writer
	stdoutErr error // the first failure to write results
	drawn     int   // the width of the progress line now on the screen
}

func newInvocation(stdin io.Reader, stdout, stderr io.Writer, getenv func(string) string) *invocation {
	inv := &invocation{stdin: stdin, stdout: stdout, stderr: stderr, getenv: getenv}
	if file, ok := stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) && getenv("TERM") != "dumb" {
		inv.columns = 80
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			inv.columns = width
		}
	}
	return inv
}

// Write sends results to standard output. A failure fails the command, even if the caller ignores it.
func (inv *invocation) Write(data []byte) (int, error) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	inv.draw("")
	n, err := inv.stdout.Write(data)
	if inv.stdoutErr == nil {
		inv.stdoutErr = err
	}
	return n, err
}

// printf writes results to standard output.
func (inv *invocation) printf(format string, args ...any) { _, _ = fmt.Fprintf(inv, format, args...) }

// notef writes diagnostics and notices to standard error.
func (inv *invocation) notef(format string, args ...any) {
	inv.mu.Lock()
	defer inv.mu.Unlock()
	inv.draw("")
	_, _ = fmt.Fprintf(inv.stderr, format, args...)
}

// notices is standard error as an [io.Writer].
type notices struct{ inv *invocation }

func (n notices) Write(data []byte) (int, error) {
	n.inv.notef("%s", data)
	return len(data), nil
}

// draw replaces the progress line. It uses no escape codes, which old Windows consoles lack.
func (inv *invocation) draw(line string) {
	if inv.drawn == 0 && line == "" {
		return
	}
	line = fmt.Sprintf("%.*s", inv.columns-1, line)
	_, _ = fmt.Fprintf(inv.stderr, "\r%s\r%s", strings.Repeat(" ", inv.drawn), line)
	inv.drawn = utf8.RuneCountInString(line)
}

// progressInterval is how often the progress line is drawn. Work that ends sooner shows none.
const progressInterval = 250 * time.Millisecond

// progress is a line on the terminal that says what a long command is doing. Elsewhere it shows nothing.
type progress struct {
	inv     *invocation
	text    string // guarded by inv.mu, like stopped
	stopped bool
}

// startProgress shows text and the time gone by, until stop is called.
func (inv *invocation) startProgress(text string) *progress {
	p := &progress{inv: inv, text: text}
	if inv.columns > 0 {
		p.scheduleDraw(time.Now())
	}
	return p
}

func (p *progress) scheduleDraw(start time.Time) {
	time.AfterFunc(progressInterval, func() {
		p.inv.mu.Lock()
		defer p.inv.mu.Unlock()
		if !p.stopped {
			p.inv.draw(fmt.Sprintf("[%.0fs] %s", time.Since(start).Seconds(), p.text))
			p.scheduleDraw(start)
		}
	})
}

func (p *progress) setf(format string, args ...any) {
	p.inv.mu.Lock()
	defer p.inv.mu.Unlock()
	p.text = fmt.Sprintf(format, args...)
}

// stop erases the line. It may be called more than once.
func (p *progress) stop() {
	p.inv.mu.Lock()
	defer p.inv.mu.Unlock()
	p.stopped = true
	p.inv.draw("")
}
