package vk

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// preference lists the device types from worst to best.
var preference = []PhysicalDeviceType{
	PhysicalDeviceTypeCPU, PhysicalDeviceTypeOther, PhysicalDeviceTypeVirtualGPU,
	PhysicalDeviceTypeIntegratedGPU, PhysicalDeviceTypeDiscreteGPU,
}

// choose returns the best candidate that config accepts; the first, among equals.
func choose(candidates []*candidate, config Config) (*candidate, error) {
	var best *candidate
	var probed []string
	matched := false
	for _, c := range candidates {
		refusal := c.unusable
		if refusal == "" && config.RequireGPU && c.Type == PhysicalDeviceTypeCPU {
			refusal = "is not a GPU, and one is required"
		}
		probed = append(probed, strings.TrimSpace(c.String()+" "+refusal))
		if !selects(config.Selector, c.Adapter) {
			continue
		}
		matched = true
		if refusal == "" && (best == nil || slices.Index(preference, c.Type) > slices.Index(preference, best.Type)) {
			best = c
		}
	}
	if best != nil {
		return best, nil
	}
	found := strings.Join(probed, "; ")
	switch {
	case !matched:
		return nil, fmt.Errorf("%w: %q matches none of [%s]. Fix: select one by its index or by a part of its name", ErrNoDevice, config.Selector, found)
	case config.Selector != "":
		return nil, fmt.Errorf("%w: %q selects nothing suitable among [%s]. Fix: select another device, or update its driver", ErrNoDevice, config.Selector, found)
	}
	return nil, fmt.Errorf("%w among [%s]. Fix: install or update your GPU's Vulkan driver", ErrNoDevice, found)
}

// selects takes a number of one or two digits as an index, so that "1" never picks "LLVM 15" but "4090" picks by name.
func selects(selector string, a Adapter) bool {
	selector = strings.TrimSpace(selector)
	if index, err := strconv.Atoi(selector); err == nil && len(selector) <= 2 {
		return index == a.Index
	}
	return strings.Contains(strings.ToLower(a.Name), strings.ToLower(selector))
}
