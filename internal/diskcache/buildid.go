package diskcache

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
)

const modulePath = "github.com/vkcompute/vkcompute"

// BuildID returns a string, for use in keys, that changes whenever the compiler may have.
func BuildID() string { return buildID() }

var buildID = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		if id := releaseID(info); id != "" {
			return id
		}
		if isLibrary(info) {
			return rand.Text()
		}
	}
	if id, err := executableID(); err == nil {
		return id
	}
	// With nothing to identify the code by, no other process's entries can be trusted.
	return rand.Text()
})

// releaseID identifies the module by its checksum, if it was built from a published version as it stands.
func releaseID(info *debug.BuildInfo) string {
	for _, module := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if module.Path == modulePath && module.Replace == nil && module.Sum != "" {
			// Constant evaluation uses the standard library's mathematics.
			return fmt.Sprint(module.Version, " ", module.Sum, " ", info.GoVersion, " ", runtime.GOARCH)
		}
	}
	return ""
}

// isLibrary reports whether this code was loaded into another program, whose executable says nothing about it.
func isLibrary(info *debug.BuildInfo) bool {
	return slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "-buildmode" && (s.Value == "c-shared" || s.Value == "plugin")
	})
}

func executableID() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	running := path
	if runtime.GOOS == "linux" {
		running = "/proc/self/exe" // still the running code after an upgrade has replaced the file
	}
	file, err := os.Open(running)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // only read
	start := make([]byte, 32<<10)
	if _, err := io.ReadFull(file, start); err != nil {
		return "", err
	}
	if id := linkerID(start); id != "" {
		return id, nil
	}
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	return fmt.Sprint(path, " ", info.Size(), " ", info.ModTime().UnixNano()), nil
}

// linkerID finds the content hashes that the go command stamps near the start of an executable.
// Unlike a path and a time, they survive a rebuild of the same source.
func linkerID(start []byte) string {
	const length = 4*20 + 3 // four hashes, with slashes between them
	for _, marker := range []string{"\x04\x00\x00\x00Go\x00\x00", "\xff Go build ID: \""} {
		_, id, _ := bytes.Cut(start, []byte(marker))
		if len(id) >= length && id[20] == '/' && id[41] == '/' && id[62] == '/' {
			return string(id[:length])
		}
	}
	return ""
}
