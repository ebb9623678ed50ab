// Command vkc checks, compiles, runs and tests WGSL compute shaders on Vulkan. Run "vkc help" for its commands.
//
// Results go to standard output; diagnostics, progress and notices go to standard error.
// The exit status is 0 for success, 1 for failure, 2 for wrong usage and 3 for a trap.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// interruptGrace is how long a command gets to tidy up after Ctrl-C. A read or a driver call may never notice it.
const interruptGrace = 2 * time.Second

func main() {
	inv := newInvocation(os.Stdin, os.Stdout, os.Stderr, os.Getenv)
	ctx, restoreSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		restoreSignals() // so that a second Ctrl-C ends the process at once
		time.Sleep(interruptGrace)
		os.Exit(int(exitFailure))
	})
	status := inv.execute(ctx, os.Args[1:])
	inv.closeDevice(status)
	os.Exit(int(status))
}
