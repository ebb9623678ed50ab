package materializer

import (
	"sync"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/layout"
	"github.com/vkcompute/vkcompute/materializer/internal/model"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

// Instance is an artifact that is compiled for one generation of a device. It never changes.
type Instance struct {
	artifact *Artifact
	device   *vkcompute.Device
	identity vkcompute.Identity
	stages   []stage
	// layouts holds each value's type on the host, or nil if no module has a variable for it.
	layouts []*spirv.Type
	// accepted remembers the Go types that have fitted each value.
	accepted []layout.Cache
	halves   halfKernels
	kernels  []*vkcompute.Kernel
	// maxBinding is the most bytes that the device binds.
	maxBinding uint64
	// plans holds idle plans, for their memory.
	plans *sync.Pool
}

// stage is a module with its kernel.
type stage struct {
	*model.Module
	kernel *vkcompute.Kernel
	// variables holds the shader's variable for each buffer, or nil if it has none.
	variables []*spirv.Binding
}

// Load verifies an artifact and compiles it for a device, as [Decode] and [Artifact.Materialize] do.
// It reports the first fault in the order of vyre's admission, which starts with the device's health.
func Load(device *vkcompute.Device, data []byte) (*Instance, error) {
	if err := device.Err(); err != nil {
		return nil, err
	}
	decoded, refusal := decode(data)
	if decoded == nil {
		return nil, publish(refusal)
	}
	instance, err := (&Artifact{decoded}).Materialize(device)
	if err == nil && refusal != nil {
		instance.Close()
		return nil, publish(refusal)
	}
	return instance, err
}

// Materialize compiles the artifact's own WGSL for a device, through the device's caches.
// A shader that disagrees with the artifact is an [*Error], and one that does not compile gives a *[spirv.Error].
func (a *Artifact) Materialize(device *vkcompute.Device) (*Instance, error) {
	if err := device.Err(); err != nil {
		return nil, err
	}
	if a == nil || a.model == nil {
		return nil, errUnmade("artifact", "Decode")
	}
	instance := &Instance{artifact: a, device: device, identity: device.Identity(),
		maxBinding: uint64(device.Adapter().Limits.MaxStorageBufferRange), accepted: make([]layout.Cache, len(a.model.Values)), plans: new(sync.Pool)}
	for _, value := range a.model.Values {
		instance.layouts = append(instance.layouts, value.Layout)
	}
	for i := range a.model.Modules {
		if err := instance.addStage(&a.model.Modules[i]); err != nil {
			instance.Close()
			return nil, publish(err)
		}
	}
	return instance, nil
}

func (in *Instance) compile(source string, options ...vkcompute.KernelOption) (*vkcompute.Kernel, error) {
	kernel, err := in.device.Compile(source, options...)
	if err == nil {
		in.kernels = append(in.kernels, kernel)
	}
	return kernel, err
}

func (in *Instance) addStage(module *model.Module) (err error) {
	s := stage{Module: module}
	if s.kernel, err = in.compile(module.Source, vkcompute.WithCompilerOptions(module.Options), vkcompute.WithTrapTags(module.TrapTags...)); err != nil {
		return explainRefusal(module, err)
	}
	if err := refuseTextures(module.Options.File, s.kernel.Module().Bindings); err != nil {
		return err
	}
	if size := s.kernel.Module().WorkgroupSize; size != module.WorkgroupSize {
		return model.PartModule.Refuse(model.CheckEntryPoint, "%s has workgroup size %v, and the artifact says %v",
			module.Options.File, size, module.WorkgroupSize)
	}
	if err := s.matchVariables(); err != nil {
		return err
	}
	for i, buffer := range module.Buffers {
		if s.variables[i] != nil && in.layouts[buffer.Value] == nil {
			in.layouts[buffer.Value] = s.variables[i].Type
		}
		if buffer.Halves != 0 && in.halves.narrow == nil {
			if in.halves, err = in.compileHalfKernels(); err != nil {
				return err
			}
		}
	}
	in.stages = append(in.stages, s)
	return nil
}

// matchVariables joins variables and buffers by slot. Names would not do: vyre's WGSL writer changes them.
func (s *stage) matchVariables() error {
	positions := map[spirv.Slot]int{}
	for i, buffer := range s.Buffers {
		positions[buffer.Slot] = i
	}
	s.variables = make([]*spirv.Binding, len(s.Buffers))
	bindings := s.kernel.Module().Bindings
	for i, variable := range bindings {
		at, listed := positions[variable.Slot]
		switch {
		case variable.Usage == 0 && (listed || !s.Declared):
			continue
		case !listed || variable.Space == spirv.PushConstant:
			return model.PartModule.Refuse(model.CheckBindings, "%s declares %q, for which the artifact has no buffer",
				s.Options.File, variable.Name)
		case s.Declared && s.Buffers[at].Role == model.Reads && variable.Usage&spirv.Writes != 0:
			return model.PartModule.Refuse(model.CheckBindings, "%s writes %q, which the artifact says is read-only",
				s.Options.File, variable.Name)
		}
		s.variables[at] = &bindings[i]
	}
	return nil
}

func (in *Instance) orZero() *Instance {
	if in == nil {
		return new(Instance)
	}
	return in
}

func errUnmade(what, makers string) error {
	return &vkerr.ArgumentError{Name: what, Problem: "it is nil, or " + makers + " did not make it", Fix: "check the error of " + makers}
}

// Artifact returns what the instance was made of, with its digests.
func (in *Instance) Artifact() *Artifact { return in.orZero().artifact }

// Device returns the instance's device, on which to make resident buffers.
func (in *Instance) Device() *vkcompute.Device { return in.orZero().device }

// Identity names the generation of the device that the instance belongs to.
func (in *Instance) Identity() vkcompute.Identity { return in.orZero().identity }

// Close lets go of the instance's kernels. Submissions in flight finish. Closing twice is safe.
func (in *Instance) Close() {
	for _, kernel := range in.orZero().kernels {
		kernel.Close()
	}
}

// alive fails once the instance's generation is lost, even if the device has recovered.
func (in *Instance) alive() error {
	if in.Device() == nil {
		return errUnmade("instance", "Load or Materialize")
	}
	if id := in.identity; in.device.Identity().Generation != id.Generation {
		return &vkerr.LostError{Backend: id.Backend, Device: id.Device, Generation: id.Generation,
			Message: "the instance was made before the device was recovered"}
	}
	return in.device.Err()
}
