package types

import "github.com/vkcompute/vkcompute/texture"

// Class is a kind of texture or sampler.
type Class uint8

// The classes.
const (
	Sampler Class = iota
	ComparisonSampler
	SampledTexture
	DepthTexture
	StorageTexture
	ExternalTexture
)

// Resource describes a texture or sampler type. A sampler has only its Class.
type Resource struct {
	Class        Class
	Dimension    texture.Dimension
	Multisampled bool
	// Format and Access are a storage texture's.
	Format texture.Format
	Access Access
	// Channel is the scalar that a shader sees in each channel.
	Channel *Type
}

// Handle returns a texture or sampler type.
func (tb *Table) Handle(r Resource) *Type {
	if tb.handles == nil {
		tb.handles = map[Resource]*Type{}
	}
	if tb.handles[r] == nil {
		tb.handles[r] = tb.add(Type{Kind: KindHandle, Resource: &r, Name: r.String(), Flags: NotPlain})
	}
	return tb.handles[r]
}

// IsTexture reports whether t is a texture type.
func (t *Type) IsTexture() bool { return t.Kind == KindHandle && t.Resource.Class >= SampledTexture }

// IsCube reports whether the texture is a cube or an array of them.
func (r Resource) IsCube() bool {
	return r.Dimension == texture.DimCube || r.Dimension == texture.DimCubeArray
}

// HasLayers reports whether the texture is an array.
func (r Resource) HasLayers() bool {
	return r.Dimension == texture.Dim2DArray || r.Dimension == texture.DimCubeArray
}

// HasLevels reports whether a shader can reach the texture's mip levels.
func (r Resource) HasLevels() bool {
	return (r.Class == SampledTexture || r.Class == DepthTexture) && !r.Multisampled
}

// Axes counts the numbers in the texture's size, without its layers.
func (r Resource) Axes() int {
	switch r.Dimension {
	case texture.Dim1D:
		return 1
	case texture.Dim3D:
		return 3
	}
	return 2
}

// Generator is the type's name without its template arguments.
func (r Resource) Generator() string {
	name := [...]string{
		Sampler: "sampler", ComparisonSampler: "sampler_comparison", SampledTexture: "texture_", DepthTexture: "texture_depth_",
		StorageTexture: "texture_storage_", ExternalTexture: "texture_external",
	}[r.Class]
	switch {
	case r.Class < SampledTexture || r.Class == ExternalTexture:
		return name
	case r.Multisampled:
		name += "multisampled_"
	}
	return name + r.Dimension.String()
}

// String spells the type as WGSL does.
func (r Resource) String() string {
	switch {
	case r.Class == StorageTexture && r.Format != 0:
		return r.Generator() + "<" + r.Format.String() + ", " + r.Access.String() + ">"
	case r.Class == StorageTexture: // only other compilers leave the format open
		return r.Generator() + "<" + r.Channel.Name + ", " + r.Access.String() + ">"
	case r.Class == SampledTexture:
		return r.Generator() + "<" + r.Channel.Name + ">"
	}
	return r.Generator()
}
