package shaderfeature

import (
	"strconv"
	"strings"

	"github.com/vkcompute/vkcompute/internal/spirvcode"
	"github.com/vkcompute/vkcompute/internal/spv"
)

// Vulkan takes a required subgroup size with the pipeline, and its SPIR-V has no instruction for one. So that saved code
// keeps the size, it is the text of an OpString: this prefix, and then the size in decimal.
const subgroupSizePrefix = "vkcompute.subgroup_size "

// SubgroupSizeMark gives the text of the OpString by which a module requires a subgroup size.
func SubgroupSizeMark(size uint32) string {
	return subgroupSizePrefix + strconv.FormatUint(uint64(size), 10)
}

// ParseSubgroupSizeMark gives the size that the text of an OpString requires, or 0 if it is no such mark.
func ParseSubgroupSizeMark(text string) uint32 {
	digits, marked := strings.CutPrefix(text, subgroupSizePrefix)
	if !marked {
		return 0
	}
	size, err := strconv.ParseUint(digits, 10, 32)
	if err != nil {
		return 0
	}
	return uint32(size)
}

// RequiredSubgroupSize gives the size that a module requires, or 0 if any will do.
func RequiredSubgroupSize(code []uint32) uint32 {
	for in := range spirvcode.Globals(code) {
		if in.Op() != spv.OpString {
			continue
		}
		if size := ParseSubgroupSizeMark(in.Text(2)); size != 0 {
			return size
		}
	}
	return 0
}
