package texturefile

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

var imageExtensions = strings.Fields(".png .jpg .jpeg .gif .bmp .webp .tif .tiff .heic .avif .exr .hdr .tga .ppm .pgm .ktx .ktx2 .dds")

func extensionOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

// IsImage says whether a path is that of an image, by its extension.
func IsImage(path string) bool { return slices.Contains(imageExtensions, extensionOf(path)) }

func isPNG(path string) bool  { return extensionOf(path) == ".png" }
func isJPEG(path string) bool { return extensionOf(path) == ".jpg" || extensionOf(path) == ".jpeg" }
func isRaw(path string) bool  { return extensionOf(path) == ".bin" || extensionOf(path) == ".raw" }

// CheckOutput refuses a file whose extension promises an image format that cannot be written.
func CheckOutput(path string) error {
	if IsImage(path) && !isPNG(path) && !isJPEG(path) {
		return fmt.Errorf("%s files cannot be written. Fix: name a .png, .jpg or .npy file", extensionOf(path))
	}
	return nil
}
