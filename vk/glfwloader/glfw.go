//go:build glfw && cgo

package glfwloader

import (
	"fmt"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/vk"
)

func load() (*vk.Table, error) {
	if err := checkInitialized(); err != nil {
		return nil, remedy.Errorf("call glfw.Init first and check DISPLAY; without a display, open the device without this loader", "%w: GLFW is not initialized, or found no display (%w)",
			vk.ErrNoLibrary, err)
	}
	if !glfw.VulkanSupported() {
		return nil, remedy.Errorf("install it (Debian and Ubuntu: apt install libvulkan1; Windows: your GPU's driver)", "%w: GLFW found no Vulkan loader", vk.ErrNoLibrary)
	}
	return vk.FromProcAddr(uintptr(glfw.GetVulkanGetInstanceProcAddress()))
}

// checkInitialized uses a call that reports its own error, by panicking. The Vulkan calls leave theirs pending, and
// the application's next call to GLFW would panic with it.
func checkInitialized() (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("%v", reason)
		}
	}()
	glfw.GetTime()
	return nil
}
