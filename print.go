package vkcompute

import (
	"fmt"
	"io"
	"iter"

	"github.com/vkcompute/vkcompute/internal/engine/printing"
	"github.com/vkcompute/vkcompute/internal/printlog"
	"github.com/vkcompute/vkcompute/vkerr"
)

const (
	defaultPrintBytes = 1 << 20
	leastPrintBytes   = 1 << 10
	// printShare is the part of the staging memory that one submission may take for its lines.
	printShare = 8
)

// PrintLine is what one invocation printed with one call of debugPrintf.
type PrintLine struct {
	// Text is the formatted text, without a newline at its end.
	Text string
	// File, Line and Column are the place of the call. Line and Column are 0 if SPIR-V does not give them.
	File         string
	Line, Column int
	// Invocation is global_invocation_id.
	Invocation [3]uint32
	// Step is the position of the dispatch in its batch, from 0.
	Step int
	// Origin names that step. It is zero for a kernel that ran by itself, without a label.
	Origin vkerr.Origin
	// Dropped is 0, except in the notice that ends the lines of a submission whose buffer filled up. There it counts the
	// lines that found no room, Text says so, and the other fields are empty.
	Dropped uint64
}

// String gives the place, the invocation and the text, as [WithPrintWriter] writes them.
func (l PrintLine) String() string { return printlog.Line(l).String() }

// WithPrintWriter sets where the lines of debugPrintf go. The default is standard error, and nil discards them.
// Each write holds whole lines. A write that fails loses them, and fails no call.
func WithPrintWriter(w io.Writer) Option {
	return Option{func(s *settings) { s.Printer = printing.NewPrinter(writeLines(w)) }}
}

// WithPrintFunc passes each line that debugPrintf prints to a function, in place of writing it.
//
// The function is called for one line at a time, on a goroutine of the device, after the work that printed it has
// finished. It may use the device. A call such as [Kernel.Run] returns only when its lines have been delivered or its
// context ends; [WithTimeout] does not limit that wait. So the function must not wait for such a call, nor for a lock
// that is held around one.
func WithPrintFunc(receive func(PrintLine)) Option {
	if receive == nil {
		return WithPrintWriter(nil)
	}
	return Option{func(s *settings) {
		s.Printer = printing.NewPrinter(func(lines iter.Seq[printlog.Line]) {
			for line := range lines {
				receive(PrintLine(line))
			}
		})
	}}
}

// WithPrintLimit sets the size of the buffer that all steps of one submission print to: from 1 KiB to an eighth of the
// staging limit. The default is 1 MiB, or that eighth if it is less. A line takes 20 bytes, and 4 more for each number,
// or 8 for one of 64 bits. Lines that find no room are counted.
func WithPrintLimit(bytes int64) Option {
	return Option{func(s *settings) { s.printBytes = &bytes }}
}

func (s *settings) settlePrintLimit() error {
	most := s.stagingBytes / printShare
	bytes := min(defaultPrintBytes, most)
	if s.printBytes != nil {
		bytes = *s.printBytes
	}
	if bytes < leastPrintBytes || bytes > most {
		return &vkerr.ArgumentError{Name: "WithPrintLimit", Problem: fmt.Sprintf("%d is out of range", bytes),
			Fix: fmt.Sprintf("give from %d to %d bytes, an eighth of the staging limit", leastPrintBytes, most)}
	}
	s.PrintBytes = uint64(bytes)
	return nil
}

func writeLines(w io.Writer) func(iter.Seq[printlog.Line]) {
	const writeBytes = 32 << 10
	if w == nil {
		return func(iter.Seq[printlog.Line]) {}
	}
	return func(lines iter.Seq[printlog.Line]) {
		var text []byte
		write := func() {
			_, _ = w.Write(text) // there is nowhere else to report a failure
			text = text[:0]
		}
		for line := range lines {
			if len(text) >= writeBytes {
				write()
			}
			text = append(append(text, line.String()...), '\n')
		}
		write()
	}
}
