package semantics

import (
	"fmt"
	"image"
	"image/color/palette"
	"image/draw"
	"math"
	"slices"
	"strings"

	vkc "github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/internal/hostimage"
	"github.com/vkcompute/vkcompute/resident"
	"github.com/vkcompute/vkcompute/texture"
)

// imageKind makes an image of one type over memory, of which it needs 8 bytes for each pixel.
type imageKind func(pix []byte, stride int, bounds image.Rectangle) image.Image

var (
	// handedKinds can pass from one dispatch to the next.
	handedKinds = []imageKind{
		func(p []byte, s int, r image.Rectangle) image.Image {
			return &image.NRGBA{Pix: p, Stride: 4 * s, Rect: r}
		},
		func(p []byte, s int, r image.Rectangle) image.Image {
			return &image.RGBA{Pix: p, Stride: 4 * s, Rect: r}
		},
		func(p []byte, s int, r image.Rectangle) image.Image { return &image.Gray{Pix: p, Stride: s, Rect: r} },
	}
	imageKinds = append(slices.Clone(handedKinds),
		func(p []byte, s int, r image.Rectangle) image.Image {
			return &image.NRGBA64{Pix: p, Stride: 8 * s, Rect: r}
		},
		func(p []byte, s int, r image.Rectangle) image.Image {
			return &image.RGBA64{Pix: p, Stride: 8 * s, Rect: r}
		},
		func(p []byte, s int, r image.Rectangle) image.Image {
			return &image.Gray16{Pix: p, Stride: 2 * s, Rect: r}
		},
		func(p []byte, s int, r image.Rectangle) image.Image { return &image.Alpha{Pix: p, Stride: s, Rect: r} },
		func(p []byte, s int, r image.Rectangle) image.Image {
			return &image.Alpha16{Pix: p, Stride: 2 * s, Rect: r}
		},
		func(p []byte, s int, r image.Rectangle) image.Image {
			return &image.CMYK{Pix: p, Stride: 4 * s, Rect: r}
		},
		func(p []byte, s int, r image.Rectangle) image.Image {
			return &image.Paletted{Pix: p, Stride: s, Rect: r, Palette: palette.Plan9}
		},
		func(p []byte, s int, r image.Rectangle) image.Image {
			return &image.YCbCr{Y: p, Cb: p[1:], Cr: p[2:], YStride: s, CStride: s, SubsampleRatio: image.YCbCrSubsampleRatio420, Rect: r}
		},
		func(p []byte, s int, r image.Rectangle) image.Image {
			return &struct{ draw.Image }{&image.NRGBA{Pix: p, Stride: 4 * s, Rect: r}}
		},
	)
)

// textureBatch is a random batch, with what the model does for each step.
type textureBatch struct {
	*textureWorld
	real      *vkc.Batch
	rollsBack bool
	steps     []func(*forecast)
	story     []string
	used      []*store
	// handed has the outputs of dispatches that a later one may take as they are.
	handed []binding
}

// binding is what a dispatch has at a texture.
type binding struct {
	texels texelSource
	shape  texture.Shape
	// in, out and inOut make its argument. The kernel finds zeros in the second.
	in, out, inOut func(name string) vkc.Arg
}

func (b *textureBatch) newSlice(size int) byteRange {
	var twin func() *store
	twin = func() *store { return &store{host: make([]byte, size), twin: twin} }
	return byteRange{twin(), 0, size}
}

// newImage cuts one from a larger image, which may start anywhere.
func (b *textureBatch) newImage(kind imageKind, width, height int) *store {
	var twin func() *store
	twin = func() *store {
		margin, corner := b.IntN(3), image.Pt(b.IntN(9)-6, b.IntN(9)-6)
		stride, bounds := width+2*margin, image.Rectangle{corner, corner.Add(image.Pt(width, height))}
		s := &store{host: make([]byte, 8*(stride*height+2*margin)), twin: twin,
			imageOver: func(memory []byte) image.Image { return kind(memory[8*margin:], stride, bounds) }}
		s.image = s.imageOver(s.host)
		return s
	}
	return twin()
}

// suitableImage tries kinds until one passes the test.
func (b *textureBatch) suitableImage(width, height int, suits func(hostimage.Image) bool) *store {
	for range 4 {
		kind := pick(b.Rand, imageKinds)
		if im, _ := hostimage.Of("", kind(make([]byte, 8), 1, image.Rect(0, 0, 1, 1))); suits(im) && (im.Standard() || width*height < 1<<16) {
			if _, searches := im.Source().(*image.Paletted); !searches || width*height < 1<<10 {
				return b.newImage(kind, width, height)
			}
		}
	}
	return nil
}

