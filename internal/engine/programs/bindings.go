package programs

import (
	"slices"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/hazard"
	"github.com/vkcompute/vkcompute/internal/shadow"
	"github.com/vkcompute/vkcompute/internal/spirvslots"
	"github.com/vkcompute/vkcompute/internal/target"
	"github.com/vkcompute/vkcompute/spirv"
	"github.com/vkcompute/vkcompute/vk"
)

// Role says who supplies a binding. All roles but the first are hidden from the caller.
type Role uint8

const (
	RoleArgument Role = iota
	// RoleShadow is the memory of race checks.
	RoleShadow
	RoleTables
	RoleSidecar
	// RolePrintLog is where debugPrintf appends its records.
	RolePrintLog
	// RoleLaunch is the block that tells a kernel its place in a split grid, and the lengths of its arrays.
	RoleLaunch
)

// Kind is how a shader sees a binding.
type Kind uint8

const (
	storageBuffer Kind = iota
	uniformBuffer
	// The texel kinds are arrays of words that count against the device's limits on images, not on buffers.
	storageTexels
	uniformTexels
	sampledImage
	storageImage
	sampler
	// A combinedImage is followed by its combinedSampler, which has no descriptor of its own.
	combinedImage
	combinedSampler
	KindCount
)

var kinds = [KindCount]struct {
	descriptor vk.DescriptorType
	stage      hazard.Stage
}{
	storageBuffer:   {vk.DescriptorTypeStorageBuffer, hazard.Compute},
	uniformBuffer:   {vk.DescriptorTypeUniformBuffer, hazard.Uniform},
	storageTexels:   {vk.DescriptorTypeStorageTexelBuffer, hazard.Compute},
	uniformTexels:   {vk.DescriptorTypeUniformTexelBuffer, hazard.Compute},
	sampledImage:    {vk.DescriptorTypeSampledImage, hazard.Compute},
	storageImage:    {vk.DescriptorTypeStorageImage, hazard.Compute},
	sampler:         {vk.DescriptorTypeSampler, hazard.Compute},
	combinedImage:   {vk.DescriptorTypeCombinedImageSampler, hazard.Compute},
	combinedSampler: {stage: hazard.Compute},
}

func (k Kind) Descriptor() vk.DescriptorType { return kinds[k].descriptor }

// Stage is where in the pipeline a kernel reaches the resource.
func (k Kind) Stage() hazard.Stage { return kinds[k].stage }

func (k Kind) IsTexels() bool { return k == storageTexels || k == uniformTexels }

// IsHandle reports whether the resource is a texture or a sampler.
func (k Kind) IsHandle() bool { return k >= sampledImage }

func (k Kind) IsSampler() bool { return k == sampler || k == combinedSampler }

func (k Kind) HasDescriptor() bool { return k != combinedSampler }

// Binding is one descriptor of a pipeline.
type Binding struct {
	Role Role
	Kind Kind
	// slot is where the module declares it.
	slot spirv.Slot
	// Argument is its position in the module's Bindings, for RoleArgument.
	Argument int
}

// BindingTable lists the descriptors of a pipeline by binding number. Whatever slots the shader names, they form one
// set, which is bound fastest and fits every device.
type BindingTable []Binding

// bindingsOf lists the buffers, textures and samplers that a module uses, and then its hidden bindings.
func bindingsOf(module *spirv.Module, log *spirvslots.PrintLog) (table BindingTable) {
	for i := range module.Bindings {
		switch b := &module.Bindings[i]; {
		case b.Space == spirv.Handle:
			table = append(table, Binding{RoleArgument, handleKind(module.Bindings, i), b.Slot, i})
		case b.Usage == 0:
		case b.Space == spirv.Storage:
			table = append(table, Binding{RoleArgument, storageBuffer, b.Slot, i})
		case b.Space == spirv.Uniform:
			table = append(table, Binding{RoleArgument, uniformBuffer, b.Slot, i})
		}
	}
	if layout := shadow.Open(module.Shadow); layout != nil {
		table = append(table, Binding{Role: RoleShadow, Kind: storageBuffer, slot: spirv.Slot{Group: layout.Group, Binding: layout.Binding}})
	}
	if tables := target.OpenTables(module.Tables); tables != nil {
		table = append(table, Binding{Role: RoleTables, Kind: storageBuffer, slot: spirv.Slot{Group: tables.Group, Binding: tables.Binding}})
	}
	if module.Sidecar != nil {
		table = append(table, Binding{Role: RoleSidecar, Kind: storageBuffer, slot: *module.Sidecar})
	}
	if log != nil {
		table = append(table, Binding{Role: RolePrintLog, Kind: storageBuffer, slot: log.Slot})
	}
	if module.Launch != nil {
		table = append(table, Binding{Role: RoleLaunch, Kind: uniformBuffer, slot: *module.Launch})
	}
	return table
}

// fit turns hidden bindings into texel buffers where the caller's buffers have left them no room, and returns the code
// for that. Every device has room for several, and the code of a kernel that fits as it is stays the same.
// The last bindings go first, since a kernel uses them least.
func (t BindingTable) fit(code []uint32, limits *vk.Limits) []uint32 {
	most := [KindCount]uint32{storageBuffer: MostStorageBuffers(limits), uniformBuffer: mostUniformBuffers(limits)}
	for i := len(t) - 1; i >= 0 && t[i].Role != RoleArgument; i-- {
		b := &t[i]
		if t.count(b.Kind) <= uint64(most[b.Kind]) {
			continue
		}
		kind := uniformTexels
		if b.Role == RoleSidecar || b.Role == RoleShadow || b.Role == RolePrintLog {
			kind = storageTexels
		}
		// Only a sidecar that a shader declares itself can be refused. It is then one buffer too many.
		if rewritten, err := spirvslots.ToTexels(code, b.slot, kind == storageTexels); err == nil {
			code, b.Kind = rewritten, kind
		}
	}
	return code
}

// holdsTables reports whether the binding of a module's tables, if it has any, is within the device's limits.
func (t BindingTable) holdsTables(module *spirv.Module, limits *vk.Limits) bool {
	at := slices.IndexFunc(t, func(b Binding) bool { return b.Role == RoleTables })
	if at < 0 {
		return true
	}
	mostWords := limits.MaxStorageBufferRange / align.Word
	if t[at].Kind.IsTexels() {
		mostWords = limits.MaxTexelBufferElements
	}
	return uint64(len(tableWords(module))) <= uint64(mostWords) && uint64(len(t)) <= uint64(limits.MaxPerStageResources)
}

func (t BindingTable) count(kind Kind) (n uint64) {
	for _, b := range t {
		if b.Kind == kind {
			n++
		}
	}
	return n
}

func (t BindingTable) slots() []spirv.Slot {
	slots := make([]spirv.Slot, len(t))
	for i, b := range t {
		slots[i] = b.slot
	}
	return slots
}

// pushBytes is the size of the push constants that a module uses.
func pushBytes(module *spirv.Module) uint64 {
	for i := range module.Bindings {
		if b := &module.Bindings[i]; b.Space == spirv.PushConstant && b.Usage != 0 {
			return align.Words(b.Type.Size)
		}
	}
	return 0
}

// tableWords gives the contents of a module's constant tables, or nil.
func tableWords(module *spirv.Module) []uint32 {
	if tables := target.OpenTables(module.Tables); tables != nil {
		return tables.Words
	}
	return nil
}
