package vkcompute

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/vkcompute/vkcompute/internal/engine"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

const (
	defaultTimeout      = 30 * time.Second
	defaultStagingBytes = 256 << 20
	leastStagingBytes   = 1 << 20
	defaultCacheBytes   = 256 << 20
	// ringShare is the part of the staging memory that the ring gets by default.
	ringShare = 16
)

// Option changes how [Open] opens a device.
type Option struct {
	apply func(*settings)
}

type settings struct {
	engine.Config
	stagingBytes, ringBytes int64
	hasRingBytes            bool
	printBytes              *int64
	kernelOptions           []KernelOption
}

// WithDevice picks a device by its index in [Devices] or by a part of its name, in any case.
// The default is the variable VKC_DEVICE and, if that is empty, the best device.
func WithDevice(indexOrName string) Option {
	return Option{func(s *settings) { s.Vulkan.Selector = indexOrName }}
}

// WithGPUOnly refuses a software device.
func WithGPUOnly() Option { return Option{func(s *settings) { s.Vulkan.RequireGPU = true }} }

// WithLogger sets where warnings go: a software device, a lost device, a doubtful shader. The default is
// [slog.Default], and nil discards them.
func WithLogger(logger *slog.Logger) Option { return Option{func(s *settings) { s.Logger = logger }} }

// WithTimeout sets how long a call waits, for the device or for a kernel to compile, if its context has no deadline.
// The default is 30 seconds.
func WithTimeout(timeout time.Duration) Option {
	return Option{func(s *settings) { s.Timeout = timeout }}
}

// WithStagingLimit caps the host-visible memory through which slices reach the device. Larger transfers go in chunks.
// The default is 256 MiB, and the least is 1 MiB.
func WithStagingLimit(bytes int64) Option {
	return Option{func(s *settings) { s.stagingBytes = bytes }}
}

// WithRingLimit sets how much of the staging memory, at most half, is the ring that serves small submissions.
// The default is a sixteenth.
func WithRingLimit(bytes int64) Option {
	return Option{func(s *settings) { s.ringBytes, s.hasRingBytes = bytes, true }}
}

// WithCacheDir sets the folder of the disk cache of compiled kernels; "" turns the cache off. The default is the
// variable VKC_CACHE_DIR and, if that is not set, "vkcompute" in [os.UserCacheDir].
func WithCacheDir(dir string) Option { return Option{func(s *settings) { s.CacheDir = dir }} }

// WithCacheLimit bounds the disk cache. The default is 256 MiB.
func WithCacheLimit(bytes int64) Option { return Option{func(s *settings) { s.CacheBytes = bytes }} }

// WithKernelOptions applies options to every kernel that the device compiles from WGSL, including those of artifacts
// and of package shaders. They come after the kernel's own options, and so win. Use it to turn on checks for a whole
// program.
func WithKernelOptions(options ...KernelOption) Option {
	return Option{func(s *settings) { s.kernelOptions = append(s.kernelOptions, options...) }}
}

// WithValidation turns on the Khronos validation layer, which must be installed, with its synchronisation checks.
// report gets each message, on any thread and inside the offending call, so it must not use the device.
func WithValidation(report func(message string)) Option {
	return Option{func(s *settings) { s.Vulkan.Validate = report }}
}

// WithLoader sets where the Vulkan functions come from. The default is the system's library.
func WithLoader(loader vk.Loader) Option {
	return Option{func(s *settings) { s.Vulkan.Loader = loader }}
}

func defaultCacheDir() string {
	if dir, isSet := os.LookupEnv("VKC_CACHE_DIR"); isSet {
		return dir
	}
	base, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(base, "vkcompute")
}

func configure(options []Option) (settings, error) {
	s := settings{stagingBytes: defaultStagingBytes, Config: engine.Config{Vulkan: vk.Config{Selector: os.Getenv("VKC_DEVICE")},
		Logger: slog.Default(), Timeout: defaultTimeout, CacheDir: defaultCacheDir(), CacheBytes: defaultCacheBytes}}
	WithPrintWriter(os.Stderr).apply(&s)
	for _, option := range options {
		if option.apply != nil {
			option.apply(&s)
		}
	}
	if s.Logger == nil {
		s.Logger = slog.New(slog.DiscardHandler)
	}
	if !s.hasRingBytes {
		s.ringBytes = s.stagingBytes / ringShare
	}
	refuse := func(option string, value any, fix string) (settings, error) {
		return settings{}, &vkerr.ArgumentError{Name: option, Problem: fmt.Sprintf("%v is out of range", value), Fix: fix}
	}
	switch {
	case s.Timeout <= 0:
		return refuse("WithTimeout", s.Timeout, "give a positive time")
	case s.stagingBytes < leastStagingBytes:
		return refuse("WithStagingLimit", s.stagingBytes, "give at least 1 MiB")
	case s.ringBytes < 0 || s.ringBytes > s.stagingBytes/2:
		return refuse("WithRingLimit", s.ringBytes, "give from 0 to half of the staging limit")
	case s.CacheBytes <= 0:
		return refuse("WithCacheLimit", s.CacheBytes, `give a positive size, or turn the cache off with WithCacheDir("")`)
	}
	if err := s.settlePrintLimit(); err != nil {
		return settings{}, err
	}
	s.StagingBytes, s.RingBytes = uint64(s.stagingBytes), uint64(s.ringBytes)
	return s, nil
}
