package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

func init() {
	register(&command{
		name:     "run",
		rank:     40,
		summary:  "Run a WGSL or SPIR-V shader, or an artifact",
		synopsis: "FILE [--threads X[,Y,Z] | --groups X[,Y,Z]] [--in NAME=DATA]... [--size NAME=ELEMENTS]... [--out NAME=FILE]...",
		details: `NAME is a binding's name in the shader. DATA is a list like 1,2,3, or @FILE, or @- for standard input.
A .npy file is NumPy's format, .txt, .csv and .tsv hold numbers in text, and any other file is raw bytes.
If a table has a header, a buffer takes the columns named after it or its members. @FILE#COLUMN picks another.
Numbers fill structs and vectors in order, and matrices column by column. Give no numbers for padding.

A texture can also be read from and written to a PNG or JPEG file, of up to 134217728 pixels.
For a sampler, DATA is a list of words: nearest or linear; clamp, repeat or mirror; and a comparison such as less.

A writable buffer or texture starts as zeros unless it has --in. It is printed as "name: 1 2 3" unless it has --out.
Give --threads or --groups, except for an artifact, which has its own grid. A shader that writes a texture needs
neither, and then gets one invocation for each texel. After a trap, the exit status is 3 and nothing is written.`,
		examples: []string{
			"vkc run add.wgsl --threads 3 --in a=1,2,3 --in b=10,20,30 --size sum=3",
			"vkc run add.wgsl --threads 3 --in a=@a.csv --in b=@a.csv --size sum=3 --out sum=sum.npy --checked",
			"vkc run resize.wgsl --in src=@photo.png --size dst=640x480 --out dst=out.png --in how=linear,clamp",
		},
		usesDevice: true,
		setup: func(flags *pflag.FlagSet) action {
			c := runCommand{timeout: defaultTimeout}
			flags.Func("threads", "run at least `X[,Y,Z]` invocations, rounded up to whole workgroups", gridFlag(&c.threads))
			flags.Func("groups", "run `X[,Y,Z]` workgroups", gridFlag(&c.groups))
			flags.StringArrayVar(&c.in, "in", nil, "give a buffer or a texture its contents, or a sampler its settings, as `NAME=DATA`")
			flags.StringArrayVar(&c.size, "size", nil, "give a runtime-sized array its length, as `NAME=ELEMENTS`, or a texture its size, as NAME=640x480 or NAME=64x64x8")
			flags.StringArrayVar(&c.format, "format", nil, "give a texture its format where the shader does not, as `NAME=FORMAT`")
			flags.StringArrayVar(&c.out, "out", nil, "write a buffer or a texture to a file, as `NAME=FILE`")
			c.declare(flags)
			c.link.declare(flags)
			c.declareChecked(flags)
			c.profile.declare(flags)
			declarePrintLimit(flags, &c.printBytes)
			flags.Func("timeout", "stop waiting for the device after `D`, such as 500ms or 2m; 0 is never (default 30s)", durationFlag(&c.timeout))
			return c.run
		},
	})
}

type runCommand struct {
	compileFlags
	threads, groups *[3]uint32
	in, size, out   []string
	format          []string
	timeout         time.Duration
	printBytes      int64 // 0 for the default
	profile         profileFlags
}

func gridFlag(grid **[3]uint32) func(string) error {
	return func(text string) error {
		*grid = &[3]uint32{1, 1, 1}
		for axis, part := range splitAxes(text) {
			n, err := strconv.ParseUint(strings.TrimSpace(part), 10, 32)
			if err != nil || axis > 2 || strings.HasPrefix(strings.ToLower(text), "0x") { // 0x10 would be no invocations
				return errors.New("it takes one to three whole numbers below 2^32, as in 1024 or 640,480")
			}
			(*grid)[axis] = uint32(n)
		}
		return nil
	}
}

// splitAxes takes both 640,480 and 640x480 apart.
func splitAxes(text string) []string {
	return strings.Split(strings.NewReplacer("X", ",", "x", ",", "×", ",").Replace(text), ",")
}

func durationFlag(duration *time.Duration) func(string) error {
	return func(text string) (err error) {
		if *duration, err = time.ParseDuration(text); err != nil || *duration < 0 {
			return errors.New("it takes a time with its unit, as in 500ms, 10s or 2m")
		}
		return nil
	}
}

func declarePrintLimit(flags *pflag.FlagSet, bytes *int64) {
	const mostMiB = 32 // an eighth of the default staging limit
	flags.Func("print-limit", "give debugPrintf a buffer of `N` MiB, from 1 to 32 (default 1)", func(text string) error {
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil || n < 1 || n > mostMiB {
			return fmt.Errorf("it takes a whole number of MiB, from 1 to %d", mostMiB)
		}
		*bytes = n << 20
		return nil
	})
}

func (c *runCommand) run(ctx context.Context, inv *invocation, args []string) error {
	path, err := oneFile(args)
	if err != nil {
		return err
	}
	flags, err := parseDataFlags(c.in, c.size, c.format, c.out)
	if err != nil {
		return err
	}
	prog, err := c.load(inv, path)
	if err != nil {
		return err
	}
	ports := prog.ports()
	flags.ignore(inv, prog.unused())
	if err := flags.match(ports); err != nil {
		return err
	}
	for _, output := range flags.out {
		if err := errors.Join(refuseOverwrite(output, path), checkWritable(output)); err != nil {
			return err
		}
	}
	if err := c.profile.check(path, flags); err != nil {
		return err
	}
	data, err := flags.read(inv, ports)
	if err != nil {
		return err
	}
	results, err := c.execute(ctx, inv, prog, data)
	if err != nil {
		return err
	}
	return flags.write(ctx, inv, ports, results)
}

func (c *runCommand) load(inv *invocation, path string) (prog program, err error) {
	if c.threads != nil && c.groups != nil {
		return nil, usagef("--threads and --groups do not go together")
	}
	request := runRequest{path: path, threads: c.threads, groups: c.groups}
	if request.options, err = c.options(path); err != nil {
		return nil, err
	}
	if request.contents, err = inv.readFile(path); err != nil {
		return nil, err
	}
	for _, format := range programFormats {
		if format.matches(request.contents) {
			return format.load(inv, request)
		}
	}
	return loadShader(inv, request)
}

func (c *runCommand) execute(ctx context.Context, inv *invocation, prog program, data values) (values, error) {
	defer inv.startProgress("running").stop()
	inv.setTimeout(c.timeout)
	inv.setPrintLimit(c.printBytes)
	results, err := c.profile.run(ctx, inv, prog, data)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("timed out after %v waiting for the kernel to compile and run. "+
			"Fix: raise --timeout if the shader is large, or find a loop that never ends with --checked", c.timeout)
	}
	return results, err
}
