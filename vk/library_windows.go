package vk

import (
	"fmt"
	"strings"

	"golang.org/x/sys/windows"
)

const (
	libraryName    = "vulkan-1.dll"
	installLibrary = "install or update your GPU's driver, which brings vulkan-1.dll"
	installDriver  = "install or update your GPU's driver"
	installLayer   = "install the Vulkan SDK"
)

// findSymbol looks in System32 only: a bare name would be searched for in folders that others can write.
func findSymbol(library, symbol string) (uintptr, error) {
	proc := windows.NewLazySystemDLL(library).NewProc(symbol)
	if err := proc.Find(); err != nil {
		return 0, fmt.Errorf("%s: %s", library, strings.TrimRight(err.Error(), ". "))
	}
	return proc.Addr(), nil
}

func prepareProcess() {}
