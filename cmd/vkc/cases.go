package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/vkcompute/vkcompute/internal/casefile"
	"github.com/vkcompute/vkcompute/spirv"
)

func init() {
	register(&command{
		name:     "test",
		rank:     50,
		summary:  "Run case files, or folders of them",
		synopsis: "PATH... [--package NAME=DIR]... [--define NAME[=VALUE]]...",
		details: `A case file (.jsonl) has one JSON object on each line; docs/cli.md gives every field. For example, on one line:

  {"name": "small", "wgsl_file": "add.wgsl", "threads": [2], "buffers": [{"name": "a", "values": [1, 2]},
   {"name": "b", "values": [3, 4]}, {"name": "sum", "elements": 2}], "expect": [{"name": "sum", "values": [4, 6]}]}

"spirv_file" names a .spv file in place of WGSL. Each failure is named, and the last line counts the results.
A case is skipped only if the device lacks a feature that it requires.
A case with "valid" only checks whether its shader is accepted, and needs no Vulkan.`,
		examples:   []string{"vkc test add.jsonl", "vkc test . --checked --run small -v"},
		usesDevice: true,
		setup: func(flags *pflag.FlagSet) action {
			c := testCommand{timeout: defaultTimeout}
			flags.BoolVar(&c.modes.Checked, "checked", false, `run in checked mode every WGSL case that does not say "checked": false`)
			flags.BoolVar(&c.modes.Finite, "finite", false, `trap on NaN and infinity in every WGSL case that does not say "finite": false`)
			flags.BoolVar(&c.modes.Races, "races", false, `trap on a data race in every WGSL case that does not say "races": false`)
			flags.BoolVar(&c.modes.Precise, "precise", false, `run in precise mode every WGSL case that does not say "precise": false`)
			flags.Func("run", "run only the cases whose name matches `REGEXP`", regexpFlag(&c.only))
			flags.Func("exclude", "leave out the cases whose name matches `REGEXP`", regexpFlag(&c.exclude))
			flags.BoolVarP(&c.verbose, "verbose", "v", false, "name the cases that pass or are skipped too")
			flags.Uint16Var(&c.parallel, "parallel", 0, "run `N` cases at once (default: one for each CPU)")
			flags.Func("timeout", "fail a case that the device has not finished after `D`; 0 is never (default 30s)", durationFlag(&c.timeout))
			declarePrintLimit(flags, &c.printBytes)
			c.link.declare(flags)
			return c.run
		},
	})
}

type testCommand struct {
	link          linkFlags
	modes         casefile.Modes
	verbose       bool
	only, exclude *regexp.Regexp
	parallel      uint16
	timeout       time.Duration
	printBytes    int64
}

func regexpFlag(pattern **regexp.Regexp) func(string) error {
	return func(text string) (err error) {
		*pattern, err = regexp.Compile(text)
		return err
	}
}

// userFiles opens paths as the user typed them, which [os.DirFS] refuses if they are absolute or start with "..".
type userFiles struct{}

func (userFiles) Open(name string) (fs.File, error) { return os.Open(name) }

// Stat keeps a named pipe from being opened twice.
func (userFiles) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

func (c *testCommand) load(paths []string) ([]*casefile.Case, error) {
	if len(paths) == 0 {
		return nil, usagef("no PATH is given")
	}
	for i, path := range paths {
		paths[i] = filepath.ToSlash(path)
	}
	cases, err := casefile.Load(userFiles{}, paths...)
	if unread, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fileError("read", unread.Path, err)
	} else if err != nil {
		return nil, err
	}
	cases = slices.DeleteFunc(cases, func(each *casefile.Case) bool {
		return c.only != nil && !c.only.MatchString(each.Name) || c.exclude != nil && c.exclude.MatchString(each.Name)
	})
	if len(cases) == 0 {
		return nil, errors.New("--run and --exclude leave no case to run")
	}
	return cases, c.linkCases(cases)
}

// linkCases lets each shader import what it could if it were given to vkc run.
func (c *testCommand) linkCases(cases []*casefile.Case) error {
	byFolder := map[string]spirv.Options{}
	for _, each := range cases {
		path := each.ShaderPath()
		options, known := byFolder[filepath.Dir(path)]
		if !known {
			var err error
			if options, err = c.link.options(path, path); err != nil {
				return err
			}
			byFolder[filepath.Dir(path)] = options
		}
		each.LinkWith(options)
	}
	return nil
}

func (c *testCommand) run(ctx context.Context, inv *invocation, paths []string) error {
	cases, err := c.load(paths)
	if err != nil {
		return err
	}
	progress := inv.startProgress("starting")
	defer progress.stop()
	runner := casefile.Runner{Modes: c.modes}
	if slices.ContainsFunc(cases, (*casefile.Case).NeedsDevice) {
		inv.setTimeout(c.timeout)
		inv.setPrintLimit(c.printBytes)
		if runner.Device, err = inv.openDevice(ctx); err != nil {
			return err
		}
	}
	var passed, failed, skipped int
	lacking := map[string]bool{}
	for each, result := range runner.RunAll(ctx, cases, int(c.parallel)) {
		for _, warning := range each.Warnings {
			inv.notef("%s:%d: warning: %s: %s\n", each.File, each.Line, each.Name, warning)
		}
		switch {
		case result.Err != nil:
			failed++
			inv.printf("FAIL %s\n    %s\n", each, strings.ReplaceAll(result.Err.Error(), "\n", "\n    "))
		case result.Lacks != "":
			if skipped++; c.verbose {
				inv.printf("skip %s: the device lacks %s\n", each, result.Lacks)
			} else if !lacking[result.Lacks] {
				inv.notef("vkc: note: the device lacks %s, so the cases that require it are skipped\n", result.Lacks)
			}
			lacking[result.Lacks] = true
		default:
			if passed++; c.verbose {
				inv.printf("ok   %s\n", each)
			}
		}
		progress.setf("%d of %d cases, %d failed", passed+failed+skipped, len(cases), failed)
	}
	progress.stop()
	inv.printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped)
	if err := ctx.Err(); err != nil || failed == 0 {
		return err
	}
	return errReported
}
