package vkbeam

import (
	"context"
	"fmt"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/materializer"
	"github.com/vkcompute/vkcompute/resident"
)

// A kernel is a plan that is ready on one device. It fills a part's output, and is safe for concurrent use.
// If it works in place, the output holds the elements, and input is nil.
type kernel func(ctx context.Context, p part, input *resident.Buffer[byte]) error

func (p *plan) newKernel(ctx context.Context, device *vkcompute.Device) (k kernel, err error) {
	tables := map[string]*resident.Buffer[byte]{}
	defer func() {
		if err != nil {
			for _, table := range tables {
				_ = table.Free() // it fails only if the device has taken the buffer with it
			}
		}
	}()
	for _, s := range p.Shared {
		if s.IsResident {
			table, err := resident.From(ctx, device, s.Data)
			if err != nil {
				return nil, err
			}
			tables[s.Name] = table
		}
	}
	if p.Format == artifactFormat {
		return p.materialize(device, tables)
	}
	return p.compile(ctx, device, tables)
}

func (p *plan) compile(ctx context.Context, device *vkcompute.Device, tables map[string]*resident.Buffer[byte]) (kernel, error) {
	var compiled *vkcompute.Kernel
	var err error
	if options := vkcompute.WithCompilerOptions(p.Options); p.Format == spirvFormat {
		compiled, err = device.LoadContext(ctx, p.Code, options)
	} else {
		compiled, err = device.CompileContext(ctx, string(p.Code), options)
	}
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, part part, input *resident.Buffer[byte]) error {
		args := []vkcompute.Arg{vkcompute.InOut(p.Output, part.output)}
		if !p.isInPlace() {
			args = []vkcompute.Arg{vkcompute.Resident(p.Input, input), vkcompute.Out(p.Output, part.output)}
		}
		if p.HasSpans {
			args = append(args, vkcompute.In(spansName, spanData(part.spans)))
		}
		for _, s := range p.Shared {
			if s.IsResident {
				args = append(args, vkcompute.Resident(s.Name, tables[s.Name]))
			} else {
				args = append(args, vkcompute.In(s.Name, s.Data))
			}
		}
		return compiled.Run(ctx, vkcompute.Groups(p.groups(part)), args...)
	}, nil
}

func (p *plan) materialize(device *vkcompute.Device, tables map[string]*resident.Buffer[byte]) (kernel, error) {
	instance, err := materializer.Load(device, p.Code)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, part part, input *resident.Buffer[byte]) error {
		bindings := instance.NewBindings().SkipTiming().Collect(p.Output, materializer.Host(part.output))
		if p.isInPlace() {
			bindings.Set(p.Input, materializer.Host(part.output))
		} else {
			bindings.Set(p.Input, materializer.Resident(input))
		}
		if p.HasSpans {
			bindings.Set(spansName, materializer.Host(spanData(part.spans)))
		}
		for _, s := range p.Shared {
			if s.IsResident {
				bindings.Set(s.Name, materializer.Resident(tables[s.Name]))
			} else {
				bindings.Set(s.Name, materializer.Host(s.Data))
			}
		}
		if !p.HasOwnGrids {
			bindings.SetGroups(uint32(max(p.groups(part), 1)), 1, 1)
		}
		completion, err := instance.Run(ctx, bindings)
		if err != nil {
			return err
		}
		// Only a run shows what an output takes its length from.
		if size := len(completion.Outputs[p.Output]) + len(completion.Retained[p.Output]); size != len(part.output) {
			return mistake(p.Output, fmt.Sprintf("the artifact made it %d bytes long, and the results take %d", size, len(part.output)),
				"have its count_from name the input, or spans for one result of each slice")
		}
		return nil
	}, nil
}

func (p *plan) groups(part part) int {
	switch p.Grid {
	case GroupPerElement:
		return part.elements
	case ThreadPerEntry:
		return roundUp(part.entries, p.GroupWidth) / p.GroupWidth
	}
	return roundUp(part.elements, p.GroupWidth) / p.GroupWidth
}

func spanData(spans []span) []byte {
	return sliceBytes(&spans, spanBytes)
}
