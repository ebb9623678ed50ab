package vksim

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/vkcompute/vkcompute/vk"
)

// slowFence outlasts any poll, so that every wait takes the blocking path.
const slowFence = 500 * time.Microsecond

var profiles = map[string]Hardware{
	"separate-memory":  {SeparateMemory: true},
	"non-coherent":     {NonCoherent: true},
	"coarse-alignment": {CoarseAlignment: true},
	"minimum-limits":   {MinimumLimits: true},
	"no-extensions":    {Vulkan11: true, NoExtensions: true},
	"no-timestamps":    {NoTimestamps: true},
	"slow-fences":      {FenceDelay: slowFence},
	"all": {
		SeparateMemory: true, NonCoherent: true, CoarseAlignment: true, MinimumLimits: true,
		Vulkan11: true, NoExtensions: true, NoTimestamps: true, FenceDelay: slowFence,
	},
}

// Profiles returns the names that Profile accepts, besides the empty one.
func Profiles() []string { return slices.Sorted(maps.Keys(profiles)) }

// Profile returns a loader for the simulated hardware of that name, or the system's loader for "".
func Profile(name string) (vk.Loader, error) { return ProfileOver(vk.Load, name) }

// ProfileOver is Profile with another loader in place of the system's.
func ProfileOver(driver vk.Loader, name string) (vk.Loader, error) {
	if name == "" {
		return driver, nil
	}
	hardware, ok := profiles[name]
	if !ok {
		return nil, fmt.Errorf("no hardware profile is named %q. Fix: use one of %s", name, strings.Join(Profiles(), ", "))
	}
	return Over(driver, hardware), nil
}
