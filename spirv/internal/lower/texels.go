package lower

// Loads, stores and atomics by a texel's coordinates. The guards are always in the code: where a device has its own, a
// load out of bounds may give an alpha of 1.

import (
	"github.com/vkcompute/vkcompute/internal/spv"
	"github.com/vkcompute/vkcompute/internal/texel"
	"github.com/vkcompute/vkcompute/internal/trapdetail"
	"github.com/vkcompute/vkcompute/spirv/internal/ir"
	"github.com/vkcompute/vkcompute/spirv/internal/sem"
	"github.com/vkcompute/vkcompute/spirv/internal/types"
	"github.com/vkcompute/vkcompute/texture"
	"github.com/vkcompute/vkcompute/trapsidecar"
)

// texelAddress says which texel an access is for. All its numbers are u32, in which a negative one is out of bounds too.
type texelAddress struct {
	// coordinates ends with the layer, if there is one, and extents holds the bound of each.
	coordinates, extents []ir.Value
	// level is a mip level or the index of a sample, and levels its bound. safeLevel is the same, or the first if there
	// is no such level. All are 0 for a texture that has neither.
	level, levels, safeLevel ir.Value
	// inside says that the texel exists.
	inside ir.Value
	form   trapdetail.TexelForm
}

// address takes a call's coordinates, layer and level, and checks them.
func (l *lowerer) address(c *textureCall) (a texelAddress) {
	unsigned := func(v ir.Value, sign trapdetail.TexelForm) ir.Value {
		if l.TypeOf(v).Signed() {
			a.form |= sign
		}
		return l.Bitcast(ir.U32, v)
	}
	a.form, a.inside = trapdetail.AtTexel|trapdetail.TexelForm(c.Axes()), l.Truth(true)
	position, layer, level := c.take(), c.takeIf(c.HasLayers()), c.takeIf(c.HasLevels() || c.Multisampled)
	var mipLevel ir.Value
	if level != 0 {
		a.level, a.levels = unsigned(level, trapdetail.SignedLevel), l.levels(c)
		a.inside = l.Compare(ir.Less, a.level, a.levels)
		if a.safeLevel = l.Select(a.inside, a.level, l.Uint(0)); c.Multisampled {
			a.form |= trapdetail.Multisampled
		} else {
			mipLevel = a.safeLevel
		}
	}
	for axis, coordinate := range l.scalars(position) {
		a.coordinates = append(a.coordinates, unsigned(coordinate, trapdetail.SignedCoordinates))
		a.extents = append(a.extents, l.extent(c, axis, mipLevel))
	}
	if layer != 0 {
		a.form |= trapdetail.Layered
		a.coordinates, a.extents = append(a.coordinates, unsigned(layer, trapdetail.SignedLayer)), append(a.extents, l.layers(c))
	}
	// One comparison for each axis, so that range analysis finds those that the source has made already.
	for i, coordinate := range a.coordinates {
		a.inside = l.Binary(ir.And, a.inside, l.Compare(ir.Less, coordinate, a.extents[i]))
	}
	if l.options.Checked {
		key := siteKey{c.Span, trapsidecar.OutOfBounds, c.image}
		l.Unless(a.inside, func() { l.trapAtTexel(l.siteFor(key, trapdetail.TexelOutOfBounds, l.Variable(c.image).Name), a) })
	}
	return a
}

func (l *lowerer) trapAtTexel(site uint64, a texelAddress) {
	var details [trapdetail.TexelWords]ir.Value
	copy(details[trapdetail.TexelCoordinates:], a.coordinates[1:])
	copy(details[trapdetail.TexelExtents:], a.extents[1:])
	details[trapdetail.TexelLevel], details[trapdetail.TexelLevels] = a.level, a.levels
	details[trapdetail.TexelFormWord] = l.Uint(uint32(a.form))
	for i, detail := range details {
		if detail == 0 {
			details[i] = l.Uint(0)
		}
	}
	l.Emit(ir.Trap, ir.Void, site, append([]ir.Value{a.coordinates[0], a.extents[0]}, details[:]...)...)
}

