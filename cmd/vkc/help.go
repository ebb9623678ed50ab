package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/pflag"
)

const helpWidth = 110

func (inv *invocation) help(args []string) error {
	if len(args) == 0 || args[0] == "help" || args[0] == "version" || strings.HasPrefix(args[0], "-") {
		inv.printf("%s", overview())
		return nil
	}
	c, err := findCommand(args[0])
	if err != nil {
		return err
	}
	flags, _ := c.flagSet(inv)
	inv.printf("%s", c.help(flags))
	return nil
}

func overview() string {
	var text strings.Builder
	text.WriteString("vkc checks, compiles, runs and tests WGSL compute shaders on Vulkan.\n\n" +
		"Usage:\n  vkc COMMAND [FLAGS] [FILES]\n\nCommands:\n")
	for _, c := range commands {
		fmt.Fprintf(&text, "  %-8s  %s\n", c.name, c.summary)
	}
	text.WriteString(`  version   Print the version
  help      Explain a command, as in: vkc help run

Example:
  vkc run add.wgsl --threads 3 --in a=1,2,3 --in b=10,20,30 --size sum=3

Exit status: 0 success, 1 failure, 2 wrong usage, 3 trap.
`)
	return text.String()
}

func (c *command) usageLine() string { return strings.TrimSpace("vkc " + c.name + " " + c.synopsis) }

func (c *command) help(flags *pflag.FlagSet) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s.\n\nUsage:\n  %s\n", c.summary, c.usageLine())
	if c.details != "" {
		fmt.Fprintf(&text, "\n%s\n", strings.TrimSpace(c.details))
	}
	if flags.HasAvailableFlags() {
		fmt.Fprintf(&text, "\nFlags:\n%s", flags.FlagUsagesWrapped(helpWidth))
	}
	fmt.Fprintf(&text, "\nExamples:\n  %s\n", strings.Join(c.examples, "\n  "))
	return text.String()
}

func version() string {
	module := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		module = info.Main.Version
	}
	return fmt.Sprintf("%s %s %s/%s", module, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
