package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vkcompute/vkcompute/internal/override"
	"github.com/vkcompute/vkcompute/spirv"
)

// assignment is the value of a NAME=VALUE flag.
type assignment struct{ name, value string }

// parseAssignments splits the values of a flag whose argument is spelt as form.
func parseAssignments(flag, form string, values []string) ([]assignment, error) {
	var list []assignment
	seen := map[string]bool{}
	for _, text := range values {
		name, value, ok := strings.Cut(text, "=")
		if name = strings.TrimSpace(name); !ok || name == "" {
			return nil, usagef("%s takes %s, not %q", flag, form, text)
		}
		if seen[name] {
			return nil, usagef("%s names %s twice", flag, name)
		}
		seen[name] = true
		list = append(list, assignment{name, value})
	}
	return list, nil
}

// compileFlags are the flags of every command that compiles an entry point.
type compileFlags struct {
	link    linkFlags
	entry   string
	set     []string
	precise bool
	checked bool
	finite  bool
	races   bool
	budget  uint32
}

// declare leaves out the flags of link, as gen's --package has a second meaning.
func (c *compileFlags) declare(flags *pflag.FlagSet) {
	flags.StringVar(&c.entry, "entry", "", "use the compute entry point `NAME`; needed if there are several")
	flags.StringArrayVar(&c.set, "set", nil, "give an override or a specialisation constant its value, as `NAME=VALUE`; NAME may be its id")
	flags.BoolVar(&c.precise, "precise", false, "keep float arithmetic as written, and make pow, exp, log, sin and the like follow Go's math")
}

func (c *compileFlags) declareChecked(flags *pflag.FlagSet) {
	flags.BoolVar(&c.checked, "checked", false, "trap on a bad index, a zero divisor or a loop past its budget")
	flags.Uint32Var(&c.budget, "loop-budget", 0, "with --checked, allow a loop `N` passes (default 16777216)")
	flags.BoolVar(&c.finite, "finite", false, "trap where a NaN is loaded or made, or an infinity is made from finite operands")
	flags.BoolVar(&c.races, "races", false, "trap on a data race in workgroup or storage memory")
}

func (c *compileFlags) options(path string) (spirv.Options, error) {
	options, err := c.link.options(path, displayName(path))
	if err != nil {
		return options, err
	}
	options.Entry, options.Precise, options.Checked, options.LoopBudget = c.entry, c.precise, c.checked, c.budget
	options.Finite, options.Races = c.finite, c.races
	if c.budget != 0 && !c.checked {
		return options, usagef("--loop-budget needs --checked")
	}
	assignments, err := parseAssignments("--set", "NAME=VALUE", c.set)
	values := map[string]override.Value{}
	for _, set := range assignments {
		if values[set.name], err = override.Parse(set.value); err != nil {
			return options, usagef("--set %s: %v", set.name, err)
		}
	}
	options.Constants, options.Integers = override.Split(values)
	return options, err
}

func displayName(path string) string {
	if path == standardStream {
		return "<stdin>"
	}
	return path
}

// readWGSL reads a file that must be WGSL.
func (inv *invocation) readWGSL(path string) (string, error) {
	contents, err := inv.readFile(path)
	if err == nil && isSPIRV(contents) {
		err = fmt.Errorf("%s is SPIR-V, and this command takes WGSL", displayName(path))
	}
	return string(contents), err
}

func isSPIRV(contents []byte) bool {
	magic := string(contents[:min(len(contents), 4)])
	return magic == "\x03\x02\x23\x07" || magic == "\x07\x23\x02\x03"
}

func (inv *invocation) showDiagnostics(diagnostics []spirv.Diagnostic) {
	for _, diagnostic := range diagnostics {
		inv.notef("%s\n", diagnostic)
	}
}

// showError prints err. The compiler's diagnostics stand bare, in the form that editors know.
func (inv *invocation) showError(err error) {
	if refusal, ok := errors.AsType[*spirv.Error](err); ok {
		inv.showDiagnostics(refusal.Diagnostics)
		return
	}
	inv.notef("vkc: %v\n", err)
}
