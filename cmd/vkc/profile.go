package main

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vkcompute/vkcompute/trapsidecar"
)

// profileFlags are those of "vkc run" that say where the time went.
type profileFlags struct {
	table bool
	trace string
}

func (f *profileFlags) declare(flags *pflag.FlagSet) {
	flags.BoolVar(&f.table, "profile", false, "print each step's device time, and each kernel's registers, to standard error")
	flags.Func("trace", "write a timeline of host and device to `FILE`, for ui.perfetto.dev", func(path string) error {
		if f.trace = path; path == "" || isStdout(path) {
			return errors.New("it takes a file name, as in trace.json, since standard output has the results")
		}
		return nil
	})
}

// check refuses a trace file that cannot be written, or that would replace another file of the run.
func (f *profileFlags) check(source string, data *dataFlags) error {
	if f.trace == "" {
		return nil
	}
	for name, output := range data.out {
		if filepath.Clean(output) == filepath.Clean(f.trace) {
			return usagef("--trace and --out %s name the same file. Fix: give each its own", name)
		}
	}
	for name, input := range data.in {
		if file, isFile := strings.CutPrefix(input, "@"); isFile && refuseSameFile(f.trace, dataSource(name, file).Path) != nil {
			return usagef("--trace would overwrite the file of --in %s. Fix: name another file", name)
		}
	}
	return errors.Join(refuseOverwrite(f.trace, source), checkWritable(f.trace))
}

// run runs a program, under a profile if one is wanted. A run that traps has one too.
func (f *profileFlags) run(ctx context.Context, inv *invocation, prog program, data values) (values, error) {
	if !f.table && f.trace == "" {
		return prog.run(ctx, inv, data)
	}
	device, err := inv.openDevice(ctx)
	if err != nil {
		return nil, err
	}
	if err := device.StartProfile(); err != nil {
		return nil, err
	}
	results, trap := prog.run(ctx, inv, data)
	if _, trapped := errors.AsType[*trapsidecar.Error](trap); trap != nil && !trapped {
		return nil, trap
	}
	profile, err := device.StopProfile(ctx)
	if err == nil && f.table {
		inv.notef("%s", profile)
	}
	if err == nil && f.trace != "" {
		if !profile.HasDeviceTime && !f.table {
			inv.notef("vkc: note: the device has no timestamps, so the trace shows only the host\n")
		}
		err = inv.writeFiles(ctx, outputFile{f.trace, profile.WriteTrace})
	}
	return results, cmp.Or(trap, err)
}