// signedVector gives coordinates the type in which every driver expects them.
func (l *lowerer) signedVector(coordinates []ir.Value) ir.Value {
	return l.Bitcast(ir.I32.Vector(len(coordinates)), l.vectorOf(coordinates))
}

// loadTexel reads the first texel in the place of one that does not exist. Without a branch, drivers can batch loads.
func (l *lowerer) loadTexel(c *textureCall) ir.Value {
	a, t := l.address(c), l.typeOf(c.Channel).Vector(4)
	at := l.signedVector(a.coordinates)
	at = l.Select(a.inside, at, l.Zero(l.TypeOf(at)))
	var loaded ir.Value
	switch {
	case c.Class == types.StorageTexture:
		loaded = l.swapChannels(c, l.ReadImage(spv.OpImageRead, 0, t, c.image, at))
	case c.Class == types.ExternalTexture:
		loaded = l.ReadImage(spv.OpImageFetch, spv.ImageLod, t, c.image, at, l.Zero(ir.I32))
	case c.Multisampled:
		loaded = l.ReadImage(spv.OpImageFetch, spv.ImageSample, t, c.image, at, l.Bitcast(ir.I32, a.safeLevel))
	default:
		loaded = l.ReadImage(spv.OpImageFetch, spv.ImageLod, t, c.image, at, l.Bitcast(ir.I32, a.safeLevel))
	}
	l.markTexel(ir.MarkRead, c, a)
	if c.Class == types.DepthTexture {
		loaded = l.Extract(loaded, 0)
	}
	loaded = l.Select(a.inside, loaded, l.Zero(l.TypeOf(loaded)))
	if l.watching(t) {
		l.When(l.holdsNaN(loaded), func() { l.trapAtTexel(l.site(trapsidecar.NaNLoaded, c.Span, l.program.Source.Slice(c.Span)), a) })
	}
	return loaded
}

// changeTexel lowers a store or an atomic operation.
func (l *lowerer) changeTexel(c *textureCall) ir.Value {
	a := l.address(c)
	at, value := l.signedVector(a.coordinates), c.take()
	l.When(a.inside, func() {
		if c.Builtin == sem.TextureStore {
			l.Emit(ir.ImageWrite, ir.Void, 0, c.image, at, l.swapChannels(c, l.fitFormat(c, value)))
		} else {
			l.Emit(ir.ImageAtomic, ir.Void, uint64(concurrent[c.Builtin].of(l.TypeOf(value))), c.image, at, value)
		}
	})
	if c.Builtin == sem.TextureStore {
		l.markTexel(ir.MarkWrite, c, a)
	}
	return 0
}

// fitFormat saturates integers to their channels, as WGSL defines and Vulkan does not. Finite checks take a store to
// 16-bit floats for the conversion that it is.
func (l *lowerer) fitFormat(c *textureCall, value ir.Value) ir.Value {
	layout, _ := texel.LayoutOf(c.Format)
	t, bits := l.TypeOf(value), layout.Bits[0]
	switch {
	case bits >= 32:
	case layout.Number == texel.Sint:
		return l.clamp(value, l.Const(t, ^uint64(0)<<(bits-1)), l.Const(t, 1<<(bits-1)-1))
	case layout.Number == texel.Uint:
		var most [4]ir.Value
		for i, bits := range layout.Bits {
			most[i] = l.Uint(1<<bits - 1)
		}
		return l.Binary(ir.Min, value, l.ConstComposite(t, most[:]))
	case layout.Number == texel.Float && l.options.Finite:
		stored := l.vectorOf(l.scalars(value)[:layout.Channels()])
		l.watch(l.numeric(sem.QuantizeToF16, l.TypeOf(stored), []ir.Value{stored}), c.Span, sameComponent, stored)
	}
	return value
}

// swapChannels exchanges red and blue for bgra8unorm, which is declared as rgba8unorm.
func (l *lowerer) swapChannels(c *textureCall, value ir.Value) ir.Value {
	if c.Format != texture.BGRA8Unorm {
		return value
	}
	const bgra = 2 | 1<<2 | 0<<4 | 3<<6
	return l.Emit(ir.Shuffle, l.TypeOf(value), bgra, value)
}
