// Package glfwloader lets an application that uses GLFW 3.3 open a device through the Vulkan loader that GLFW found:
//
//	if err := glfw.Init(); err != nil { ... }
//	defer glfw.Terminate()
//	device, err := vkcompute.Open(vkcompute.WithLoader(glfwloader.Load))
//
// Build with "-tags glfw". GLFW (github.com/go-gl/glfw/v3.3/glfw) needs cgo and the window system's headers, so
// without the tag this package does not import it, and [Load] only returns an error.
package glfwloader

import "github.com/vkcompute/vkcompute/vk"

// Load is a [vk.Loader]. Call it after glfw.Init, from any goroutine, and close the device before glfw.Terminate, which
// unloads Vulkan. Its errors wrap [vk.ErrNoLibrary]; one of them reports that GLFW found no display, which glfw.Init
// only logs.
func Load() (*vk.Table, error) { return load() }
