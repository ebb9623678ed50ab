package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/pflag"

	"github.com/vkcompute/vkcompute/materializer"
)

func init() {
	register(&command{
		name:     "inspect",
		rank:     90,
		summary:  "Verify an artifact and show its values and modules",
		synopsis: "FILE [--wgsl MODULE]",
		details:  "FILE comes from vkc pack, or is a vyre envelope or a bare target module. Needs no Vulkan.",
		examples: []string{"vkc inspect add.vkc", "vkc inspect add.vkc --wgsl 0"},
		setup: func(flags *pflag.FlagSet) action {
			module := flags.Uint("wgsl", 0, "print only the source of this `MODULE`, counting from 0")
			return func(_ context.Context, inv *invocation, args []string) error {
				if !flags.Changed("wgsl") {
					return inspect(inv, args, nil)
				}
				return inspect(inv, args, module)
			}
		},
	})
}

func inspect(inv *invocation, args []string, sourceOf *uint) error {
	path, err := oneFile(args)
	if err != nil {
		return err
	}
	contents, err := inv.readFile(path)
	if err != nil {
		return err
	}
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
	axes := func(size [3]uint32) string { return fmt.Sprintf("%d,%d,%d", size[0], size[1], size[2]) }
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
	for _, name := range slices.Sorted(maps.Keys(module.Constants)) {
		fmt.Fprintf(table, "  constant\t%s = %v\n", shown(name), module.Constants[name])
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

// shown quotes a name from a file if it has characters that would upset the table or the terminal.
func shown(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(name)
	}
	return name
}
