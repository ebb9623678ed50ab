//go:build !glfw || !cgo

package glfwloader

import (
	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/vk"
)

func load() (*vk.Table, error) {
	return nil, remedy.Errorf("build it with -tags glfw and CGO_ENABLED=1", "%w: this program was built without GLFW",
		vk.ErrNoLibrary)
}
