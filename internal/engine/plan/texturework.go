package plan

import (
	"image"
	"reflect"
	"unique"

	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/texture"
)

// argKind is what an argument supplies, and so what its handle is.
type argKind uint8

const (
	argBuffer argKind = iota
	// argTexels is a slice that stands for a texture. Its handle is a unique.Handle of the shape.
	argTexels
	// argImage has an image.Image, or nil.
	argImage
	// argTexture has a *resources.Texture.
	argTexture
	// argSampler has a unique.Handle of the sampler.
	argSampler
)

var byteType = reflect.TypeFor[byte]()

// ImageArg binds a Go image to a texture.
func ImageArg(name string, mode Mode, source image.Image) Arg {
	return Arg{Name: name, Mode: mode, Element: byteType, kind: argImage, handle: source}
}

// TextureArg binds a resident texture.
func TextureArg(name string, view *resources.Texture) Arg {
	return Arg{Name: name, Mode: Resident, Element: byteType, kind: argTexture, handle: view}
}

// SamplerArg binds a sampler.
func SamplerArg(name string, sampler texture.Sampler) Arg {
	return Arg{Name: name, Mode: In, Element: byteType, kind: argSampler, handle: unique.Make(sampler)}
}

// AsTexture has a slice stand for a texture. Planning refuses it for any other argument.
func (a *Arg) AsTexture(shape texture.Shape) {
	a.misshapen = a.misshapen || a.kind > argTexels || a.Mode >= Resident
	a.kind, a.handle = argTexels, unique.Make(shape)
}

// IsBuffer reports whether the argument supplies a buffer or push constants, and not a texture or a sampler.
func (a *Arg) IsBuffer() bool { return a.kind == argBuffer }

func (a *Arg) shape() texture.Shape { return a.handle.(unique.Handle[texture.Shape]).Value() }

func (a *Arg) sampler() texture.Sampler { return a.handle.(unique.Handle[texture.Sampler]).Value() }

func (a *Arg) texture() *resources.Texture { return a.handle.(*resources.Texture) }

func (a *Arg) image() image.Image {
	source, _ := a.handle.(image.Image)
	return source
}

// textureEnds is what a transfer of texels has beyond a transfer of bytes, whose size it would otherwise add to.
type textureEnds struct {
	// texture is the one that is written or read. Only a copy between two has a source.
	texture, source *resources.Texture
	image           image.Image
}

// WriteTexels fills a texture from packed texels.
func WriteTexels(t *Transfer, element reflect.Type, to *resources.Texture, data []byte) {
	t.kind, t.element, t.host, t.ends = transferWriteTexels, element, data, &textureEnds{texture: to}
}

// ReadTexels fills into with a texture's packed texels.
func ReadTexels(t *Transfer, element reflect.Type, from *resources.Texture, into []byte) {
	t.kind, t.element, t.host, t.ends = transferReadTexels, element, into, &textureEnds{texture: from}
}

// WriteImage fills a texture from an image.
func WriteImage(t *Transfer, to *resources.Texture, from image.Image) {
	t.kind, t.element, t.ends = transferWriteImage, byteType, &textureEnds{texture: to, image: from}
}

// ReadImage fills an image from a texture.
func ReadImage(t *Transfer, from *resources.Texture, into image.Image) {
	t.kind, t.element, t.ends = transferReadImage, byteType, &textureEnds{texture: from, image: into}
}

// CopyToTexture fills a texture from the packed texels in a buffer.
func CopyToTexture(t *Transfer, element reflect.Type, to *resources.Texture, from *resources.View) {
	t.kind, t.element, t.view, t.ends = transferCopyToTexture, element, from, &textureEnds{texture: to}
}

// CopyFromTexture packs a texture's texels at the start of a buffer.
func CopyFromTexture(t *Transfer, element reflect.Type, to *resources.View, from *resources.Texture) {
	t.kind, t.element, t.view, t.ends = transferCopyFromTexture, element, to, &textureEnds{texture: from}
}

// CopyTexture copies between textures of one format and size.
func CopyTexture(t *Transfer, to, from *resources.Texture) {
	t.kind, t.element, t.ends = transferCopyTexture, byteType, &textureEnds{texture: to, source: from}
}

// ClearTexture zeroes a texture.
func ClearTexture(t *Transfer, view *resources.Texture) {
	t.kind, t.element, t.ends = transferClearTexture, byteType, &textureEnds{texture: view}
}

// StartTexture makes a new texture usable, and zeroes it. It comes before any other use.
func StartTexture(t *Transfer, whole *resources.Texture) {
	t.kind, t.element, t.ends = transferStartTexture, byteType, &textureEnds{texture: whole}
}

// Textures gives the textures that a transfer of texels names. Either may be nil.
func Textures(t *Transfer) (named [2]*resources.Texture, movesTexels bool) {
	if t.ends == nil {
		return named, false
	}
	return [2]*resources.Texture{t.ends.texture, t.ends.source}, true
}

func (t *Transfer) hasImage() bool {
	return t.kind == transferWriteImage || t.kind == transferReadImage
}

func (w *Work) image(o origin) image.Image {
	if o > 0 {
		return w.args[o-1].image()
	}
	return w.transfers[-o-1].ends.image
}
