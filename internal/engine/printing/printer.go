// Package printing hands what kernels have printed to the caller's code.
//
// The goroutine that sees a job finish adds a copy of its log to the [Printer]'s backlog, and goes on. Another, which
// runs only while there is a backlog and holds nothing of the engine's, formats the lines and delivers them. So they
// come once and in order, whether or not anybody awaits the job, and a slow writer holds up only calls that print.
package printing

import (
	"iter"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/vkcompute/vkcompute/internal/engine/coord"
	"github.com/vkcompute/vkcompute/internal/engine/device"
	"github.com/vkcompute/vkcompute/internal/printlog"
	"github.com/vkcompute/vkcompute/vkerr"
)

// mostBacklog is how many logs may wait before new work that prints waits too. The ledger bounds those yet to come.
const mostBacklog = 16

// Ticket is closed once a log has been delivered. The nil Ticket stands for no log.
type Ticket <-chan struct{}

// Printer delivers the logs of one device, or of all that were opened together, through all their generations.
type Printer struct {
	deliver   func(iter.Seq[printlog.Line])
	delivered coord.Broadcast

	mu sync.Mutex
	// backlog starts with the entry that is being delivered.
	backlog []entry
}

type entry struct {
	log  *printlog.Log
	done chan struct{}
}

// NewPrinter never calls deliver twice at once.
func NewPrinter(deliver func(iter.Seq[printlog.Line])) *Printer { return &Printer{deliver: deliver} }

// Add never waits.
func (p *Printer) Add(log *printlog.Log) Ticket {
	done := make(chan struct{})
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.backlog = append(p.backlog, entry{log, done}); len(p.backlog) == 1 {
		go p.deliverFirst(log)
	}
	return done
}

// deliverFirst passes the turn on even if the caller's code ends the goroutine, as a failing test does.
func (p *Printer) deliverFirst(log *printlog.Log) {
	defer p.next()
	callOut(p.deliver, log.Lines())
}

func (p *Printer) next() {
	p.mu.Lock()
	defer p.mu.Unlock()
	close(p.backlog[0].done)
	p.backlog[0] = entry{}
	if p.backlog = p.backlog[1:]; len(p.backlog) > 0 {
		go p.deliverFirst(p.backlog[0].log)
	}
	p.delivered.Signal()
}

// callOut is a frame by which a goroutine can tell that it is the one that delivers.
//
//go:noinline
func callOut(deliver func(iter.Seq[printlog.Line]), lines iter.Seq[printlog.Line]) { deliver(lines) }

// isDelivering reports whether the caller's code has come back into the engine from a delivery. It must then not wait
// for deliveries, which wait for it. Only the stack can tell: goroutines have no identity, and Close has no context.
func isDelivering() bool {
	var stack [64]uintptr
	mark := reflect.ValueOf(callOut).Pointer()
	for skip := 0; ; skip += len(stack) {
		frames := stack[:runtime.Callers(skip, stack[:])]
		found := slices.ContainsFunc(frames, func(returnsTo uintptr) bool {
			f := runtime.FuncForPC(returnsTo - 1)
			return f != nil && f.Entry() == mark
		})
		if found || len(frames) < len(stack) {
			return found
		}
	}
}

// Last is the ticket for all logs so far.
func (p *Printer) Last() Ticket {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.backlog) == 0 {
		return nil
	}
	return p.backlog[len(p.backlog)-1].done
}

// Await waits for a delivery, and reports whether it came. The device's timeout does not apply, as a writer may block
// for as long as its reader likes. The call must hold nothing that another could need.
func (t Ticket) Await(c *device.Call) bool { return t.needsNoWait() || c.Linger(t) }

// Drain waits, outside any call, for all logs so far.
func (p *Printer) Drain(timeout time.Duration) error {
	last := p.Last()
	if last.needsNoWait() {
		return nil
	}
	select {
	case <-last:
		return nil
	case <-time.After(timeout):
		return whileBehind(&vkerr.TimeoutError{Waited: timeout})
	}
}

func (t Ticket) needsNoWait() bool { return t == nil || coord.Ready(t) || isDelivering() }

// AwaitRoom holds back work that prints while the backlog is long.
func (p *Printer) AwaitRoom(c *device.Call) error {
	hasRoom := func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return len(p.backlog) < mostBacklog
	}
	if hasRoom() || isDelivering() {
		return nil
	}
	return whileBehind(c.Until(&p.delivered, hasRoom))
}

// whileBehind has a timeout blame the writer, and not the device.
func whileBehind(err error) error {
	return device.WhileWaitingFor(err, "earlier printed lines to be written", "print less, or take the lines faster")
}
