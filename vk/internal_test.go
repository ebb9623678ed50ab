package vk

import (
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestChoose(t *testing.T) {
	machine := []*candidate{
		{Adapter: Adapter{Index: 0, Name: "llvmpipe (LLVM 15)", Type: PhysicalDeviceTypeCPU}},
		{Adapter: Adapter{Index: 1, Name: "Virtio GPU", Type: PhysicalDeviceTypeVirtualGPU}},
		{Adapter: Adapter{Index: 2, Name: "Intel GPU", Type: PhysicalDeviceTypeIntegratedGPU}},
		{Adapter: Adapter{Index: 3, Name: "Old card", Type: PhysicalDeviceTypeDiscreteGPU}, unusable: "needs Vulkan 1.1"},
		{Adapter: Adapter{Index: 4, Name: "RTX 4090", Type: PhysicalDeviceTypeDiscreteGPU}},
		{Adapter: Adapter{Index: 5, Name: "RTX 4090", Type: PhysicalDeviceTypeDiscreteGPU}},
	}
	for selector, want := range map[string]int{"": 4, "5": 5, "1": 1, "4090": 4, "gpu": 2, "LLVMpipe": 0} {
		got, err := rank(machine, Config{Selector: selector})
		require.NoError(t, err, selector)
		assert.Equal(t, want, got[0].Index, selector)
	}
	got, err := rank(machine[:2], Config{})
	require.NoError(t, err)
	assert.Equal(t, 1, got[0].Index)

	for _, test := range []struct {
		config Config
		want   string
	}{
		{Config{Selector: "radeon"}, `"radeon" matches none of [0: llvmpipe`},
		{Config{Selector: "15"}, "matches none"},
		{Config{Selector: "old"}, "needs Vulkan 1.1"},
		{Config{Selector: "0", RequireGPU: true}, "is not a GPU"},
	} {
		_, err := rank(machine, test.config)
		assert.ErrorIs(t, err, ErrNoDevice)
		assert.ErrorContains(t, err, test.want)
	}
	_, err = rank(machine[:1], Config{RequireGPU: true})
	assert.ErrorIs(t, err, ErrNoDevice)
}

func TestMissingLibrary(t *testing.T) {
	_, err := openLibrary("no-such-vulkan")
	assert.ErrorIs(t, err, ErrNoLibrary)
	assert.ErrorContains(t, err, "no-such-vulkan")
	assert.ErrorContains(t, err, ". Fix: install")
	_, err = FromProcAddr(0)
	assert.ErrorIs(t, err, ErrNoLibrary)
}

func TestMissingEntryPointIsNamed(t *testing.T) {
	system, err := openLibrary(libraryName)
	require.NoError(t, err)
	var hidden string
	lookUp := purego.NewCallback(func(instance uintptr, name *byte) uintptr {
		if goString(name) == hidden {
			return 0
		}
		address, _, _ := purego.SyscallN(system, instance, uintptr(unsafe.Pointer(name)))
		return address
	})
	for name, want := range map[string]error{"vkEnumerateInstanceVersion": ErrNoLibrary, "vkGetPhysicalDeviceFeatures2": ErrNoDevice} {
		hidden = name
		_, err := Open(Config{Loader: func() (*Table, error) { return FromProcAddr(lookUp) }})
		assert.ErrorIs(t, err, want)
		assert.ErrorContains(t, err, "lacks "+name)
	}
}

func TestListTriesAgainWhenTheListGrows(t *testing.T) {
	source := []byte("ab")
	got, r := list(func(count *uint32, items *byte) Result {
		if items == nil {
			*count, source = uint32(len(source)), []byte("abcd")
			return Success
		}
		if copy(unsafe.Slice(items, *count), source) < len(source) {
			return Incomplete
		}
		return Success
	})
	assert.Equal(t, Success, r)
	assert.Equal(t, "abcd", string(got))
}

func TestOnlyAdviceAgainstTheGeneralLayoutIsDropped(t *testing.T) {
	const name = "UNASSIGNED-CoreValidation-DrawState-InvalidImageLayout"
	const advice = "vkCmdCopyImage(): For optimal performance VkImage 0x1[] layout should be VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL instead of GENERAL."
	assert.True(t, isLayoutAdvice(DebugUtilsMessageTypePerformanceEXT, name, advice))
	assert.False(t, isLayoutAdvice(DebugUtilsMessageTypeValidationEXT, name, advice))
	assert.False(t, isLayoutAdvice(DebugUtilsMessageTypePerformanceEXT, "another", advice))
	assert.False(t, isLayoutAdvice(DebugUtilsMessageTypePerformanceEXT, name, "current layout is VK_IMAGE_LAYOUT_UNDEFINED."))
}