// levels views some levels of a texture, and perhaps only one layer of them.
func (b *textureBatch) levels(single bool) texturePart {
	s := pick(b.Rand, b.textures)
	shape := s.texture.Shape()
	from := b.IntN(shape.Levels) * b.IntN(2)
	to := from + 1
	if !single {
		to += b.IntN(shape.Levels - from)
	}
	part := texturePart{store: s, view: s.texture.Levels(from, to), level: from}
	layer := b.IntN(2 * shape.Layers)
	isLayer := layer < shape.Layers && shape.Dimension >= texture.Dim2DArray
	if isLayer {
		part.view = part.view.Layer(layer)
	}
	for level := from; level < to; level++ {
		box := levelBox(shape, level)
		if isLayer {
			box.Z, box.Depth = layer, 1
		}
		part.boxes = append(part.boxes, box)
	}
	return part
}

// region views a box of a size, anywhere in a part of one level.
func (b *textureBatch) region(of texturePart, size texture.Region) texturePart {
	all := of.boxes[0]
	size.X, size.Y, size.Z = b.IntN(all.Width-size.Width+1), b.IntN(all.Height-size.Height+1), b.IntN(all.Depth-size.Depth+1)
	of.view = of.view.Region(size)
	size.Z += all.Z
	of.boxes = []texture.Region{size}
	return of
}

// sizeWithin often takes all of an axis.
func (b *textureBatch) sizeWithin(x, y texture.Region) texture.Region {
	side := func(most int) int { return min(most, 1+b.IntN(2*most)) }
	return texture.Region{Width: side(min(x.Width, y.Width)), Height: side(min(x.Height, y.Height)), Depth: side(min(x.Depth, y.Depth))}
}

func (b *textureBatch) part() texturePart {
	if b.IntN(2) == 0 {
		return b.levels(false)
	}
	level := b.levels(true)
	return b.region(level, b.sizeWithin(level.boxes[0], level.boxes[0]))
}

// bufferRange starts at any byte, or where a kernel could bind it.
func (b *textureBatch) bufferRange(size int) (byteRange, *resident.Buffer[byte]) {
	from := b.IntN(bufferSlack) &^ pick(b.Rand, []int{0, 3, 255})
	return byteRange{b.buffer, from, from + size}, b.buffer.buffer.Slice(from, from+size)
}

func (b *textureBatch) move(name string, transfer resident.Transfer, to, from texelSource) {
	b.real.Transfer(transfer)
	b.note(name, to, from)
	b.steps = append(b.steps, func(f *forecast) { to.save(f, from.load(f)) })
}

// note tells the story of a step, and lists the stores that it uses.
func (b *textureBatch) note(name string, ends ...texelSource) {
	for _, end := range ends {
		if !slices.Contains(b.used, end.owner()) {
			b.used = append(b.used, end.owner())
		}
		switch end := end.(type) {
		case texturePart:
			name += fmt.Sprintf(" | texture %d level %d %v", slices.Index(b.textures, end.store), end.level, end.boxes)
		case byteRange:
			name += fmt.Sprintf(" | bytes %d to %d", end.from, end.to)
		case imageAs:
			name += fmt.Sprintf(" | %T %v", end.image, end.image.Bounds())
		}
	}
	b.story = append(b.story, name)
}

func (b *textureBatch) addStep() {
	part := b.part()
	switch b.IntN(12) {
	case 0, 1:
		data := b.newSlice(part.size())
		b.move("WriteTexels", resident.WriteTexels(part.view, data.host), part, data)
	case 2:
		into := b.newSlice(part.size())
		b.move("ReadTexels", resident.ReadTexels(part.view, into.host), into, part)
	case 3:
		b.move("ClearTexture", resident.ClearTexture(part.view), part, byteRange{&store{bytes: make([]byte, part.size()), isTemp: true}, 0, part.size()})
	case 4:
		if from, buffer := b.bufferRange(part.size()); b.format != texture.Depth32Float { // which would clamp the buffer's noise
			b.move("CopyToTexture", resident.CopyToTexture(part.view, buffer), part, from)
		}
	case 5:
		to, buffer := b.bufferRange(part.size())
		b.move("CopyFromTexture", resident.CopyFromTexture(buffer, part.view), to, part)
	case 6, 7:
		from := b.levels(false)
		if part.view.Shape() != from.view.Shape() {
			part, from = b.levels(true), b.levels(true)
			size := b.sizeWithin(part.boxes[0], from.boxes[0])
			part, from = b.region(part, size), b.region(from, size)
		}
		if !part.overlaps(from) {
			b.move("CopyTexture", resident.CopyTexture(part.view, from.view), part, from)
		}
	case 8:
		b.addImageTransfer()
	default:
		b.addDispatch()
	}
}

func (b *textureBatch) addImageTransfer() {
	level, writes := b.levels(true), b.IntN(2) == 0
	size := b.sizeWithin(level.boxes[0], texture.Region{Width: math.MaxInt, Height: math.MaxInt, Depth: 1})
	part := b.region(level, size)
	s := b.suitableImage(size.Width, size.Height, func(im hostimage.Image) bool {
		return writes && im.CheckSource(b.format) == nil || !writes && im.CheckTarget() == nil
	})
	if s != nil && writes {
		b.move("WriteImage", resident.WriteImage(part.view, s.image), part, imageAs{s, b.format})
	} else if s != nil {
		b.move("ReadImage", resident.ReadImage(part.view, s.image.(draw.Image)), imageAs{s, b.format}, part)
	}
}

