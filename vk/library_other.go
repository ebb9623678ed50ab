//go:build !linux && !windows

package vk

import (
	"errors"
	"runtime"
)

const (
	libraryName    = "Vulkan"
	installLibrary = "use Linux or Windows, or load the library yourself and call vk.FromProcAddr"
	installDriver  = "install a Vulkan driver"
	installLayer   = "install the Vulkan SDK"
)

func findSymbol(library, _ string) (uintptr, error) {
	return 0, errors.New("loading " + library + " is not supported on " + runtime.GOOS)
}

func prepareProcess() {}
