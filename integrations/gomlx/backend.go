package gomlx

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/gomlx/compute"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/kernel"
	"github.com/vkcompute/vkcompute/integrations/gomlx/internal/runner"
	"github.com/vkcompute/vkcompute/vk"
	"github.com/vkcompute/vkcompute/vkerr"
)

// BackendName is the name under which the backend is registered.
const BackendName = "vulkan"

const (
	// timeout is generous, since GoMLX has no context to pass, and one run may be a whole model on a software device.
	timeout = 10 * time.Minute
	// quadsFrom is the size from which a kernel has enough invocations left if each takes four words.
	quadsFrom = 1 << 16
)

func init() {
	compute.Register(BackendName, func(config string) (compute.Backend, error) {
		backend, err := New(config)
		if err != nil {
			return nil, err
		}
		return backend, nil
	})
}

// Backend is a [compute.Backend] on one Vulkan device. It, its buffers and its executables are safe for concurrent use.
type Backend struct {
	device       *vkcompute.Device
	adapter      vk.Adapter
	pool         *runner.Pool
	capabilities compute.Capabilities
	// pieceSize, unless it is 0, replaces the graphs' own.
	pieceSize int
	// keepsEveryResult turns fusion off between operations.
	keepsEveryResult bool
	generating       kernel.Options

	// mu is held for reading by every call that uses the device.
	mu          sync.RWMutex
	isFinalized bool
}

var _ compute.Backend = (*Backend)(nil)

// New opens a device. config is what follows "vulkan:" in GOMLX_BACKEND, a list with commas of any of these:
//
//   - a device's index, or a part of its name
//   - "nofusion", which stores the result of every operation, so that a profile has a row for each
//   - "finite", which makes an error of the first NaN, or infinity from finite numbers, and names its operation
//
// The options come after those that config stands for.
func New(config string, options ...vkcompute.Option) (*Backend, error) {
	b := &Backend{generating: kernel.Options{QuadsFrom: quadsFrom}}
	own, selector := []vkcompute.Option{vkcompute.WithTimeout(timeout)}, ""
	for word := range strings.SplitSeq(config, ",") {
		switch word = strings.TrimSpace(word); {
		case word == "":
		case word == "nofusion":
			b.keepsEveryResult = true
		case word == "finite":
			b.keepsEveryResult, b.generating.ChecksFinite = true, true
			own = append(own, vkcompute.WithKernelOptions(vkcompute.WithFiniteChecks()))
		case selector == "":
			selector, own = word, append(own, vkcompute.WithDevice(word))
		default:
			return nil, &vkerr.ArgumentError{Name: "config", Problem: fmt.Sprintf("neither %q nor %q is an option, and only one can name the device", selector, word),
				Fix: `list a device, "nofusion" or "finite", as in "vulkan:1,finite"`}
		}
	}
	device, err := vkcompute.Open(append(own, options...)...)
	if err != nil {
		return nil, err
	}
	b.device, b.adapter, b.pool = device, device.Adapter(), runner.NewPool(device)
	b.capabilities = capabilitiesOf(b.adapter.Features)
	const halves = 0 // among the widths of FloatControls
	modes := b.adapter.FloatControls
	b.generating.NativeHalves = b.adapter.Features.Float16 && modes.DenormPreserve[halves] && modes.RoundingModeRTE[halves] && modes.SignedZeroInfNanPreserve[halves]
	return b, nil
}

// Device returns the backend's device, for its profiles and statistics. [Backend.Finalize] closes it.
func (b *Backend) Device() *vkcompute.Device { return b.device }

// Name returns [BackendName].
func (b *Backend) Name() string { return BackendName }

// String returns [BackendName].
func (b *Backend) String() string { return BackendName }

// Description names the device.
func (b *Backend) Description() string { return "Vulkan on " + b.adapter.Name }

// NumDevices returns 1. For another device, make another backend.
func (b *Backend) NumDevices() int { return 1 }

// DeviceDescription describes device 0.
func (b *Backend) DeviceDescription(deviceNum compute.DeviceNum) string {
	if err := checkDevice(deviceNum); err != nil {
		return err.Error()
	}
	return b.adapter.String()
}

// Capabilities lists the operations, and the types that the device has.
func (b *Backend) Capabilities() compute.Capabilities { return b.capabilities.Clone() }

// Finalize waits for the calls that are under way, and closes the device.
func (b *Backend) Finalize() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.isFinalized = true
	_ = b.device.Close() // After a timeout it finishes in the background, and there is nobody to tell.
}

// IsFinalized reports whether Finalize has been called.
func (b *Backend) IsFinalized() bool {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.isFinalized
}

// enter keeps the device open until leave, unless it fails. Calls of it must not nest.
func (b *Backend) enter() error {
	b.mu.RLock()
	if b.isFinalized {
		b.mu.RUnlock()
		return fmt.Errorf("%w. Fix: finalize it last, or make another", compute.ErrBackendFinalized)
	}
	return nil
}

func (b *Backend) leave() { b.mu.RUnlock() }

func checkDevice(deviceNum compute.DeviceNum) error {
	if deviceNum != 0 {
		return fmt.Errorf("a Vulkan backend has only device 0, and not %d. Fix: make a backend for each device, as with \"vulkan:1\"", deviceNum)
	}
	return nil
}

func notImplemented(format string, args ...any) error {
	return fmt.Errorf("the Vulkan backend lacks %s: %w", fmt.Sprintf(format, args...), compute.ErrNotImplemented)
}
