package vk

import "github.com/ebitengine/purego"

const (
	libraryName    = "libvulkan.so.1"
	installLibrary = "install the Vulkan loader (Debian and Ubuntu: apt install libvulkan1; Fedora: dnf install vulkan-loader)"
	installDriver  = "install your GPU's Vulkan driver, or Mesa's, which include the software device lavapipe (apt or dnf install mesa-vulkan-drivers)"
	installLayer   = "install it (Debian and Ubuntu: apt install vulkan-validationlayers; Fedora: dnf install vulkan-validation-layers)"
)

func findSymbol(library, symbol string) (uintptr, error) {
	handle, err := purego.Dlopen(library, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return 0, err
	}
	return purego.Dlsym(handle, symbol)
}
