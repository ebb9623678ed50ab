package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vkcompute/vkcompute/internal/suggest"
)

// command is one verb of vkc. Each lives in a file of its own, whose init function registers it.
type command struct {
	name     string
	rank     int      // the place in the list of commands
	summary  string   // one line, without a full stop
	synopsis string   // what follows the name in the usage line
	details  string   // paragraphs for the command's help
	examples []string // whole command lines; at least one
	// usesDevice adds the --device flag.
	usesDevice bool
	// setup declares the flags, and returns the action that runs once they are parsed.
	setup func(flags *pflag.FlagSet) action
}

// action does a command's work. args holds the arguments that are not flags. [invocation.report] turns the error
// into a message and an exit status.
type action func(ctx context.Context, inv *invocation, args []string) error

var commands []*command

func register(c *command) {
	commands = append(commands, c)
	slices.SortFunc(commands, func(a, b *command) int { return a.rank - b.rank })
}

func findCommand(name string) (*command, error) {
	var names []string
	for _, c := range commands {
		if c.name == name {
			return c, nil
		}
		names = append(names, c.name)
	}
	if strings.Contains(name, ".") {
		return nil, usagef("a command must come before the file, as in: vkc run %s", name)
	}
	return nil, usagef("unknown command %q%s", name, suggest.Hint(name, append(names, "help", "version")))
}

// execute runs a whole command line.
func (inv *invocation) execute(ctx context.Context, args []string) exitStatus {
	if len(args) == 0 {
		inv.notef("%s", overview())
		return exitUsage
	}
	err := inv.dispatch(ctx, args)
	if err == nil && inv.stdoutErr != nil {
		err = fmt.Errorf("cannot write the results: %w", inv.stdoutErr)
	}
	return inv.report(ctx, err)
}

func (inv *invocation) dispatch(ctx context.Context, args []string) error {
	name, rest := splitCommand(args)
	switch name {
	case "help", "-h", "-help", "--help":
		return inv.help(rest)
	case "version", "-version", "--version":
		inv.printf("vkc %s\n", version())
		return nil
	}
	if strings.HasPrefix(name, "-") {
		return usagef("a command must come before %s", name)
	}
	c, err := findCommand(name)
	if err != nil {
		return err
	}
	inv.command = c
	flags, act := c.flagSet(inv)
	if err := parseFlags(flags, rest); errors.Is(err, pflag.ErrHelp) {
		inv.printf("%s", c.help(flags))
		return nil
	} else if err != nil {
		return err
	}
	return act(ctx, inv, flags.Args())
}

// splitCommand takes the command's name out of args. Only --device may stand before it.
func splitCommand(args []string) (name string, rest []string) {
	at := 0
	if args[0] == "--device" && len(args) > 2 {
		at = 2
	} else if strings.HasPrefix(args[0], "--device=") && len(args) > 1 {
		at = 1
	}
	return args[at], slices.Concat(args[:at], args[at+1:])
}

func (c *command) flagSet(inv *invocation) (*pflag.FlagSet, action) {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	act := c.setup(flags)
	if c.usesDevice {
		flags.StringVar(&inv.deviceChoice, "device", "",
			"use the `DEVICE` with this index, or with this text in its name (default: $VKC_DEVICE, else the best)")
	}
	return flags, act
}

func parseFlags(flags *pflag.FlagSet, args []string) error {
	// pflag would read Go's "-output x" as "-o utput", so that spelling becomes the long flag.
	args = slices.Clone(args)
	for i, arg := range args {
		if arg == "--" {
			break
		}
		name, _, _ := strings.Cut(arg, "=")
		if len(name) > 2 && name[0] == '-' && (flags.Lookup(name[1:]) != nil || name == "-help") {
			args[i] = "-" + arg
		}
	}
	err := flags.Parse(args)
	if err == nil || errors.Is(err, pflag.ErrHelp) {
		return err
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		var names []string
		flags.VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		name := "--" + unknown.GetSpecifiedName()
		return usagef("unknown flag %s%s", name, suggest.Hint(name, names))
	}
	return usagef("%v", err)
}

// oneFile returns the only argument of a command that takes one file.
func oneFile(args []string) (string, error) {
	switch len(args) {
	case 0:
		return "", usagef("no FILE is given")
	case 1:
		return args[0], nil
	}
	return "", usagef("one FILE is expected, but %q follows %q. Fix: put quotes around any value that has spaces", args[1], args[0])
}
