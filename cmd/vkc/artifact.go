package main

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/materializer"
	"github.com/vkcompute/vkcompute/spirv"
)

func init() {
	programFormats = append(programFormats, programFormat{matches: materializer.IsArtifact, load: loadArtifact})
}

// artifactProgram is the [program] of an artifact.
type artifactProgram struct {
	artifact *materializer.Artifact
	values   []port
	// groups replaces the grid of every module, unless it is nil.
	groups *[3]uint32
}

func loadArtifact(inv *invocation, request runRequest) (program, error) {
	file := request.options.File
	if o := request.options; o.Entry != "" || o.Constants != nil || o.Integers != nil || o.Checked || o.Precise {
		return nil, usagef("--entry, --set, --precise and --checked need a shader, and %s is an artifact. Fix: put them in its manifest", file)
	}
	if links(request.options) {
		return nil, usagef("--package and --define need a shader, and %s is an artifact. Fix: give them to vkc pack", file)
	}
	if request.options.Races {
		inv.deviceOptions = append(inv.deviceOptions, vkcompute.WithKernelOptions(vkcompute.WithRaceChecks()))
	}
	if request.options.Finite {
		inv.deviceOptions = append(inv.deviceOptions, vkcompute.WithKernelOptions(vkcompute.WithFiniteChecks()))
	}
	artifact, err := materializer.Decode(request.contents)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	p, modules := &artifactProgram{artifact: artifact, groups: request.groups}, artifact.Modules()
	if request.threads != nil {
		if p.groups, err = groupsFor(*request.threads, modules); err != nil {
			return nil, err
		}
	}
	ranges := map[string]*[2]uint64{}
	for _, module := range modules {
		for _, buffer := range module.Buffers {
			if buffer.Writes {
				ranges[buffer.Value] = buffer.Range
			}
		}
	}
	for _, value := range artifact.Values() {
		layout, err := artifact.Layout(value.Name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		output := value.Lifetime == materializer.Output || value.Lifetime == materializer.Retained
		if !output && !value.Required {
			continue
		}
		p.values = append(p.values, port{name: value.Name, layout: layout, outputLayout: layoutOfRange(layout, ranges[value.Name]),
			output: output, needsData: value.Required && !output, needsSize: value.Required && value.Size == 0})
	}
	return p, nil
}

// groupsFor rounds a number of invocations up to workgroups. One grid serves all modules, so they must agree.
func groupsFor(threads [3]uint32, modules []materializer.Module) (*[3]uint32, error) {
	size := modules[0].WorkgroupSize
	if slices.ContainsFunc(modules, func(m materializer.Module) bool { return m.WorkgroupSize != size }) {
		return nil, usagef("--threads needs modules of one workgroup size. Fix: give --groups, or no grid")
	}
	var groups [3]uint32
	for axis, count := range threads {
		groups[axis] = uint32((uint64(count) + uint64(size[axis]) - 1) / uint64(size[axis]))
	}
	return &groups, nil
}

// layoutOfRange describes a part of a value: as elements if it holds whole ones of an array, and otherwise as bytes.
func layoutOfRange(whole *spirv.Type, part *[2]uint64) *spirv.Type {
	if part == nil {
		return whole
	}
	element, stride := whole.Elem, whole.Stride
	if whole.Kind != spirv.Array || part[0]%uint64(stride) != 0 || part[1]%uint64(stride) != 0 {
		element, stride = &spirv.Type{Kind: spirv.Uint, Name: "u8", Size: 1, Align: 1}, 1
	}
	return &spirv.Type{Kind: spirv.Array, Name: "array<" + element.Name + ">", Align: element.Align, Elem: element, Stride: stride}
}

func (p *artifactProgram) ports() []port { return p.values }

func (p *artifactProgram) unused() []string { return nil }

func (p *artifactProgram) run(ctx context.Context, inv *invocation, data values) (values, error) {
	bindings := p.artifact.NewBindings()
	if p.groups != nil {
		bindings.SetGroups(p.groups[0], p.groups[1], p.groups[2])
	}
	for _, value := range p.artifact.Values() {
		first, given := data[value.Name]
		contents := first.bytes
		if value.Required {
			bindings.Set(value.Name, materializer.Host(contents))
		} else if given && (int64(len(contents)) != value.Size || slices.ContainsFunc(contents, func(b byte) bool { return b != 0 })) {
			return nil, usagef("the artifact sizes and clears its output %s itself. Fix: give it no --in and no --size", value.Name)
		}
	}
	device, err := inv.openDevice(ctx)
	if err != nil {
		return nil, err
	}
	instance, err := p.artifact.Materialize(device)
	if err != nil {
		return nil, err
	}
	defer instance.Close()
	completion, err := instance.Run(ctx, bindings)
	if err != nil {
		return nil, err
	}
	maps.Copy(completion.Outputs, completion.Retained)
	results := values{}
	for name, contents := range completion.Outputs {
		results[name] = value{bytes: contents}
	}
	return results, nil
}
