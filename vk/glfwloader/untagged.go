//go:build !glfw || !cgo

package glfwloader

import (
	"fmt"

	"github.com/vkcompute/vkcompute/vk"
)

func load() (*vk.Table, error) {
	return nil, fmt.Errorf("%w: this program was built without GLFW. Fix: build it with -tags glfw and CGO_ENABLED=1",
		vk.ErrNoLibrary)
}
