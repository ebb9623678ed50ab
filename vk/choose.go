package vk

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/internal/choice"
	"github.com/vkcompute/vkcompute/internal/remedy"
)

// preference lists the device types from worst to best.
var preference = []PhysicalDeviceType{
	PhysicalDeviceTypeCPU, PhysicalDeviceTypeOther, PhysicalDeviceTypeVirtualGPU,
	PhysicalDeviceTypeIntegratedGPU, PhysicalDeviceTypeDiscreteGPU,
}

// rank returns the candidates that config accepts, best first and in order among equals. It fails if there are none.
func rank(candidates []*candidate, config Config) ([]*candidate, error) {
	var accepted []*candidate
	var probed []string
	matched := false
	for _, c := range candidates {
		refusal := c.unusable
		if refusal == "" && config.RequireGPU && c.Type == PhysicalDeviceTypeCPU {
			refusal = "is not a GPU, and one is required"
		}
		probed = append(probed, strings.TrimSpace(c.String()+" "+refusal))
		if !choice.Matches(config.Selector, c.Index, c.Name) {
			continue
		}
		matched = true
		if refusal == "" {
			accepted = append(accepted, c)
		}
	}
	if len(accepted) > 0 {
		slices.SortStableFunc(accepted, func(a, b *candidate) int { return slices.Index(preference, b.Type) - slices.Index(preference, a.Type) })
		return accepted, nil
	}
	found := strings.Join(probed, "; ")
	switch {
	case !matched:
		return nil, remedy.Errorf("select one by its index or by a part of its name", "%w: %q matches none of [%s]", ErrNoDevice, config.Selector, found)
	case config.Selector != "":
		return nil, remedy.Errorf("select another device, or update its driver", "%w: %q selects nothing suitable among [%s]", ErrNoDevice, config.Selector, found)
	}
	return nil, remedy.Errorf("install or update your GPU's Vulkan driver", "%w among [%s]", ErrNoDevice, found)
}

// passedOver gives the reason for each GPU that is of no worse a type than the chosen adapter, and could not be opened.
func passedOver(candidates []*candidate, chosen *candidate, selector string) error {
	var reasons []error
	for _, c := range candidates {
		switch {
		case c.Type == PhysicalDeviceTypeCPU || !choice.Matches(selector, c.Index, c.Name) || slices.Index(preference, c.Type) < slices.Index(preference, chosen.Type):
		case c.failure != nil:
			reasons = append(reasons, fmt.Errorf("%s: %w", c.Name, c.failure))
		case c.unusable != "":
			reasons = append(reasons, fmt.Errorf("%s %s", c.Name, c.unusable))
		}
	}
	return errors.Join(reasons...)
}
