package main

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/pflag"

	"github.com/vkcompute/vkcompute/internal/override"
	"github.com/vkcompute/vkcompute/materializer"
)

func init() {
	register(&command{
		name:     "inspect",
		rank:     90,
		summary:  "Show what a shader or an artifact takes and needs",
		synopsis: "FILE [--entry NAME] [--set NAME=VALUE]... [--package NAME=DIR]... [--define NAME[=VALUE]]... [--wgsl MODULE]",
		details: `For WGSL or SPIR-V, shows each entry point's constants, sizes, bindings and Vulkan features.
An artifact is verified first. It may come from vkc pack or from vyre's compiler. Needs no Vulkan.`,
		examples: []string{"vkc inspect add.wgsl", "vkc inspect add.vkc", "vkc inspect add.vkc --wgsl 0"},
		setup: func(flags *pflag.FlagSet) action {
			c := inspectCommand{flags: flags}
			c.declare(flags)
			c.link.declare(flags)
			flags.UintVar(&c.sourceOf, "wgsl", 0, "print only the source of this `MODULE` of an artifact, counting from 0")
			return c.run
		},
	})
}

type inspectCommand struct {
	compileFlags
	flags    *pflag.FlagSet
	sourceOf uint
}

func (c *inspectCommand) run(_ context.Context, inv *invocation, args []string) error {
	path, err := oneFile(args)
	if err != nil {
		return err
	}
	contents, err := inv.readFile(path)
	if err != nil {
		return err
	}
	options, err := c.options(path)
	shader := isSPIRV(contents) || isWGSL(path, contents)
	switch {
	case err != nil:
		return err
	case shader && c.flags.Changed("wgsl"):
		return usagef("--wgsl needs an artifact, and %s is a shader", options.File)
	case isSPIRV(contents) && (c.precise || links(options)):
		return usagef("--precise, --package and --define need WGSL, and %s is SPIR-V", options.File)
	case shader:
		return inspectShader(inv, contents, options)
	case c.entry != "" || c.set != nil || c.precise || links(options):
		return usagef("--entry, --set, --precise, --package and --define need a shader, and %s is none", options.File)
	case c.flags.Changed("wgsl"):
		return inspectArtifact(inv, path, contents, &c.sourceOf)
	}
	return inspectArtifact(inv, path, contents, nil)
}

// isWGSL goes by the file's name, or else by its text. An artifact holds WGSL too, but is binary or JSON.
func isWGSL(path string, contents []byte) bool {
	if extension := strings.ToLower(filepath.Ext(path)); extension == ".wgsl" || extension == ".wesl" {
		return true
	}
	text := strings.TrimSpace(strings.TrimPrefix(string(contents), "\ufeff"))
	return strings.Contains(text, "@compute") && !strings.HasPrefix(text, "{") && !strings.Contains(text, "\x00")
}

func inspectArtifact(inv *invocation, path string, contents []byte, sourceOf *uint) error {
	artifact, err := materializer.Decode(contents)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	modules := artifact.Modules()
	if sourceOf != nil {
		if *sourceOf >= uint(len(modules)) {
			return usagef("there is no module %d: the last of %s is %d", *sourceOf, path, len(modules)-1)
		}
		inv.printf("%s", modules[*sourceOf].Source)
		return nil
	}
	table := tabwriter.NewWriter(inv, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "format\t%s\ndigest\t%s\n", artifact.Format(), artifact.Digest())
	if artifact.PayloadDigest() != artifact.Digest() {
		fmt.Fprintf(table, "payload\t%s\n", artifact.PayloadDigest())
	}
	fmt.Fprintf(table, "\nID\tVALUE\tLIFETIME\tBIND\tBYTES\tTYPE\n")
	for _, value := range artifact.Values() {
		size, bind := strconv.FormatInt(value.Size, 10), "optional"
		if value.Size == 0 {
			size = "runtime"
		}
		if value.Required {
			bind = "required"
		}
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\t%s\n", value.ID, shown(value.Name), value.Lifetime, bind, size, shown(value.Type))
	}
	for i, module := range modules {
		fmt.Fprintf(table, "\nmodule %d: %s, entry %s\n", i, shown(module.Name), shown(module.Entry))
		describeModule(table, module)
	}
	return table.Flush()
}

func describeModule(table *tabwriter.Writer, module materializer.Module) {
	grid := axes(module.Groups) + " groups"
	if module.ThreadsFrom != "" {
		grid = "a thread for each element of " + shown(module.ThreadsFrom)
	} else if module.Groups[0] == 0 {
		grid = "a thread for each word of the largest writable value"
	}
	fmt.Fprintf(table, "  workgroup\t%s\n  grid\t%s\n", axes(module.WorkgroupSize), grid)
	if module.Checked {
		fmt.Fprintf(table, "  mode\tchecked\n")
	}
	if module.Precise {
		fmt.Fprintf(table, "  mode\tprecise\n")
	}
	constants := override.Merge(module.Constants, module.Integers)
	for _, name := range slices.Sorted(maps.Keys(constants)) {
		fmt.Fprintf(table, "  constant\t%s = %s\n", shown(name), constants[name])
	}
	for _, buffer := range module.Buffers {
		use := "reads " + shown(buffer.Value)
		if buffer.Writes {
			use = "writes " + shown(buffer.Value)
		}
		if buffer.Range != nil {
			use += fmt.Sprintf(", of which bytes %d..%d are kept", buffer.Range[0], buffer.Range[1])
		}
		fmt.Fprintf(table, "  slot %d/%d\t%s\n", buffer.Slot.Group, buffer.Slot.Binding, use)
	}
	for i, tag := range module.TrapTags {
		fmt.Fprintf(table, "  trap %d\t%q\n", i+1, tag)
	}
}

func axes(size [3]uint32) string { return fmt.Sprintf("%d,%d,%d", size[0], size[1], size[2]) }

// shown quotes a name from a file if it has characters that would upset the table or the terminal.
func shown(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(name)
	}
	return name
}