// hostBinding makes a slice or an image with the shape of a view, and reports whether later dispatches can take it.
func (b *textureBatch) hostBinding(shape texture.Shape, written bool) (binding, bool) {
	var s *store
	canHand := b.format == texture.RGBA8Unorm && b.IntN(2) == 0
	switch {
	case shape.Dimension != texture.Dim2D || shape.Levels > 1 || !slices.Contains(imageFormats, b.format) || b.IntN(4) == 0:
	case canHand:
		s = b.newImage(pick(b.Rand, handedKinds), shape.Width, shape.Height)
	default:
		s = b.suitableImage(shape.Width, shape.Height, func(im hostimage.Image) bool {
			return written && im.CheckTarget() == nil || !written && (!im.Deep() || b.format == texture.RGBA16Uint)
		})
	}
	if s != nil {
		return binding{imageAs{s, b.format}, shape,
			func(name string) vkc.Arg { return vkc.InImage(name, s.image) },
			func(name string) vkc.Arg { return vkc.OutImage(name, s.image.(draw.Image)) },
			func(name string) vkc.Arg { return vkc.InOutImage(name, s.image.(draw.Image)) }}, canHand
	}
	slice := b.newSlice(packedSize(shape))
	as := func(constructor func(string, []byte) vkc.Arg) func(string) vkc.Arg {
		return func(name string) vkc.Arg { return constructor(name, slice.host).AsTexture(shape) }
	}
	return binding{slice, shape, as(vkc.In), as(vkc.Out), as(vkc.InOut)}, true
}

// boundDimension is what a kernel declares for a texture.
func boundDimension(shape texture.Shape) texture.Dimension {
	return min(shape.Dimension, texture.Dim2DArray)
}

// binding gives a view or something on the host, of the dimension given.
func (b *textureBatch) binding(part texturePart, written bool) (bound binding, handed bool) {
	shape := part.view.Shape()
	if len(b.handed) > 0 && b.IntN(2) == 0 {
		if earlier := pick(b.Rand, b.handed); boundDimension(earlier.shape) == boundDimension(shape) {
			return earlier, false
		}
	}
	if b.IntN(2) == 0 {
		return b.hostBinding(shape, written)
	}
	bind := func(name string) vkc.Arg { return vkc.Texture(name, part.view) }
	return binding{part, shape, bind, func(name string) vkc.Arg { return bind(name).Zeroed() }, bind}, false
}

func (b *textureBatch) addDispatch() {
	from, to := b.levels(false), b.levels(true)
	for tries := 0; boundDimension(from.view.Shape()) != boundDimension(to.view.Shape()) || from.overlaps(to); tries++ {
		if to = b.levels(true); tries == 10 {
			return
		}
	}
	if !slices.Contains(dispatchFormats, b.format) {
		return
	}
	src, _ := b.binding(from, false)
	dst, handed := b.binding(to, true)
	if handed {
		b.handed = append(b.handed, dst)
	}
	how, zeroed, output := b.newSlice(12), b.IntN(2) == 0, dst.inOut
	if zeroed {
		output = dst.out
	}
	b.real.Dispatch(b.tileKernel(boundDimension(dst.shape)), vkc.FitOutputs(), src.in("src"), output("dst"), vkc.In("how", how.host))
	b.note(fmt.Sprint("dispatch, zeroed: ", zeroed), dst.texels, src.texels, how)
	b.steps = append(b.steps, func(f *forecast) {
		texels, last := src.texels.load(f), levelBox(src.shape, src.shape.Levels-1)
		texels = texels[len(texels)-texelsIn(last)*texelBytes(b.format):]
		result := dst.texels.load(f)
		if zeroed {
			clear(result)
		}
		f.traps = tile(result, texels, levelBox(dst.shape, 0), last, how.load(f)) || f.traps
		dst.texels.save(f, result)
	})
}

func (w *textureWorld) tileKernel(dimension texture.Dimension) *vkc.Kernel {
	size, coordinates := "vec3(textureDimensions(src, level), 1)", "P.xy"
	switch dimension {
	case texture.Dim1D:
		size, coordinates = "vec3(textureDimensions(src, level), 1, 1)", "P.x"
	case texture.Dim3D:
		size, coordinates = "textureDimensions(src, level)", "P"
	case texture.Dim2DArray:
		size, coordinates = "vec3(textureDimensions(src, level), textureNumLayers(src))", "P.xy, P.z"
	default:
	}
	channel, to := "u32", strings.ReplaceAll(coordinates, "P", "id")
	if w.format == texture.RGBA8Unorm {
		channel = "f32"
	}
	source := strings.NewReplacer("DIM", dimension.String(), "CHANNEL", channel, "FORMAT", w.format.String(), "SIZE", size,
		"TO", to, "FROM", strings.ReplaceAll(coordinates, "P", "at")).Replace(tileSource)
	if dimension == texture.Dim1D { // whose spare rows of invocations would all store the same texel
		source = strings.Replace(source, "(8, 4)", "(8)", 1)
	}
	return w.kernel(source)
}
