package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/vkcompute/vkcompute/internal/override"
	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/internal/tile"
	"github.com/vkcompute/vkcompute/spirv"
)

// inspectShader describes the chosen entry point of WGSL or SPIR-V, or else each of them.
func inspectShader(inv *invocation, code []byte, options spirv.Options) error {
	entries := []string{options.Entry}
	if options.Entry == "" {
		// If there are none, or the whole file is at fault, describing "" gives the error once.
		all, err := spirv.Entries(code, options)
		if err == nil && !isSPIRV(code) {
			_, err = spirv.Check(string(code), options)
		}
		if err == nil && len(all) > 0 {
			entries = all
		}
	}
	var result error
	for i, entry := range entries {
		if i > 0 {
			inv.printf("\n")
		}
		options.Entry = entry
		table := tabwriter.NewWriter(inv, 0, 0, 2, ' ', 0)
		refusal := describeEntry(inv, table, code, options)
		if err := table.Flush(); err != nil {
			return err
		}
		if refusal != nil {
			inv.showError(fmt.Errorf("%s: %w", options.File, refusal))
			result = errReported
		}
	}
	return result
}

func describeEntry(inv *invocation, table io.Writer, code []byte, options spirv.Options) error {
	constants, err := spirv.Overrides(code, options)
	if err != nil {
		return err
	}
	fmt.Fprintf(table, "entry %s\n", shown(options.Entry))
	values := override.Merge(options.Constants, options.Integers)
	values, assumed := describeConstants(table, constants, values)
	options.Constants, options.Integers = override.Split(values)

	module, err := inv.compile(code, options)
	if len(assumed) > 0 {
		names := strings.Join(assumed, ", ")
		if err != nil {
			return fmt.Errorf("the rest cannot be shown with 1 for %s. Fix: give values with --set\n%s", names, err.Error())
		}
		fmt.Fprintf(table, "\nWhat follows takes %s to be 1.\n", names)
	}
	if err != nil {
		return err
	}
	describeNeeds(table, module)
	describeBindings(table, module.Bindings)
	if unused := module.UnusedHandles; len(unused) > 0 {
		fmt.Fprintf(table, "\nUnused textures and samplers: %s\n", shown(strings.Join(unused, ", ")))
	}
	return nil
}

// describeConstants returns the given values, with 1 for each constant that lacks one, and the names of those.
func describeConstants(table io.Writer, constants []spirv.Override, given map[string]override.Value) (values map[string]override.Value, assumed []string) {
	if values = given; values == nil {
		values = map[string]override.Value{}
	}
	if len(constants) > 0 {
		fmt.Fprintf(table, "\nCONSTANT\tID\tTYPE\tVALUE\n")
	}
	for _, c := range constants {
		id, text := "-", cmp.Or(c.Default, "computed")
		value, isSet := given[c.Name]
		if c.ID >= 0 {
			if id = strconv.Itoa(c.ID); !isSet {
				value, isSet = given[id]
			}
		}
		if isSet {
			text = value.String() + " (set)"
		} else if c.Required {
			text, values[c.Name], assumed = "must be set", override.Float(1), append(assumed, shown(c.Name))
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", shown(c.Name), id, c.Type, text)
	}
	return values, assumed
}

func describeNeeds(table io.Writer, module *spirv.Module) {
	fmt.Fprintf(table, "\nworkgroup size\t%s\nworkgroup bytes\t%d\n", axes(module.WorkgroupSize), module.WorkgroupBytes)
	if size := shaderfeature.RequiredSubgroupSize(module.Code); size != 0 {
		fmt.Fprintf(table, "subgroup size\t%d\n", size)
	}
	needs := shaderfeature.Missing(module.Code, 0)
	if module.Features&spirv.SubgroupExtendedTypes != 0 {
		needs |= shaderfeature.SubgroupExtendedTypes
	}
	fmt.Fprintf(table, "features\t%s\n", cmp.Or(strings.Join(needs.Names(), ", "), "none"))
	for _, t := range tile.NeedsOf(module.Code).Types {
		fmt.Fprintf(table, "subgroup matrix\t%s\n", t)
	}
	if modes := shaderfeature.MissingFloatModes(module.Code, shaderfeature.FloatModes{}); modes != "" {
		fmt.Fprintf(table, "float modes\t%s\n", modes)
	}
}

func describeBindings(table io.Writer, bindings []spirv.Binding) {
	if len(bindings) > 0 {
		fmt.Fprintf(table, "\nBINDING\tSLOT\tSPACE\tUSE\tTYPE\n")
	}
	for _, b := range bindings {
		slot, space := fmt.Sprintf("%d/%d", b.Slot.Group, b.Slot.Binding), "storage"
		switch b.Space {
		case spirv.Uniform:
			space = "uniform"
		case spirv.PushConstant:
			slot, space = "-", "push"
		case spirv.Handle:
			space = "handle"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", shown(b.Name), slot, space, describeUsage(b.Usage), shown(b.Type.Name))
		// The members are what a host has to lay out.
		record := b.Type
		if record.Kind == spirv.Array {
			record = record.Elem
		}
		for _, field := range record.Fields {
			fmt.Fprintf(table, "  .%s\t\t\t\t%s at byte %d\n", shown(field.Name), shown(field.Type.Name), field.Offset)
		}
	}
}

func describeUsage(usage spirv.Usage) string {
	switch {
	case usage&spirv.Atomics != 0:
		return "atomic"
	case usage&spirv.Reads != 0 && usage&spirv.Writes != 0:
		return "read, write"
	case usage&spirv.Writes != 0:
		return "write"
	case usage&spirv.Reads != 0:
		return "read"
	case usage != 0:
		return "length"
	}
	return "unused"
}
