package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/shaderfeature"
	"github.com/vkcompute/vkcompute/vk"
)

func init() {
	register(&command{
		name:       "devices",
		rank:       10,
		summary:    "List the Vulkan devices, with their features and limits",
		synopsis:   "[--json]",
		details:    "The device that other commands would use is marked. Pick another with --device or VKC_DEVICE.",
		examples:   []string{"vkc devices", "vkc devices --json"},
		usesDevice: true,
		setup: func(flags *pflag.FlagSet) action {
			asJSON := flags.Bool("json", false, "print a JSON list")
			return func(_ context.Context, inv *invocation, args []string) error {
				if len(args) > 0 {
					return usagef("devices takes no argument, and got %q", args[0])
				}
				return listDevices(inv, *asJSON)
			}
		},
	})
}

// deviceReport is the JSON form of a device. Scripts read it, so it does not follow changes to [vk.Adapter].
type deviceReport struct {
	Index    int      `json:"index"`
	Name     string   `json:"name"`
	Type     string   `json:"type"`
	Selected bool     `json:"selected"`
	VendorID uint32   `json:"vendor_id"`
	DeviceID uint32   `json:"device_id"`
	Driver   string   `json:"driver"`
	Vulkan   string   `json:"vulkan"`
	Features []string `json:"features"`
	// ShaderFeatures has the Vulkan features behind Features, and those of groups that the device has only in part.
	ShaderFeatures []string            `json:"shader_features"`
	MatrixShapes   []matrixShapeReport `json:"matrix_shapes"`
	Limits         map[string]any      `json:"limits"`
}

type matrixShapeReport struct {
	M      uint32             `json:"m"`
	N      uint32             `json:"n"`
	K      uint32             `json:"k"`
	Input  vk.MatrixComponent `json:"input"`
	Result vk.MatrixComponent `json:"result"`
}

func matrixShapesOf(a vk.Adapter) []matrixShapeReport {
	shapes := []matrixShapeReport{}
	for _, s := range a.MatrixShapes() {
		shapes = append(shapes, matrixShapeReport{s.M, s.N, s.K, s.Input, s.Result})
	}
	return shapes
}

type named[T any] struct {
	name  string
	value T
}

func featuresOf(a vk.Adapter) []string {
	f, features := a.Features, []string{}
	for _, feature := range []named[bool]{
		{"f16", f.Float16}, {"f64", f.Float64}, {"i64", f.Int64}, {"i64_atomics", f.Int64Atomics}, {"i16", f.Int16}, {"i8", f.Int8},
		{"subgroups", f.Subgroups}, {"subgroup_extended_types", f.SubgroupExtendedTypes},
		{"subgroup_size_control", f.SubgroupSizeControl}, {"subgroup_matrix", len(a.MatrixShapes()) > 0},
		{"timestamps", f.Timestamps}, {"robust_buffers", f.Robustness2},
	} {
		if feature.value {
			features = append(features, feature.name)
		}
	}
	return features
}

// partsOfGroups gives what a device offers of the groups that featuresOf leaves out for being incomplete.
func partsOfGroups(offered shaderfeature.Set) (parts shaderfeature.Set) {
	for _, group := range []shaderfeature.Set{shaderfeature.F16, shaderfeature.I8, shaderfeature.Atomics64, shaderfeature.Subgroups} {
		if !offered.Has(group) {
			parts |= offered & group
		}
	}
	return parts
}

func limitsOf(l vk.Limits) []named[any] {
	return []named[any]{
		{"max_workgroup_size", l.MaxComputeWorkGroupSize},
		{"max_workgroup_invocations", l.MaxComputeWorkGroupInvocations},
		{"max_workgroup_bytes", l.MaxComputeSharedMemorySize},
		{"max_workgroup_count", l.MaxComputeWorkGroupCount},
		{"subgroup_size", l.SubgroupSize},
		{"max_storage_binding_bytes", l.MaxStorageBufferRange},
		{"max_uniform_binding_bytes", l.MaxUniformBufferRange},
		{"max_push_constant_bytes", l.MaxPushConstantsSize},
		{"max_buffer_bytes", l.MaxBufferSize},
		{"max_storage_bindings", l.MaxPerStageDescriptorStorageBuffers},
		{"max_uniform_bindings", l.MaxPerStageDescriptorUniformBuffers},
		{"max_groups", l.MaxBoundDescriptorSets},
		{"max_texture_side_1d", l.MaxImageDimension1D},
		{"max_texture_side_2d", l.MaxImageDimension2D},
		{"max_texture_side_3d", l.MaxImageDimension3D},
		{"max_texture_side_cube", l.MaxImageDimensionCube},
		{"max_texture_layers", l.MaxImageArrayLayers},
		{"max_sampled_textures", l.MaxPerStageDescriptorSampledImages},
		{"max_storage_textures", l.MaxPerStageDescriptorStorageImages},
		{"max_samplers", l.MaxPerStageDescriptorSamplers},
	}
}

func listDevices(inv *invocation, asJSON bool) error {
	adapters, err := vkcompute.Devices(inv.deviceOptions...)
	if err != nil {
		return err
	}
	// Only opening shows which device is chosen, and that it works. The list is wanted most when that fails.
	selected := -1
	device, openErr := inv.openQuietly()
	if openErr == nil {
		selected = device.Adapter().Index
	}
	reports := []deviceReport{}
	for _, a := range adapters {
		report := deviceReport{
			Index: a.Index, Name: a.Name, Type: a.Type.String(), Selected: a.Index == selected, VendorID: a.VendorID, DeviceID: a.DeviceID,
			Driver: strings.TrimSpace(a.DriverName + " " + a.DriverInfo), Vulkan: a.APIVersion.String(),
			Features: featuresOf(a), ShaderFeatures: shaderfeature.Of(a).Names(), MatrixShapes: matrixShapesOf(a), Limits: map[string]any{},
		}
		for _, limit := range limitsOf(a.Limits) {
			report.Limits[limit.name] = limit.value
		}
		if reports = append(reports, report); !asJSON {
			printDevice(inv, a, report)
		}
	}
	if asJSON {
		encoder := json.NewEncoder(inv)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(reports); err != nil {
			return fmt.Errorf("cannot write the results: %w", err)
		}
	}
	return openErr
}

func printDevice(inv *invocation, adapter vk.Adapter, report deviceReport) {
	mark := ""
	if report.Selected {
		mark = " [selected]"
	}
	inv.printf("%s%s\n", adapter, mark)
	rows := []named[any]{{"driver", report.Driver}, {"features", strings.Join(report.Features, " ")}}
	if parts := partsOfGroups(shaderfeature.Of(adapter)); parts != 0 {
		rows = append(rows, named[any]{"partial_features", strings.Join(parts.Names(), " ")})
	}
	for _, shape := range adapter.MatrixShapes() {
		rows = append(rows, named[any]{"matrix_shape", shape})
	}
	for _, row := range append(rows, limitsOf(adapter.Limits)...) {
		inv.printf("   %-26s %v\n", row.name, row.value)
	}
}
