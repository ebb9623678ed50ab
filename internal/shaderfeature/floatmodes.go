package shaderfeature

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
)

// FloatModes holds the execution modes of SPV_KHR_float_controls that a device offers.
type FloatModes struct{ properties FloatProperties }

// FloatProperties is what a device says of its float controls. Each array is for 16, 32 and 64 bits.
type FloatProperties struct {
	DenormPreserve, DenormFlushToZero, SignedZeroInfNanPreserve, RoundingModeRTE, RoundingModeRTZ [3]bool
	// DenormTies and RoundingTies mark the widths that must all have the same mode of that kind.
	DenormTies, RoundingTies [3]bool
}

// Modes gives the modes that a device with these properties offers.
func (p FloatProperties) Modes() FloatModes { return FloatModes{p} }

const (
	// SPIR-V numbers both the modes and their capabilities in the order of floatModes.
	firstFloatMode, firstFloatCapability = spv.ModeDenormPreserve, uint32(spv.CapDenormPreserve)
)

const (
	denormPreserve = iota
	denormFlushToZero
	signedZeroInfNanPreserve
	roundingModeRTE
	roundingModeRTZ
)

var floatModes = [...]struct{ name, purpose string }{
	denormPreserve:           {"DenormPreserve", "denormals kept"},
	denormFlushToZero:        {"DenormFlushToZero", "denormals flushed to zero"},
	signedZeroInfNanPreserve: {"SignedZeroInfNanPreserve", "signed zeros, infinities and NaNs kept"},
	roundingModeRTE:          {"RoundingModeRTE", "rounding to nearest even"},
	roundingModeRTZ:          {"RoundingModeRTZ", "rounding towards zero"},
}

var floatWidths = []uint32{16, 32, 64}

// modeTable is indexed by mode, then by width.
type modeTable [len(floatModes)][3]bool

func (m FloatModes) table() modeTable {
	p := &m.properties
	return modeTable{p.DenormPreserve, p.DenormFlushToZero, p.SignedZeroInfNanPreserve, p.RoundingModeRTE, p.RoundingModeRTZ}
}

func propertyName(mode, width int) string {
	return fmt.Sprintf("shader%sFloat%d", floatModes[mode].name, floatWidths[width])
}

// Names lists the modes as Vulkan spells them.
func (m FloatModes) Names() []string {
	names := []string{}
	for mode, widths := range m.table() {
		for width, offered := range widths {
			if offered {
				names = append(names, propertyName(mode, width))
			}
		}
	}
	return names
}

// MissingFloatModes describes what a module with one entry point asks for beyond m, as [Set.String] would, or gives "".
func MissingFloatModes(code []uint32, m FloatModes) string {
	var parts []string
	offered := m.table()
	asked, declared := askedFloatModes(code)
	for mode, described := range floatModes {
		for width, bits := range floatWidths {
			if asked[mode][width] && !offered[mode][width] {
				parts = append(parts, fmt.Sprintf("%s in f%d (%s)", described.purpose, bits, propertyName(mode, width)))
			}
		}
		// Any width allows the bare capability.
		if declared[mode] && asked[mode] == [3]bool{} && offered[mode] == [3]bool{} {
			parts = append(parts, fmt.Sprintf("%s (the capability %s)", described.purpose, described.name))
		}
	}
	denormTies, roundingTies := m.properties.DenormTies, m.properties.RoundingTies
	if anyTied(asked[denormPreserve], denormTies) && anyTied(asked[denormFlushToZero], denormTies) {
		parts = append(parts, "a mode for denormals that differs between widths (denormBehaviorIndependence)")
	}
	if anyTied(asked[roundingModeRTE], roundingTies) && anyTied(asked[roundingModeRTZ], roundingTies) {
		parts = append(parts, "rounding that differs between widths (roundingModeIndependence)")
	}
	return strings.Join(parts, " and ")
}

func anyTied(asked, tied [3]bool) bool {
	return asked[0] && tied[0] || asked[1] && tied[1] || asked[2] && tied[2]
}

// askedFloatModes finds a module's modes, and those whose capability it declares.
func askedFloatModes(code []uint32) (asked modeTable, declared [len(floatModes)]bool) {
	const modes = uint32(len(floatModes))
	for in := range spirvcode.Globals(code) {
		switch op := in.Op(); {
		case op == spv.OpCapability && in.Word(1)-firstFloatCapability < modes:
			declared[in.Word(1)-firstFloatCapability] = true
		case op == spv.OpExecutionMode && in.Word(2)-firstFloatMode < modes:
			if width := slices.Index(floatWidths, in.Word(3)); width >= 0 {
				asked[in.Word(2)-firstFloatMode][width] = true
			}
		}
	}
	return asked, declared
}
