// Command fuzz runs generated programs on a Vulkan device, and compares their results with an interpreter's.
// It needs no files, so the binary can be copied to a machine with a GPU. docs/testing.md describes it.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"time"

	"github.com/spf13/pflag"
)

type settings struct {
	first, count         uint64
	parallel, reduce     int
	limit, timeout       time.Duration
	reduceFor            time.Duration
	out                  string
	show, validate, wide bool
}

func main() {
	if os.Getenv(workerVariable) != "" {
		signal.Ignore(os.Interrupt) // Ctrl-C reaches the workers too, and is no fault of the driver
		if err := serve(os.Stdin, os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) (status int) {
	var s settings
	flags := pflag.NewFlagSet("fuzz", pflag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.SortFlags = false
	flags.Uint64Var(&s.first, "seed", 1, "the first seed")
	flags.Uint64Var(&s.count, "count", 1000, "how many programs to run")
	flags.IntVar(&s.parallel, "parallel", runtime.GOMAXPROCS(0), "how many worker processes to use")
	flags.DurationVar(&s.limit, "time", 0, "start no program or reduction after this long; 0 is never")
	flags.DurationVar(&s.timeout, "timeout", 20*time.Second, "how long one program may take to compile and run")
	flags.IntVar(&s.reduce, "reduce", 5, "how many failures of each kind to reduce")
	flags.DurationVar(&s.reduceFor, "reduce-time", time.Minute, "how long to spend on reducing one")
	flags.StringVar(&s.out, "out", "", "write the failures to this case `file`, for vkc test")
	flags.BoolVar(&s.validate, "validate", false, "run under the validation layer, where any message is a failure")
	flags.BoolVar(&s.wide, "i64", true, "use 64-bit integers if the device has them; with =false, a seed is one program on all devices")
	flags.BoolVar(&s.show, "print", false, "print the first seed's WGSL, and run nothing")
	err := flags.Parse(args)
	switch {
	case errors.Is(err, pflag.ErrHelp):
		return 0
	case err != nil:
	case flags.NArg() > 0:
		err = fmt.Errorf("%q is not a flag", flags.Arg(0))
	case s.parallel < 1 || s.count < 1 || s.timeout <= 0:
		err = errors.New("--parallel, --count and --timeout must be positive")
	}
	if err != nil {
		fmt.Fprintf(stderr, "fuzz: %v. Fix: see fuzz --help\n", err)
		return 2
	}
	c := &campaign{settings: s, report: stdout}
	if err := c.run(ctx); err != nil {
		fmt.Fprintln(stderr, "fuzz:", err)
		status = 1
	}
	if !s.show {
		fmt.Fprintf(stdout, "%d passed, %d failed\n", c.passed, c.failed)
	}
	return max(status, min(c.failed, 1))
}
