// Package typenote keeps, in saved code, the WGSL types that are declared there as plain integers, so that a loaded
// module takes the same data as its source. A note stands before a struct member's debug name, and ends in a space,
// which no identifier holds.
package typenote

import (
	"fmt"
	"strings"
)

// Floats says that the member's 32-bit integers, in arrays of any depth, are the bits of atomic floats.
const Floats = "atomic<f32> "

const bufferFormat = "buffer<%d> "

// Buffer says that the member is a buffer of size bytes, or a runtime-sized one if size is 0.
func Buffer(size uint32) string { return fmt.Sprintf(bufferFormat, size) }

// BufferSize reads a note that [Buffer] made.
func BufferSize(note string) (size uint32, ok bool) {
	_, err := fmt.Sscanf(note, bufferFormat, &size)
	return size, err == nil && note == Buffer(size)
}

// Split separates a member's name from its note, which may be empty.
func Split(debugName string) (note, name string) {
	end := strings.IndexByte(debugName, ' ') + 1
	if end > 0 {
		note = debugName[:end]
		if _, isBuffer := BufferSize(note); isBuffer || note == Floats {
			return note, debugName[end:]
		}
	}
	return "", debugName
}

// BGRA is the text of the OpString that marks a storage texture as bgra8unorm. SPIR-V has no such format, so the code
// declares rgba8unorm and swaps the channels.
func BGRA(group, binding uint32) string {
	return fmt.Sprintf("vkcompute.bgra8unorm %d %d", group, binding)
}

// External is the text of the OpString that marks a 2D texture as a texture_external.
func External(group, binding uint32) string {
	return fmt.Sprintf("vkcompute.external %d %d", group, binding)
}
