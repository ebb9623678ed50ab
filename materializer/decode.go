package materializer

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/zeebo/blake3"

	"github.com/vkcompute/vkcompute/internal/remedy"
	"github.com/vkcompute/vkcompute/materializer/internal/model"
	"github.com/vkcompute/vkcompute/materializer/internal/native"
	"github.com/vkcompute/vkcompute/materializer/internal/vyre"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vkerr"
)

// MaxSize is the size in bytes of the largest artifact that is read.
const MaxSize = model.MaxFileBytes

// Decode reads and verifies an artifact of any format. It needs no device, and keeps no reference to data.
// A refusal is an [*Error].
func Decode(data []byte) (*Artifact, error) {
	decoded, err := decode(data)
	if err != nil {
		return nil, publish(err)
	}
	return &Artifact{decoded}, nil
}

// IsArtifact says whether data starts as an artifact does, and so is neither WGSL nor SPIR-V. It may still be damaged.
func IsArtifact(data []byte) bool { return readerFor(data) != nil }

// decode may return part of an artifact with an error, as [vyre.Decode] does.
func decode(data []byte) (*model.Artifact, error) {
	if len(data) > MaxSize {
		return nil, model.PartFile.Refuse(model.CheckSize, "it has %d bytes and the limit is %d", len(data), MaxSize)
	}
	if read := readerFor(data); read != nil {
		return read(data)
	}
	if len(data) < len(vyre.Magic) {
		return nil, model.PartFile.Refuse(model.CheckLength, "it has only %d bytes", len(data))
	}
	return nil, model.PartFile.Refuse(model.CheckMagic, "it starts with %q", data[:len(vyre.Magic)])
}

func readerFor(data []byte) func([]byte) (*model.Artifact, error) {
	switch {
	case bytes.HasPrefix(data, []byte(native.Magic[:4])):
		return native.Decode
	case bytes.HasPrefix(data, []byte(vyre.Magic)):
		return vyre.Decode
	case bytes.HasPrefix(bytes.TrimLeft(data, " \t\r\n"), []byte("{")):
		return decodeTarget
	}
	return nil
}

// decodeTarget reads a bare target module, which has no metadata but its shader's own. Each variable in use becomes
// a value that the caller binds, and the writable ones are retained.
func decodeTarget(data []byte) (*model.Artifact, error) {
	source, err := vyre.ReadTarget(data)
	if err != nil {
		return nil, err
	}
	module := model.Module{Source: source, Options: spirv.Options{File: "module.wgsl", Entry: vyre.EntryPoint}, ThreadsFrom: model.NoValue}
	compiled, err := compile(source, module.Options)
	if err != nil {
		return nil, explainRefusal(&module, err)
	}
	module.WorkgroupSize = compiled.WorkgroupSize
	digest := blake3.Sum256(data)
	artifact := &model.Artifact{Format: "vyre target module 2", Digest: digest, PayloadDigest: digest}
	for _, binding := range compiled.Bindings {
		if binding.Usage == 0 {
			continue
		}
		shape, err := shapeOf(binding)
		if err != nil {
			return nil, model.PartModule.Refuse(model.CheckBindings, "%v", err)
		}
		buffer := model.Buffer{Value: model.ValueIndex(len(artifact.Values)), Slot: binding.Slot, Role: model.Reads, Shape: shape}
		value := model.Value{ID: uint32(buffer.Value), Name: binding.Name, Lifetime: model.Invocation,
			Type: binding.Type.Name, Layout: binding.Type, Shape: shape, CountFrom: model.NoValue}
		if binding.Writable {
			buffer.Role, value.Lifetime = model.Updates, model.Retained
		}
		artifact.Values, module.Buffers = append(artifact.Values, value), append(module.Buffers, buffer)
	}
	artifact.Modules = []model.Module{module}
	return artifact, nil
}

// compile reflects an artifact's shader without a device. Its error has the same class as a device's would.
func compile(source string, options spirv.Options) (*spirv.Module, error) {
	module, err := spirv.Compile(source, options)
	if err != nil {
		return nil, &vkerr.Error{Code: vkerr.CodeCompileFailed, Message: err.Error() + "\n", Fix: remedy.ForShader(err), Err: err}
	}
	return module, refuseTextures(options.File, module.Bindings)
}

// refuseTextures stops a shader that uses a texture or a sampler, which no format of artifact can describe.
func refuseTextures(file string, bindings []spirv.Binding) error {
	for _, binding := range bindings {
		if binding.Space == spirv.Handle {
			return &vkerr.Error{
				Code:    vkerr.CodeUnsupported,
				Message: fmt.Sprintf("%s uses %q, a %s, and an artifact cannot hold textures or samplers", file, binding.Name, binding.Type.Name),
				Fix:     "keep the data in buffers, or run the shader itself with vkc run, Device.Compile or the code that vkc gen writes",
			}
		}
	}
	return nil
}

// explainRefusal tells a shader that lacks the artifact's entry point from one that does not compile.
func explainRefusal(module *model.Module, err error) error {
	refusal, isRefusal := errors.AsType[*spirv.Error](err)
	if !isRefusal || !errors.Is(err, remedy.NoEntryPoint) && !errors.Is(err, remedy.WrongEntryPoint) {
		return err
	}
	d := refusal.Diagnostics[slices.IndexFunc(refusal.Diagnostics, func(d spirv.Diagnostic) bool { return d.Severity == spirv.SeverityError })]
	return model.PartModule.Refuse(model.CheckEntryPoint, "%s needs the compute entry point %q: %s", d.File, module.Options.Entry, d.Message)
}

// shapeOf gives the size of a variable that holds a value.
func shapeOf(binding spirv.Binding) (model.Shape, error) {
	fixed, stride := binding.Type.Size, uint32(0)
	if array, offset := binding.Type.RuntimeArray(); array != nil {
		fixed, stride = offset, array.Stride
	}
	switch {
	case binding.Space == spirv.PushConstant:
		return model.Shape{}, fmt.Errorf("%q is a push constant, and an artifact's values are uniform or storage buffers", binding.Name)
	case fixed > math.MaxUint32:
		return model.Shape{}, fmt.Errorf("%q has %d bytes, more than a binding can", binding.Name, fixed)
	}
	return model.Shape{Fixed: uint32(fixed), Stride: stride, Runtime: stride > 0}, nil
}
