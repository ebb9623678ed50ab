package vk

import (
	"runtime"
	"sync"

	"github.com/ebitengine/purego"
)

const (
	libraryName    = "libvulkan.so.1"
	installLibrary = "install the Vulkan loader (Debian and Ubuntu: apt install libvulkan1; Fedora: dnf install vulkan-loader)"
	installDriver  = "install your GPU's Vulkan driver, or Mesa's, which include the software device lavapipe (apt or dnf install mesa-vulkan-drivers)"
	installLayer   = "install it (Debian and Ubuntu: apt install vulkan-validationlayers; Fedora: dnf install vulkan-validation-layers)"
)

func findSymbol(library, symbol string) (uintptr, error) {
	// The reason for a failure is kept for each thread, and fetched by a second call.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	handle, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return 0, err
	}
	return purego.Dlsym(handle, symbol)
}

// prepareProcess loads libm, which a C program would have. Code that lavapipe compiles looks for sinf and the like
// among the global symbols, and crashes without them. With musl they are in libc, and this fails harmlessly.
var prepareProcess = sync.OnceFunc(func() { _, _ = purego.Dlopen("libm.so.6", purego.RTLD_NOW|purego.RTLD_GLOBAL) })
